"""The labelled posts that look most like a given one to the encoders."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.dataset import Dataset
from ..data.posts import Post
from ..encoders.features import View, encode_posts
from ..inference.predictor import Predictor
from ..methods.base.batch import Batch
from ..progress import Progress, silent


def _embed(predictor: Predictor, posts: list[Post], progress: Progress = silent) -> Batch:
    views = {name: View(view.encoder) for name, view in predictor.model.method.views.items() if not view.words_in}
    return Batch.collate(encode_posts(posts, views, predictor.cache, progress), views, range(len(posts)))


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """Per view, the posts' mean feature, and each post's direction from it (zero if it lacks the modality)."""

    predictor: Predictor
    keys: pd.Index
    centres: dict[str, NDArray[np.float32]]
    directions: dict[str, NDArray[np.float32]]

    @classmethod
    def of(cls, predictor: Predictor, dataset: Dataset, keys: pd.Index, progress: Progress = silent) -> Neighbourhood:
        batch = _embed(predictor, dataset.posts(keys), progress)
        centres = {
            name: (value.sum(0) / batch.masks[name].sum().clamp(min=1)).numpy()
            for name, value in batch.features.items()
        }
        return cls(predictor, keys, centres, _directions(batch, centres))

    def nearest(self, post: Post, other_than: str, count: int = 4) -> pd.Series[float]:
        """By key, the cosine similarity, averaged over the modalities that `post` has."""
        batch = _embed(self.predictor, [post])
        own = _directions(batch, self.centres)
        shares = [self.directions[name] @ own[name][0] for name in own if batch.masks[name][0]]
        similarity = pd.Series(np.mean(shares, axis=0), index=self.keys, dtype=float)
        return similarity.drop(other_than, errors="ignore").nlargest(count)


def _directions(batch: Batch, centres: dict[str, NDArray[np.float32]]) -> dict[str, NDArray[np.float32]]:
    """Raw encoder features all point much the same way, so they are centred first."""
    centred = {
        name: (batch.features[name].numpy() - centre) * batch.masks[name].numpy()[:, None]
        for name, centre in centres.items()
    }
    return {name: rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9) for name, rows in centred.items()}
