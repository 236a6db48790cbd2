"""Predictive dynamic fusion (Cao et al. 2024)."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ..encoders.features import View
from ..words import LABELS, MODALITIES
from .base.batch import Batch
from .base.classifier import Classifier
from .base.method import Settings, Step
from .base.two_heads import TwoHeads, own_cross_entropies, weighted_logits
from .layers.heads import masked_mean, zeroed_linear


def fusion_weights(logits: tuple[Tensor, Tensor], confidence: Tensor, training: bool) -> Tensor:
    """The heads' weights, shape (posts, 2). After training, the one with flatter probabilities is weighted down."""
    logs = confidence.clamp(1e-6, 1 - 1e-6).log()
    belief = confidence + logs.flip(1) / (logs.sum(1, keepdim=True) + 1e-8)
    if not training:
        sharpness = (torch.stack(logits, 1).softmax(2) - 1 / len(LABELS)).abs().mean(2)
        belief = belief * (sharpness / sharpness.flip(1)).nan_to_num(1).clamp(max=1)
    return belief.softmax(1).detach()


class Pdf(TwoHeads, Classifier):
    name = "pdf"
    summary = "Logits weighted by each head's predicted probability of the true label"
    caveat = "its affine confidence network is one layer"

    def __init__(self, views: Mapping[str, View], settings: Settings) -> None:
        super().__init__(views, settings)
        self.judges = nn.ModuleDict({name: zeroed_linear(views[name].width, 1) for name in MODALITIES})

    def _judged(self, batch: Batch) -> tuple[tuple[Tensor, Tensor], Tensor, Tensor]:
        """The heads' logits, their confidences and the fused logits."""
        logits, present = self.logits(batch), batch.modalities
        scores = [self.judges[name](self.head(name).standardise(batch.features[name].detach())) for name in MODALITIES]
        confidence = torch.cat(scores, 1).sigmoid()
        weights = torch.where(present.all(1, keepdim=True), fusion_weights(logits, confidence, self.training), present)
        return logits, confidence, weighted_logits(logits, weights)

    def fused_logits(self, batch: Batch) -> Tensor:
        return self._judged(batch)[2]

    def loss(self, batch: Batch, step: Step) -> Tensor:
        logits, confidence, fused = self._judged(batch)
        labels = batch.labels["post"]
        truth = torch.cat([own.detach().softmax(1).gather(1, labels[:, None]) for own in logits], 1)
        misjudged = 2 * masked_mean((confidence - truth).abs(), batch.modalities)  # a mean for each of the two heads
        return cross_entropy(fused, labels) + own_cross_entropies(logits, batch) + misjudged
