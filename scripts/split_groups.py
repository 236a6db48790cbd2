"""The groups of duplicates by which the shipped models' texts were split.

A seeded split changes throughout when one group does, and their training texts would then be among the test texts.
So this MinHash search has to stay as it is until they are trained again with `core.data.duplicates.text_groups`.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from core.data.components import components
from core.data.texts import words

SHARED_WORDS, FEWEST_WORDS = 0.8, 6
BANDS, HASHES_PER_BAND = 10, 4
NEIGHBOURS = 4  # how many others in its bucket a text is compared with


def _bucket_mates(word_sets: Sequence[frozenset[str]]) -> Iterator[NDArray[np.intp]]:
    tokens, vocabulary = pd.factorize(np.array([w for s in word_sets for w in sorted(s) or [""]], dtype=object))
    starts = np.cumsum([0] + [max(1, len(s)) for s in word_sets[:-1]])
    rng = np.random.default_rng(0)
    for _ in range(BANDS):
        band = np.zeros(len(word_sets), dtype=np.uint64)
        for _ in range(HASHES_PER_BAND):
            band ^= np.minimum.reduceat(rng.integers(2**64, size=len(vocabulary), dtype=np.uint64)[tokens], starts)
        order = band.argsort(kind="stable")
        for step in range(1, NEIGHBOURS + 1):
            mates = np.stack([order[:-step], order[step:]])
            yield mates[:, band[mates[0]] == band[mates[1]]]


def split_groups(texts: Sequence[str]) -> NDArray[np.int64]:
    spelled = np.array([" ".join(words(text)) for text in texts], dtype=object)
    which, distinct = pd.factorize(spelled)
    sets = [frozenset(text.split()) for text in distinct]
    near = [
        (a, b)
        for a, b in np.unique(np.hstack(list(_bucket_mates(sets))), axis=1).T.tolist()
        if len(sets[a] & sets[b]) >= max(FEWEST_WORDS, SHARED_WORDS * len(sets[a] | sets[b]))
    ]
    groups = components(np.array(near, dtype=np.int64).reshape(-1, 2).T, len(sets))
    return np.where(spelled != "", groups[which], len(groups) + np.arange(len(which)))
