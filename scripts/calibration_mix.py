"""The shipped models' risks are fitted on a mix of sources, so that they hold beyond MVSA."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from core import Post
from core.data.dataset import Dataset
from core.data.fingerprints import fingerprints
from core.encoders.cache import FeatureCache
from core.encoders.features import encode_posts
from core.inference.answering import fit_calibrations
from core.inference.saved import Model
from core.methods.base.batch import Batch
from core.progress import Progress
from core.training.examples import encode_examples
from core.words import LABELS, MODALITIES

from . import public
from .captions import peoples_captions

CAPTIONS = 60


def calibrated_on_mix(model: Model, data: Path, dev: Dataset, progress: Progress) -> Model:
    """Calibrated on the posts of `dev`, the dev part of each public set, and captions drawn from that part."""
    texts = public.texts(data).query("part == 'dev' and label != ''")
    captions = peoples_captions(data, "dev", CAPTIONS)
    posts = [*(Post(text=text) for text in texts["text"]), *captions["post"]]
    truth = torch.tensor([LABELS.index(label) for label in (*texts["label"], *captions["label"])])
    views = model.method.views
    lone = replace(
        Batch.collate(encode_posts(posts, views, FeatureCache(), progress), views, range(len(posts))),
        labels=dict.fromkeys(("post", *MODALITIES), truth),
        damage=dict.fromkeys(MODALITIES, torch.zeros(len(posts))),
    )
    whole = encode_examples(dev, views, 0, pd.Index([]), progress).batch
    return replace(
        model,
        calibrations=fit_calibrations(model.method, Batch.joined([whole, lone])),
        seen=np.unique(np.concatenate([model.seen, fingerprints(posts[: len(texts)])]), axis=0),
        history=model.history | {"calibrated_on": f"{dev.name} and public sets", "dev_posts": len(whole) + len(lone)},
    )
