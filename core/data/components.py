"""From pairs of items to the groups that chains of them join."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

Positions = NDArray[np.int64]

FEWEST_MERGED = 1_000  # pairs


def components(pairs: Positions, count: int) -> Positions:
    """A group for each of `count` items, numbered in the order of their first items. `pairs` is (2, pairs)."""
    graph = coo_array((np.ones(pairs.shape[1], dtype=bool), tuple(pairs)), shape=(count, count))
    return np.asarray(connected_components(graph, directed=False)[1], dtype=np.int64)


class Grouping:
    """Pairs are merged into groups as they are found, because a crowd of near items has quadratically many.

    Attributes:
        groups: Each item's group. It lacks the latest pairs until `merge` is called.
    """

    def __init__(self, count: int) -> None:
        self.groups = np.arange(count)
        self._pairs: list[Positions] = []
        self._pair_count = 0

    def join(self, first: Positions, second: Positions) -> None:
        pairs = np.stack([self.groups[first], self.groups[second]])
        self._pairs.append(pairs[:, pairs[0] != pairs[1]])
        self._pair_count += self._pairs[-1].shape[1]
        if self._pair_count > max(FEWEST_MERGED, len(self.groups) // 8):  # a merge takes time for every item
            self.merge()

    def merge(self) -> None:
        if self._pair_count:
            self.groups = components(np.concatenate(self._pairs, axis=1), len(self.groups))[self.groups]
        self._pairs, self._pair_count = [], 0
