"""A table's posts in numbered pieces, and their answers kept on disk until the whole file is written."""

import hashlib
import math
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ..data.dataset import CONTENT_COLUMNS, Dataset
from ..data.own_columns import OwnColumns
from ..errors import DubioError
from ..storage.atomic import real_path, refusing_failure
from ..storage.parquet import load_table, save_table
from .prediction import COLUMNS

PIECE = 512  # posts

Rows = list[int] | None  # positions in a piece, or None for all of it
Asked = Mapping[int, Rows]  # by the piece's number
Answered = Iterable[tuple[int, pd.DataFrame]]


@dataclass(frozen=True, eq=False)
class Pieces:
    dataset: Dataset

    def __len__(self) -> int:
        return math.ceil(len(self.dataset) / PIECE)

    def content(self, number: int, rows: Rows = None) -> pd.DataFrame:
        piece = self.dataset.frame.iloc[number * PIECE : (number + 1) * PIECE]
        if rows is not None:
            piece = piece.iloc[rows]
        return piece[CONTENT_COLUMNS].reset_index(drop=True)

    def own_columns(self, number: int) -> OwnColumns:
        return self.dataset.own.take(np.arange(number * PIECE, min((number + 1) * PIECE, len(self.dataset))))


@dataclass(frozen=True)
class Unfinished:
    """The folder of answered pieces beside an output file, which the caller has claimed.

    Only the same model, on the same backend and the same posts, goes on from them.
    """

    folder: Path
    identity: str

    @classmethod
    def beside(cls, out: Path, model: str, backend: str, data: str) -> Unfinished:
        target = real_path(out)
        identity = hashlib.sha256(repr([model, backend, data, PIECE]).encode()).hexdigest()[:20]
        return cls(target.with_name(f"{target.name}.unfinished"), identity)

    def _path(self, number: int) -> Path:
        return self.folder / self.identity / f"{number}.piece"

    def remaining(self, count: int) -> dict[int, Rows]:
        """The pieces that are missing or damaged, and the rows that failed: their pictures may be back by now."""
        asked: dict[int, Rows] = {}
        for number in range(count):
            try:
                errors = load_table("run", self._path(number), ["error"])[0]["error"]
            except DubioError:
                asked[number] = None
                continue
            if errors.notna().any():
                asked[number] = errors.index[errors.notna()].tolist()
        return asked

    def in_order(self, count: int, asked: Asked, answer: Callable[[Asked], Answered]) -> Iterator[pd.DataFrame]:
        """Every piece's answers. `answer` is given what is `asked`, and may return the pieces in any order."""
        waiting = set(asked)
        fresh = iter(answer(asked) if asked else ())
        for number in range(count):
            while number in waiting:
                done, table = next(fresh)
                self._keep(done, asked[done], table)
                waiting.remove(done)
            yield self.read(number)

    def _keep(self, number: int, rows: Rows, table: pd.DataFrame) -> None:
        if rows is not None:
            table = pd.concat([self.read(number).drop(rows), table.astype(COLUMNS).set_axis(rows)]).sort_index()
        save_table("run", self._path(number), table, {})

    def read(self, number: int) -> pd.DataFrame:
        return load_table("run", self._path(number))[0].astype(COLUMNS)

    def __enter__(self) -> Unfinished:
        with refusing_failure(self.folder):
            self.folder.mkdir(mode=0o700, exist_ok=True)  # the output may be private
        return self

    def __exit__(self, stopped: object, *_: object) -> None:
        """The pieces go once the work is done, and with them any that another model or table left."""
        if not stopped:
            for own in {path.parent for path in self.folder.glob("*/*.piece")}:
                shutil.rmtree(own, ignore_errors=True)
        for folder in (self.folder / self.identity, self.folder):
            with suppress(OSError):
                folder.rmdir()
