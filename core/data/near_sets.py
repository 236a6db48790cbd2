"""The groups of sets that share most of their words, by prefix filtering (Bayardo, Ma and Srikant 2007).

With its rarest words first, a set can pass over only a few words before the first one that it shares with a near set.
So sets are compared only within the bucket of each of their first few words. The same holds for the second word that
they share, so a large bucket is cut by that one, and so on. No pair is missed, unless it is in one group already.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count, pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .components import Grouping, Positions

SHARED_PER_OTHER = 4  # near sets share this many words for each that only one has: a Jaccard overlap of 80%
FEWEST_SHARED = 6
PAIRS_PER_ENTRY = 30  # that can be compared in the time that it takes to put an entry in its bucket
AT_A_TIME = 2**17  # entries, pairs or words


def _ranges(lengths: Positions) -> tuple[Positions, Positions]:
    """For ranges from 0 of these lengths, laid end to end: which range each number is of, and the number."""
    which = np.repeat(np.arange(len(lengths)), lengths)
    return which, np.arange(len(which)) - np.repeat(lengths.cumsum() - lengths, lengths)


def _portions(costs: Positions) -> Iterator[slice]:
    """Runs of items that cost about AT_A_TIME together."""
    before = costs.cumsum() - costs
    starts = np.unique(before.searchsorted(np.arange(0, before.max(initial=0) + 1, AT_A_TIME)))
    return (slice(start, end) for start, end in pairwise([*starts.tolist(), len(costs)]))


def _runs(keys: Positions) -> tuple[Positions, Positions]:
    """Where each run of equal keys starts, and its length. No key is negative."""
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    return starts, np.diff(starts, append=len(keys))


def _matrix(sets: Iterable[Iterable[str]]) -> csr_array:
    """A row for each set, and a column for each word, the rarest first."""
    numbers, words, ends = defaultdict[str, int](count().__next__), array("i"), array("q", [0])
    for each in sets:
        words.extend(map(numbers.__getitem__, dict.fromkeys(each)))
        ends.append(len(words))
    index = np.int32 if len(words) < 2**31 else np.int64
    ranks = np.bincount(words).argsort(kind="stable").argsort().astype(index)
    cells = np.ones(len(words), dtype=bool), ranks[words], np.array(ends, index)
    matrix = csr_array(cells, shape=(len(ends) - 1, len(ranks)))
    matrix.sort_indices()
    return matrix


def _signatures(matrix: csr_array) -> NDArray[np.uint64]:
    """Shape (lanes, sets). Each word flips one bit, so two sets differ in no more bits than words."""
    lanes = 1 + matrix.nnz // (32 * matrix.shape[0])
    signatures = np.zeros((lanes, matrix.shape[0]), np.uint64)
    for rows in _portions(np.diff(matrix.indptr)):
        part = matrix[rows].tocoo()
        bits = np.uint64(1) << (part.col % 64).astype(np.uint64)
        np.bitwise_xor.at(signatures, (part.col // 64 % lanes, rows.start + part.row), bits)
    return signatures


@dataclass(frozen=True)
class _Entries:
    """Sets in buckets. A bucket stands for the first words that a pair of its sets may share.

    Attributes:
        passed: How many other words the set has before the last of those.
    """

    buckets: Positions
    sets: Positions
    passed: Positions

    def __getitem__(self, which: slice | Positions | NDArray[np.bool_]) -> _Entries:
        return _Entries(self.buckets[which], self.sets[which], self.passed[which])


class _Search(Grouping):
    def __init__(self, matrix: csr_array) -> None:
        super().__init__(matrix.shape[0])
        self.matrix, self.signatures = matrix, _signatures(matrix)
        self.sizes = np.diff(matrix.indptr).astype(np.int64)
        self.most_passed = np.minimum(self.sizes // (SHARED_PER_OTHER + 1), self.sizes - FEWEST_SHARED)

    def run(self) -> None:
        sets = np.flatnonzero(self.most_passed >= 0)
        self._search(self._cut(_Entries(np.zeros_like(sets), sets, np.zeros_like(sets)), 0)[0], 1)
        self.merge()

    def _choices(self, entries: _Entries) -> Positions:
        """How many words could be the next that each set shares."""
        choices: Positions = self.most_passed[entries.sets] - entries.passed + 1
        return choices

    def _cut(self, entries: _Entries, shared: int) -> tuple[_Entries, Positions]:
        """Into a bucket for each next word, in order; and the bucket that each new one came from."""
        source, passed = _ranges(self._choices(entries))
        sets = entries.sets[source]
        passed += entries.passed[source]
        keys = entries.buckets[source] * self.matrix.shape[1]
        keys += self.matrix.indices[self.matrix.indptr[sets] + shared + passed]
        starts, lengths = _runs(keys[order := keys.argsort()])
        parents = keys[order[starts[lengths > 1]]] // self.matrix.shape[1]
        order = order[np.repeat(lengths > 1, lengths)]
        return _Entries(np.repeat(np.arange(len(parents)), lengths[lengths > 1]), sets[order], passed[order]), parents

    def _search(self, entries: _Entries, shared: int) -> None:
        """`entries` are bucket by bucket, and a bucket stands for `shared` words."""
        starts, lengths = _runs(entries.buckets)
        for buckets in _portions(lengths) if len(starts) else ():
            first = starts[buckets.start]
            self._search_portion(entries[first : first + lengths[buckets].sum()], shared)

    def _search_portion(self, entries: _Entries, shared: int) -> None:
        entries, firsts, counts = self._with_partners(entries)
        # Two tries each make one group of a flood of copies, whose pairs then need no comparing.
        tried = np.flatnonzero(counts > PAIRS_PER_ENTRY)
        if len(tried):
            for partners in (firsts[tried], firsts[tried] + counts[tried] - 1):
                self._compare(entries.sets[tried], entries.sets[partners])
            self.merge()
            entries, firsts, counts = self._with_partners(entries)
        if len(tried) and shared < FEWEST_SHARED:
            counts[self._search_large(entries, counts, shared)] = 0
        for rows in _portions(counts):
            which, steps = _ranges(counts[rows])
            self._compare(entries.sets[rows][which], entries.sets[firsts[rows][which] + steps])

    def _search_large(self, entries: _Entries, counts: Positions, shared: int) -> NDArray[np.bool_]:
        """Cut and search the buckets for which that is less work than their pairs. Returns their entries."""
        pairs = np.bincount(entries.buckets, counts)
        cutting = PAIRS_PER_ENTRY * np.bincount(entries.buckets, self._choices(entries))
        is_large = pairs > 2 * cutting
        parts, parents = self._cut(entries[is_large[entries.buckets]], shared)
        parts, _, part_counts = self._with_partners(parts)
        is_cut = is_large & (cutting + np.bincount(parents[parts.buckets], part_counts, len(pairs)) < pairs)
        self._search(parts[is_cut[parents[parts.buckets]]], shared + 1)
        return is_cut[entries.buckets]

    def _with_partners(self, entries: _Entries) -> tuple[_Entries, Positions, Positions]:
        """The entries in a new order, and the start and the length of the run that each has to be compared with.

        A bucket's groups are ordered by the fewest words that one of their sets has passed over. An entry's partners
        are the groups before its own, as far as those words and its own leave room for a near pair.
        """
        keys = entries.buckets * len(self.groups) + self.groups[entries.sets]
        entries, (starts, lengths) = entries[order := keys.argsort()], _runs(keys[order])
        span = int(self.sizes.max()) + 1
        keys = entries.buckets * span + np.repeat(np.minimum.reduceat(entries.passed, starts), lengths)
        order = keys.argsort(kind="stable")
        entries, keys = entries[order], keys[order]
        group_starts = np.arange(len(order)) - (order - np.repeat(starts, lengths)[order])
        room = (self.sizes[entries.sets] - entries.passed) // SHARED_PER_OTHER - entries.passed
        firsts = np.repeat(*_runs(entries.buckets))
        ends = np.minimum(group_starts, keys.searchsorted(entries.buckets * span + room, side="right"))
        return entries, firsts, ends - firsts

    def _compare(self, first: Positions, second: Positions) -> None:
        """Join the pairs that are near. Their signatures rule out nearly all others."""
        total = self.sizes[first] + self.sizes[second]
        differing = np.zeros(len(first), np.int64)
        for lane in self.signatures:
            differing += np.bitwise_count(lane[first] ^ lane[second])
        likely = np.flatnonzero((2 * SHARED_PER_OTHER + 1) * differing <= total)
        likely = likely[self.groups[first[likely]] != self.groups[second[likely]]]
        for rows in _portions(total[likely]) if len(likely) else ():
            pairs = likely[rows]
            shared = np.diff(self.matrix[first[pairs]].multiply(self.matrix[second[pairs]]).indptr)
            near = pairs[shared >= np.maximum(FEWEST_SHARED, SHARED_PER_OTHER * (total[pairs] - 2 * shared))]
            self.join(first[near], second[near])


def near_set_groups(sets: Iterable[Iterable[str]]) -> Positions:
    """The groups that a chain of sets joins, each near the next, numbered in the order of their first sets."""
    matrix = _matrix(sets)
    if not matrix.nnz:
        return np.arange(matrix.shape[0])
    search = _Search(matrix)
    search.run()
    return search.groups
