"""Parquet, with the pictures and the names of labels that Hugging Face's `datasets` stores in it."""

import io
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ...errors import DubioError
from ...limits import TABLE_BYTES
from ..columns import Layout
from ..files import check_size
from ..platforms import as_posts
from .grid import Table
from .nested import records_table


def _class_names(metadata: Mapping[bytes, bytes] | None) -> dict[str, list[str]]:
    """The names of each ClassLabel column's numbers."""
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        features = json.loads((metadata or {})[b"huggingface"])["info"]["features"]
        return {
            column: list(feature["names"])
            for column, feature in features.items()
            if isinstance(feature, dict) and feature.get("_type") == "ClassLabel"
        }
    return {}


def _named(number: Any, names: list[str], layout: Layout) -> Any:
    """A mapping that the user gives for the numbers stands. -1 is the label of a test post."""
    if not isinstance(number, int) or number >= len(names) or layout.maps(str(number)):
        return number
    return names[number] if number >= 0 else None


def _ending(data: bytes) -> str:
    """So that a column of pictures without names can be told from other bytes."""
    starts = {b"\xff\xd8\xff": ".jpg", b"\x89PNG": ".png", b"GIF8": ".gif"}
    return ".webp" if data[8:12] == b"WEBP" else next((starts[each] for each in starts if data.startswith(each)), "")


def _taken_out(value: Any, number: int, pictures: dict[str, bytes]) -> Any:
    """`value` with a name in place of each picture, whose bytes go to `pictures`."""
    if isinstance(value, list):
        return [_taken_out(item, number, pictures) for item in value]
    if isinstance(value, bytes):
        with suppress(UnicodeDecodeError):  # some writers store texts as bytes, and no picture is valid UTF-8
            return value.decode()
        value = {"bytes": value}
    if not isinstance(value, dict) or "bytes" not in value:
        return value
    if value["bytes"] is None:
        return value.get("path")
    name = str(value.get("path") or f"picture-{number}{_ending(value['bytes'])}")
    if pictures.setdefault(name, value["bytes"]) != value["bytes"]:
        name = f"{len(pictures) + 1}/{name}"
        pictures[name] = value["bytes"]
    return name


def read_parquet(parts: Sequence[bytes], name: str, layout: Layout) -> Table:
    """`parts` are the shards of one table."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        files = [pq.ParquetFile(io.BytesIO(data)) for data in parts]
        groups = [file.metadata.row_group(number) for file in files for number in range(file.num_row_groups)]
        check_size(f"Unpacked, {name}", sum(group.total_byte_size for group in groups), TABLE_BYTES)
        check_size(f"Unpacked, {name}", sum(16 * group.num_rows * group.num_columns for group in groups), TABLE_BYTES)
        records = [record for file in files for record in file.read().to_pylist()]
    except (pa.ArrowException, OSError, ValueError) as error:
        raise DubioError(f"{name} is not a Parquet file that can be read: {error}") from error
    schema, pictures = files[0].schema_arrow, dict[str, bytes]()
    for column, names in _class_names(schema.metadata).items():
        for record in records if column in schema.names else ():
            record[column] = _named(record.get(column), names, layout)
    for column in (field.name for field in schema if "binary" in str(field.type)):
        for number, record in enumerate(records, 1):
            record[column] = _taken_out(record.get(column), number, pictures)
    posts, notes = as_posts(records)
    return replace(records_table(name, posts, layout, notes), pictures=pictures)
