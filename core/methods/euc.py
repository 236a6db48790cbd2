"""Evidential uncertainty calibration (Bao, Yu and Kong 2021), in place of HUC."""

from torch import Tensor

from ..evidence.losses import calibration_penalty, huc_annealing
from ..evidence.opinions import Opinion
from .base.batch import Batch
from .base.method import Step
from .ulf import Ulf


class Euc(Ulf):
    name = "euc"
    summary = "ULF with EUC: as HUC, but each head is judged by its own hits"

    def head_losses(self, text: Opinion, image: Opinion, batch: Batch, step: Step) -> tuple[Tensor, Tensor]:
        text_edl, image_edl = super().head_losses(text, image, batch, step)
        zeta = huc_annealing(step.epoch, step.epochs)
        return (
            text_edl + calibration_penalty(text, text.label == batch.labels["text"], zeta),
            image_edl + calibration_penalty(image, image.label == batch.labels["image"], zeta),
        )
