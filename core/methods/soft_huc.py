"""ULF-HUC's heads with soft fusion, taught that noise is no evidence."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn.functional import nll_loss

from ..encoders.features import View
from ..evidence.fusion import Answer, soft_fusion
from ..evidence.losses import EPS
from ..evidence.opinions import Opinion
from ..words import LABELS, MODALITIES
from .base.batch import Batch
from .base.method import Settings, Step
from .layers.heads import masked_mean
from .ulf_huc import UlfHuc

FUSED_WEIGHT = 2.0  # of the loss on the fused answer, beside 1 for each head


class SoftHuc(UlfHuc):
    name = "soft-huc"
    summary = "ULF-HUC's heads, soft fusion, and training on damaged copies"
    fused_uncertainty = "u of the mean evidence, which is the harmonic mean of the two heads' u"
    fusion = "soft"
    defaults = Settings(dropout=0.3, noisy_copies=0.2)

    def __init__(self, views: Mapping[str, View], settings: Settings) -> None:
        super().__init__(views, settings)
        # Text and picture labels are not independent, so each pair of them gets a learned weight.
        self.log_pair_odds = nn.Parameter(torch.zeros(len(LABELS), len(LABELS)))

    def fuse(self, text: Opinion, image: Opinion) -> Answer:
        return soft_fusion(text, image, self.log_pair_odds.exp())

    def loss(self, batch: Batch, step: Step) -> Tensor:
        opinions = self.opinions(batch)
        fused = nll_loss((self.fuse(*opinions).probabilities + EPS).log(), batch.labels["post"], reduction="none")
        total = FUSED_WEIGHT * masked_mean(fused, batch.present["text"] & batch.present["image"])
        for modality, opinion, own in zip(MODALITIES, opinions, self.head_losses(*opinions, batch, step), strict=True):
            # A damaged modality learns its label as far as it is intact, and for the rest to have no evidence.
            damage = batch.damage[modality]
            own = (1 - damage) * own - damage * opinion.uncertainty.log()
            total = total + masked_mean(own, batch.labels[modality] >= 0)
        return total
