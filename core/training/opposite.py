"""Calibrating the chance that a post's text and picture are opposite, on the posts that the label rule drops."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.fingerprints import fingerprints
from ..inference.answering import fit_opposite
from ..inference.calibration import OppositeCalibration
from ..inference.saved import Model
from ..progress import Progress
from .examples import encode_examples

MOST_OPPOSITE = 150  # enough for two numbers, and the rest stay unseen


def with_opposite_chance(model: Model, dataset: Dataset, dev: pd.Index, progress: Progress) -> Model:
    """Fitted on the labelled posts `dev` and on a sample of the opposite posts of `dataset`.

    Data that labels no post as opposite tells nothing about the chance, which then stays as it was.
    """
    if not model.method.estimates_opposite:
        return model
    model, frame = replace(model, opposite=model.opposite or OppositeCalibration()), dataset.frame
    opposite = frame.index[frame["consistency"] == "opposite"]
    if opposite.empty:
        return model
    sample = opposite[np.random.default_rng(0).permutation(len(opposite))[:MOST_OPPOSITE]]
    posts = dataset.where(frame.index.isin(dev.append(sample)))
    examples = encode_examples(posts, model.method.views, 0, pd.Index([]), progress)
    share = len(opposite) / frame["consistency"].notna().sum()
    fitted = share < 1 and fit_opposite(model.method, examples.take(dev).batch, examples.take(sample).batch, share)
    if not fitted:
        return model
    seen = np.unique(np.concatenate([model.seen, fingerprints(dataset.posts(sample), progress)]), axis=0)
    return replace(model, opposite=fitted, seen=seen)
