"""Records with named fields, gathered into columns.

Which nested fields are columns is known only after the last record. Until then the records are kept as compact JSON,
which takes about a tenth of the memory of Python's objects.
"""

import json
from array import array
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, groupby

from ...limits import TABLE_COLUMNS
from ..columns import Layout
from ..platforms import KNOWN_PATHS
from ..text_arrays import TextArrayBuilder, batched
from .embeddings import holds_embeddings
from .grid import Table, cell_text, check_width
from .nested import Record, column_at, named_paths, paths_in, values_at

SAMPLE_RECORDS = 300
BATCH_RECORDS = 250

_ENCODER = json.JSONEncoder(
    ensure_ascii=False,
    check_circular=False,
    separators=(",", ":"),
    default=lambda value: None if isinstance(value, bytes) else cell_text(value),  # such as Parquet's dates
)


def _is_filled(record: Record) -> bool:
    return any(value if isinstance(value, (dict, list)) else cell_text(value).strip() for value in record.values())


def _tails(path: str) -> list[str]:
    return [path.split(".", start)[-1] for start in range(1, path.count(".") + 1)]


def shallow_first(paths: Iterable[str]) -> list[str]:
    return sorted(paths, key=lambda path: path.count("."))


class Records:
    """Every top field is a column. A nested one is if a sample has it, if it is known or if the user names it.

    Args:
        unread: The fields whose values the caller has not read.
    """

    def __init__(self, records: Iterable[Record], name: str, layout: Layout, unread: Collection[str] = ()) -> None:
        self.name, self.layout = name, layout
        self._unread = list(unread)
        self._numbers = array("q")
        self._keys: dict[str, None] = {}
        self._json, self._ends = bytearray(), [0]
        # The paths that count wherever they occur, by their first key, until they are found.
        self._sought: dict[str, set[str]] = {}
        self._found: set[str] = set()
        named = named_paths(layout)
        for path in chain(KNOWN_PATHS, named, *map(_tails, named)):
            self._sought.setdefault(path.partition(".")[0], set()).add(path)
        filled = (each for each in enumerate(records, 1) if unread or _is_filled(each[1]))
        for batch in batched(filled, BATCH_RECORDS):
            self._add([record for _, record in batch])
            self._numbers.extend(number for number, _ in batch)

    def _add(self, records: list[Record]) -> None:
        keys = dict.fromkeys(chain.from_iterable(records))
        check_width(self.name, len(self._keys | keys))
        for position, key in enumerate(self._keys | keys):
            if key not in self._keys and holds_embeddings(
                key, position, [each.get(key) for each in records], self.layout
            ):
                self._unread.append(key)
        self._keys |= keys
        for key in self._unread:
            for record in records:
                if key in record:
                    record[key] = None
        for top in self._sought.keys() & keys.keys():
            nested = [record for record in records if isinstance(record.get(top), (dict, list))]
            for path in self._sought[top] - self._found:
                holders = [record for record in records if top in record] if path in keys else nested
                if any(any(values_at(record, path)) for record in holders):
                    self._found.add(path)
        self._json += _ENCODER.encode(records).encode(errors="surrogatepass")
        self._ends.append(len(self._json))

    def _batch(self, number: int) -> list[Record]:
        text = self._json[self._ends[number] : self._ends[number + 1]].decode(errors="surrogatepass")
        records: list[Record] = json.loads(text)
        return records

    def _sample(self) -> Iterator[Record]:
        rows = range(0, len(self._numbers), len(self._numbers) // SAMPLE_RECORDS or 1)
        for number, own in groupby(rows, lambda row: row // BATCH_RECORDS):
            batch = self._batch(number)
            yield from (batch[row % BATCH_RECORDS] for row in own)

    def _paths(self, from_top: Collection[str]) -> dict[str, str]:
        """Each header, and the path within a record that it stands for."""
        sampled = shallow_first(dict.fromkeys(path for record in self._sample() for path in paths_in(record)))
        header = sampled[:TABLE_COLUMNS]
        opened, named = {path.partition(".")[0] for path in header}, named_paths(self.layout)
        header += [key for key in self._keys if key not in opened]
        header += [path for path in (*KNOWN_PATHS, *named) if path in self._found]
        paths = {path: path for path in header}
        for path in named:
            tails = [tail for tail in _tails(path) if tail in self._found]
            if path in from_top and path not in paths and tails:
                paths[path] = tails[0]
        return paths

    def table(self, notes: list[str], from_top: Collection[str] = ()) -> Table:
        """`from_top` are those of the user's paths that start at the top of the file, perhaps above the records."""
        paths = self._paths(from_top)
        columns = {header: TextArrayBuilder() for header in paths}
        for records in map(self._batch, range(len(self._ends) - 1)):
            for header, path in paths.items():
                columns[header].extend(column_at(records, path))
        cells = [column.finish() for column in columns.values()]
        unread = [position for position, header in enumerate(paths) if header in self._unread]
        return Table(self.name, list(paths), cells, self._numbers, notes, unread=unread, unit="record")
