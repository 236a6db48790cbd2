"""Parquet, with the pictures and the names of labels that Hugging Face's `datasets` stores in it."""

import json
from array import array
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import DubioError
from ...limits import MB, TABLE_BYTES, size
from ..columns import Layout
from ..files import StoredFile, check_size
from ..platforms import as_posts, may_hold_notices
from ..text_arrays import WHITESPACE, TextArray, TextArrayBuilder
from .embeddings import SAMPLE_ROWS, holds_embeddings
from .grid import Table, cell_text, check_width
from .nested import Record
from .records import Records, shallow_first

MEASURED_ROWS = 100  # at a time: so few that even very long cells fit in memory
BATCH_BYTES, MOST_BATCH_ROWS = 2 * MB, 16_384

_BYTES = ("BYTE_ARRAY", "FIXED_LEN_BYTE_ARRAY")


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


def _with_range_index(table: Table, files: Sequence[Any]) -> Table:
    """pandas stores a named index of evenly spaced numbers, such as ids, as no column but as a range."""
    with suppress(ValueError, LookupError, TypeError):
        indexes = [file.schema_arrow.pandas_metadata["index_columns"][0] for file in files]
        name = indexes[0]["name"]
        ranges = [range(each["start"], each["stop"], each["step"]) for each in indexes if each["name"] == name]
        fits = list(map(len, ranges)) == [file.metadata.num_rows for file in files]  # not after another tool's filter
        if name is not None and name not in table.header and fits:
            values = np.concatenate([np.arange(each.start, each.stop, each.step) for each in ranges])
            cells = TextArray(pa.array(values[np.asarray(table.numbers, int) - 1]).cast(pa.large_string()))
            return replace(table, header=[*table.header, str(name)], cells=[*table.cells, cells])
    return table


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


def _with_pairs_as_text(value: Any) -> Any:
    """An entry of a map is one value, and no list that a path runs through."""
    if isinstance(value, dict):
        return {key: _with_pairs_as_text(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_with_pairs_as_text, value))
    return str(value) if isinstance(value, tuple) else value


def _is_text(kind: Any) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def _is_flat(kind: Any) -> bool:
    return not (pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType) or "binary" in str(kind))


