"""What `dubio evaluate` and `dubio noise` share, so that both mean the same posts under the same damage."""

import re
from argparse import Namespace

import pandas as pd

from ..data.columns import NOTHING, LabelsUnclear
from ..data.dataset import Dataset
from ..data.noise import Noise
from ..data.splits import read_splits
from ..errors import DubioError
from .common import read_data, read_labelled, selected


def noise_of(options: Namespace) -> Noise | None:
    if (options.noise is None) != (options.epsilon is None):
        raise DubioError("--noise and --epsilon go together.")
    if options.wrap and options.noise != "gaussian":
        raise DubioError("--wrap goes with --noise gaussian.")
    return Noise(options.noise, options.epsilon, options.seed, options.wrap) if options.noise else None


def posts_to_score(dataset: Dataset, options: Namespace, answers: pd.DataFrame | None = None) -> Dataset:
    """The posts that `--splits`, `--where` and `--consistent` leave. `answers` stand in for a model's."""
    if options.splits:
        dataset = dataset.where(read_splits(options.splits, dataset) == "test")
    return selected(dataset, options, None if answers is None else answers.loc[dataset.frame.index])


def read_with_any_labels(options: Namespace, expects_ours: bool = False) -> Dataset:
    """DATA with its labels. If they are not dubio's it has none, and keeps its label columns as they are typed.

    Args:
        expects_ours: Whether a word that is none of dubio's labels is a mistake.
    """
    try:
        return read_labelled(options)[0]
    except LabelsUnclear as problem:
        if expects_ours and not all(re.fullmatch(r"-?\d+", value) for value in problem.values):
            raise
        unread = [(value, NOTHING) for value in problem.values]
    return read_data(Namespace(**vars(options) | {"labels": [*options.labels, *unread]})).without_labels()
