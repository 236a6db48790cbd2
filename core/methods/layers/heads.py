"""Layers that methods share."""

import torch
from torch import Tensor, nn

from ...words import LABELS
from ..base.batch import Batch
from ..base.settings import Settings


class Standardise(nn.Module):
    """Centre and scale frozen features by the training set, so that one learning rate suits every encoder."""

    mean: Tensor
    scale: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))

    def fit(self, train: Batch, name: str, settings: Settings) -> None:
        """Fit to the view `name` of the undamaged posts. Features that will move in fine-tuning are left alone."""
        modality = train.views[name].modality
        features = train.features[name][train.present[modality] & (train.damage[modality] == 0)]
        if len(features) and not settings.fine_tune:
            self.mean = features.mean(0)
            spread = features.std(0, correction=0)
            self.scale = spread.clamp(min=max(0.1 * float(spread.mean()), 1e-3))  # a unit may be all but constant

    def forward(self, features: Tensor) -> Tensor:
        return (features - self.mean).div_(self.scale)


def zeroed_linear(width: int, outputs: int = len(LABELS)) -> nn.Linear:
    linear = nn.Linear(width, outputs)
    nn.init.zeros_(linear.weight)
    nn.init.zeros_(linear.bias)
    return linear


class LinearHead(nn.Module):
    """Eq. 4 of the paper: dropout on the pooled feature, then one linear layer."""

    def __init__(self, width: int, dropout: float, outputs: int = len(LABELS)) -> None:
        super().__init__()
        self.standardise = Standardise(width)
        self.dropout = nn.Dropout(dropout)
        self.linear = zeroed_linear(width, outputs)

    def forward(self, features: Tensor) -> Tensor:
        logits: Tensor = self.linear(self.dropout(self.standardise(features)))
        return logits


class JointHead(nn.Module):
    """One linear layer on all of a method's views, side by side. An absent view adds nothing."""

    def __init__(self, widths: dict[str, int], dropout: float) -> None:
        super().__init__()
        self.standardise = nn.ModuleDict({name: Standardise(width) for name, width in widths.items()})
        self.dropout = nn.Dropout(dropout)
        self.linear = zeroed_linear(sum(widths.values()))

    def fit(self, train: Batch, settings: Settings) -> None:
        for name, standardise in self.standardise.items():
            assert isinstance(standardise, Standardise)
            standardise.fit(train, name, settings)

    def forward(self, batch: Batch) -> Tensor:
        parts = [own(batch.features[name]) * batch.masks[name][:, None] for name, own in self.standardise.items()]
        logits: Tensor = self.linear(self.dropout(torch.cat(parts, 1)))
        return logits


def masked_mean(losses: Tensor, weights: Tensor) -> Tensor:
    """The weighted mean, and 0 for an empty selection."""
    return (losses * weights).sum() / weights.sum().clamp(min=1)
