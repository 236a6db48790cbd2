"""Any table file as a header and rows of text. Cells stay as typed: `007` and `NA` are just text."""

import codecs
import csv
import io
import json
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import PurePosixPath
from typing import Any

from ..errors import DubioError
from ..limits import TABLE_BYTES, TABLE_COLUMNS
from .columns import ColumnsUnclear, Layout, SheetUnclear
from .files import check_size
from .texts import decode

HEADER_SEARCH_ROWS = 50
ONE_COLUMN = "\x1f"  # a separator that no text holds
SEPARATORS = (ONE_COLUMN, ",", "\t", ";", "|")

Row = tuple[int, Sequence[str]]  # its number in the file, and its cells

csv.field_size_limit(TABLE_BYTES)  # an overlong text fails its own post, not the whole table


@dataclass(frozen=True)
class Table:
    """`numbers` holds each row's number in the file, and `notes` what was passed over."""

    name: str
    header: Sequence[str]
    rows: list[Sequence[str]]
    numbers: Sequence[int]
    notes: list[str] = field(default_factory=list)

    def column(self, position: int) -> list[str]:
        return [row[position] if position < len(row) else "" for row in self.rows]

    def place(self, index: int) -> str:
        return f"row {self.numbers[index]} of {self.name}"


def read_table(data: bytes, name: str, layout: Layout) -> Table:
    """Read a table in the format that the ending of `name` gives."""
    reader = READERS.get(PurePosixPath(name).suffix.lower())
    if reader is None:
        raise DubioError(f"{name} is not a kind of table that dubio reads ({', '.join(READERS)}).")
    table = reader(data, name, layout)
    if not table.rows:
        raise DubioError(f"{name} has no rows.")
    _check_width(name, len(table.header))
    return table


def _check_width(name: str, columns: int) -> None:
    if columns > TABLE_COLUMNS:
        raise DubioError(f"{name} has {columns:,} columns, and the limit is {TABLE_COLUMNS:,}.")


def _filled(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if "".join(row[1]).strip())


def _width(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _header_score(rows: Iterable[Row], layout: Layout) -> int:
    return max((layout.known(cells) for _, cells in islice(_filled(rows), HEADER_SEARCH_ROWS)), default=0)


def _under_header(rows: Iterable[Row], name: str, layout: Layout) -> Table:
    """Find the header among the first rows, below any title, and take the rows under it."""
    rows = _filled(rows)
    top = list(islice(rows, HEADER_SEARCH_ROWS))
    if not top:
        raise DubioError(f"{name} is empty.")
    start = max(range(len(top)), key=lambda i: layout.known(top[i][1]))
    header, widest = top[start][1], max((cells for _, cells in top), key=_width)
    # Under a header that is not understood, a post may hold a word like "photo". It is no header.
    is_a_post = start > 0 and layout.known(header) == 1 and _width(top[start - 1][1]) >= _width(header) > 1
    if is_a_post or not layout.known(header):
        raise ColumnsUnclear(f"{name} has no text, image or label column.", widest)
    notes = [f"The header is row {top[start][0]}; the {start} filled row(s) above it are not posts."] if start else []
    kept, numbers = [], []
    for number, cells in chain(top[start + 1 :], rows):
        if len(cells) > len(header) and "".join(cells[len(header) :]).strip():
            raise DubioError(
                f"Row {number} of {name} has {len(cells)} cells, but the header has {len(header)}. "
                "Put quotes around a text that holds the separator."
            )
        if cells == header and len(header) > 1:
            notes.append(f"Row {number} repeats the header and is not a post.")
        else:
            kept.append(cells)
            numbers.append(number)
    return Table(name, header, kept, numbers, notes)


def _text_of(data: bytes, layout: Layout) -> str:
    try:
        codecs.lookup(layout.encoding)
    except LookupError as error:
        raise DubioError(f"There is no encoding named {layout.encoding!r}.") from error
    return decode(data, layout.encoding)


def _split(text: str, separator: str, **dialect: Any) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, **dialect)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(number) from error


def _read_delimited(data: bytes, name: str, layout: Layout) -> Table:
    """The separator is the one that gives the most known headers, so the texts cannot mislead it."""
    text = _text_of(data, layout)
    start = text[:200_000]
    if "\x00\x00" in start[:200] or start[:200].count("\x00") > 5:
        raise DubioError(f"{name} is not a text table. Save it as CSV in UTF-8.")

    def fit(separator: str) -> tuple[int, int]:
        score = _header_score(_split(start, separator), layout)
        return score, 0 if score else start.count(separator)

    separator = max(SEPARATORS, key=fit)
    padded = separator == "," and ', "' in start and ',"' not in start
    try:
        table = _under_header(_split(text, separator, strict=True, skipinitialspace=padded), name, layout)
    except csv.Error as error:
        if separator in ("\t", ONE_COLUMN):  # these are often written with no quoting at all
            return _under_header(_split(text, separator, quoting=csv.QUOTE_NONE), name, layout)
        raise DubioError(
            f'Row {error} of {name} has a quote mark that is not closed. Inside a quoted text, write " as "".'
        ) from error
    if separator == "\t":
        _check_no_rows_swallowed(table)
    return table


def _check_no_rows_swallowed(table: Table) -> None:
    """In an unquoted TSV, a text that opens a quote and a later one that closes it would hide the rows between."""
    for number, cells in zip(table.numbers, table.rows, strict=True):
        for cell in cells:
            lines = cell.split("\n")[1:]
            if (
                len(lines) > 1
                and all(line.count("\t") == len(table.header) - 1 for line in lines[:-1])
                and len(table.header) > 1
            ):
                raise DubioError(
                    f"Row {number} of {table.name} has a quote mark that seems to swallow the next rows. "
                    'Quote that text, and write its " as "".'
                )


