"""What a user should be told about a training that has ended, on a page, by a command or in a program."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from ..data.dataset import Dataset
from ..words import LABELS

if TYPE_CHECKING:
    from ..inference.saved import Model
    from .recipe import Recipe


def remarks_on_unlabelled(dataset: Dataset) -> Iterator[str]:
    reasons = [f"{count:,} {reason}" for reason, count in dataset.frame["dropped"].value_counts().items() if count]
    if reasons:
        yield f"Left out for want of a post label: {', '.join(reasons)}.".replace("_", " ")


def remarks_on_training(model: Model, recipe: Recipe, dataset: Dataset, parts: pd.Series[str] | None) -> Iterator[str]:
    """What was left out of it."""
    yield from remarks_on_unlabelled(dataset if parts is None else dataset.where(parts[dataset.frame.index] != ""))
    if parts is not None and (unplaced := (parts[dataset.labelled().frame.index] == "").sum()):
        yield f"Left out {unplaced:,} labelled post(s) that the splits put in no part."
    if model.history["encoders"] != recipe.pair:
        yield "The text adapter has learned from these texts, so it was left out."
    if repeats := model.history.get("repeated_dev_posts"):
        yield f"{repeats:,} dev post(s) repeat a training post, so the risks were fitted without them."
    if recipe.settings.patience and not model.method.settings.patience:
        yield "There are too few dev posts both to choose an epoch and to calibrate, so the last epoch was kept."
    elif recipe.settings.patience and "choosing_posts" not in model.history:
        yield "This checkpoint's epoch was chosen on the posts that calibrate, so calibrate the model on new ones."
    if unknown := [label for label in LABELS if label not in model.labels]:
        yield f"No training post is {' or '.join(unknown)}, so the model answers only {' or '.join(model.labels)}."
