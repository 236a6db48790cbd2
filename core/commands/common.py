"""What commands share: reading DATA, progress bars and messages."""

import re
import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..data.columns import Layout
from ..data.dataset import Dataset
from ..data.files import Folder
from ..data.opening import on_disk
from ..inference.catalog import DEFAULT
from ..library.choosing import Choice
from ..library.feedback import say_unlabelled
from ..library.feedback import terminal_progress as terminal_progress
from ..library.reading import Reading

if TYPE_CHECKING:
    from ..training.recipe import Recipe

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


def recipe_of(options: Namespace) -> Recipe:
    from ..training.recipe import Recipe  # imports torch

    return Recipe.of(options.method, options.encoders, options.seed, dict(options.set), options.preset)


def reading_of(options: Namespace) -> Reading:
    return Reading(options.data, layout_of(options), options.pictures, vars(options).get("file_labels", False), say)


def read_data(options: Namespace, labels: bool = True, content: bool = True) -> Dataset:
    return reading_of(options).posts(labels, content)


def input_files(options: Namespace, dataset: Dataset) -> Iterator[Path | None]:
    """Every file that DATA is read from, which no output may replace."""
    yield from (on_disk(options.data), options.pictures and on_disk(options.pictures), *dataset.table_paths)
    if isinstance(dataset.files, Folder):
        yield from map(dataset.files.locate, filter(None, chain(dataset.frame["image"], dataset.text_files)))


def say_columns(dataset: Dataset) -> None:
    """Said as the work starts, so that a refusal stays one line."""
    say(dataset.describe_columns())


def choice_of(options: Namespace) -> Choice:
    """`--splits`, `--where` and `--consistent`, of which a command may have only some."""
    given = vars(options)
    return Choice(
        given.get("splits"), options.where, given.get("consistent", False), given.get("model") or DEFAULT, say
    )


def filtered(dataset: Dataset, options: Namespace) -> Dataset:
    return choice_of(options).filtered(dataset)


def selected(dataset: Dataset, options: Namespace) -> Dataset:
    return choice_of(options).selected(dataset)


def report_unlabelled(dataset: Dataset) -> None:
    say_unlabelled(dataset, say)


def report_failures(failures: Mapping[Any, str], count: int = 0) -> int:
    """Name the posts that could not be read, of which there may be `count`, and return the exit status."""
    if count := count or len(failures):
        say(f"{count:,} post(s) could not be read:")
        for key, error in list(failures.items())[:SHOWN_FAILURES]:
            say(f"  {key}: {error}")
        if count > SHOWN_FAILURES:
            say("  ... `dubio predict DATA --json` gives the cause for each.")
    return 1 if count else 0
