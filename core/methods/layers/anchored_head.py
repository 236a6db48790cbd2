"""Heads that keep to their encoder's knowledge on inputs unlike those that they trained on."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, pad

from ...encoders.knowledge import probe
from ...words import LABELS
from ..base.batch import Batch
from ..base.settings import Settings
from .guarded_head import GuardedHead
from .heads import zeroed_linear

SCENE_SHARE = 0.75  # of a picture's prior; the encoder's linear probes give the rest


class AnchoredHead(GuardedHead):
    """Its learned correction of the labels counts only as far as an input is like the training ones.

    So a data set's habit, such as MVSA's calling most pictures positive, stays with its kind of input.

    Attributes:
        familiar: A probe on standardised features, for the logit that an input is like the training ones and not like
            the rehearsed ones. Without rehearsal, every input is familiar.
        improvement: Zero after training. Improving a model fits it, to reach inputs of any kind.
    """

    familiar: Tensor

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__(width, dropout)
        self.register_buffer("familiar", pad(torch.zeros(width), (0, 1), value=30))
        self.familiar_bias = nn.Parameter(torch.zeros(len(LABELS)))
        self.improvement = zeroed_linear(width)

    @torch.no_grad()
    def prepare(self, train: Batch, name: str, settings: Settings) -> None:
        """`familiar` is a linear discriminant, with the covariance shrunk towards the identity."""
        super().prepare(train, name, settings)
        inputs = train.features[name][train.present[name] & (train.damage[name] == 0)]
        if len(inputs) > 1 and len(self.rehearsal_features):
            own, other = self.standardise(inputs), self.standardise(self.rehearsal_features)
            covariance = (own.T.cov() + other.T.cov()) / 2 + torch.eye(own.shape[1])
            weights = torch.linalg.solve(covariance, own.mean(0) - other.mean(0))
            self.familiar = torch.cat([weights, (-weights @ (own.mean(0) + other.mean(0)) / 2)[None]])

    def _correction(self, standardised: Tensor) -> Tensor:
        labels, noise = (super()._correction(standardised) - self.linear.bias).split(len(LABELS), 1)
        labels = probe(self.familiar, standardised).sigmoid()[:, None] * (labels + self.familiar_bias)
        if not self.training:
            labels = labels + self.improvement(standardised)
        return torch.cat([labels, noise], 1) + self.linear.bias


class SceneHead(AnchoredHead):
    """A picture's prior also comes from the described scenes that it is nearest to, which no linear map can tell."""

    scenes: Tensor
    scene_logits: Tensor

    def __init__(self, width: int, dropout: float, scenes: Tensor, scene_logits: Tensor) -> None:
        super().__init__(width, dropout)
        centred = scene_logits - scene_logits.mean(1, keepdim=True)
        self.register_buffer("scenes", scenes.clone(), persistent=False)
        self.register_buffer("scene_logits", pad(centred, (0, 1)), persistent=False)
        self.gain.data[: len(LABELS)] = 1 - SCENE_SHARE
        self.scene_gain = nn.Parameter(torch.tensor(SCENE_SHARE))

    def _logits(self, features: Tensor) -> Tensor:
        nearness = (normalize(features) @ self.scenes.T).softmax(1)
        return super()._logits(features) + self.scene_gain * (nearness @ self.scene_logits)
