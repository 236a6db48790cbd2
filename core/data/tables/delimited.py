"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from ...errors import DubioError
from ..cells import cell_kind
from ..columns import Layout
from ..decoding import TableText
from ..files import StoredFile
from ..text_arrays import batches_of
from .blocks import ONE_COLUMN, BlockParser
from .body import Body
from .grid import Row, Table
from .headers import VALUES, find_heading, known_count, known_header, top_rows

SEPARATORS = (ONE_COLUMN, ",", "\t", ";", "|")


def _is_split(cells: Sequence[str], separator: str) -> bool:
    """Whether the separator parts columns in this row. In prose, a space follows it."""
    if len(cells) < 2 or separator == "\t":
        return len(cells) > 1
    return any(cell_kind(cell) in VALUES for cell in cells) or any(not cell.startswith(" ") for cell in cells[1:])


def _separator(start: str, layout: Layout, is_plain_text: bool) -> str:
    """The one that gives the most known headers, so that the texts cannot mislead it; else the most even rows."""

    def fit(separator: str) -> tuple[int, float]:
        top = top_rows(enumerate(csv.reader(io.StringIO(start, newline=""), delimiter=separator), 1))
        header = known_header(top, layout)
        known = 0 if header is None else known_count(top[header][1], layout)
        rows = [cells for _, cells in top[header or 0 :]]
        widths = Counter(len(cells) for cells in rows if _is_split(cells, separator))
        even = max(widths.values(), default=0) / max(1, len(rows))
        if separator == ONE_COLUMN:
            return known, 0.9 if is_plain_text or known else 0.4  # the share of even rows that a table must beat
        is_chance = is_plain_text and known == 1 and even < 0.5 and not layout.named()  # as in "Nice shot, photo"
        return 0 if is_chance else known, even

    return max(SEPARATORS, key=fit)


def _lines(text: TableText) -> Iterator[Row]:
    lines = (line for block in text.blocks() for line in io.StringIO(block, newline=None))
    return ((number, [line.rstrip("\n")]) for number, line in enumerate(lines, 1))


def read_delimited(file: StoredFile, name: str, layout: Layout) -> Table:
    text = TableText.of(file, layout.encoding)
    start, is_plain_text, notes = text.start(200_000), name.lower().endswith(".txt"), text.notes(name)
    if start[:200].count("\x00") > 5:
        raise DubioError(f"{name} is not a text table. Save it as CSV in UTF-8.")
    separator = _separator(start, layout, is_plain_text)
    if is_plain_text and separator == ONE_COLUMN:
        heading = find_heading(_lines(text), name, layout, bare_lines=True)
        if not heading.header_row:  # then no program wrote it, and its quote marks belong to the texts
            body = Body(heading, name, layout)
            body.add_rows(_lines(text))
            table = body.table()
            table.notes.extend(notes)
            return table
    padded = separator == "," and ', "' in start and ',"' not in start

    def parser() -> BlockParser:
        return BlockParser(text.utf8_blocks(), name, separator, padded)

    body = Body(find_heading(parser().rows(), name, layout), name, layout)
    parser().fill(body)
    table = body.table()
    if (number := _swallower(table, separator)) is not None:
        problem = f"Row {number} of {name} has a quote mark that seems to join it to the next rows."
        if separator == "\t":
            raise DubioError(f'{problem} Quote that text, and write its " as "".')
        notes.append(problem)
    table.notes.extend(notes)
    return table


def _swallower(table: Table, separator: str) -> int | None:
    """The first row with a cell shaped like the end of one row and the start of a later one.

    In a file written without quoting, a text that opens a quote and a later one that closes it make such a cell.
    """
    bare = re.compile(re.escape(separator) + "(?! )")  # prose has a space after its commas
    last = len(table.header) - 1
    numbers = np.asarray(table.numbers)
    for batch in batches_of(len(table)) if last and len(table) else ():
        lines = np.diff(numbers[batch], append=numbers[batch][-1] + 2)  # the last row's are not known
        rows = batch.start + np.flatnonzero(lines > 1)
        found: list[int] = []
        for position, whole in enumerate(table.cells):
            column = whole.take(rows)
            broken = np.flatnonzero(column.contains("\n"))
            suspects = broken[column.take(broken).contains(f"[{separator}]([^ ]|$)")] if len(broken) else broken
            for row in suspects.tolist():
                counts = [len(bare.findall(line)) for line in column[row].split("\n")]
                if counts == [last - position, *[last] * (len(counts) - 2), position]:
                    found.append(int(rows[row]))
        if found:
            return table.numbers[min(found)]
    return None
