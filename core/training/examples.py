"""Labelled posts as tensors, with damaged copies for the methods that ask for them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import torch

from ..data.dataset import Dataset
from ..data.fingerprints import without_repeats
from ..data.labelling import codes_of
from ..data.noise import PICTURE_DAMAGE, STRONGEST, Noise, generator, with_picture_damage, with_text_damage
from ..data.posts import Post
from ..encoders.cache import FeatureCache
from ..encoders.features import View, encode_posts
from ..methods.base.batch import Batch
from ..progress import Progress
from ..words import LABEL_RULE, MODALITIES, NEUTRAL, NONE


@dataclass(frozen=True, eq=False)
class Examples:
    """
    Attributes:
        posts: The post of each row of `batch`.
        keys: The key of the post that each row comes from.
        copies: Which rows are damaged copies.
        failures: Why each post that is not in `batch` could not be read, by key.
    """

    batch: Batch
    posts: list[Post]
    keys: pd.Index
    copies: torch.Tensor
    failures: dict[str, str]

    def __len__(self) -> int:
        return len(self.posts)

    def take(self, keys: pd.Index, with_copies: bool = False) -> Examples:
        """The examples of the posts with these keys, numbered from 0 again."""
        chosen = torch.from_numpy(self.keys.isin(keys))
        if not with_copies:
            chosen = chosen & ~self.copies
        rows = chosen.nonzero()[:, 0]
        batch, taken = replace(self.batch[rows], index=torch.arange(len(rows))), rows.tolist()
        return Examples(batch, [self.posts[row] for row in taken], self.keys[taken], self.copies[rows], self.failures)

    def seen_by(self, views: Mapping[str, View], progress: Progress) -> Batch:
        """`batch` as other encoders see it."""
        if views == self.batch.views:
            return self.batch
        fresh = Batch.collate(encode_posts(self.posts, views, FeatureCache(), progress), views, range(len(self)))
        return replace(fresh, labels=self.batch.labels, damage=self.batch.damage)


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
    dataset: Dataset,
    views: Mapping[str, View],
    copy_share: float,
    copy_keys: pd.Index,
    progress: Progress,
    noise: Noise | None = None,
) -> Examples:
    """Encode every post of `dataset` under any `noise`, and damaged copies of `copy_share` of those in `copy_keys`."""
    posts = list(map(noise, dataset.posts())) if noise else dataset.posts()
    sources, damage = list(range(len(posts))), [(0.0, 0.0)] * len(posts)
    for source in np.flatnonzero(dataset.frame.index.isin(copy_keys)).tolist() if copy_share else []:
        if damaged := damaged_copy(posts[source], copy_share):
            copy, text_damage, image_damage = damaged
            posts.append(copy)
            sources.append(source)
            damage.append((text_damage, image_damage))
    distinct, which = (posts[: len(dataset)], np.arange(len(dataset))) if noise else without_repeats(dataset)
    encoded = encode_posts(distinct + posts[len(dataset) :], views, FeatureCache(), progress)
    places = [*which.tolist(), *range(len(distinct), len(encoded.errors))]  # of `posts` in `encoded`
    errors = [encoded.errors[places[source]] or encoded.error(places[i]) for i, source in enumerate(sources)]
    rows = [i for i, error in enumerate(errors) if not error]
    batch = Batch.collate(encoded, views, [places[row] for row in rows])

    frame = dataset.frame.iloc[np.array(sources)[rows]]
    labels = {"post": torch.tensor(codes_of(frame["label"]), dtype=torch.long)}
    for modality in MODALITIES:
        own = torch.tensor(codes_of(frame[f"{modality}_label"]), dtype=torch.long)
        labels[modality] = torch.where(batch.present[modality], torch.where(own == NONE, labels["post"], own), NONE)
    labels |= _fitted_to_post_labels(labels)
    destroyed = dict(zip(MODALITIES, torch.tensor(damage)[rows].T, strict=True))
    failures = {key: error for key, error in zip(dataset.frame.index, errors, strict=False) if error}
    copies = torch.tensor(rows, dtype=torch.long) >= len(dataset)
    batch = replace(batch, labels=labels, damage=destroyed)
    return Examples(batch, [posts[row] for row in rows], frame.index, copies, failures)


def _fitted_to_post_labels(labels: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """The modalities' labels, changed as little as it takes for the label rule to give each post's own label.

    Many methods learn from the modalities' labels alone, and would never hear of a corrected post label. Opposite
    labels contradict no post label, since the rule gives none for them.
    """
    post = labels["post"]
    text, image = (torch.where(labels[modality] == NONE, NEUTRAL, labels[modality]) for modality in MODALITIES)
    by_rule = torch.tensor(LABEL_RULE)[text, image]
    contradicted = (post != NONE) & (by_rule != NONE) & (by_rule != post)
    # The labels that decided are those equal to the rule's: the polar ones, or all if they are neutral.
    return {
        modality: torch.where(contradicted & (labels[modality] == by_rule), post, labels[modality])
        for modality in MODALITIES
    }


def with_post_labels(batch: Batch) -> Batch:
    """Each modality that a post has gets the post's label, instead of its own."""
    labels = {modality: torch.where(batch.present[modality], batch.labels["post"], NONE) for modality in MODALITIES}
    return replace(batch, labels=batch.labels | labels)
