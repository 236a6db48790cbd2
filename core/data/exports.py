"""Tables out. A text stays text in a spreadsheet, and exact in JSON and Parquet."""

import io
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from ..errors import DubioError

EXCEL_ROWS, EXCEL_CELL = 1_048_575, 32_767


def _text_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table.columns if table[name].dtype.kind == "O"]


def csv_bytes(table: pd.DataFrame, separator: str = ",") -> bytes:
    """With a byte-order mark for Excel, and an apostrophe before a cell that it would run as a formula."""
    guarded = {
        name: table[name].astype("string").str.replace(r"^(\s*[=+\-@])", r"'\1", regex=True)
        for name in _text_columns(table)
    }
    text = table.assign(**guarded).to_csv(index=False, sep=separator, lineterminator="\r\n")
    return text.encode("utf-8-sig")


def fits_excel(table: pd.DataFrame) -> bool:
    too_long = any((table[name].astype("string").str.len() > EXCEL_CELL).any() for name in _text_columns(table))
    return len(table) <= EXCEL_ROWS and not too_long


def _excel_bytes(table: pd.DataFrame) -> bytes:
    if not fits_excel(table):
        raise DubioError(
            f"Excel holds {EXCEL_ROWS:,} rows and {EXCEL_CELL:,} characters in a cell. Save as CSV or Parquet."
        )
    with pd.ExcelWriter(buffer := io.BytesIO(), engine="xlsxwriter") as writer:
        sheet = writer.book.add_worksheet("posts")
        # By default, a string that looks like a formula or a link becomes one.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell) if cell[2] else None)
        table.to_excel(writer, sheet_name="posts", index=False)
    return buffer.getvalue()


def _records(table: pd.DataFrame) -> list[str]:
    plain = table.astype(object).where(table.notna(), None)
    return [json.dumps(record, ensure_ascii=False) for record in plain.to_dict("records")]


WRITERS: dict[str, Callable[[pd.DataFrame], bytes]] = {
    ".csv": csv_bytes,
    ".tsv": partial(csv_bytes, separator="\t"),
    ".xlsx": _excel_bytes,
    ".json": lambda table: ("[" + ",\n".join(_records(table)) + "]\n").encode(),
    ".jsonl": lambda table: "".join(line + "\n" for line in _records(table)).encode(),
    ".parquet": lambda table: table.to_parquet(index=False),
}


def writer_for(path: Path) -> Callable[[pd.DataFrame], bytes]:
    if path.suffix.lower() not in WRITERS:
        raise DubioError(f"Cannot tell the format of {path}. End its name with one of {', '.join(WRITERS)}.")
    return WRITERS[path.suffix.lower()]
