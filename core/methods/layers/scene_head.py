"""A picture head that knows everyday scenes, and keeps to that knowledge on pictures unlike those it trained on."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, pad

from ...encoders.knowledge import probe
from ...words import LABELS
from ..base.batch import Batch
from ..base.settings import Settings
from .guarded_head import GuardedHead

SCENE_SHARE = 0.75  # of the prior; the encoder's linear probes give the rest


class SceneHead(GuardedHead):
    """Its prior also comes from the described scenes that a picture is nearest to, which no linear map can tell.

    Attributes:
        familiar: A probe on standardised features, for the logit that a picture is like the training pictures and not
            like the rehearsed ones. The learned correction of the labels counts only that far, so that a data set's
            habit, such as MVSA's calling most pictures positive, stays with its kind of picture.
    """

    scenes: Tensor
    scene_logits: Tensor
    familiar: Tensor

    def __init__(self, width: int, dropout: float, scenes: Tensor, scene_logits: Tensor) -> None:
        super().__init__(width, dropout)
        centred = scene_logits - scene_logits.mean(1, keepdim=True)
        self.register_buffer("scenes", scenes.clone(), persistent=False)
        self.register_buffer("scene_logits", pad(centred, (0, 1)), persistent=False)
        self.register_buffer("familiar", torch.zeros(width + 1))
        self.gain.data[: len(LABELS)] = 1 - SCENE_SHARE
        self.scene_gain = nn.Parameter(torch.tensor(SCENE_SHARE))
        self.familiar_bias = nn.Parameter(torch.zeros(len(LABELS)))

    @torch.no_grad()
    def prepare(self, train: Batch, name: str, settings: Settings) -> None:
        """`familiar` is a linear discriminant, with the covariance shrunk towards the identity."""
        super().prepare(train, name, settings)
        pictures = train.features[name][train.present[name] & (train.damage[name] == 0)]
        if len(pictures) > 1 and len(self.rehearsal_features):
            own, other = self.standardise(pictures), self.standardise(self.rehearsal_features)
            covariance = (own.T.cov() + other.T.cov()) / 2 + torch.eye(own.shape[1])
            weights = torch.linalg.solve(covariance, own.mean(0) - other.mean(0))
            self.familiar = torch.cat([weights, (-weights @ (own.mean(0) + other.mean(0)) / 2)[None]])

    def _correction(self, standardised: Tensor) -> Tensor:
        labels, noise = (super()._correction(standardised) - self.linear.bias).split(len(LABELS), 1)
        familiarity = probe(self.familiar, standardised).sigmoid()[:, None]
        return torch.cat([familiarity * (labels + self.familiar_bias), noise], 1) + self.linear.bias

    def _logits(self, features: Tensor) -> Tensor:
        nearness = (normalize(features) @ self.scenes.T).softmax(1)
        return super()._logits(features) + self.scene_gain * (nearness @ self.scene_logits)
