"""Calibrating the chance that a post's text and picture are opposite, on the posts that the label rule drops."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import torch

from ..data.dataset import Dataset
from ..data.fingerprints import fingerprints
from ..inference.answering import fit_opposite
from ..inference.calibration import OppositeCalibration
from ..inference.saved import Model
from ..methods.base.batch import Batch
from ..progress import Progress
from .examples import encode_examples

MOST_OPPOSITE = 150  # enough for two numbers, and the rest stay unseen


@dataclass(frozen=True, eq=False)
class OppositePosts:
    """A sample of the posts that have no label because they are opposite, and the share of all posts that are so."""

    sample: Dataset
    share: float

    @classmethod
    def of(cls, dataset: Dataset, parts: pd.Series[str] | None = None) -> OppositePosts:
        """The sample holds no post of a test part."""
        frame = dataset.frame
        keys = frame.index[(frame["consistency"] == "opposite") & frame["label"].isna()]
        share = len(keys) / max(1, frame["consistency"].notna().sum())
        if parts is not None:
            keys = keys[parts.reindex(keys).to_numpy() != "test"]
        sample = keys[np.random.default_rng(0).permutation(len(keys))[:MOST_OPPOSITE]]
        return cls(dataset.where(frame.index.isin(sample)), share)


@torch.inference_mode()
def counting_opposite(model: Model, posts: Batch) -> Model:
    """With at least the default chance, if the method answers `posts` with an opinion on each modality."""
    answer = model.method.answer(posts[torch.arange(1)])
    if answer.text is None or answer.image is None:
        return model
    return replace(model, opposite=model.opposite or OppositeCalibration())


def with_opposite_chance(model: Model, labelled: Batch, opposite: OppositePosts, progress: Progress) -> Model:
    """Fitted on the posts that calibrate the risk, `labelled`, and on the `opposite` ones.

    Data that labels no post as opposite tells nothing about the chance, which then stays as it was.
    """
    model = counting_opposite(model, labelled)
    if not model.opposite or not len(opposite.sample) or opposite.share == 1:
        return model
    examples = encode_examples(opposite.sample, model.method.views, 0, pd.Index([]), progress)
    fitted = fit_opposite(model.method, labelled, examples.batch, opposite.share)
    if not fitted:
        return model
    seen = np.unique(np.concatenate([model.seen, fingerprints(examples.posts, progress)]), axis=0)
    return replace(model, opposite=fitted, seen=seen)
