"""The outside models' runs that a user has added, each kept for the data that it was matched to.

They cannot be made again as a model's runs can, so they belong to where the data lies, and outlive a change to it.
"""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path, PurePath
from typing import Any

import pandas as pd

from ..data.dataset import Dataset
from ..errors import DubioError
from ..evaluation.runs import OUTSIDE, Run
from ..storage.atomic import refusing_failure
from ..storage.parquet import load_about

CLASH_SUFFIX = " (outside)"  # tells an outside model from one of dubio's that has the same name


def retitled(run: Run, title: str) -> Run:
    return Run(run.table, run.settings | {"title": title, "model": OUTSIDE + title})


def title_of_file(name: str) -> str:
    return PurePath(name.removesuffix(".gz")).stem


def _is_same_file(first: dict[str, Any], second: dict[str, Any]) -> bool:
    """Whether two runs came from one path, or from files with the same name and numbers."""
    is_same_path = "path" in first and first["path"] == second.get("path")
    return is_same_path or all(first[name] == second[name] for name in ("file", "content"))


def _order_of(dataset: Dataset) -> str | None:
    """Identifies posts that have no ids but their row numbers, which mean other posts once a row is added."""
    if "id" in dataset.origins:
        return None
    rows = pd.util.hash_pandas_object(dataset.original.frame[["text", "image"] if dataset.has_content else ["label"]])
    return hashlib.sha256(rows.to_numpy().tobytes()).hexdigest()[:20]


@dataclass(frozen=True)
class OutsideRuns:
    """The outside runs of one user, whose workspace is `folder`.

    A `place` is the full path of a data set, or the name of one that ships.
    """

    folder: Path

    def files(self) -> list[Path]:
        return sorted(self.folder.glob("predictions/*.parquet"))

    def all(self) -> dict[Path, dict[str, Any]]:
        """Each run's settings by its file, oldest first. One that cannot be read is no obstacle to the others."""
        found = {}
        for path in self.files():
            with suppress(DubioError, FileNotFoundError):
                found[path.stat().st_mtime_ns, path] = load_about("run", path)
        return {path: found[time, path] for time, path in sorted(found)}

    def of(self, dataset: Dataset, place: str) -> dict[Path, dict[str, Any]]:
        """The settings of the runs on this data, or on a copy of it, by their files.

        `Run.load(path).against(dataset)` gives a run. Its `noise` is set if it is one on damaged posts.
        """
        copy = dataset.original.digest if dataset.has_content else None
        found = {path: about for path, about in self.all().items() if about["place"] == place or about["data"] == copy}
        if any(about["order"] for about in found.values()):
            order = _order_of(dataset)
            found = {path: about for path, about in found.items() if about["order"] in (None, order)}
        return found

    def clean_titles(self, dataset: Dataset, place: str) -> list[str]:
        """The models that have predictions for the undamaged posts."""
        return [about["title"] for about in self.of(dataset, place).values() if not about["noise"]]

    def likely_title(self, run: Run, dataset: Dataset, place: str, also: Sequence[str] = ()) -> str:
        """A title for a run that has only its file's, and one that replaces no other file's run.

        A noisy run goes with the model that its file is named after, or with the only one that there is.

        Args:
            also: More models with clean predictions, which are not kept here.
        """
        settings, title = run.settings, run.title
        taken = {
            about["title"]
            for about in self.of(dataset, place).values()
            if about["noise"] == settings["noise"] and not _is_same_file(about, settings)
        }
        if run.noise:
            models = [*also, *self.clean_titles(dataset, place)]
            fitting = [model for model in models if title.casefold().startswith(model.casefold())]
            fitting = fitting or (models if len(models) == 1 else [])
            title = max(set(fitting) - taken, key=len, default=title)
        else:
            taken.update(also)
        titles = (title if number == 1 else f"{title} ({number})" for number in count(1))
        return next(each for each in titles if each not in taken)

    def save(self, run: Run, dataset: Dataset, place: str) -> Path:
        """Keep `run` for `dataset`, in place of any with the same title and noise."""
        identity = [run.title, run.settings["noise"]]
        name = hashlib.sha256(json.dumps([place, *identity], sort_keys=True).encode()).hexdigest()[:20]
        path = self.folder / "predictions" / f"{name}.parquet"
        earlier = [
            each for each, about in self.of(dataset, place).items() if [about["title"], about["noise"]] == identity
        ]
        run = run.against(dataset.original)
        answered = run.table[run.table["label"].notna() | run.table["error"].notna() | run.table["seen"]]
        Run(answered, run.settings | {"place": place, "order": _order_of(dataset)}).save(path)
        for each in set(earlier) - {path}:
            self.forget(each)
        return path

    def at(self, place: str) -> dict[Path, dict[str, Any]]:
        """As `of`, for data that need not be read."""
        return {path: about for path, about in self.all().items() if about["place"] == place}

    def forget(self, path: Path) -> None:
        with refusing_failure(path):
            path.unlink(missing_ok=True)
