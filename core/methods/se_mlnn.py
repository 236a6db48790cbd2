"""Se-MLNN, the sentiment multi-layer neural network (Cheema et al. 2021)."""

from collections.abc import Mapping
from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from ..encoders.features import View
from ..words import LABELS
from .base.batch import Batch
from .base.classifier import DEEP, Classifier
from .base.method import Settings


class SeMlnn(Classifier):
    name = "se-mlnn"
    summary = "One small layer per frozen feature: RoBERTa, objects, scene and SigLIP 2"
    caveat = "reconstruction for several picture features; DINOv2 for the scene network, SigLIP 2 for CLIP, no faces"
    inputs = {"text": View("roberta"), "object": View("image"), "scene": View("dinov2"), "meaning": View("siglip2")}
    encoders = "paper"
    defaults = replace(DEEP, width=128, batch_size=64, learning_rate=5e-4)

    def __init__(self, views: Mapping[str, View], settings: Settings) -> None:
        super().__init__(views, settings)
        width = settings.width
        self.projections = nn.ModuleDict({name: nn.Linear(view.width, width) for name, view in views.items()})
        self.norms = nn.ModuleDict({name: nn.BatchNorm1d(width) for name in views})
        self.output = nn.Sequential(nn.ReLU(), nn.Dropout(settings.dropout), nn.Linear(len(views) * width, len(LABELS)))

    def _branch(self, name: str, batch: Batch) -> Tensor:
        """Zero for a post that lacks the view, which stays out of the batch statistics."""
        hidden, rows = self.projections[name](normalize(batch.features[name])), batch.masks[name]
        if self.training and rows.sum() < 2:  # too few for statistics
            return torch.zeros_like(hidden)
        return torch.zeros_like(hidden).index_put((rows,), self.norms[name](hidden[rows]))

    def fused_logits(self, batch: Batch) -> Tensor:
        logits: Tensor = self.output(torch.cat([self._branch(name, batch) for name in self.views], 1))
        return logits
