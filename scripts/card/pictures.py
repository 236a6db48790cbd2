"""The model card's scores on pictures that are given alone: everyday photos, and captions."""

from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold

from core import Post, Predictor
from core.encoders.picture import Siglip
from core.reproduction.sets import PaperSet
from core.training.recipe import Recipe
from core.training.trainer import train
from core.words import LABELS

from ..adapter.examples import sentences
from ..captions import caption_posts, fits, peoples_captions
from ..picture_probes import mood_knowledge, photos
from .people import scored

FOLDS, CAPTIONS = 5, 150


def everyday_photos(data: Path, single: PaperSet) -> pd.DataFrame:
    """The shipped model has learned all of OASIS, so each fold of themes gets a probe and a model without it."""
    rated, shipped, pieces = photos(data), Siglip().knowledge(), []
    assert shipped.scenes is not None
    for known, held in GroupKFold(FOLDS).split(rated, groups=rated["theme"]):
        mood = mood_knowledge(rated.iloc[known], shipped.scenes)
        knowledge = replace(mood, words=shipped.words, overlay=shipped.overlay)
        with patch.object(Siglip, "knowledge", return_value=knowledge):
            model = train(single.posts, Recipe(), single.parts)[0]
        model = replace(model, calibrations=Predictor.load().model.calibrations)
        pieces.append(Predictor(model).table(rated["post"].iloc[held].tolist()).set_axis(rated.index[held]))
    answers = pd.concat(pieces).sort_index()
    recall = (answers["label"].astype(str) == rated["label"]).groupby(rated["label"]).mean()
    recalls = {f"Recall, {label}": f"{100 * recall[label]:.0f}" for label in LABELS}
    return pd.DataFrame([scored(rated["label"], answers) | recalls])


def captions(data: Path) -> pd.DataFrame:
    """The truth is the caption's label, whatever the photo behind it shows."""
    written = sentences()[1]
    written = written[fits(written["text"])].groupby("label").sample(CAPTIONS // len(LABELS), random_state=0)
    backgrounds = [post.image for post in photos(data)["post"]]
    drawn_posts = caption_posts(written["text"].tolist(), backgrounds, seed=2)
    kinds = {
        "People's texts": peoples_captions(data, "test", CAPTIONS),
        "Model-written texts": written.assign(post=np.array(drawn_posts)),
    }
    predictor, rows = Predictor.load(), []
    for kind, own in kinds.items():
        drawn, typed = predictor.table(own["post"].tolist()), predictor.table([Post(text=text) for text in own["text"]])
        scores = scored(own["label"], drawn)
        rows.append(
            {"Captions": kind, **{name: scores[name] for name in ("Posts", "Accuracy", "Mean risk")}}
            | {"Words found": f"{100 * drawn['picture_text'].notna().mean():.0f}"}
            | {"Accuracy when typed": scored(own["label"], typed)["Accuracy"]}
        )
    return pd.DataFrame(rows)
