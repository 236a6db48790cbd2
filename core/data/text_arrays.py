"""A column of texts in Arrow's layout. As Python strings, a million short cells would take several times their size."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, overload

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

BATCH = 16_384  # rows that are worked on at a time, so that temporary copies stay small
# What `str.strip` removes. The last of these is U+3000.
WHITESPACE = "".join(filter(str.isspace, map(chr, range(0x3001))))


def batched[T](items: Iterable[T], size: int) -> Iterator[list[T]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def batches_of(count: int) -> Iterator[slice]:
    """Slices that cover `count` rows. There is always one, so that a result has its type."""
    return (slice(start, start + BATCH) for start in range(0, count or 1, BATCH))


@dataclass(frozen=True, eq=False)
class TextArray(Sequence[str]):
    """Reads like a list of strings, and makes only a batch of them at a time.

    Attributes:
        arrow: One `large_string` array without nulls, which is the type that pandas holds without a copy.
    """

    arrow: Any

    @classmethod
    def of(cls, texts: Iterable[str] | pd.Series[str]) -> TextArray:
        if isinstance(texts, TextArray):
            return texts
        if isinstance(texts, pd.Series):
            chunks = pa.chunked_array(pa.array(texts, pa.large_string())).chunks
            return cls(chunks[0]) if len(chunks) == 1 else cls.joined(chunks)
        return cls.joined(pa.array(batch, pa.large_string()) for batch in batched(texts, BATCH))

    @classmethod
    def joined(cls, arrays: Iterable[Any]) -> TextArray:
        """From Arrow arrays, of which only one need be in memory at a time."""
        builder = TextArrayBuilder()
        for each in arrays:
            builder.extend(each)
        return builder.finish()

    @classmethod
    def blank(cls, count: int) -> TextArray:
        """Empty cells, which take no memory: the system gives a page of zeros only once it is written to."""
        offsets = pa.py_buffer(np.zeros(count + 1, np.int64))
        return cls(pa.LargeStringArray.from_buffers(count, offsets, pa.py_buffer(b"")))

    @classmethod
    def numbered(cls, count: int) -> TextArray:
        """The numbers from 1 to `count`."""
        parts = (range(1, count + 1)[rows] for rows in batches_of(count))
        return cls.joined(pa.array(np.arange(part.start, part.stop)).cast(pa.large_string()) for part in parts)

    def __len__(self) -> int:
        return len(self.arrow)

    @overload
    def __getitem__(self, index: int) -> str: ...

    @overload
    def __getitem__(self, index: slice) -> TextArray: ...

    def __getitem__(self, index: int | slice) -> str | TextArray:
        return TextArray(self.arrow[index]) if isinstance(index, slice) else str(self.arrow[index].as_py())

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(batch.tolist() for batch in self.batches())

    def batches(self) -> Iterator[TextArray]:
        return (self[rows] for rows in batches_of(len(self)))

    def tolist(self) -> list[str]:
        texts: list[str] = self.arrow.to_numpy(zero_copy_only=False).tolist()
        return texts

    def series(self) -> pd.Series[str]:
        return pd.Series(self.arrow, dtype=str, copy=False)

    def take(self, rows: NDArray[np.intp]) -> TextArray:
        return TextArray(self.arrow.take(rows))

    def distinct(self) -> list[str]:
        """In the order of their first use."""
        return TextArray(self.arrow.unique()).tolist()

    def codes(self) -> NDArray[np.intp]:
        """Each cell's position among the `distinct` ones."""
        return np.asarray(self.arrow.dictionary_encode().indices)

    def is_unique(self) -> bool:
        """Sorting hashes takes far less memory than a hash table, which is left for when two of them are equal."""
        hashes = np.fromiter(map(hash, self), np.int64, len(self))
        hashes.sort()
        return bool((hashes[1:] != hashes[:-1]).all()) or len(self.arrow.unique()) == len(self)

    def mask(self, test: Callable[[Any], Any]) -> NDArray[np.bool_]:
        """`test` takes an Arrow array of cells, and gives one of booleans."""
        return np.concatenate([test(batch.arrow).to_numpy(zero_copy_only=False) for batch in self.batches()])

    def is_filled(self) -> NDArray[np.bool_]:
        return self.mask(lambda cells: pc.binary_length(cells).cast(pa.bool_()))

    def contains(self, pattern: str) -> NDArray[np.bool_]:
        r"""By a regular expression of RE2, in which \d, \s and \w mean ASCII alone."""
        return np.asarray(pc.match_substring_regex(self.arrow, pattern).to_numpy(zero_copy_only=False))

    def stripped(self) -> TextArray:
        trimmed = (pc.utf8_trim(batch.arrow, WHITESPACE) for batch in self.batches())
        if all(own.equals(batch.arrow) for own, batch in zip(trimmed, self.batches(), strict=True)):
            return self
        return TextArray.joined(pc.utf8_trim(batch.arrow, WHITESPACE) for batch in self.batches())

    def replaced(self, where: NDArray[np.bool_], texts: Iterable[str] | pd.Series[str]) -> TextArray:
        """With `texts`, in order, in the places that `where` marks."""
        if not where.any():
            return self
        new, builder, used = TextArray.of(texts).arrow, TextArrayBuilder(self.arrow.nbytes - 8 * len(self)), 0
        for rows in batches_of(len(self)):
            count = int(where[rows].sum())
            builder.extend(pc.replace_with_mask(self.arrow[rows], where[rows], new[used : used + count]))
            used += count
        return builder.finish()

    def emptied(self, where: NDArray[np.bool_]) -> TextArray:
        return self.replaced(where, TextArray.blank(int(where.sum())))


class TextArrayBuilder:
    """Grows one array in place. Joining Arrow's chunks at the end would hold every cell twice.

    Args:
        expected: About how many bytes will come, if that is known. Growing step by step leaves gaps in the heap.
    """

    def __init__(self, expected: int = 0) -> None:
        self._data = bytearray(expected)
        self._offsets = array("q", [0])
        self._count = 0  # empty cells at the end have no offsets yet

    def skip(self, count: int) -> None:
        """Add empty cells."""
        self._count += count

    def extend(self, cells: Any) -> None:
        """Add a `large_string` array without nulls."""
        if len(cells):
            _, offsets, data = cells.buffers()
            bounds = np.frombuffer(offsets, np.int64, len(cells) + 1, 8 * cells.offset)
            if bounds[-1] > bounds[0]:
                self._catch_up()
                start = self._offsets[-1]
                self._offsets.frombytes((bounds[1:] + (start - bounds[0])).tobytes())
                added = memoryview(data)[bounds[0] : bounds[-1]]
                if start == len(self._data):
                    self._data += added  # assigning to a slice would copy them twice
                else:
                    self._data[start : self._offsets[-1]] = added
        self._count += len(cells)

    def _catch_up(self) -> None:
        self._offsets.extend(self._offsets[-1:] * (self._count + 1 - len(self._offsets)))

    def finish(self) -> TextArray:
        del self._data[self._offsets[-1] :]
        if not self._data:
            return TextArray.blank(self._count)
        self._catch_up()
        buffers = pa.py_buffer(self._offsets), pa.py_buffer(self._data)
        return TextArray(pa.LargeStringArray.from_buffers(self._count, *buffers))
