"""Recognising a data set by its posts, after a move, an edit or a new upload."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.posts import Post
from ..errors import DubioError

SAMPLED = 64  # posts


def picture_checksum(post: Post) -> str:
    """Empty if there is no picture, or it cannot be read now."""
    with suppress(DubioError):
        if post.image:
            return post.image.digest().hex()[:16]
    return ""


def post_hashes(dataset: Dataset) -> pd.Series[str]:
    """The keys of the distinct posts, in the order of a hash of their text or, without one, their picture's name."""
    frame = dataset.frame
    content = frame["text"].where(frame["text"] != "", frame["image"])
    content = content[content != ""]
    hashes, first = np.unique(pd.util.hash_array(content.to_numpy(dtype=object)), return_index=True)
    return pd.Series(content.index[first], index=hashes)


@dataclass(frozen=True)
class Sketch:
    """A bottom-k sketch: the posts with the lowest hashes, which no reordering changes.

    Attributes:
        posts: How many distinct posts the data set has.
        sample: Each sampled post's picture checksum, by its hash in hexadecimal. Two tables may both have a 1.jpg.
    """

    posts: int
    sample: dict[str, str]

    @classmethod
    def of(cls, dataset: Dataset, hashes: pd.Series[str]) -> Sketch:
        lowest = hashes.iloc[:SAMPLED]
        checksums = map(picture_checksum, dataset.posts(lowest.tolist()))
        return cls(len(hashes), {f"{own:x}": checksum for own, checksum in zip(lowest.index, checksums, strict=True)})

    def found_in(self, hashes: pd.Series[str]) -> dict[str, str]:
        """The sampled posts' picture checksums, by the key that each has in other data. Pictures are not compared."""
        sampled = {np.uint64(int(own, 16)): checksum for own, checksum in self.sample.items()}
        return {hashes.at[own]: checksum for own, checksum in sampled.items() if own in hashes.index}

    def overlap(self, dataset: Dataset, hashes: pd.Series[str]) -> float:
        """The estimated share of the smaller data set's posts that the other one has too."""
        if not (found := self.found_in(hashes)):
            return 0.0
        checksums = zip(map(picture_checksum, dataset.posts(list(found))), found.values(), strict=True)
        shared = sum(now == then or not now or not then for now, then in checksums)
        return shared / len(self.sample) * self.posts / min(self.posts, len(hashes))
