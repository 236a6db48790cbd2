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
        level: Added to every logit, so that it sets how much evidence there is, and favours no label.
        improvement: Zero after training. Improving a model fits it, to reach inputs of any kind.
    """

    familiar: Tensor
    prior_bias: Tensor

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__(width, dropout)
        self.register_buffer("familiar", pad(torch.zeros(width), (0, 1), value=30))
        self.register_buffer("prior_bias", torch.zeros(len(LABELS)))
        self.level = nn.Parameter(torch.zeros(()))
        self.improvement = zeroed_linear(width)

    @torch.no_grad()
    def prepare(self, train: Batch, name: str, settings: Settings) -> None:
        """`familiar` is a linear discriminant, with the covariance shrunk towards the identity."""
        super().prepare(train, name, settings)
        self.prior_bias = self.linear.bias[:-1].clone()
        self.linear.bias[:-1] = 0
        self.rehearsal_targets = self._logits(self.rehearsal_features)[:, :-1].softmax(1)
        inputs = train.features[name][train.present[name] & (train.damage[name] == 0)]
        if len(inputs) > 1 and len(self.rehearsal_features):
            own, other = self.standardise(inputs), self.standardise(self.rehearsal_features)
            covariance = (own.T.cov() + other.T.cov()) / 2 + torch.eye(own.shape[1])
            weights = torch.linalg.solve(covariance, own.mean(0) - other.mean(0))
            self.familiar = torch.cat([weights, (-weights @ (own.mean(0) + other.mean(0)) / 2)[None]])

    def _known(self, features: Tensor, standardised: Tensor) -> Tensor:
        """The labels' logits by the encoder's knowledge alone."""
        return standardised @ self.prior[:-1].T + self.prior_bias

    def _logits(self, features: Tensor) -> Tensor:
        standardised = self.standardise(features)
        known = self._known(features, standardised)
        correction, noise = self.linear(self.dropout(standardised)).split(len(LABELS), 1)
        correction = correction + (self.gain[:-1] - 1) * known
        labels = known + self.level + probe(self.familiar, standardised).sigmoid()[:, None] * correction
        if not self.training:
            labels = labels + self.improvement(standardised)
        return torch.cat([labels, noise + self.gain[-1] * (standardised @ self.prior[-1:].T)], 1)


class SceneHead(AnchoredHead):
    """A picture's prior also comes from the described scenes that it is nearest to, which no linear map can tell."""

    scenes: Tensor
    scene_logits: Tensor

    def __init__(self, width: int, dropout: float, scenes: Tensor, scene_logits: Tensor) -> None:
        super().__init__(width, dropout)
        centred = scene_logits - scene_logits.mean(1, keepdim=True)
        self.register_buffer("scenes", scenes.clone(), persistent=False)
        self.register_buffer("scene_logits", centred, persistent=False)

    def _known(self, features: Tensor, standardised: Tensor) -> Tensor:
        nearness = (normalize(features) @ self.scenes.T).softmax(1)
        return torch.lerp(super()._known(features, standardised), nearness @ self.scene_logits, SCENE_SHARE)
