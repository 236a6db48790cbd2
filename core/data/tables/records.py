"""JSON, JSON Lines and Parquet."""

import io
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ...errors import DubioError
from ...limits import TABLE_BYTES
from ..columns import Layout
from ..files import check_size
from ..texts import decode_table, whole
from .grid import Row, Table, cell_text, check_width, filled


def _json_values(text: str, name: str) -> list[Any]:
    """Every JSON value in `text`, which covers both a document and JSON Lines. Numbers stay as typed."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
    values, position = [], 0
    try:
        while (position := json.decoder.WHITESPACE.match(text, position).end()) < len(text):  # type: ignore[attr-defined]
            value, position = decoder.raw_decode(text, position)
            values.append(value)
    except json.JSONDecodeError as error:
        raise DubioError(f"{name} is not valid JSON at line {error.lineno}: {error.msg}.") from error
    except RecursionError as error:
        raise DubioError(f"{name} is nested too deeply to be a table.") from error
    return values


def _records_in(document: Any, layout: Layout) -> Any:
    """The records of a list, of an object around one list, or of an object of columns as pandas writes it."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    values = list(document.values())
    if layout.known(list(document)) and all(isinstance(value, dict) for value in values):
        return [{name: column.get(row) for name, column in document.items()} for row in values[0]]
    lists = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    has_own_text = any(isinstance(value, str) and layout.known([key]) for key, value in document.items())
    return lists[0] if len(lists) == 1 and not has_own_text else [document]


def read_json(data: bytes, name: str, layout: Layout) -> Table:
    values = _json_values(decode_table(data, name, layout.encoding)[0], name)
    records = _records_in(values[0], layout) if len(values) == 1 else values
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise DubioError(f"Record {number} of {name} is not an object with named fields.")
    header = list(dict.fromkeys(key for record in records for key in record))
    check_width(name, len(header))
    return _from_records(name, header, ([record.get(key) for key in header] for record in records), layout)


def read_parquet(data: bytes, name: str, layout: Layout) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(io.BytesIO(data))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        check_size(f"Unpacked, {name}", sum(group.total_byte_size for group in groups), TABLE_BYTES)
        check_size(f"Unpacked, {name}", 16 * file.metadata.num_rows * file.metadata.num_columns, TABLE_BYTES)
        table = file.read()
    except (pa.ArrowException, OSError) as error:
        raise DubioError(f"{name} is not a Parquet file that can be read: {error}") from error
    rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
    return _from_records(name, table.column_names, rows, layout)


def _from_records(name: str, header: list[str], records: Iterable[Sequence[object]], layout: Layout) -> Table:
    used = [i for i, cell in enumerate(header) if layout.known([cell])]

    def rows() -> Iterator[Row]:
        for number, values in enumerate(records, 1):
            for i in used:
                if isinstance(values[i], list | dict | bytes):
                    raise DubioError(f"In record {number} of {name}, {header[i]!r} is not a text or a number.")
            yield number, [whole(cell_text(value)) for value in values]

    kept = list(filled(rows()))
    return Table(name, header, [cells for _, cells in kept], [number for number, _ in kept])
