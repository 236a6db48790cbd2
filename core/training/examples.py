"""Labelled posts as tensors, with damaged copies for the methods that ask for them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import torch

from ..data.dataset import Dataset
from ..data.labelling import codes_of
from ..data.noise import PICTURE_DAMAGE, STRONGEST, generator, with_picture_damage, with_text_damage
from ..data.posts import Post
from ..models.batch import Batch
from ..models.cache import FeatureCache
from ..models.features import View, encode_posts
from ..progress import Progress
from ..words import MODALITIES, NONE


@dataclass(frozen=True, eq=False)
class Examples:
    """
    Attributes:
        keys: The post that each row of `batch` comes from.
        copies: Which rows are damaged copies.
        failures: Why each post that is not in `batch` could not be read, by key.
    """

    batch: Batch
    keys: pd.Index
    copies: torch.Tensor
    failures: dict[str, str]

    def take(self, keys: pd.Index, with_copies: bool = False) -> Batch:
        batch = self.batch[torch.from_numpy(self.keys.isin(keys)) & (with_copies | ~self.copies)]
        return replace(batch, index=torch.arange(len(batch)))


def damaged_copy(post: Post, share: float) -> tuple[Post, float, float] | None:
    """For `share` of all posts: a copy, and how much of its text and its picture was destroyed.

    The draw depends on the post alone, so the copy's features stay cached across seeds and splits.
    """
    rng = generator("damaged copy", post.id, post.text)
    if rng.random() >= share:
        return None
    text_epsilon, image_epsilon = rng.integers(2, STRONGEST + 1, size=2).tolist()
    seed = int(rng.integers(2**31))
    post = with_text_damage(post, str(rng.choice(["blanking", "typos"], p=[0.7, 0.3])), text_epsilon, seed)
    post = with_picture_damage(post, str(rng.choice(PICTURE_DAMAGE)), image_epsilon, seed, wrap=rng.random() < 0.3)
    return post, text_epsilon / STRONGEST, image_epsilon / STRONGEST


def encode_examples(
    dataset: Dataset, views: Mapping[str, View], copy_share: float, copy_keys: pd.Index, progress: Progress
) -> Examples:
    """Encode every post of `dataset`, and damaged copies of `copy_share` of those in `copy_keys`."""
    posts = dataset.posts()
    sources, damage = list(range(len(posts))), [(0.0, 0.0)] * len(posts)
    for source in np.flatnonzero(dataset.frame.index.isin(copy_keys)).tolist():
        if copy := damaged_copy(posts[source], copy_share):
            posts.append(copy[0])
            sources.append(source)
            damage.append(copy[1:])
    encoded = encode_posts(posts, views, FeatureCache(), progress)
    rows = [i for i, source in enumerate(sources) if not encoded.errors[i] and not encoded.errors[source]]
    batch = Batch.collate(encoded, views, rows)

    frame = dataset.frame.iloc[np.array(sources)[rows]]
    labels = {"post": torch.tensor(codes_of(frame["label"]), dtype=torch.long)}
    for modality in MODALITIES:
        own = torch.tensor(codes_of(frame[f"{modality}_label"]), dtype=torch.long)
        labels[modality] = torch.where(batch.present[modality], torch.where(own == NONE, labels["post"], own), NONE)
    destroyed = dict(zip(MODALITIES, torch.tensor(damage)[rows].T, strict=True))
    failures = {key: error for key, error in zip(dataset.frame.index, encoded.errors, strict=False) if error}
    copies = torch.tensor(rows, dtype=torch.long) >= len(dataset)
    return Examples(replace(batch, labels=labels, damage=destroyed), frame.index, copies, failures)
