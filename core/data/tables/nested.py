"""Records with nested fields as a table, whose columns are dotted paths such as `tweet.full_text`.

A path runs through a list to all of its items, one to a line, unless it picks one by number, as in `media.0.uri`.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...limits import TABLE_COLUMNS
from ..columns import Layout
from ..platforms import KNOWN_PATHS
from ..texts import whole
from .grid import Table, cell_text, check_width

Record = dict[str, Any]

SAMPLE_RECORDS = 300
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


def _paths(value: Any, path: str, depth: int = 0) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items() if depth < DEEPEST else ():
            yield from _paths(inner, f"{path}.{key}" if depth else key, depth + 1)
    elif isinstance(value, list) and value:
        for item in value[:3]:
            yield from _paths(item, path, depth + 1) if depth < DEEPEST else ()
    else:
        yield path


@dataclass(frozen=True)
class Records(Table):
    """Its rows are the records themselves, and a column is gathered when it is asked for."""

    shortened: Mapping[str, str] = field(default_factory=dict)  # a header's path within a record, where it differs

    def column(self, position: int, step: int = 1) -> list[str]:
        path = self.shortened.get(self.header[position], self.header[position])
        keys, cells = path.split("."), []
        for record in self.rows[::step]:
            value = record.get(path)
            if value is None and len(keys) > 1:
                value = _through_objects(record, keys)
            if value is None:
                value = ""
            elif isinstance(value, (int, float)):
                value = cell_text(value)
            elif type(value) is not str:
                value = "\n".join(filter(None, map(cell_text, values_at(record, path))))
            cells.append(value if value.isascii() else whole(value))
        return cells

    def place(self, index: int) -> str:
        return f"record {self.numbers[index]} of {self.name}"


def _is_filled(record: Record) -> bool:
    return any(cell_text(value).strip() if not isinstance(value, dict | list) else value for value in record.values())


def records_table(
    name: str, records: Sequence[Record], layout: Layout, notes: list[str], from_top: Sequence[str] = ()
) -> Records:
    """Every top field is a column. A nested one is if a sample has it, if it is known or if the user names it.

    Args:
        from_top: Those of the user's paths that start at the top of the file, which may lie above the records.
    """
    numbers = [number for number, record in enumerate(records, 1) if _is_filled(record)]
    records = [records[number - 1] for number in numbers]
    keys = dict.fromkeys(key for record in records for key in record)
    check_width(name, len(keys))
    sample = records[:: len(records) // SAMPLE_RECORDS or 1]
    header = dict.fromkeys(path for record in sample for path in _paths(record, ""))
    header = dict.fromkeys(sorted(header, key=lambda path: path.count("."))[:TABLE_COLUMNS])
    opened = {path.partition(".")[0] for path in header}
    header |= {key: None for key in keys if key not in opened}

    def exists(path: str) -> bool:
        top = path.partition(".")[0]
        return top in keys and any(top in record and any(values_at(record, path)) for record in records)

    header |= {path: None for path in (*KNOWN_PATHS, *named_paths(layout)) if path not in header and exists(path)}
    shortened = {}
    for path in (path for path in from_top if path not in header):
        tails = (path.split(".", start)[-1] for start in range(1, path.count(".") + 1))
        if tail := next(filter(exists, tails), None):
            shortened[path] = tail
    return Records(name, [*header, *shortened], records, numbers, notes, shortened=shortened)
