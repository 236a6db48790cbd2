"""The paper's late-fusion baseline."""

from torch import Tensor

from .base.batch import Batch
from .base.classifier import Classifier
from .base.two_heads import TwoHeads, weighted_logits


class LateFusion(TwoHeads, Classifier):
    name = "late-fusion"
    summary = "The mean of a text head's and a picture head's logits; no opinions"

    def fused_logits(self, batch: Batch) -> Tensor:
        weights = batch.modalities / batch.modalities.sum(1, keepdim=True).clamp(min=1)
        return weighted_logits(self.logits(batch), weights)
