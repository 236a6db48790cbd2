"""An audit: posts drawn at random, and the labels that the user gave them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..words import NONE
from .dataset import Dataset
from .labelling import Codes, label_posts

DEFAULT_SIZE = 200


@dataclass(frozen=True, eq=False)
class Audit:
    """
    Attributes:
        labels: By post key, the columns of `label_posts`, for the posts that count. Each has a post label, or a
            text label and an image label.
        unlabelled: How many more posts were drawn, and do not count.
        skipped: How many of those the user passed over, as against not having come to them.
    """

    labels: pd.DataFrame
    unlabelled: int = 0
    skipped: int = 0

    @classmethod
    def of(cls, dataset: Dataset, keys: pd.Index, votes: Codes) -> Audit:
        """From the keys of the drawn posts, and label codes of shape (posts, annotators, 3) as in `Dataset.votes`."""
        posts = dataset.frame.loc[keys]
        has_text, has_image = (posts["text"].str.strip() != "").to_numpy(), (posts["image"] != "").to_numpy()
        lone = np.where(has_text == has_image, NONE, has_image).astype(np.int8)
        labels = label_posts(votes, lone=lone).set_axis(keys)
        counts = labels["label"].notna() | labels["consistency"].notna()
        return cls(labels[counts], int((~counts).sum()))

    @classmethod
    def empty(cls) -> Audit:
        return cls(label_posts(np.zeros((0, 1, 3), dtype=np.int8)))

    def __len__(self) -> int:
        return len(self.labels)


def audit_order(dataset: Dataset, seed: int = 0) -> pd.Index:
    """The keys of all readable posts in a random order, of which an audit takes the first.

    A post's place depends only on the seed and its content. So a larger audit holds the smaller one, sorting the
    file changes nothing, and posts that are added later fall into the order at random.
    """
    frame = dataset.frame
    content = pd.util.hash_pandas_object(frame[["text", "image"]], index=False, categorize=False)
    copy_number = content.groupby(content.to_numpy(), sort=False).cumcount()  # or retweets would be drawn together
    parts = pd.DataFrame({"content": content, "copy": copy_number, "seed": seed})
    lots = pd.util.hash_array(pd.util.hash_pandas_object(parts, index=False).to_numpy())
    order = np.argsort(lots, kind="stable")
    return frame.index[order[(frame["error"] == "").to_numpy()[order]]]