class _Shards:
    """The files of one table, of which nothing but the first rows is decoded until their size has been checked."""

    def __init__(self, files: Sequence[Any], name: str, layout: Layout) -> None:
        self.files, self.name, self.layout = files, name, layout
        self.schema = files[0].schema_arrow
        check_width(name, len(set(self.schema.names)))
        self.class_names = {
            column: names for column, names in _class_names(self.schema.metadata).items() if column in self.schema.names
        }
        self.unread = [field.name for place, field in enumerate(self.schema) if self._is_embedding(field, place)]
        rows = sum(file.metadata.num_rows for file in files)
        self.batch_rows = min(max(BATCH_BYTES * rows // max(1, self._checked_size()), 1), MOST_BATCH_ROWS)

    def _is_embedding(self, field: Any, position: int) -> bool:
        kind = getattr(field.type, "storage_type", field.type)  # a tensor is stored as a list
        if not (_is_text(kind) or hasattr(kind, "value_field")):
            return False
        first = next(self.files[0].iter_batches(SAMPLE_ROWS, columns=[field.name], use_threads=False), None)
        return first is not None and holds_embeddings(field.name, position, first[0].to_pylist(), self.layout)

    def _leaves(self, file: Any) -> list[int]:
        """The positions of the stored columns that are read. A nested field is stored as several."""
        return [position for position, path in enumerate(file.reader.column_paths) if path[0] not in self.unread]

    def _batches(self, file: Any, rows: int, leaves: list[int]) -> Iterator[Any]:
        groups = range(file.num_row_groups)
        yield from file.reader.iter_batches(rows, groups, column_indices=leaves, use_threads=False) if leaves else ()

    def _checked_size(self) -> int:
        """The size once decoded. A file states it for numbers, but a text that it stores once may fill every row."""
        chunks = [
            (group.num_rows, group.column(leaf))
            for file in self.files
            for group in map(file.metadata.row_group, range(file.num_row_groups))
            for leaf in self._leaves(file)
        ]
        title, stated = f"Unpacked, {self.name}", sum(chunk.total_uncompressed_size for _, chunk in chunks)
        check_size(title, stated, TABLE_BYTES)
        check_size(title, sum(max(16 * rows, 8 * chunk.num_values) for rows, chunk in chunks), TABLE_BYTES)
        decoded = sum(8 * chunk.num_values for _, chunk in chunks if chunk.physical_type not in _BYTES)
        for file in self.files:
            texts = [leaf for leaf in self._leaves(file) if file.schema.column(leaf).physical_type in _BYTES]
            for batch in self._batches(file, MEASURED_ROWS, texts):
                decoded += sum(map(_decoded_size, batch.columns))
                if decoded > TABLE_BYTES:
                    raise DubioError(f"{title} is above the limit of {size(TABLE_BYTES)}.")
        return int(decoded)

    def are_flat(self) -> bool:
        """Whether each field is one column of posts, so that no record has to be made of it."""
        names = self.schema.names
        return (
            all(file.schema_arrow.equals(self.schema) for file in self.files)
            and all(_is_flat(field.type) or field.name in self.unread for field in self.schema)
            and len(set(names)) == len(names)
            and not may_hold_notices(names)
        )

    def flat_table(self) -> Table:
        header, numbers, done = shallow_first(self.schema.names), array("q"), 0
        columns = {name: TextArrayBuilder() for name in header}
        for batch in (each for file in self.files for each in self._batches(file, self.batch_rows, self._leaves(file))):
            cells = {name: self._cells(name, batch[name]) for name in batch.schema.names}
            is_filled = np.full(len(batch), bool(self.unread))
            for column in cells.values():
                if not is_filled.all():
                    is_filled |= pc.binary_length(pc.utf8_trim(column, WHITESPACE)).to_numpy() > 0
            for name, builder in columns.items():
                if name in cells:
                    builder.extend(cells[name] if is_filled.all() else cells[name].filter(is_filled))
                else:
                    builder.skip(len(batch))
            numbers.extend((np.flatnonzero(is_filled) + done + 1).tolist())
            done += len(batch)
        finished, unread = [column.finish() for column in columns.values()], list(map(header.index, self.unread))
        return Table(self.name, header, finished, numbers, unread=unread, unit="record")

    def _cells(self, name: str, values: Any) -> Any:
        """As `cell_text` writes them. Arrow writes texts and whole numbers alike, but no other type."""
        if pa.types.is_dictionary(values.type):
            values = values.dictionary_decode()
        if name in self.class_names:
            texts = [cell_text(_named(number, self.class_names[name], self.layout)) for number in values.to_pylist()]
        elif _is_text(values.type) or pa.types.is_integer(values.type):
            values.validate(full=True)  # that it is UTF-8
            return values.cast(pa.large_string()).fill_null("")
        else:
            texts = list(map(cell_text, values.to_pylist()))
        return pa.array(texts, pa.large_string())

    def records(self, pictures: dict[str, bytes]) -> Iterator[Record]:
        """The bytes of any pictures go to `pictures`."""
        binary = [field.name for field in self.schema if "binary" in str(field.type)]
        number = 0
        for file in self.files:
            fields = dict.fromkeys(file.schema_arrow.names)
            maps = [field.name for field in file.schema_arrow if "map<" in str(field.type)]
            for batch in self._batches(file, min(self.batch_rows, MEASURED_ROWS * 10), self._leaves(file)):
                for read in batch.to_pylist():
                    record, number = fields | read, number + 1
                    for column, names in self.class_names.items():
                        record[column] = _named(record.get(column), names, self.layout)
                    for column in binary:
                        record[column] = _taken_out(record.get(column), number, pictures)
                    for column in maps:
                        record[column] = _with_pairs_as_text(record[column])
                    yield record


def _decoded_size(values: Any) -> int:
    """Arrow keeps a column of pandas' categories as numbers, and each of them will become its text."""
    if pa.types.is_dictionary(values.type):
        lengths = pc.binary_length(values.dictionary.take(values.indices))
        return int(pc.sum(lengths, min_count=0).as_py())
    return int(values.get_total_buffer_size())


def read_parquet(parts: Sequence[StoredFile], name: str, layout: Layout) -> Table:
    """`parts` are the shards of one table."""
    import pyarrow.parquet as pq

    with ExitStack() as stack:
        sources = [
            pa.BufferReader(part.read()) if part.is_packed else stack.enter_context(part.open()) for part in parts
        ]
        try:
            shards = _Shards([pq.ParquetFile(each, buffer_size=MB, pre_buffer=False) for each in sources], name, layout)
            if shards.are_flat():
                return _with_range_index(shards.flat_table(), shards.files)
            pictures, notes = dict[str, bytes](), list[str]()
            records = Records(as_posts(shards.records(pictures), notes), name, layout, shards.unread)
            return _with_range_index(replace(records.table(notes), pictures=pictures), shards.files)
        except MemoryError:  # Arrow's is an ArrowException too
            raise
        except (pa.ArrowException, OSError, ValueError) as error:
            raise DubioError(f"{name} is not a Parquet file that can be read: {error}") from error
