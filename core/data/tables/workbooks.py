"""Workbooks of Excel, LibreOffice and Google Sheets. A cell is read as the sheet shows it."""

import html
import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ...errors import DubioError
from ...limits import TABLE_BYTES
from ..columns import Layout, SheetUnclear
from ..files import StoredFile, check_size
from .body import under_header
from .grid import Row, Table, cell_text
from .headers import known_header, top_rows, width

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

_FORMULA_CELL = re.compile(rb'<c (r="\w+")[^<>]*><f>([^<]*)</f>(?:<v ?/>|<v>(?:0?|#[^<]*)</v>)?</c>')
# Writers escape only what XML cannot hold, and the underscore of anything that looks like such an escape.
_FALSE_ESCAPE = re.compile(rb"_x(?<!_x005F_x)(?!00[01]|005F|D[89A-F]|FFF)([0-9A-F]{4})_", re.IGNORECASE)


def _is_prose(formula: str) -> bool:
    """Whether this is a text such as "=) best day", which a program stored as a formula because of its first sign."""
    bare = re.sub(r"""\[[^\]]*\]|'[^']*'!|"[^"]*\"""", "_", formula)  # only here does a real one hold words
    return re.search(r"^[)=]|[\w.!?] +[\w#@]", bare) is not None or bare.count("(") != bare.count(")")


def _as_text_cell(cell: re.Match[bytes]) -> bytes:
    if not _is_prose(html.unescape(cell[2].decode(errors="replace"))):
        return cell[0]
    return b'<c %s t="inlineStr"><is><t>=%s</t></is></c>' % (cell[1], cell[2])


def _with_texts_kept(data: bytes, name: str) -> bytes:
    """A zipped workbook, with the texts that careless writers stored as formulas or as escapes made plain texts.

    calamine reads no formulas, and would turn `pic_x1080_a.jpg` as openpyxl writes it into another name.
    """
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_size(f"Unpacked, {name}", sum(member.file_size for member in archive.infolist()), TABLE_BYTES)
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as copy:
            for part in dict.fromkeys(archive.namelist()):
                content = archive.read(part)
                if re.fullmatch(r"xl/(worksheets/.*|sharedStrings)\.xml", part):
                    content = _FALSE_ESCAPE.sub(rb"_x005F_x\1_", content) if b"_x" in content else content
                    content = _FORMULA_CELL.sub(_as_text_cell, content) if b"<f>" in content else content
                copy.writestr(part, content)
    return buffer.getvalue()


def _likely_sheets(tops: dict[str, list[Row]], layout: Layout) -> list[str]:
    """Those with a known header, else those shaped like a table, else those that hold anything."""
    known = [sheet for sheet, top in tops.items() if known_header(top, layout) is not None]
    tabular = [sheet for sheet, top in tops.items() if sum(width(cells) > 1 for _, cells in top) > 1]
    return known or tabular or [sheet for sheet, top in tops.items() if top]


@contextmanager
def _opened(data: bytes, name: str) -> Iterator[tuple[CalamineWorkbook, list[str]]]:
    """A workbook and the names of its sheets of cells."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(_with_texts_kept(data, name) if data[:2] == b"PK" else data))
        yield book, [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise DubioError(f"{name} is not an Excel workbook or .ods file that can be read: {error}.") from error


def sheet_names(data: bytes, name: str) -> list[str]:
    with _opened(data, name) as (_, titles):
        return titles


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    from python_calamine import CellError

    if sheet.end is None:
        return
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for number, cells in enumerate(rows, 1):
        yield number, [cell.value if isinstance(cell, CellError) else cell_text(cell) for cell in cells]


def read_workbook(file: StoredFile, name: str, layout: Layout) -> Table:
    with _opened(file.read(), name) as (book, titles):
        if layout.sheet is not None and layout.sheet not in titles:
            raise DubioError(f"{name} has no sheet {layout.sheet!r}. Its sheets are {', '.join(map(repr, titles))}.")
        wanted = [layout.sheet] if layout.sheet else titles
        sheets = {title: book.get_sheet_by_name(title, load_merged_cells=False) for title in wanted}
    likely = _likely_sheets({title: top_rows(_rows(sheet)) for title, sheet in sheets.items()}, layout)
    if not likely:
        raise DubioError(f"{name} is empty.")
    if len(likely) > 1:
        raise SheetUnclear(name, likely)
    table = under_header(_rows(sheets[likely[0]]), name, layout)
    if any(sheet.height for title, sheet in sheets.items() if title != likely[0]):
        table.notes.append(f"Only the sheet {likely[0]!r} is read. Choose another with --sheet.")
    return table
