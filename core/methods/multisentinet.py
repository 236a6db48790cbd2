"""MultiSentiNet (Xu and Mao 2017)."""

from collections.abc import Mapping
from dataclasses import replace

import torch
from torch import Tensor, nn

from ..encoders.features import View
from ..words import LABELS
from .base.batch import Batch
from .base.classifier import DEEP, Classifier
from .base.method import Settings
from .layers.attention import Attention, run_packed, unit_variance, words_of


class MultiSentiNet(Classifier):
    name = "multisentinet"
    summary = "An LSTM over words, attended to by the picture's objects and scene"
    caveat = "at width 64, not 128; frozen BERT word pieces for GloVe, DINOv2 for the scene network"
    inputs = {"words": View("wordpieces", tokens=True), "object": View("image"), "scene": View("dinov2")}
    encoders = "paper"
    defaults = replace(DEEP, learning_rate=1e-3, dropout=0.0)

    def __init__(self, views: Mapping[str, View], settings: Settings) -> None:
        super().__init__(views, settings)
        width = settings.width
        self.visual = nn.ModuleDict({name: nn.Linear(views[name].width, width) for name in ("scene", "object")})
        self.lstm = nn.LSTM(views["words"].width - 1, width)
        self.attention = Attention(width, 2 * width)
        self.output = nn.Sequential(nn.Linear(3 * width, width), nn.ReLU(), nn.Linear(width, len(LABELS)))

    def fused_logits(self, batch: Batch) -> Tensor:
        seen = [layer(unit_variance(batch.features[name])).relu() for name, layer in self.visual.items()]
        visual = torch.cat(seen, 1) * batch.present["image"][:, None]
        words, mask = words_of(batch)
        logits: Tensor = self.output(
            torch.cat([visual, self.attention(run_packed(self.lstm, words, mask), mask, visual)], 1)
        )
        return logits

    def optimiser(self) -> torch.optim.Optimizer:
        return torch.optim.RMSprop(self.parameters(), self.settings.learning_rate, alpha=0.9)
