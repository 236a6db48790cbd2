"""Accuracy versus uncertainty calibration (Krishnan and Tickoo 2020), in place of HUC."""

from collections.abc import Mapping

import torch
from torch import Tensor

from ..encoders.features import View
from ..evidence.losses import avuc_loss
from ..evidence.opinions import Opinion
from ..words import MODALITIES
from .base.batch import Batch
from .base.method import Settings, Step
from .ulf import Ulf

WEIGHT = 3.0
LAST_THRESHOLD_EPOCH = 5


class Avuc(Ulf):
    name = "avuc"
    summary = "ULF with AvUC: a soft count of the answers whose certainty matches their accuracy"
    caveat = "on evidential u, with a threshold per head"
    thresholds: Tensor

    def __init__(self, views: Mapping[str, View], settings: Settings) -> None:
        super().__init__(views, settings)
        self.register_buffer("thresholds", torch.full((len(MODALITIES),), 0.5))

    def head_losses(self, text: Opinion, image: Opinion, batch: Batch, step: Step) -> tuple[Tensor, Tensor]:
        losses = list(super().head_losses(text, image, batch, step))
        for i, (modality, opinion) in enumerate(zip(MODALITIES, (text, image), strict=True)):
            rows, right = batch.labels[modality] >= 0, opinion.label == batch.labels[modality]
            penalty = avuc_loss(
                opinion.confidence[rows], opinion.uncertainty[rows], right[rows], float(self.thresholds[i])
            )
            losses[i] = losses[i] + WEIGHT * penalty
        return losses[0], losses[1]

    def after_epoch(self, dev: Batch, step: Step) -> None:
        """Put each threshold midway between the mean u of the right and of the wrong dev answers."""
        if step.epoch > LAST_THRESHOLD_EPOCH:
            return
        for i, (modality, opinion) in enumerate(zip(MODALITIES, self.opinions(dev), strict=True)):
            right = opinion.label == dev.labels[modality]
            wrong = ~right & (dev.labels[modality] >= 0)
            if right.any() and wrong.any():
                self.thresholds[i] = (opinion.uncertainty[right].mean() + opinion.uncertainty[wrong].mean()) / 2
