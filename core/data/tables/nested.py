"""Records with nested fields as a table, whose columns are dotted paths such as `tweet.full_text`.

A path runs through a list to all of its items, one to a line, unless it picks one by number, as in `media.0.uri`.
"""

import re
from collections.abc import Iterator, Sequence
from types import NoneType
from typing import Any

import pyarrow as pa

from ..columns import Layout
from ..texts import whole
from .grid import cell_text

Record = dict[str, Any]

DEEPEST = 8


def dotted(path: str) -> str:
    """`media[0].uri` and `items[].text` as `media.0.uri` and `items.text`."""
    return re.sub(r"\[(\d+)\]", r".\1", re.sub(r"\[\*?\]", "", path.strip()))


def named_paths(layout: Layout) -> list[str]:
    return [dotted(part) for column in layout.columns.values() for part in column.split("+")]


def values_at(value: Any, path: str) -> Iterator[Any]:
    """The texts and numbers that `path` leads to. A key may hold dots itself."""
    first, _, rest = path.partition(".")
    if isinstance(value, list):
        if first.isdecimal():
            value, path = value[int(first) : int(first) + 1], rest
        for item in value:
            yield from values_at(item, path)
    elif isinstance(value, dict):
        if path in value:
            yield from values_at(value[path], "")
        elif first in value:
            yield from values_at(value[first], rest)
    elif not path and value is not None and not isinstance(value, bytes):
        yield value


def _through_objects(value: Any, keys: list[str]) -> Any:
    """What `keys` lead to, or the first list on the way. Most paths meet none, and are spared `values_at`."""
    for place, key in enumerate(keys):
        if type(value) is not dict:
            return value if type(value) is list else None
        if key not in value:
            return value.get(".".join(keys[place:]))
        value = value[key]
    return value


def paths_in(value: Any, path: str = "", depth: int = 0) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items() if depth < DEEPEST else ():
            yield from paths_in(inner, f"{path}.{key}" if depth else key, depth + 1)
    elif isinstance(value, list) and value:
        for item in value[:3]:
            yield from paths_in(item, path, depth + 1) if depth < DEEPEST else ()
    else:
        yield path


def column_at(records: Sequence[Record], path: str) -> Any:
    """Each record's cell, as an Arrow array."""
    keys, values = path.split("."), [record.get(path) for record in records]
    if len(keys) > 1:
        values = [
            _through_objects(record, keys) if own is None else own for record, own in zip(records, values, strict=True)
        ]
    if not set(map(type, values)) <= {str, NoneType}:
        values = [_cell(value, record, path) for record, value in zip(records, values, strict=True)]
    try:
        cells = pa.array(values, pa.large_string())
    except UnicodeEncodeError:
        cells = pa.array([value and whole(value) for value in values], pa.large_string())
    return cells.fill_null("") if cells.null_count else cells


def _cell(value: Any, record: Record, path: str) -> str:
    if isinstance(value, dict | list | bytes):
        return "\n".join(filter(None, map(cell_text, values_at(record, path))))
    return cell_text(value)
