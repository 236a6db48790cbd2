"""Excel workbooks."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from ...errors import DubioError
from ...limits import TABLE_BYTES
from ..columns import Layout, SheetUnclear
from ..files import check_size
from .grid import Row, Table, cell_text, check_width, header_score, under_header


def _from_sheets(sheets: dict[str, Callable[[], Iterable[Sequence[object]]]], name: str, layout: Layout) -> Table:
    def rows(sheet: str) -> Iterator[Row]:
        for number, values in enumerate(sheets[sheet](), 1):
            check_width(name, len(values))
            yield number, [cell_text(value) for value in values]

    if layout.sheet is not None and layout.sheet not in sheets:
        raise DubioError(f"{name} has no sheet {layout.sheet!r}. Its sheets are {', '.join(map(repr, sheets))}.")
    chosen = [layout.sheet] if layout.sheet else [sheet for sheet in sheets if header_score(rows(sheet), layout)]
    if len(chosen) > 1:
        raise SheetUnclear(name, chosen)
    return under_header(rows(chosen[0] if chosen else next(iter(sheets))), name, layout)


def _typed(saved: Any, written: Any) -> Any:
    """A text that starts with "=" is often stored as a formula, which then has no real result."""
    failed = saved in (None, 0, "#NAME?", "#VALUE!", "#ERROR!")
    return written if failed and isinstance(written, str) else saved


def read_xlsx(data: bytes, name: str, layout: Layout) -> Table:
    import openpyxl
    from openpyxl.utils.escape import unescape

    def values(title: str) -> Iterator[Sequence[object]]:
        sheets = [book[title] for book in books]
        for sheet in sheets:
            sheet.reset_dimensions()  # some writers declare too few rows
        for rows in zip(*(sheet.values for sheet in sheets), strict=True):
            yield [unescape(value) if isinstance(value, str) else value for value in map(_typed, rows[0], rows[-1])]

    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        check_size(f"Unpacked, {name}", sum(member.file_size for member in archive.infolist()), TABLE_BYTES)
        formulas = any(b"</f>" in archive.read(part) for part in archive.namelist() if "worksheets/" in part)
        modes = (True, False) if formulas else (True,)
        books = [openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=mode) for mode in modes]
        return _from_sheets({sheet.title: partial(values, sheet.title) for sheet in books[0].worksheets}, name, layout)
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, SyntaxError, OSError) as error:
        raise DubioError(f"{name} is not an Excel workbook that can be read: {error}.") from error


def read_xls(data: bytes, name: str, layout: Layout) -> Table:
    import xlrd

    def values_of(sheet: Any) -> Callable[[], Iterable[Sequence[object]]]:
        return lambda: map(sheet.row_values, range(sheet.nrows))

    try:
        book = xlrd.open_workbook(file_contents=data, logfile=io.StringIO())
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError, IndexError, ValueError) as error:
        raise DubioError(f"{name} is not an Excel workbook that can be read: {error}.") from error
    return _from_sheets({sheet.name: values_of(sheet) for sheet in book.sheets()}, name, layout)
