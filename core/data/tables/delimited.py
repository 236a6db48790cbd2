"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from ...errors import DubioError
from ...limits import TABLE_BYTES
from ..cells import cell_kind
from ..columns import Layout
from ..decoding import decode_table
from .grid import Row, Table
from .headers import VALUES, known_count, known_header, top_rows, under_header

ONE_COLUMN = "\x1f"  # a separator that no text holds
SEPARATORS = (ONE_COLUMN, ",", "\t", ";", "|")

csv.field_size_limit(TABLE_BYTES)  # an overlong text fails its own post, not the whole table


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


def read_delimited(data: bytes, name: str, layout: Layout) -> Table:
    text, notes = decode_table(data, name, layout.encoding)
    start, is_plain_text = text[:200_000], name.lower().endswith(".txt")
    if start[:200].count("\x00") > 5:
        raise DubioError(f"{name} is not a text table. Save it as CSV in UTF-8.")
    separator = _separator(start, layout, is_plain_text)
    if is_plain_text and separator == ONE_COLUMN:
        lines = ((number, [line.rstrip("\n")]) for number, line in enumerate(io.StringIO(text, newline=None), 1))
        table = under_header(lines, name, layout, bare_lines=True)
        if not table.header_row:  # then no program wrote it, and its quote marks belong to the texts
            table.notes.extend(notes)
            return table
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
