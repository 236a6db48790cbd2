"""What ships with an encoder: linear probes on its features, and the spread of the features that they hold for."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor

from ..storage.paths import ASSETS
from ..words import LABELS

KNOWLEDGE = ASSETS / "knowledge"
COMPONENTS = 256


@dataclass(frozen=True, eq=False)
class Knowledge:
    """A probe is a linear map of the pooled feature, with its bias last.

    Attributes:
        labels: A probe for each label's logit, shape (3, width + 1).
        noise: A probe for the logit of how much of an item is noise, if there is one.
        sarcasm: A probe for the logit that a text is sarcastic, if there is one.
        foreign: A probe for the logit that a text is not in English, if there is one.
        words: A probe that is positive for a picture that may hold words, if there is one.
        overlay: A probe for the logit that the words were written over the picture, if there is one.
        scenes: Vectors of described scenes, shape (scenes, width), and `scene_logits` their labels' logits. A picture
            gets the mean of those, weighted by the softmax of its direction's products with `scenes`.
        mean: Of the features that `labels` is good on, shape (width,).
        components: Their principal components, each as long as its deviation, shape (count, width).
    """

    labels: Tensor
    noise: Tensor | None = None
    sarcasm: Tensor | None = None
    foreign: Tensor | None = None
    words: Tensor | None = None
    overlay: Tensor | None = None
    scenes: Tensor | None = None
    scene_logits: Tensor | None = None
    mean: Tensor | None = None
    components: Tensor | None = None

    @classmethod
    def none(cls, width: int) -> Knowledge:
        return cls(torch.zeros(len(LABELS), width + 1))

    @staticmethod
    @cache
    def load(path: Path) -> Knowledge:
        return Knowledge(**{name: value.float() for name, value in safetensors.torch.load(path.read_bytes()).items()})

    def to_bytes(self) -> bytes:
        tensors = {name: value.clone().contiguous() for name, value in vars(self).items() if value is not None}
        bulky = {name: tensors[name].half() for name in ("scenes", "components") if name in tensors}
        return safetensors.torch.save(tensors | bulky)

    def rehearsal(self, count: int) -> Tensor:
        """Made-up features with the spread of the real ones.

        A head that goes over these in training keeps its reading of the kinds of post that it does not train on.
        """
        if self.mean is None or self.components is None:
            return torch.zeros(0, self.labels.shape[1] - 1)
        draws = torch.randn(count, len(self.components), generator=torch.Generator().manual_seed(0))
        return self.mean + draws @ self.components


def probe(weights: Tensor, features: Tensor) -> Tensor:
    """The outputs of one probe, or of a stack of them, for features of shape (items, width)."""
    return features @ weights[..., :-1].t() + weights[..., -1]


def spread_of(features: Tensor) -> tuple[Tensor, Tensor]:
    """The `mean` and the `components` of a Knowledge."""
    mean = features.mean(0)
    _, sizes, directions = torch.linalg.svd(features - mean, full_matrices=False)
    return mean, (sizes[:, None] * directions)[:COMPONENTS] / len(features) ** 0.5
