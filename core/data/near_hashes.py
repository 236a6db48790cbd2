"""Every pair of 64-bit hashes that differ in few bits, by multi-index hashing (Norouzi, Punjani and Fleet 2012).

Cut the bits into one more part than may differ, and two near hashes are equal on at least one part. So hashes are
compared only within the buckets of each part. Real hashes are skewed, so a bucket may be large. The same argument holds
for its other bits, and it is cut again, unless it is known to be one group already.
"""

import numpy as np
from numpy.typing import NDArray

from .components import Grouping, Positions

Hashes = NDArray[np.uint64]

LARGEST_COMPARED = 512  # comparing all pairs of a bucket this large costs about as much as cutting it again


class _Search(Grouping):
    def __init__(self, hashes: Hashes, distance: int) -> None:
        super().__init__(len(hashes))
        self.hashes, self.distance = hashes, distance

    def search(self, items: Positions, bits: np.uint64) -> None:
        """Find the near pairs among those of `items` that are equal in the set `bits`."""
        keys = self.hashes[items] & bits
        order = keys.argsort()
        items, keys = items[order], keys[order]
        starts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))
        sizes, groups = np.diff(starts, append=len(items)), self.groups[items]
        is_open = np.minimum.reduceat(groups, starts) != np.maximum.reduceat(groups, starts)
        is_large = sizes > LARGEST_COMPARED
        is_compared = np.repeat(is_open & ~is_large, sizes)
        self._compare(items[is_compared], np.repeat(sizes, sizes)[is_compared])
        if (is_cut := is_open & is_large).any():
            hashes = self.hashes[items]
            varying = np.bitwise_or.reduceat(hashes, starts) ^ np.bitwise_and.reduceat(hashes, starts)
            for part in self._parts(int(np.bitwise_or.reduce(varying[is_cut]))):
                self.search(items[np.repeat(is_cut, sizes)], bits | part)

    def _parts(self, bits: int) -> list[np.uint64]:
        """Dealt out in turn, since neighbouring bits of a perceptual hash tend to agree."""
        single = [1 << place for place in range(64) if bits >> place & 1]
        return [np.uint64(sum(single[start :: self.distance + 1])) for start in range(self.distance + 1)]

    def _compare(self, items: Positions, sizes: Positions) -> None:
        """All pairs within each bucket. `items` are bucket by bucket, and `sizes` has the size of each one's."""
        order = np.argsort(-sizes, kind="stable")
        items, descending = items[order], -sizes[order]
        hashes = self.hashes[items]
        for step in range(1, int(sizes.max(initial=0))):
            end = descending.searchsorted(-step)  # later buckets have no two items so far apart
            near = np.flatnonzero(np.bitwise_count(hashes[: end - step] ^ hashes[step:end]) <= self.distance)
            if len(near):
                self.join(items[near], items[near + step])


def near_groups(hashes: Hashes, distance: int) -> Positions:
    """The groups that a chain of hashes joins, each within `distance` bits of the next.

    Args:
        hashes: Distinct ones.
        distance: Under 10, so that a large bucket has a varying bit for each part.
    """
    search = _Search(hashes, distance)
    if len(hashes):
        search.search(np.arange(len(hashes)), np.uint64(0))
    search.merge()
    return search.groups
