"""Quality-aware multimodal fusion (Zhang et al. 2023)."""

import torch
from torch import Tensor, distributed
from torch.nn.functional import cross_entropy

from .base.batch import Batch
from .base.classifier import Classifier
from .base.method import Step
from .base.two_heads import TwoHeads, own_cross_entropies, weighted_logits
from .layers.heads import masked_mean


def confidences(logits: tuple[Tensor, Tensor]) -> Tensor:
    """Each head's negative energy over 10, shape (posts, 2)."""
    return torch.stack(logits, 1).logsumexp(2) / 10


def fuse(logits: tuple[Tensor, Tensor], present: Tensor) -> Tensor:
    """A lone modality answers with its own logits."""
    return weighted_logits(logits, torch.where(present.all(1, keepdim=True), confidences(logits).detach(), present))


class Qmf(TwoHeads, Classifier):
    name = "qmf"
    summary = "Logits weighted by each head's energy, which learns to rank posts by how hard they were"
    history: Tensor

    def before_training(self, train: Batch) -> None:
        super().before_training(train)
        self.register_buffer("history", torch.zeros(len(train), 2), persistent=False)

    def fused_logits(self, batch: Batch) -> Tensor:
        return fuse(self.logits(batch), batch.modalities)

    def _hardness(self, logits: tuple[Tensor, Tensor], batch: Batch) -> Tensor:
        """Add this batch to each post's sum of losses, and return its sums, scaled to 0-1 over all posts."""
        losses = torch.stack([cross_entropy(own.detach(), batch.labels["post"], reduction="none") for own in logits], 1)
        added = torch.zeros_like(self.history).index_add_(0, batch.index, losses)
        if distributed.is_available() and distributed.is_initialized():
            distributed.all_reduce(added)
        self.history += added
        least, most = self.history.aminmax(dim=0)
        return (self.history[batch.index] - least) / (most - least).clamp(min=1e-9)

    def loss(self, batch: Batch, step: Step) -> Tensor:
        logits, present = self.logits(batch), batch.modalities
        hardness, confidence = self._hardness(logits, batch), confidences(logits)
        gap = hardness - hardness.roll(-1, 0)
        misranked = (gap.sign() * (confidence - confidence.roll(-1, 0)) - gap.abs()).relu()
        ranking = 2 * masked_mean(misranked, present & present.roll(-1, 0))  # a mean for each of the two heads
        return cross_entropy(fuse(logits, present), batch.labels["post"]) + own_cross_entropies(logits, batch) + ranking
