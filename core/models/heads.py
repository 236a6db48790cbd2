"""Layers that methods share."""

import torch
from torch import Tensor, nn

from ..words import LABELS


class Standardise(nn.Module):
    """Centre and scale frozen features by the training set, so that one learning rate suits every encoder."""

    mean: Tensor
    scale: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))

    def fit(self, features: Tensor) -> None:
        if len(features):
            self.mean = features.mean(0)
            spread = features.std(0, correction=0)
            self.scale = spread.clamp(min=max(0.1 * float(spread.mean()), 1e-3))  # a unit may be all but constant

    def forward(self, features: Tensor) -> Tensor:
        return (features - self.mean) / self.scale


class LinearHead(nn.Module):
    """Eq. 4 of the paper: dropout on the pooled feature, then one linear layer."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.standardise = Standardise(width)
        self.dropout = nn.Dropout(dropout)
        self.linear = nn.Linear(width, len(LABELS))
        nn.init.zeros_(self.linear.weight)
        nn.init.zeros_(self.linear.bias)

    def forward(self, features: Tensor) -> Tensor:
        logits: Tensor = self.linear(self.dropout(self.standardise(features)))
        return logits


def masked_mean(losses: Tensor, weights: Tensor) -> Tensor:
    """The weighted mean, and 0 for an empty selection."""
    return (losses * weights).sum() / weights.sum().clamp(min=1)
