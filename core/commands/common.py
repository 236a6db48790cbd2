"""What commands share: reading DATA, progress bars and messages."""

import re
import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..data.columns import Layout
from ..data.dataset import Dataset
from ..data.files import Folder, user_path
from ..data.opening import on_disk
from ..data.reading import read_posts
from ..errors import DubioError
from ..inference.catalog import DEFAULT
from ..methods.base.settings import PRESET_METHODS
from ..progress import Progress, Stage
from ..storage.paths import data_home

if TYPE_CHECKING:
    from ..training.recipe import Recipe
    from ..workspace.own_labels import OwnLabels

SHOWN_FAILURES = 10


def printable(text: str) -> str:
    """On one line, and unable to steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def print_table(table: pd.DataFrame) -> None:
    cells = (
        table.astype(str)
        .map(lambda cell: printable(cell)[:40])
        .set_axis([printable(name) for name in table.columns], axis=1)
    )
    print(f"\n{cells.to_string(index=False)}")


def layout_of(options: Namespace) -> Layout:
    return Layout(dict(options.column), dict(options.labels), options.sheet, options.encoding, options.header_row)


def recipe_of(options: Namespace) -> "Recipe":
    from ..training.recipe import Recipe  # imports torch

    method = options.method or (PRESET_METHODS[options.preset] if options.preset else Recipe.method)
    return Recipe(method, options.encoders, options.seed, dict(options.set), options.preset)


def read_data(options: Namespace, labels: bool = True, content: bool = True) -> Dataset:
    dataset = read_posts(options.data, layout_of(options), pictures=options.pictures, labels=labels, content=content)
    for note in dataset.notes:
        say(note)
    return dataset


def input_files(options: Namespace, dataset: Dataset) -> Iterator[Path | None]:
    """Every file that DATA is read from, which no output may replace."""
    yield from (on_disk(options.data), options.pictures and on_disk(options.pictures), *dataset.table_paths)
    if isinstance(dataset.files, Folder):
        yield from map(dataset.files.locate, filter(None, chain(dataset.frame["image"], dataset.text_files)))


def read_labelled(options: Namespace, content: bool = True) -> tuple[Dataset, "OwnLabels"]:
    """DATA under the labels that the user gave it in the app, unless there is --file-labels, and those labels."""
    from ..workspace.notes import has_notes
    from ..workspace.own_labels import OwnLabels

    dataset = read_data(options, content=content)
    if options.file_labels or not has_notes(data_home(), dataset.name):
        return dataset, OwnLabels()
    if not content:  # a note finds its post by the text and the picture
        dataset = read_posts(options.data, layout_of(options), pictures=options.pictures)
    own = OwnLabels.saved_in(data_home(), dataset, str(user_path(options.data).resolve()))
    if own.corrections:
        say(f"Your labels from the app count, on {len(own.corrections):,} post(s). --file-labels leaves them out.")
    return own.over(dataset), own


def say_columns(dataset: Dataset) -> None:
    """Said as the work starts, so that a refusal stays one line."""
    say(dataset.describe_columns())


def filtered(dataset: Dataset, options: Namespace, answers: pd.DataFrame | None = None) -> Dataset:
    """The posts that `--where` leaves.

    A filter on answers, or on labels that the data lacks, runs the model, unless `answers` are given.
    """
    if not options.where:
        return dataset
    from ..analysis.selection import Selection
    from ..data.splits import read_splits
    from ..evaluation.evaluate import Evaluation
    from ..evaluation.runs import RunStore

    selection, splits = Selection.parse(options.where, dataset), getattr(options, "splits", None)
    if answers is None and selection.needs_answers(dataset):
        dataset.require_content()
        evaluation = Evaluation(getattr(options, "model", None) or DEFAULT, answer_seen=True)
        with terminal_progress() as progress:
            answers = evaluation.saved_or_run(dataset, RunStore(data_home() / "runs"), progress).table
    parts = read_splits(splits, dataset) if splits and selection.needs_parts(dataset) else None
    if not len(chosen := selection.apply(dataset, answers, parts)):
        raise DubioError(f"No post of {dataset.name} passes the filter {selection}.")
    say(f"{len(chosen):,} of {len(dataset):,} posts pass the filter.")
    return chosen


def selected(dataset: Dataset, options: Namespace, answers: pd.DataFrame | None = None) -> Dataset:
    """The posts that `--where` and `--consistent` leave."""
    dataset = filtered(dataset, options, answers)
    chosen = dataset.consistent() if options.consistent else dataset
    if not len(chosen):
        raise DubioError(f"{dataset.name} has no post whose text label and image label agree.")
    return chosen


def report_unlabelled(dataset: Dataset) -> None:
    reasons = [f"{count:,} {reason}" for reason, count in dataset.frame["dropped"].value_counts().items() if count]
    if reasons:
        say(f"Left out for want of a post label: {', '.join(reasons)}.".replace("_", " "))


def report_failures(failures: Mapping[Any, str], count: int = 0) -> int:
    """Name the posts that could not be read, of which there may be `count`, and return the exit status."""
    if count := count or len(failures):
        say(f"{count:,} post(s) could not be read:")
        for key, error in list(failures.items())[:SHOWN_FAILURES]:
            say(f"  {key}: {error}")
        if count > SHOWN_FAILURES:
            say("  ... `dubio predict DATA --json` gives the cause for each.")
    return 1 if count else 0


def _delay_of(stage: Stage) -> int:
    """The seconds before a stage's bar shows. A log file gets a bar only for really long work."""
    if stage.is_setup:
        return 0
    return 2 if sys.stderr.isatty() else 30


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """One bar per stage on standard error. Stages that end at once draw nothing."""
    from tqdm import tqdm

    bars: dict[Stage, Any] = {}

    def report(stage: Stage, done: int, total: int) -> None:
        if stage not in bars:
            close()
            delay = _delay_of(stage)
            bars[stage] = tqdm(
                desc=stage.label, total=total, unit="", delay=delay, mininterval=0.2 + delay / 3, leave=False
            )
        bars[stage].total = total
        bars[stage].update(done - bars[stage].n)

    def close() -> None:
        while bars:
            bars.popitem()[1].close()

    try:
        yield report
    finally:
        close()
