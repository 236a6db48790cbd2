"""The user's own columns: kept as typed, and read as categories, numbers or dates when a view asks."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import DubioError
from .quantities import Floats, look_like_dates, read_hours, read_numbers

ColumnKind = Literal["category", "number", "date"]

SAMPLE_CELLS = 1_000
FITTING_SHARE = 0.9  # of a column's filled cells must be numbers, or dates, for it to be of that kind
NO_QUANTITY = ("", "-", "--", "?", "na", "n/a", "#n/a", "nan", "nat", "none", "null", "unknown")
CLASH_PREFIX = "input_"


@dataclass(frozen=True, eq=False)
class OwnColumn:
    """One column of the user's table, whole. Work is done once per distinct cell, and kept.

    Attributes:
        is_label: Whether it holds labels. It then stays in exports, but pages show it as the post's label.
    """

    name: str
    cells: pd.Series[str]
    is_label: bool = False

    @cached_property
    def _factorized(self) -> tuple[NDArray[np.intp], pd.Series[str]]:
        codes, distinct = pd.factorize(self.cells.str.strip())
        return codes, pd.Series(distinct, dtype=str)

    @property
    def codes(self) -> NDArray[np.intp]:
        """Each row's position in `distinct` and `values`."""
        return self._factorized[0]

    @property
    def distinct(self) -> pd.Series[str]:
        return self._factorized[1]

    @cached_property
    def kind(self) -> ColumnKind:
        filled = self.cells[self.cells != ""]
        sample = filled.iloc[:: len(filled) // SAMPLE_CELLS or 1].str.strip()
        sample = sample[~sample.str.lower().isin(NO_QUANTITY)]
        if len(sample) and look_like_dates(sample, self.name).mean() >= FITTING_SHARE:
            return "date"
        if len(sample) and np.isfinite(read_numbers(sample)).mean() >= FITTING_SHARE:
            return "number"
        return "category"

    @cached_property
    def values(self) -> NDArray[Any]:
        """The number or the hour of each distinct cell, and NaN or NaT for one that has none."""
        return read_hours(self.distinct, self.name) if self.kind == "date" else read_numbers(self.distinct)

    @cached_property
    def is_all_numbers(self) -> bool:
        """Whether showing `values` in place of the cells would hide nothing."""
        return self.kind == "number" and bool((np.isfinite(self.values) | (self.distinct == "")).all())


@dataclass(frozen=True, eq=False)
class OwnColumns:
    """The own columns of some posts. Iterating gives the names that can filter and group.

    Attributes:
        rows: The posts' positions in the whole columns, or None for all of them.
    """

    columns: Mapping[str, OwnColumn] = field(default_factory=dict)
    rows: NDArray[np.intp] | None = None

    @classmethod
    def of(cls, columns: Iterable[OwnColumn]) -> OwnColumns:
        """A repeated name is numbered from its second use."""
        by_name: dict[str, OwnColumn] = {}
        for column in columns:
            name, use = column.name, 1
            while name in by_name:
                use += 1
                name = f"{column.name} ({use})"
            by_name[name] = replace(column, name=name)
        return cls(by_name)

    def __iter__(self) -> Iterator[str]:
        return (name for name, column in self.columns.items() if not column.is_label)

    def __getitem__(self, name: str) -> OwnColumn:
        if found := self.named(name):
            return self.columns[found]
        names = [repr(each[:40]) for each in self]
        listed = f"Its own columns are {', '.join(names[:20])}." if names else "It has no columns of its own."
        raise DubioError(f"The data has no column {name!r}. {listed}")

    def named(self, name: str) -> str | None:
        """The column of that name, in any case of letters if none has it exactly."""
        if name in self.columns and not self.columns[name].is_label:
            return name
        return next((each for each in self if each.casefold() == name.strip().casefold()), None)

    def of_kind(self, kind: ColumnKind) -> list[str]:
        return [name for name in self if self.columns[name].kind == kind]

    def take(self, positions: NDArray[np.intp]) -> OwnColumns:
        return replace(self, rows=positions if self.rows is None else self.rows[positions]) if self.columns else self

    def codes(self, name: str) -> NDArray[np.intp]:
        """Each post's position in the column's `distinct` and `values`."""
        codes = self[name].codes
        return codes if self.rows is None else codes[self.rows]

    def cells(self, name: str) -> pd.Series[str]:
        """Each post's cell as typed."""
        cells = self[name].cells
        return cells if self.rows is None else cells.iloc[self.rows]

    def values(self, name: str) -> NDArray[Any]:
        """Each post's number or hour."""
        return self[name].values[self.codes(name)]

    def weights(self, name: str) -> Floats:
        """Each post's weight. A post with an empty cell weighs nothing."""
        column = self[name]
        if column.kind != "number":
            raise DubioError(f"{column.name!r} cannot weigh posts, because it does not hold numbers.")
        is_wrong = ~(column.values >= 0) & ~column.distinct.str.lower().isin(NO_QUANTITY).to_numpy()
        codes = self.codes(name)
        if is_wrong[codes].any():
            example = column.distinct[codes[is_wrong[codes].argmax()]]
            raise DubioError(f"{column.name!r} cannot weigh posts: {example[:40]!r} is no number of 0 or more.")
        return np.asarray(np.nan_to_num(column.values)[codes], dtype=float)

    def without_labels(self) -> OwnColumns:
        return replace(self, columns={name: self.columns[name] for name in self})

    def table(self) -> pd.DataFrame:
        """The cells as typed, with rows numbered from 0."""
        rows = slice(None) if self.rows is None else self.rows
        return pd.DataFrame({name: column.cells.array[rows] for name, column in self.columns.items()})

    def after(self, table: pd.DataFrame) -> pd.DataFrame:
        """`table`, which has a row for each of these posts, and then their own columns.

        Programs read dubio's columns by name, so an own column of the same name gets `input_` in front.
        """
        if not self.columns:
            return table
        taken = {str(name).casefold() for name in table.columns}
        names: list[str] = []
        for typed in self.columns:
            name = typed
            while name.casefold() in taken or name in names or (name != typed and name in self.columns):
                name = CLASH_PREFIX + name
            names.append(name)
        return pd.concat([table, self.table().set_axis(names, axis=1).set_axis(table.index)], axis=1)
