"""The keys by which shipped results name MVSA's posts. Only someone who has MVSA's labels can work them out."""

import hashlib

import pandas as pd

from ..data.dataset import Dataset


def linked_keys(dataset: Dataset) -> pd.Series[str]:
    """By post key, the key that the shipped results use for that post.

    Each is a hash of the post's id, keyed with the ids and labels of the whole set. So the shipped results give away
    neither labels nor splits, and `dataset` must be all of MVSA-Single: the keys of any other data match nothing.
    """
    frame = dataset.original.frame
    labels = frame[["id", "text_label", "image_label"]].sort_values("id").to_csv(index=False, lineterminator="\n")
    secret = hashlib.sha256(labels.encode()).digest()
    return frame["id"].map(lambda id: hashlib.blake2s(id.encode(), key=secret, digest_size=5).hexdigest())
