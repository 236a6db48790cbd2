"""Content fingerprints that survive a retweet, a resize or another JPEG quality.

Saved models hold these, so a change to what they compute needs a new model format.
"""

import hashlib
from collections.abc import Sequence

import imagehash
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import DubioError
from ..progress import Progress, Stage, silent
from .dataset import Dataset, posts_of
from .posts import Picture, Post
from .text_arrays import batches_of
from .texts import words

Prints = NDArray[np.uint64]

ABSENT = 0  # no such modality, or one that cannot be read
FEATURELESS = 1  # a picture of one tone, whose hash would be rounding noise
SAME_PICTURE_BITS = 10  # of 64; generous, because the texts must match too
LONE_PICTURE_BITS = 4  # where the picture is all that two posts can be compared by

FINGERPRINTING = Stage("Fingerprinting posts")
FINDING_SEEN = Stage("Looking for seen posts")


def text_print(text: str) -> int:
    if not text.strip():
        return ABSENT
    return int.from_bytes(hashlib.blake2b(" ".join(words(text)).encode(), digest_size=8).digest())


def picture_print(picture: Picture | None) -> int:
    """A 64-bit perceptual hash."""
    if picture is None:
        return ABSENT
    try:
        small = picture.open(side=32)
    except DubioError:
        return ABSENT
    if np.asarray(small.convert("L")).std() < 2:
        return FEATURELESS
    return int.from_bytes(np.packbits(imagehash.phash(small).hash).tobytes())


def fingerprints(posts: Sequence[Post], progress: Progress = silent) -> Prints:
    """Shape (posts, 2): the text's print and the picture's."""
    prints = np.zeros((len(posts), 2), dtype=np.uint64)
    for i, post in enumerate(posts):
        prints[i] = text_print(post.text), picture_print(post.image)
        progress(FINGERPRINTING, i + 1, len(posts))
    return prints


def picture_prints(dataset: Dataset, progress: Progress = silent) -> Prints:
    """The print of each post's picture. A file that several posts name is read once."""
    which, names = pd.factorize(dataset.frame["image"])
    firsts, prints = np.unique(which, return_index=True)[1], np.zeros(len(names), dtype=np.uint64)
    posts = (
        post for rows in batches_of(len(names)) for post in posts_of(dataset.frame.iloc[firsts[rows]], dataset.files)
    )
    for i, post in enumerate(posts):
        prints[i] = picture_print(post.image)
        progress(FINGERPRINTING, i + 1, len(names))
    return prints[which]


def dataset_prints(dataset: Dataset, progress: Progress = silent) -> Prints:
    """The `fingerprints` of its posts."""
    which, texts = pd.factorize(dataset.frame["text"])
    of_texts = np.array([text_print(text) for text in texts.tolist()], dtype=np.uint64)
    return np.stack([of_texts[which], picture_prints(dataset, progress)], axis=1)


def without_repeats(dataset: Dataset) -> tuple[list[Post], NDArray[np.intp]]:
    """The first post with each text and picture file, and for every post its position among those."""
    which = (
        dataset.frame.groupby(["text", "typed_text", "image", "error"], sort=False).ngroup().to_numpy().astype(np.intp)
    )
    return posts_of(dataset.frame.iloc[np.unique(which, return_index=True)[1]], dataset.files), which


def among(posts: Sequence[Post], known: Prints, progress: Progress = silent) -> NDArray[np.bool_]:
    """Whether each post matches a known one in both modalities, or in the only one that either of them has.

    A model may know a mended text in the form that its file holds.
    """
    index = _Known(known)
    found = np.zeros(len(posts), dtype=bool)
    for i, post in enumerate(posts):
        found[i] = any(index.has(text, post.image) for text in {post.text, post.typed_text or post.text})
        progress(FINDING_SEEN, i + 1, len(posts))
    return found


def _near(pictures: Prints, picture: int, bits: int) -> bool:
    if picture <= FEATURELESS:
        return False
    return bool(((np.bitwise_count(pictures ^ np.uint64(picture)) <= bits) & (pictures > FEATURELESS)).any())


class _Known:
    """Known posts, in which to look others up. A picture is decoded only if the text leaves the question open.

    A text or a picture that is known both alone and as part of a post is taken for a stock phrase or a logo, and does
    not give away the other posts that have it.
    """

    def __init__(self, known: Prints) -> None:
        self.texts, self.pictures = np.ascontiguousarray(known[known[:, 0].argsort()].T)
        self.lone_pictures, self.with_text = (self.pictures[(self.texts == ABSENT) == lone] for lone in (True, False))
        self.wordless = text_print("!")  # of any text that is only links or punctuation

    def has(self, text: str, picture: Picture | None) -> bool:
        own = text_print(text)
        first, last = (self.texts.searchsorted(np.uint64(own), side) for side in ("left", "right"))
        beside = self.pictures[first:last]
        if len(beside) and own not in (ABSENT, self.wordless) and (picture is None or not beside.any()):
            return True
        if not len(beside) and own != ABSENT and not len(self.lone_pictures):
            return False
        shown = picture_print(picture)
        if (beside == np.uint64(shown)).any() or _near(beside, shown, SAME_PICTURE_BITS):
            return True
        if own == ABSENT:
            return _near(self.with_text, shown, LONE_PICTURE_BITS)
        is_known_alone = _near(self.lone_pictures, shown, LONE_PICTURE_BITS)
        return is_known_alone and not _near(self.with_text, shown, LONE_PICTURE_BITS)
