"""Scoring an outside model's predictions: the steps that `evaluate` and `dubio evaluate --predictions` share."""

import pandas as pd

from ..data.columns import LABEL_ROLES, Layout
from ..data.damaged import marked_noise
from ..data.dataset import Dataset
from ..data.files import user_path
from ..data.noise import Noise
from ..data.opening import open_tree
from ..data.predictions import Predictions, posts_in, predictions_in
from ..data.predictions.columns import position_named
from ..data.reading import open_data
from ..errors import DubioError
from ..evaluation.outside import OutsideRun
from ..evaluation.runs import Run
from ..workspace.outside_runs import title_of_file
from .choosing import Choice
from .feedback import Say
from .reading import PathLike, Reading


def read_alone(
    given: PathLike | pd.DataFrame, layout: Layout, pictures: PathLike | None
) -> tuple[Predictions, Dataset]:
    """Predictions that come without data, and a post for each of their rows."""
    opened = open_data(given, layout)
    predictions = predictions_in(opened.table, layout)
    tree = open_tree(user_path(pictures), False, layout.encoding) if pictures else None
    return predictions, posts_in(predictions, opened, tree)


def read_beside(given: PathLike | pd.DataFrame, reading: Reading) -> tuple[Predictions, Dataset]:
    """Predictions and their data. The data's names for columns and labels hold for them too, where they fit."""
    table = open_data(given, Layout()).table
    columns = {
        role: name
        for role, name in reading.layout.columns.items()
        if role in ("id", *LABEL_ROLES) and position_named(table.header, [name]) is not None
    }
    predictions = predictions_in(table, Layout(columns, reading.layout.labels))
    return predictions, reading.with_any_labels(expects_ours=predictions.is_sentiment)


def outside_runs(
    predictions: Predictions, dataset: Dataset, choice: Choice, name: str | None, noise: Noise | None, say: Say
) -> tuple[Run, Run]:
    """The run on all posts of `dataset`, and on the chosen ones."""
    marked = marked_noise(predictions.cells, predictions.name)
    if noise and marked and noise != marked:
        raise DubioError(f"The columns of {predictions.name} say that its noise is {marked}, not {noise}.")
    outside = OutsideRun.of(predictions, dataset, name or title_of_file(predictions.name), noise or marked)
    chosen = choice.to_score(dataset, outside.run.table)
    run = Run(outside.run.table.loc[chosen.frame.index], outside.run.settings)
    if not len(run.scored) and not run.table["seen"].any():
        raise DubioError(f"{predictions.name} answers none of the labelled posts among the {len(chosen):,} chosen.")
    for note in outside.notes:
        say(note)
    return outside.run, run


def say_unscored(run: Run, say: Say) -> None:
    table = run.table
    if lacking := (table["true_label"].notna() & table["label"].isna() & table["error"].isna() & ~table["seen"]).sum():
        say(f"{lacking:,} labelled post(s) have no prediction, and are left out.")
    if unlabelled := (table["label"].notna() & table["true_label"].isna()).sum():
        say(f"{unlabelled:,} prediction(s) have no label to be scored against, and are left out.")
