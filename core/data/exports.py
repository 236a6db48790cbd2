"""Tables out, a piece at a time. A text stays text in a spreadsheet, and exact in JSON and Parquet."""

import io
import json
import re
import tempfile
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd

from ..errors import DubioError

EXCEL_ROWS, EXCEL_CELL = 1_048_575, 32_767
PIECES_PER_ROW_GROUP = 32
_FORMULA = r"^(\s*[=+\-@])"
_NUMBER = r"-\d[\d.,]*%?"  # stays a number in a user's own column
_ALWAYS_TEXT = ("id", "text", "image", "note")

# Writes pieces of one table, of which there is at least one, to a file.
Writer = Callable[[Iterable[pd.DataFrame], BinaryIO], None]


def _text_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table.columns if table[name].dtype.kind == "O"]


def _write_csv(pieces: Iterable[pd.DataFrame], file: BinaryIO, separator: str = ",") -> None:
    """With a byte-order mark for Excel, and an apostrophe before a cell that it would run as a formula."""
    for number, table in enumerate(pieces):
        header = False if number else [re.sub(_FORMULA, r"'\1", str(name)) for name in table.columns]
        guarded = table.copy(deep=False)
        for name in _text_columns(table):
            cells = table[name].astype("string")
            is_number = cells.str.fullmatch(_NUMBER).fillna(False) & (name not in _ALWAYS_TEXT)
            guarded[name] = cells.where(is_number, cells.str.replace(_FORMULA, r"'\1", regex=True))
        text = guarded.to_csv(index=False, header=header, sep=separator, lineterminator="\r\n")
        file.write(text.encode("utf-8" if number else "utf-8-sig"))


def unguarded(cell: str) -> str:
    """A cell of a CSV file that dubio wrote, without the apostrophe that it may have got."""
    return cell[1:] if cell.startswith("'") and re.match(_FORMULA, cell[1:]) else cell


def fits_excel(table: pd.DataFrame) -> bool:
    too_long = any((table[name].astype("string").str.len() > EXCEL_CELL).any() for name in _text_columns(table))
    return len(table) <= EXCEL_ROWS and not too_long


def require_excel_fit(table: pd.DataFrame) -> None:
    if not fits_excel(table):
        raise DubioError(
            f"Excel holds {EXCEL_ROWS:,} rows and {EXCEL_CELL:,} characters in a cell. Save as CSV or Parquet."
        )


def _records(pieces: Iterable[pd.DataFrame]) -> Iterator[dict[Any, Any]]:
    for table in pieces:
        yield from table.astype(object).where(table.notna(), None).to_dict("records")


def _write_excel(pieces: Iterable[pd.DataFrame], file: BinaryIO) -> None:
    """The workbook is zipped in memory: after a failed write, XlsxWriter leaves its zip open, to fail again later."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    zipped = io.BytesIO()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as parts:
        book = Workbook(zipped, {"constant_memory": True, "tmpdir": parts, "use_zip64": True})
        sheet = book.add_worksheet("posts")
        try:
            _fill_sheet(sheet, pieces)
            book.close()
        except FileCreateError as error:
            cause = error.args[0]
            traceback.clear_frames(cause.__traceback__)  # closes the zip now, while `zipped` is still open
            raise cause from None
        finally:
            with suppress(OSError):  # its file of rows stays open too, and would repeat the error when it is collected
                sheet.row_data_fh.close()
    file.write(zipped.getbuffer())


def _fill_sheet(sheet: Any, pieces: Iterable[pd.DataFrame]) -> None:
    # By default, a string that looks like a formula or a link becomes one.
    sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell) if cell[2] else None)
    row = 0
    for number, table in enumerate(pieces):
        require_excel_fit(table)
        for cells in chain([] if number else [table.columns], map(dict.values, _records([table]))):
            sheet.write_row(row, 0, cells)
            row += 1


def _json(record: dict[Any, Any]) -> bytes:
    return json.dumps(record, ensure_ascii=False).encode()


def _write_json(pieces: Iterable[pd.DataFrame], file: BinaryIO) -> None:
    file.write(b"[")
    for number, record in enumerate(_records(pieces)):
        if number > 0:
            file.write(b",\n")
        file.write(_json(record))
    file.write(b"]\n")


def _write_parquet(pieces: Iterable[pd.DataFrame], file: BinaryIO) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    tables = (pa.Table.from_pandas(table, preserve_index=False) for table in pieces)
    group = [next(tables)]
    with pq.ParquetWriter(file, group[0].schema) as writer:
        while group := [*group, *islice(tables, PIECES_PER_ROW_GROUP)]:
            writer.write_table(pa.concat_tables(group))
            group = []


WRITERS: dict[str, Writer] = {
    ".csv": _write_csv,
    ".tsv": partial(_write_csv, separator="\t"),
    ".xlsx": _write_excel,
    ".json": _write_json,
    ".jsonl": lambda pieces, file: file.writelines(_json(record) + b"\n" for record in _records(pieces)),
    ".parquet": _write_parquet,
}


def writer_for(path: Path) -> Writer:
    if path.suffix.lower() not in WRITERS:
        raise DubioError(f"Cannot tell the format of {path}. End its name with one of {', '.join(WRITERS)}.")
    return WRITERS[path.suffix.lower()]


def file_bytes(table: pd.DataFrame, ending: str = ".csv") -> bytes:
    WRITERS[ending]([table], buffer := io.BytesIO())
    return buffer.getvalue()
