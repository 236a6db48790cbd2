"""The rows of a delimited text, a block of lines at a time.

Python's `csv` defines how a text is read. Arrow is several times as fast, but passes over a wrong quote mark and
knows no line numbers. So it gets only the blocks that both would read alike, which in most files is all but the first.
"""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...errors import DubioError
from ...limits import TABLE_BYTES
from .body import Body
from .grid import Row

ONE_COLUMN = "\x1f"  # a separator that no text holds

csv.field_size_limit(TABLE_BYTES)  # an overlong text fails its own post, not the whole table


class BlockParser:
    """One pass through a text.

    Args:
        blocks: In UTF-8. Each ends at the end of a line, which may be inside a quoted cell.
        padded: Whether a space follows each separator.
    """

    def __init__(self, blocks: Iterable[bytes], name: str, separator: str, padded: bool) -> None:
        self.name, self.separator, self.padded = name, separator, padded
        self._blocks = iter(blocks)
        self._number = 1  # of the next line

    def rows(self) -> Iterator[Row]:
        for block in self._blocks:
            yield from self._rows(block)

    def fill(self, body: Body) -> None:
        for block in self._blocks:
            parsed = self._columns(block, body.width) if self._number >= body.heading.start else None
            if parsed is not None and body.add_columns(parsed[0][:-1], parsed[1]):
                self._number = int(parsed[0][-1])
            else:
                body.add_rows(self._rows(block))

    def _rows(self, block: bytes) -> Iterator[Row]:
        """The rows of `block`. If it ends inside a cell, they go on through the next block."""
        lines, position = _lines(block), 0

        def rest() -> Iterator[str]:
            nonlocal position
            index = position
            while True:
                if index == len(lines):
                    del lines[:position]
                    index, position = index - position, 0
                    lines.extend(_lines(next(self._blocks, b"")))
                    if index == len(lines):
                        return
                yield lines[index]
                index += 1

        while position < len(lines):
            first = self._number
            reader = csv.reader(rest(), delimiter=self.separator, strict=True, skipinitialspace=self.padded)
            try:
                while position < len(lines):
                    yield self._number, next(reader)
                    position += first + reader.line_num - self._number
                    self._number = first + reader.line_num
            except csv.Error as error:
                if self.separator not in ("\t", ONE_COLUMN):  # those two are often written with no quoting at all
                    raise DubioError(
                        f"Row {self._number} of {self.name} has a quote mark that is not closed. "
                        'Inside a quoted text, write " as "".'
                    ) from error
                yield self._number, lines[position].rstrip("\r\n").split(self.separator)
                position, self._number = position + 1, self._number + 1

    def _columns(self, data: bytes, width: int) -> tuple[NDArray[np.int64], list[Any]] | None:
        """The number of each row and of the line after them, and the cells. None if Arrow cannot be trusted with it."""
        import pyarrow.csv

        if self.padded or data.startswith(codecs.BOM_UTF8) or not self._is_regular(data):
            return None
        names = list(map(str, range(width)))
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names),
                pyarrow.csv.ParseOptions(delimiter=self.separator, newlines_in_values=True, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.large_string())),
            )
        except pa.ArrowInvalid:  # a row has more or fewer cells
            return None
        columns = [column.combine_chunks() for column in table.columns]
        lines = np.ones(table.num_rows, np.int64)
        for column in columns:
            lines += _line_breaks(column)
        return np.cumsum(np.concatenate([[self._number], lines])), columns

    def _is_regular(self, data: bytes) -> bool:
        """Whether every quoted cell closes where it ends, and every carriage return has its line feed."""
        if b"\r" in data and data.count(b"\r") != data.count(b"\r\n"):
            return False
        if self._has_only_enclosing_quotes(data):
            return True
        separator = f"\\x{ord(self.separator):02x}"
        cell = rf'(?:"(?:[^"\r]|""|\r\n)*"|[^"{separator}\r\n][^{separator}\r\n]*|)'
        pattern = rf"\A(?:{cell}(?:{separator}|\r?\n))*{cell}\z"
        return bool(pc.match_substring_regex(pa.scalar(data, pa.large_binary()), pattern).as_py())

    def _has_only_enclosing_quotes(self, data: bytes) -> bool:
        """A quick answer for what programs write: quotes come in pairs, around a cell or next to another pair."""
        codes = np.frombuffer(b"\n%s\n" % data, np.uint8)
        quotes = np.flatnonzero(codes == ord('"'))
        outside = np.concatenate([codes[quotes[::2] - 1], codes[quotes[1::2] + 1]])
        return len(quotes) % 2 == 0 and not outside.tobytes().strip(f'"\r\n{self.separator}'.encode())


def _line_breaks(cells: Any) -> NDArray[np.intp] | int:
    """How many each cell of a new Arrow array holds. Arrow's own count goes cell by cell, and is far slower."""
    _, offsets, data = cells.buffers()
    breaks = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
    return np.diff(breaks.searchsorted(np.frombuffer(offsets, np.int64, len(cells) + 1))) if len(breaks) else 0


def _lines(block: bytes) -> list[str]:
    return io.StringIO(block.decode(), newline="").readlines()
