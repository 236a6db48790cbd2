"""Any table file as a header and rows of text. Cells stay as typed: `007` and `NA` are just text."""

from collections.abc import Callable
from pathlib import PurePosixPath

from ...errors import DubioError
from ..columns import Layout
from .delimited import read_delimited
from .grid import Table as Table
from .grid import check_width
from .records import read_json, read_parquet
from .workbooks import read_xls, read_xlsx

READERS: dict[str, Callable[[bytes, str, Layout], Table]] = {
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".tab": read_delimited,
    ".txt": read_delimited,
    ".xlsx": read_xlsx,
    ".xlsm": read_xlsx,
    ".xls": read_xls,
    ".json": read_json,
    ".jsonl": read_json,
    ".ndjson": read_json,
    ".parquet": read_parquet,
}


def read_table(data: bytes, name: str, layout: Layout) -> Table:
    """Read a table in the format that the ending of `name` gives."""
    reader = READERS.get(PurePosixPath(name).suffix.lower())
    if reader is None:
        raise DubioError(f"{name} is not a kind of table that dubio reads ({', '.join(READERS)}).")
    table = reader(data, name, layout)
    if not table.rows:
        raise DubioError(f"{name} has no rows.")
    check_width(name, len(table.header))
    return table
