"""CSV and its relatives."""

import csv
import io
import re
from collections.abc import Iterator

from ...errors import DubioError
from ...limits import TABLE_BYTES
from ..columns import Layout
from ..texts import decode_table
from .grid import Row, Table, header_score, under_header

ONE_COLUMN = "\x1f"  # a separator that no text holds
SEPARATORS = (ONE_COLUMN, ",", "\t", ";", "|")

csv.field_size_limit(TABLE_BYTES)  # an overlong text fails its own post, not the whole table


def read_delimited(data: bytes, name: str, layout: Layout) -> Table:
    """The separator is the one that gives the most known headers, so the texts cannot mislead it."""
    text, notes = decode_table(data, name, layout.encoding)
    start = text[:200_000]
    if start[:200].count("\x00") > 5:
        raise DubioError(f"{name} is not a text table. Save it as CSV in UTF-8.")

    def fit(separator: str) -> tuple[int, int]:
        score = header_score(enumerate(csv.reader(io.StringIO(start, newline=""), delimiter=separator)), layout)
        return score, 0 if score else start.count(separator)

    separator = max(SEPARATORS, key=fit)
    padded = separator == "," and ', "' in start and ',"' not in start
    table = under_header(_rows(text, name, separator, padded), name, layout)
    if (number := _swallower(table, separator)) is not None:
        problem = f"Row {number} of {name} has a quote mark that seems to join it to the next rows."
        if separator == "\t":
            raise DubioError(f'{problem} Quote that text, and write its " as "".')
        notes.append(problem)
    table.notes.extend(notes)
    return table


def _rows(text: str, name: str, separator: str, padded: bool) -> Iterator[Row]:
    lines, position = io.StringIO(text, newline="").readlines(), 0
    while position < len(lines):
        first, rest = position, map(lines.__getitem__, range(position, len(lines)))
        reader = csv.reader(rest, delimiter=separator, strict=True, skipinitialspace=padded)
        try:
            for cells in reader:
                yield position + 1, cells
                position = first + reader.line_num
        except csv.Error as error:
            if separator not in ("\t", ONE_COLUMN):  # those two are often written with no quoting at all
                raise DubioError(
                    f"Row {position + 1} of {name} has a quote mark that is not closed. "
                    'Inside a quoted text, write " as "".'
                ) from error
            yield position + 1, lines[position].rstrip("\r\n").split(separator)
            position += 1


def _swallower(table: Table, separator: str) -> int | None:
    """The first row with a cell shaped like the end of one row and the start of a later one.

    In a file written without quoting, a text that opens a quote and a later one that closes it make such a cell.
    """
    bare = re.compile(re.escape(separator) + "(?! )")  # prose has a space after its commas
    last = len(table.header) - 1
    for number, cells in zip(table.numbers, table.rows, strict=True):
        for column, cell in enumerate(cells):
            if last and "\n" in cell:
                counts = [len(bare.findall(line)) for line in cell.split("\n")]
                if counts == [last - column, *[last] * (len(counts) - 2), column]:
                    return number
    return None
