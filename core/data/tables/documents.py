"""JSON, JSON Lines and the JavaScript files of X's archive."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from ...errors import DubioError
from ..cells import Kind, cell_kind
from ..columns import Layout, plain, role_named
from ..decoding import BLOCK, TableText
from ..files import StoredFile
from ..platforms import ENVELOPES, PAGE_KEYS, POST_PATHS, as_posts, with_includes
from ..texts import whole
from .body import under_header
from .grid import Table, cell_text
from .nested import Record, named_paths, values_at
from .records import Records

_BETWEEN_VALUES = re.compile(r"[\s;\ufeff]*(?:window\.[\w.]+\s*=\s*)?")


def _json_values(blocks: Iterator[str], name: str) -> Iterator[Any]:
    """Every JSON value in a text, which covers both a document and JSON Lines. Numbers stay as typed."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
    text, position, lines_before, is_first = "", 0, 0, True
    while True:
        problem = None
        try:
            while (gap := _BETWEEN_VALUES.match(text, position)) and (position := gap.end()) < len(text):
                value, position = decoder.raw_decode(text, position)
                is_first = False
                yield value
        except json.JSONDecodeError as error:
            problem = DubioError(f"{name} is not valid JSON at line {lines_before + error.lineno}: {error.msg}.")
            if error.pos < len(text) and not error.msg.startswith("Unterminated"):
                raise problem from error
        # A value goes on past the text, or none does. A first one that is so long is most likely the whole file.
        wanted = None if problem and is_first else 1 + (len(text) - position) // BLOCK
        if not (more := list(islice(blocks, wanted))):
            if problem:
                raise problem
            return
        lines_before += text.count("\n", 0, position)
        text, position = "".join([text[position:], *more]), 0
        more.clear()


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _is_post(record: Record, layout: Layout) -> bool:
    """Whether it has a text or a picture of its own."""
    named = layout.named()
    texts = (key for key, value in record.items() if isinstance(value, str))
    fields = {plain(key) for key in texts if role_named(key) in ("text", "image") or plain(key) in named}
    if fields == {"message"} and "id" not in map(role_named, record):  # an API's "message": "OK", around its posts
        return not any(_has_posts(records, layout) for _, records in _lists_of_records(record))
    return bool(fields)


def _is_page_of(record: Record, items: list[Any], layout: Layout) -> bool:
    """A post may have a list under such a name as `items` too, as a review lists what was bought."""
    if _is_post(record, layout):
        return False
    may_be_post = _has_prose(record) or any(map(role_named, record))
    return not may_be_post or _has_posts(items, layout) or any(map(_has_prose, items[:20]))


def _has_prose(record: Any) -> bool:
    values = record.values() if isinstance(record, dict) else ()
    return any(isinstance(value, str) and cell_kind(value) is Kind.PROSE for value in values)


def _page_items(page: Record, layout: Layout) -> list[Any] | None:
    """The posts on a page of an API's answer, or None if this is no page."""
    if page.keys().isdisjoint(PAGE_KEYS):
        return None
    for path in ENVELOPES:
        items: Any = page
        for key in path.split("."):
            items = items.get(key) if isinstance(items, dict) else None
        if isinstance(items, list) and (not items or isinstance(items[0], dict)) and _is_page_of(page, items, layout):
            return with_includes(items, page) if items or page.keys() <= PAGE_KEYS else None
    if isinstance(page.get("data"), dict) and "includes" in page:  # one post, as X streams them
        return with_includes([page["data"]], page)
    return [] if page.keys() <= PAGE_KEYS and "meta" in page and not page.get("data") else None


def _lists_of_records(value: Any, path: str = "", depth: int = 3) -> Iterator[tuple[str, list[Record]]]:
    if _is_records(value):
        yield path, value
    elif isinstance(value, dict) and depth:
        for key, inner in value.items():
            yield from _lists_of_records(inner, f"{path}.{key}".lstrip("."), depth - 1)


def _has_posts(records: list[Record], layout: Layout) -> bool:
    return any(
        _is_post(record, layout) or any(any(values_at(record, path)) for path in POST_PATHS)
        for record in records[:20]
        if isinstance(record, dict)
    )


def _unwrapped(document: Record, name: str, layout: Layout) -> list[Any]:
    """The records of a file that is one object."""
    if _is_post(document, layout):
        return [document]
    if (records := _pandas_records(document, name, layout)) is not None:
        return records
    if (items := _page_items(document, layout)) is not None:
        return items
    lists = dict(_lists_of_records(document))
    named = [path for path in lists if any(each.startswith(f"{path}.") for each in named_paths(layout))]
    likely = named or [path for path, records in lists.items() if _has_posts(records, layout)]
    if not likely and not _has_posts([document], layout):
        likely = list(lists)
    if len(likely) > 1:
        fields = [key for key in lists[likely[0]][0] if role_named(key) == "text"] or ["FIELD"]
        raise DubioError(
            f"{name} holds several lists: {', '.join(map(repr, likely[:10]))}. "
            f"Name the text by its whole path, as in --column text={likely[0]}.{fields[0]}."
        )
    return lists[likely[0]] if likely else [document]


