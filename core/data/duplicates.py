"""Duplicates and near-duplicates, found without comparing all pairs."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .fingerprints import FEATURELESS, Prints
from .near_hashes import components, near_groups
from .texts import words

Groups = NDArray[np.int64]  # a group number for each post
Pairs = NDArray[np.int64]  # shape (2, pairs)

SHARED_WORDS = 0.8  # the Jaccard overlap at which two texts are near-duplicates
FEWEST_WORDS = 6  # shorter texts must match exactly
PICTURE_BITS = 4  # the most hash bits in which near-duplicate pictures differ
BANDS, HASHES_PER_BAND = 10, 4  # MinHash proposes 99% of the pairs at SHARED_WORDS
NEIGHBOURS = 4  # how many others in its bucket an item is compared with


def _bucket_mates(bucketings: Iterable[NDArray[np.uint64]]) -> Pairs:
    """Pairs of items that some bucketing puts together. Work stays linear however large a bucket is."""
    pairs = [np.empty((2, 0), dtype=np.int64)]
    for buckets in bucketings:
        order = buckets.argsort(kind="stable")
        for step in range(1, NEIGHBOURS + 1):
            mates = np.stack([order[:-step], order[step:]])
            pairs.append(mates[:, buckets[mates[0]] == buckets[mates[1]]])
    return np.concatenate(pairs, axis=1)


def _spread(groups: Groups, which: NDArray[np.intp], comparable: NDArray[np.bool_]) -> Groups:
    """From groups of distinct values to groups of posts. A post with nothing to compare stands alone."""
    return np.where(comparable, groups[which], len(groups) + np.arange(len(which)))


def _minhash_bands(word_sets: Sequence[frozenset[str]]) -> Iterator[NDArray[np.uint64]]:
    tokens, vocabulary = pd.factorize(np.array([w for s in word_sets for w in sorted(s) or [""]], dtype=object))
    starts = np.cumsum([0] + [max(1, len(s)) for s in word_sets[:-1]])
    rng = np.random.default_rng(0)
    for _ in range(BANDS):
        band = np.zeros(len(word_sets), dtype=np.uint64)
        for _ in range(HASHES_PER_BAND):
            band ^= np.minimum.reduceat(rng.integers(2**64, size=len(vocabulary), dtype=np.uint64)[tokens], starts)
        yield band


def text_groups(texts: Sequence[str]) -> Groups:
    """Group texts that have the same words, or nearly so."""
    spelled = np.array([" ".join(words(text)) for text in texts], dtype=object)
    which, distinct = pd.factorize(spelled)
    sets = [frozenset(text.split()) for text in distinct]
    near = [
        (a, b)
        for a, b in np.unique(_bucket_mates(_minhash_bands(sets)), axis=1).T.tolist()
        if len(sets[a] & sets[b]) >= max(FEWEST_WORDS, SHARED_WORDS * len(sets[a] | sets[b]))
    ]
    return _spread(components(np.array(near, dtype=np.int64).reshape(-1, 2).T, len(sets)), which, spelled != "")


def picture_groups(prints: Prints) -> Groups:
    """Group pictures whose perceptual hashes are within PICTURE_BITS. No such pair is missed."""
    distinct, which = np.unique(prints, return_inverse=True)
    blank = int((distinct <= FEATURELESS).sum())  # these stand for no picture, and must not join any
    groups = np.concatenate([np.arange(blank), blank + near_groups(distinct[blank:], PICTURE_BITS)])
    return _spread(groups, which, prints > FEATURELESS)


def joined(*groupings: Groups) -> Groups:
    """Posts that any of the groupings puts together."""
    return components(_bucket_mates(groups.astype(np.uint64) for groups in groupings), len(groupings[0]))
