"""The outside models' runs that a user has added, each kept for the data that it was matched to.

They cannot be made again as a model's runs can, so they belong to where the data lies, and outlive a change to it.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd

from ..data.dataset import Dataset
from ..errors import DamagedFile
from ..evaluation.runs import OUTSIDE, Run
from ..storage.atomic import refusing_failure
from ..storage.parquet import load_about


def retitled(run: Run, title: str) -> Run:
    return Run(run.table, run.settings | {"title": title, "model": OUTSIDE + title})


def _order_of(dataset: Dataset) -> str | None:
    """Identifies posts that have no ids but their row numbers, which mean other posts once a row is added."""
    if "id" in dataset.origins:
        return None
    rows = pd.util.hash_pandas_object(dataset.frame[["text", "image"]])
    return hashlib.sha256(rows.to_numpy().tobytes()).hexdigest()[:20]


@dataclass(frozen=True)
class OutsideRuns:
    """The outside runs of one user, whose workspace is `folder`.

    A `place` is the full path of a data set, or the name of one that ships.
    """

    folder: Path

    def _saved(self) -> Iterator[tuple[Path, dict[str, Any]]]:
        """Each file with its settings, oldest first."""
        for path in sorted(self.folder.glob("predictions/*.parquet"), key=lambda path: path.stat().st_mtime_ns):
            with suppress(DamagedFile):
                yield path, load_about("run", path)

    def of(self, dataset: Dataset, place: str) -> dict[Path, dict[str, Any]]:
        """The settings of the runs on this data, or on a copy of it, by their files.

        `Run.load(path).against(dataset)` gives a run. Its `noise` is set if it is one on damaged posts.
        """
        copy = dataset.original.digest if dataset.has_content else None
        found = {path: about for path, about in self._saved() if about["place"] == place or about["data"] == copy}
        if any(about["order"] for about in found.values()):
            order = _order_of(dataset)
            found = {path: about for path, about in found.items() if about["order"] in (None, order)}
        return found

    def free_title(self, run: Run, dataset: Dataset, place: str, taken: tuple[str, ...] = ()) -> str:
        """The run's title, numbered if another model's predictions under the same noise have it."""
        others = {
            about["title"]
            for about in self.of(dataset, place).values()
            if about["noise"] == run.settings["noise"] and about["content"] != run.settings["content"]
        }
        titles = (run.title if number == 1 else f"{run.title} ({number})" for number in count(1))
        return next(title for title in titles if title not in others and title not in taken)

    def save(self, run: Run, dataset: Dataset, place: str) -> Path:
        """Keep `run` for `dataset`, in place of any with the same title and noise."""
        identity = [place, run.title, run.settings["noise"]]
        name = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:20]
        path = self.folder / "predictions" / f"{name}.parquet"
        earlier = [
            each
            for each, about in self.of(dataset, place).items()
            if [place, about["title"], about["noise"]] == identity
        ]
        run = run.against(dataset.original)
        answered = run.table[run.table["label"].notna() | run.table["error"].notna() | run.table["seen"]]
        Run(answered, run.settings | {"place": place, "order": _order_of(dataset)}).save(path)
        for each in set(earlier) - {path}:
            self.forget(each)
        return path

    def at(self, place: str) -> dict[Path, dict[str, Any]]:
        """As `of`, for data that need not be read."""
        return {path: about for path, about in self._saved() if about["place"] == place}

    def forget(self, path: Path) -> None:
        with refusing_failure(path):
            path.unlink(missing_ok=True)
