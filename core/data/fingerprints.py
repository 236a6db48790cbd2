"""Content fingerprints that survive a retweet, a resize or another JPEG quality.

Saved models hold these, so a change to what they compute needs a new model format.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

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


def among(posts: Sequence[Post], known: Prints, progress: Progress = silent) -> NDArray[np.bool_]:
    """Whether each post's text and picture both match those of one known post.

    A model may know a mended text in the form that its file holds.
    """
    found = _among(posts, known, progress)
    mended = [i for i, post in enumerate(posts) if post.typed_text and not found[i]]
    if mended:
        found[mended] = _among([replace(posts[i], text=posts[i].typed_text) for i in mended], known, progress)
    return found


def _among(posts: Sequence[Post], known: Prints, progress: Progress) -> NDArray[np.bool_]:
    known = known[known[:, 0].argsort()]
    texts = np.array([text_print(post.text) for post in posts], dtype=np.uint64)
    first, last = (known[:, 0].searchsorted(texts, side) for side in ("left", "right"))
    found = np.zeros(len(posts), dtype=bool)
    suspects = np.flatnonzero(last > first).tolist()
    for done, i in enumerate(suspects, 1):
        picture = np.uint64(picture_print(posts[i].image))
        others = known[first[i] : last[i], 1]
        close = (np.bitwise_count(others ^ picture) <= SAME_PICTURE_BITS) & (np.minimum(others, picture) > FEATURELESS)
        found[i] = (close | (others == picture)).any()
        progress(FINDING_SEEN, done, len(suspects))
    return found
