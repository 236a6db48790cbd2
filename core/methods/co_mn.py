"""In the style of Co-MN-Hop6, the co-memory network (Xu, Mao and Chen 2018)."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from ..encoders.features import View
from ..words import LABELS
from .base.batch import Batch
from .base.classifier import DEEP, Classifier
from .base.method import Settings
from .layers.attention import Attention, mean_pool, run_packed, unit_variance, words_of

HOPS = 6


class CoMemory(Classifier):
    name = "co-mn"
    summary = "Words and picture regions query each other's memory for six hops"
    caveat = "reconstruction at width 64, not 128; BERT word pieces for GloVe"
    inputs = {"words": View("wordpieces", tokens=True), "regions": View("image", tokens=True)}
    encoders = "paper"
    defaults = DEEP

    def __init__(self, views: Mapping[str, View], settings: Settings) -> None:
        super().__init__(views, settings)
        width = settings.width
        self.lstm = nn.LSTM(views["words"].width - 1, width // 2, bidirectional=True)
        self.project = nn.Linear(views["regions"].width, width)
        self.word_attention, self.region_attention = Attention(width, width), Attention(width, width)
        self.output = nn.Sequential(
            nn.LayerNorm(2 * width), nn.Dropout(settings.dropout), nn.Linear(2 * width, len(LABELS))
        )

    def fused_logits(self, batch: Batch) -> Tensor:
        words, word_mask = words_of(batch)
        words = run_packed(self.lstm, words, word_mask)
        regions = self.project(unit_variance(batch.features["regions"])).tanh()
        region_mask = batch.masks["regions"]
        text, image = mean_pool(words, word_mask), mean_pool(regions, region_mask)
        for _ in range(HOPS):
            text, image = (
                text + self.word_attention(words, word_mask, image),
                image + self.region_attention(regions, region_mask, text),
            )
        logits: Tensor = self.output(torch.cat([text, image], 1))
        return logits
