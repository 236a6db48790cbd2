"""Pooled features, and probes fitted on them."""

from collections.abc import Sequence

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from core import Post
from core.encoders.cache import FeatureCache
from core.encoders.features import View, encode_posts
from core.progress import Progress, silent


def pooled(posts: Sequence[Post], encoder: str, progress: Progress = silent) -> Tensor:
    """Shape (posts, width). Every post must have the encoder's modality."""
    features = encode_posts(posts, {"own": View(encoder)}, FeatureCache(), progress).features["own"]
    return torch.from_numpy(np.array(features))


def logistic_probe(features: Tensor, truth: list[bool], strength: float, true_weight: float = 1) -> Tensor:
    """A probe with its bias last. `strength` is scikit-learn's C, and a true case weighs `true_weight`."""
    weights = {False: 1, True: true_weight}
    fitted = LogisticRegression(C=strength, class_weight=weights, max_iter=1_000).fit(features, truth)
    return torch.tensor([*fitted.coef_[0], fitted.intercept_[0]]).float()
