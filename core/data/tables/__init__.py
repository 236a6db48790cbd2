"""Any table file as a header and columns of text. Cells stay as typed: `007` and `NA` are just text."""

import gzip
import io
import zlib
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath

from ...errors import DubioError
from ...limits import TABLE_BYTES, size
from ..columns import Layout
from ..files import check_size
from .delimited import read_delimited
from .documents import read_json
from .grid import Table as Table
from .parquet import read_parquet
from .workbooks import read_workbook

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
GRID_READERS: dict[str, Callable[[bytes, str, Layout], Table]] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt"), read_delimited),
    **dict.fromkeys(WORKBOOKS, read_workbook),
}
# These also read a table that comes in several files.
RECORD_READERS: dict[str, Callable[[Sequence[bytes], str, Layout], Table]] = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson", ".js"), read_json),
    ".parquet": read_parquet,
}
ENDINGS = (*GRID_READERS, *RECORD_READERS)


def ending_of(name: str) -> str:
    """The ending that tells a file's format, which for a gzipped file is the one before .gz."""
    return PurePosixPath(name.lower().removesuffix(".gz")).suffix


def _gunzipped(data: bytes, name: str) -> bytes:
    if not name.lower().endswith(".gz") or not data.startswith(b"\x1f\x8b"):  # a browser may have unpacked it
        return data
    try:
        with gzip.open(io.BytesIO(data)) as file:
            if file.seek(TABLE_BYTES + 1) > TABLE_BYTES:  # measured before any of it is kept in memory
                raise DubioError(f"Unpacked, {name} is above the limit of {size(TABLE_BYTES)}.")
        return gzip.decompress(data)
    except (OSError, EOFError, zlib.error) as error:
        raise DubioError(f"Cannot unpack {name}: {error}.") from error


def read_table(data: bytes, name: str, layout: Layout, more: Sequence[bytes] = ()) -> Table:
    """Read a table in the format that the ending of `name` gives. `more` are its further pages or shards."""
    ending = ending_of(name)
    if ending not in ENDINGS:
        raise DubioError(f"{name} is not a kind of table that dubio reads ({', '.join(ENDINGS)}), nor a picture.")
    parts: list[bytes] = []
    for part in (data, *more):
        parts.append(_gunzipped(part, name))
        check_size(f"Unpacked, {name}", sum(map(len, parts)), TABLE_BYTES)
    if ending in GRID_READERS:
        table = GRID_READERS[ending](parts[0], name.removesuffix(".gz"), layout)
    else:
        table = RECORD_READERS[ending](parts, name, layout)
    if not table.rows:
        raise DubioError(f"{name} has no rows.")
    return table