def _cell(value: object) -> str:
    """A typed cell as text. A whole number that a float cannot hold keeps its exponent, so that ids can refuse it."""
    if value is None or value != value:
        return ""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 2**53 else repr(value).upper()
    return str(value)


def _from_sheets(sheets: dict[str, Callable[[], Iterable[Sequence[object]]]], name: str, layout: Layout) -> Table:
    def rows(sheet: str) -> Iterator[Row]:
        for number, values in enumerate(sheets[sheet](), 1):
            _check_width(name, len(values))
            yield number, [_cell(value) for value in values]

    if layout.sheet is not None and layout.sheet not in sheets:
        raise DubioError(f"{name} has no sheet {layout.sheet!r}. Its sheets are {', '.join(map(repr, sheets))}.")
    chosen = [layout.sheet] if layout.sheet else [sheet for sheet in sheets if _header_score(rows(sheet), layout)]
    if len(chosen) > 1:
        raise SheetUnclear(name, chosen)
    return _under_header(rows(chosen[0] if chosen else next(iter(sheets))), name, layout)


def _read_xlsx(data: bytes, name: str, layout: Layout) -> Table:
    import openpyxl
    from openpyxl.utils.escape import unescape

    def values_of(sheet: Any) -> Callable[[], Iterable[Sequence[object]]]:
        sheet.reset_dimensions()  # some writers declare too few rows
        return lambda: ([unescape(v) if isinstance(v, str) else v for v in row] for row in sheet.values)

    try:
        unpacked = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
        check_size(f"Unpacked, {name}", unpacked, TABLE_BYTES)
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        return _from_sheets({sheet.title: values_of(sheet) for sheet in book.worksheets}, name, layout)
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, OSError) as error:
        raise DubioError(f"{name} is not an Excel workbook that can be read: {error}.") from error


def _read_xls(data: bytes, name: str, layout: Layout) -> Table:
    import xlrd

    def values_of(sheet: Any) -> Callable[[], Iterable[Sequence[object]]]:
        return lambda: map(sheet.row_values, range(sheet.nrows))

    try:
        book = xlrd.open_workbook(file_contents=data, logfile=io.StringIO())
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError, IndexError, ValueError) as error:
        raise DubioError(f"{name} is not an Excel workbook that can be read: {error}.") from error
    return _from_sheets({sheet.name: values_of(sheet) for sheet in book.sheets()}, name, layout)


def _json_values(text: str, name: str) -> list[Any]:
    """Every JSON value in `text`, which covers both a document and JSON Lines. Numbers stay as typed."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
    values, position = [], 0
    try:
        while (position := json.decoder.WHITESPACE.match(text, position).end()) < len(text):  # type: ignore[attr-defined]
            value, position = decoder.raw_decode(text, position)
            values.append(value)
    except json.JSONDecodeError as error:
        raise DubioError(f"{name} is not valid JSON at line {error.lineno}: {error.msg}.") from error
    except RecursionError as error:
        raise DubioError(f"{name} is nested too deeply to be a table.") from error
    return values


def _records_in(document: Any, layout: Layout) -> Any:
    """The records of a list, of an object around one list, or of an object of columns as pandas writes it."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    values = list(document.values())
    if layout.known(list(document)) and all(isinstance(value, dict) for value in values):
        return [{name: column.get(row) for name, column in document.items()} for row in values[0]]
    lists = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    has_own_text = any(isinstance(value, str) and layout.known([key]) for key, value in document.items())
    return lists[0] if len(lists) == 1 and not has_own_text else [document]


def _read_json(data: bytes, name: str, layout: Layout) -> Table:
    values = _json_values(_text_of(data, layout), name)
    records = _records_in(values[0], layout) if len(values) == 1 else values
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise DubioError(f"Record {number} of {name} is not an object with named fields.")
    header = list(dict.fromkeys(key for record in records for key in record))
    _check_width(name, len(header))
    return _from_records(name, header, ([record.get(key) for key in header] for record in records), layout)


def _read_parquet(data: bytes, name: str, layout: Layout) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(io.BytesIO(data))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        check_size(f"Unpacked, {name}", sum(group.total_byte_size for group in groups), TABLE_BYTES)
        check_size(f"Unpacked, {name}", 16 * file.metadata.num_rows * file.metadata.num_columns, TABLE_BYTES)
        table = file.read()
    except (pa.ArrowException, OSError) as error:
        raise DubioError(f"{name} is not a Parquet file that can be read: {error}") from error
    rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
    return _from_records(name, table.column_names, rows, layout)


def _from_records(name: str, header: list[str], records: Iterable[Sequence[object]], layout: Layout) -> Table:
    used = [i for i, cell in enumerate(header) if layout.known([cell])]

    def rows() -> Iterator[Row]:
        for number, values in enumerate(records, 1):
            for i in used:
                if isinstance(values[i], list | dict | bytes):
                    raise DubioError(f"In record {number} of {name}, {header[i]!r} is not a text or a number.")
            yield number, [_cell(value) for value in values]

    filled = list(_filled(rows()))
    return Table(name, header, [cells for _, cells in filled], [number for number, _ in filled])


READERS: dict[str, Callable[[bytes, str, Layout], Table]] = {
    ".csv": _read_delimited,
    ".tsv": _read_delimited,
    ".tab": _read_delimited,
    ".txt": _read_delimited,
    ".xlsx": _read_xlsx,
    ".xlsm": _read_xlsx,
    ".xls": _read_xls,
    ".json": _read_json,
    ".jsonl": _read_json,
    ".ndjson": _read_json,
    ".parquet": _read_parquet,
}
