"""Duplicates and near-duplicates, found without comparing all pairs."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .components import components
from .fingerprints import FEATURELESS, Prints
from .near_hashes import near_groups
from .near_sets import near_set_groups
from .texts import words

Groups = NDArray[np.int64]  # a group number for each post

PICTURE_BITS = 4  # the most hash bits in which near-duplicate pictures differ


def _spread(groups: Groups, which: NDArray[np.intp], comparable: NDArray[np.bool_]) -> Groups:
    """From groups of distinct values to groups of posts. A post with nothing to compare stands alone."""
    return np.where(comparable, groups[which], len(groups) + np.arange(len(which)))


def text_groups(texts: Sequence[str]) -> Groups:
    """Group texts that have the same words, or nearly so. No such pair is missed."""
    spelled = np.array([" ".join(words(text)) for text in texts], dtype=object)
    which, distinct = pd.factorize(spelled)
    return _spread(near_set_groups(text.split() for text in distinct), which, spelled != "")


def picture_groups(prints: Prints) -> Groups:
    """Group pictures whose perceptual hashes are within PICTURE_BITS. No such pair is missed."""
    distinct, which = np.unique(prints, return_inverse=True)
    blank = int((distinct <= FEATURELESS).sum())  # these stand for no picture, and must not join any
    groups = np.concatenate([np.arange(blank), blank + near_groups(distinct[blank:], PICTURE_BITS)])
    return _spread(groups, which, prints > FEATURELESS)


def joined(*groupings: Groups) -> Groups:
    """Posts that any of the groupings puts together."""
    posts = np.arange(len(groupings[0]))
    uniques = (np.unique(groups, return_index=True, return_inverse=True) for groups in groupings)
    return components(np.hstack([np.stack([posts, firsts[which]]) for _, firsts, which in uniques]), len(posts))