def _pandas_records(document: Record, name: str, layout: Layout) -> list[Record] | None:
    """The records of an object in one of the orientations that pandas writes, or None."""
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        if _is_records(document["data"]):
            return list(document["data"])
        rows = [row if isinstance(row, list) else [row] for row in document["data"]]
        return [dict(zip(map(cell_text, document["columns"]), row, strict=False)) for row in rows]
    lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
    plain_lists = [key for key, value in lists.items() if not _is_records(value)]
    if plain_lists and (len(plain_lists) == len(lists) or any(role_named(key) == "text" for key in plain_lists)):
        if len(set(map(len, lists.values()))) > 1:
            raise DubioError(f"The lists in {name} differ in length, so they are not the columns of one table.")
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    if values and all(isinstance(value, dict) for value in values) and "includes" not in document:
        if _is_by_column(document, layout):
            keys = dict.fromkeys(row for column in values for row in column)
            return [{header: column.get(row) for header, column in document.items()} for row in keys]
        are_alike = len(values) > 1 and all(value.keys() & values[0].keys() for value in values)
        if are_alike or all(_is_post(value, layout) for value in values):
            return _keyed(document)
    if values and all(key.isdecimal() and isinstance(value, str) for key, value in document.items()):
        return _keyed({key: {"text": text} for key, text in document.items()})
    return None


def _is_by_column(document: Record, layout: Layout) -> bool:
    """Whether an object of objects is {column: {row: cell}}, and not {row: {column: cell}}."""
    inner = next(iter(document.values()))
    if inner and all(key.isdecimal() for key in inner):
        return True
    has_name = any(role_named(key) or plain(key) in layout.named() for key in document)
    return has_name and not _has_posts([inner], layout) and not any(map(_is_records, inner.values()))


def _keyed(document: dict[str, Record]) -> list[Record]:
    """The keys are the posts' ids, unless they are pandas' row numbers or the records have ids of their own."""
    records = list(document.values())
    if next(iter(document)) == "0" or any(role_named(key) == "id" for key in records[0]):
        return records
    return [{"id": key, **record} for key, record in document.items()]


def _flattened(values: Iterable[Any], layout: Layout) -> Iterator[Any]:
    """The items of lists and of pages, however those are nested."""
    for value in values:
        if isinstance(value, dict) and (items := _page_items(value, layout)) is not None:
            yield from items
        elif isinstance(value, list) and (not value or isinstance(value[0], dict)):
            yield from _flattened(value, layout)
        elif value is not None:
            yield value


def _items_in(values: Iterator[Any], name: str, layout: Layout) -> Iterable[Any]:
    first = list(islice(values, 2))
    if len(first) == 1 and isinstance(first[0], dict):
        return _unwrapped(first[0], name, layout)
    return _flattened(first[0] if len(first) == 1 and isinstance(first[0], list) else chain(first, values), layout)


def _as_records(items: Iterable[Any], name: str) -> Iterator[Record]:
    for number, item in enumerate(items, 1):
        if not isinstance(item, dict | str):
            raise DubioError(f"Record {number} of {name} is neither a text nor an object with named fields.")
        yield {"text": item} if isinstance(item, str) else item


def read_json(parts: Sequence[StoredFile], name: str, layout: Layout) -> Table:
    """`parts` are the files of one table."""
    nested_paths, from_top = [path for path in named_paths(layout) if "." in path], set[str]()

    def values_in(file: StoredFile) -> Iterator[Any]:
        for value in _json_values(TableText.of(file, layout.encoding).blocks(), name):
            if nested_paths:
                from_top.update(path for path in nested_paths if any(values_at([[value]], path)))
            yield value

    try:
        items: Iterable[Any] = (item for file in parts for item in _items_in(values_in(file), name, layout))
        first = list(islice(items, 1))
        items = chain(first, items)
        if first and isinstance(first[0], list):
            items = list(items)
            if all(isinstance(item, list) for item in items):
                rows = ([whole(cell_text(value)) for value in item] for item in items)
                return under_header(enumerate(rows, 1), name, layout)
        notes: list[str] = []
        return Records(as_posts(_as_records(items, name), notes), name, layout).table(notes, from_top)
    except RecursionError as error:
        raise DubioError(f"{name} is nested too deeply to be a table.") from error
