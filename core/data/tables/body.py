"""The rows under a header, gathered into columns as they come."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import dropwhile, zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...errors import DubioError
from ..columns import Layout
from ..text_arrays import WHITESPACE, TextArrayBuilder, batched
from .embeddings import holds_embeddings
from .grid import Row, Table, filled
from .headers import Heading, cells_at, find_heading

BATCH_ROWS = 1_000


class Body:
    """Takes a table's rows in their order, and passes over those above its first post."""

    def __init__(self, heading: Heading, name: str, layout: Layout) -> None:
        self.heading, self.name = heading, name
        self.width = len(heading.header)
        self._notes = list(heading.notes)
        # Each of several files that were joined may start with a byte-order mark, which hides a quote after it.
        self._header_starts = [
            form for cell in heading.typed[:1] for form in (cell, f"\ufeff{cell}", f'\ufeff"{cell}"')
        ]
        self._numbers = array("I")
        self._columns = [TextArrayBuilder() for _ in heading.header]
        self._unread = [
            position
            for position, title in enumerate(heading.header)
            if holds_embeddings(title, position, cells_at(heading.below, position), layout)
        ]

    def add_rows(self, rows: Iterable[Row]) -> None:
        below = dropwhile(lambda row: row[0] < self.heading.start, filled(rows))
        for batch in batched(filter(self._is_post, below), BATCH_ROWS):
            numbers, cells = zip(*batch, strict=True)
            columns = list(zip_longest(*cells, fillvalue=""))[: self.width]
            self._add(np.array(numbers, np.int64), [pa.array(column, pa.large_string()) for column in columns])

    def _is_post(self, row: Row) -> bool:
        number, cells = row
        if len(cells) > self.width and "".join(cells[self.width :]).strip():
            raise DubioError(
                f"Row {number} of {self.name} has {len(cells)} cells, but the table has {self.width} column(s). "
                "Put quotes around a text that holds the separator."
            )
        if len(cells) > 1 and cells[1:] == self.heading.typed[1:] and cells[0] in self._header_starts:
            self._notes.append(f"Row {number} repeats the header and is not a post.")
            return False
        return True

    def add_columns(self, numbers: NDArray[np.int64], columns: Sequence[Any]) -> bool:
        """Add rows that Arrow has parsed, if every one is a post. If not, they have to go through `add_rows`."""
        trimmed = (pc.utf8_trim(column, WHITESPACE) for column in columns)
        if numbers[0] < self.heading.start or _has_row(trimmed, [""] * self.width):
            return False
        if len(self.heading.typed) == self.width > 1 and _has_row(columns[1:], self.heading.typed[1:]):
            return False
        self._add(numbers, columns)
        return True

    def _add(self, numbers: NDArray[np.int64], columns: Sequence[Any]) -> None:
        self._numbers.frombytes(numbers.astype(np.uintc).tobytes())
        for position, builder in enumerate(self._columns):
            if position < len(columns) and position not in self._unread:
                builder.extend(columns[position])
            else:
                builder.skip(len(numbers))

    def table(self) -> Table:
        cells = [builder.finish() for builder in self._columns]
        header, header_row = self.heading.header, self.heading.header_row
        return Table(self.name, header, cells, self._numbers, self._notes, header_row, unread=self._unread)


def _has_row(columns: Iterable[Any], cells: Sequence[str]) -> bool:
    """Whether some row has just these cells. The first column nearly always settles it."""
    is_equal = True
    for column, cell in zip(columns, cells, strict=True):
        is_equal = pc.and_(is_equal, pc.equal(column, cell))
        if not pc.any(is_equal).as_py():
            return False
    return True


def under_header(rows: Iterable[Row], name: str, layout: Layout) -> Table:
    """Find the header among the first rows, and take the rows under it."""
    rows = iter(rows)
    body = Body(heading := find_heading(rows, name, layout), name, layout)
    body.add_rows(heading.below)
    body.add_rows(rows)
    return body.table()
