"""In the style of CFF-ATT, cross-modal feature fusion with attention (Zhang et al. 2020)."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ..encoders.features import View
from ..words import LABELS
from .base.batch import Batch
from .base.classifier import DEEP, Classifier
from .base.method import Settings, Step
from .layers.attention import Attention, unit_variance, words_of
from .layers.heads import masked_mean

WORD_NOISE, AUTOENCODER_WEIGHT = 0.2, 0.1


class CffAtt(Classifier):
    name = "cff-att"
    summary = "Denoised words and variational picture regions, which attend to each other"
    caveat = "reconstruction at width 64, not 128; BERT word pieces for GloVe"
    inputs = {"words": View("wordpieces", tokens=True), "regions": View("image", tokens=True)}
    encoders = "paper"
    defaults = DEEP

    def __init__(self, views: Mapping[str, View], settings: Settings) -> None:
        super().__init__(views, settings)
        width, word_width, region_width = settings.width, views["words"].width - 1, views["regions"].width
        self.word_encoder = nn.Sequential(nn.Dropout(WORD_NOISE), nn.Linear(word_width, width), nn.Tanh())
        self.region_encoder = nn.Linear(region_width, 2 * width)
        self.word_decoder, self.region_decoder = nn.Linear(width, word_width), nn.Linear(width, region_width)
        self.word_summary, self.region_summary = Attention(width), Attention(width)
        self.word_attention, self.region_attention = Attention(width, width), Attention(width, width)
        self.output = nn.Sequential(nn.Dropout(settings.dropout), nn.Linear(2 * width, len(LABELS)))

    def _classify(self, words: Tensor, regions: Tensor, batch: Batch) -> Tensor:
        word_mask, region_mask = batch.masks["words"], batch.masks["regions"]
        text = self.word_attention(words, word_mask, self.region_summary(regions, region_mask))
        image = self.region_attention(regions, region_mask, self.word_summary(words, word_mask))
        logits: Tensor = self.output(torch.cat([text, image], 1))
        return logits

    def fused_logits(self, batch: Batch) -> Tensor:
        mean, _ = self.region_encoder(unit_variance(batch.features["regions"])).chunk(2, -1)
        return self._classify(self.word_encoder(words_of(batch)[0]), mean, batch)

    def loss(self, batch: Batch, step: Step) -> Tensor:
        words, word_mask = words_of(batch)
        regions = unit_variance(batch.features["regions"])
        word_codes = self.word_encoder(words)
        mean, log_variance = self.region_encoder(regions).chunk(2, -1)
        variance = log_variance.clamp(max=10).exp()
        region_codes = mean + variance.sqrt() * torch.randn_like(mean)
        divergence = (mean.square() + variance - log_variance - 1).mean(-1) / 2
        text_loss = masked_mean((self.word_decoder(word_codes) - words).square().mean(-1), word_mask)
        region_error = (self.region_decoder(region_codes) - regions).square().mean(-1)
        image_loss = masked_mean(region_error + divergence, batch.masks["regions"])
        logits = self._classify(word_codes, region_codes, batch)
        return cross_entropy(logits, batch.labels["post"]) + AUTOENCODER_WEIGHT * (text_loss + image_loss)
