"""A table and its record in one Parquet file, so that the two cannot part."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import DamagedFile
from .atomic import write_file
from .records import dump_record, parse_record


def save_table(kind: str, path: Path, table: pd.DataFrame, about: dict[str, Any]) -> None:
    stored = pa.Table.from_pandas(table, preserve_index=False).replace_schema_metadata(
        {"dubio": dump_record(kind, about)}
    )
    pq.write_table(stored, buffer := io.BytesIO(), compression="zstd", write_page_checksum=True)
    write_file(path, buffer.getvalue())


@contextmanager
def reading(kind: str, path: Path) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, KeyError, TypeError) as error:
        raise DamagedFile(f"The {kind} file {path} is damaged. Delete it, and it will be made again.") from error


def load_about(kind: str, path: Path) -> dict[str, Any]:
    with reading(kind, path):
        return parse_record(kind, pq.read_schema(path).metadata[b"dubio"], path)


def load_table(kind: str, path: Path, columns: list[str] | None = None) -> tuple[pd.DataFrame, dict[str, Any]]:
    about = load_about(kind, path)
    with reading(kind, path):
        return pq.read_table(path, columns=columns, page_checksum_verification=True).to_pandas(), about
