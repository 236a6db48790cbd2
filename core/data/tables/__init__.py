"""Any table file as a header and columns of text. Cells stay as typed: `007` and `NA` are just text."""

import gzip
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO, cast

import pyarrow as pa

from ...errors import DubioError
from ...limits import TABLE_BYTES, size
from ..columns import Layout
from ..files import StoredFile, check_size
from .delimited import read_delimited
from .documents import read_json
from .grid import Table as Table
from .grid import column_name
from .parquet import read_parquet
from .workbooks import read_workbook

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
GRID_READERS: dict[str, Callable[[StoredFile, str, Layout], Table]] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt"), read_delimited),
    **dict.fromkeys(WORKBOOKS, read_workbook),
}
# These also read a table that comes in several files.
RECORD_READERS: dict[str, Callable[[Sequence[StoredFile], str, Layout], Table]] = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson", ".js"), read_json),
    ".parquet": read_parquet,
}
ENDINGS = (*GRID_READERS, *RECORD_READERS)


def ending_of(name: str) -> str:
    """The ending that tells a file's format, which for a gzipped file is the one before .gz."""
    return PurePosixPath(name.lower().removesuffix(".gz")).suffix


def _gunzipped(file: StoredFile, name: str) -> StoredFile:
    if not name.lower().endswith(".gz") or file.start(2) != b"\x1f\x8b":  # a browser may have unpacked it
        return file

    @contextmanager
    def opened() -> Iterator[IO[bytes]]:
        with file.open() as packed:
            try:
                with gzip.open(packed) as stream:
                    yield cast(IO[bytes], stream)
            except (OSError, EOFError, zlib.error) as error:
                raise DubioError(f"Cannot unpack {name}: {error}.") from error

    with opened() as stream:
        count = stream.seek(TABLE_BYTES + 1)  # measured without keeping any of it
    if count > TABLE_BYTES:
        raise DubioError(f"Unpacked, {name} is above the limit of {size(TABLE_BYTES)}.")
    return StoredFile(count, opened, is_packed=True)


def read_table(data: bytes | StoredFile, name: str, layout: Layout, more: Sequence[bytes | StoredFile] = ()) -> Table:
    """Read a table in the format that the ending of `name` gives. `more` are its further pages or shards."""
    ending = ending_of(name)
    if ending not in ENDINGS:
        raise DubioError(f"{name} is not a kind of table that dubio reads ({', '.join(ENDINGS)}), nor a picture.")
    parts: list[StoredFile] = []
    for part in (data, *more):
        parts.append(_gunzipped(StoredFile.of(part), name))
        check_size(f"Unpacked, {name}", sum(each.size for each in parts), TABLE_BYTES)
    if ending in GRID_READERS:
        table = GRID_READERS[ending](parts[0], name.removesuffix(".gz"), layout)
    else:
        table = RECORD_READERS[ending](parts, name, layout)
    pa.default_memory_pool().release_unused()  # what the blocks took, which Python's own allocator cannot reuse
    if not len(table):
        raise DubioError(f"{name} has no rows.")
    if table.unread:
        names = ", ".join(column_name(table, position) for position in table.unread)
        table.notes.append(f"Embeddings or other long lists of numbers are not read, and are in no export: {names}.")
    return table
