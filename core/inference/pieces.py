"""A table's posts in numbered pieces, and their answers kept on disk until the whole file is written."""

import math
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ..data.dataset import Dataset
from ..storage.parquet import load_table, save_table
from .prediction import COLUMNS

PIECE = 512  # posts

Answered = Iterable[tuple[int, pd.DataFrame]]


@dataclass(frozen=True, eq=False)
class Pieces:
    dataset: Dataset

    def __len__(self) -> int:
        return math.ceil(len(self.dataset) / PIECE)

    def content(self, number: int) -> pd.DataFrame:
        rows = self.dataset.frame.iloc[number * PIECE : (number + 1) * PIECE]
        return rows[["id", "text", "image", "error"]].reset_index(drop=True)


@dataclass(frozen=True)
class Unfinished:
    """The folder of answered pieces beside an output file. Only the same model on the same posts goes on from them."""

    folder: Path
    identity: str

    @classmethod
    def beside(cls, out: Path, model: str, data: str) -> "Unfinished":
        return cls(out.with_name(f"{out.name}.unfinished"), f"{model}-{data}-{PIECE}")

    def _path(self, number: int) -> Path:
        return self.folder / self.identity / f"{number}.piece"

    def missing(self, count: int) -> list[int]:
        return [number for number in range(count) if not self._path(number).exists()]

    def in_order(self, count: int, answer: Callable[[Sequence[int]], Answered]) -> Iterator[pd.DataFrame]:
        """Every piece's answers. `answer` is asked for the missing ones, and may give them in any order."""
        missing = self.missing(count)
        fresh = iter(answer(missing) if missing else ())
        for number in range(count):
            while not self._path(number).exists():
                done, table = next(fresh)
                save_table("run", self._path(done), table, {})
            yield self.read(number)

    def read(self, number: int) -> pd.DataFrame:
        return load_table("run", self._path(number))[0].astype(COLUMNS)

    def __enter__(self) -> "Unfinished":
        return self

    def __exit__(self, stopped: object, *_: object) -> None:
        """The pieces go once the work is done, and with them any that another model or table left."""
        for own in set() if stopped else {path.parent for path in self.folder.glob("*/*.piece")}:
            shutil.rmtree(own, ignore_errors=True)
        for folder in (self.folder / self.identity, self.folder):
            with suppress(OSError):
                folder.rmdir()
