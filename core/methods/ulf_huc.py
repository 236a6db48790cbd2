"""ULF-HUC, as in the paper."""

from torch import Tensor

from ..evidence.losses import huc_annealing, huc_loss
from ..evidence.opinions import Opinion
from .base.batch import Batch
from .base.method import Step
from .ulf import Ulf


class UlfHuc(Ulf):
    name = "ulf-huc"
    summary = "The paper's method: evidential heads, hybrid uncertainty calibration and late fusion"

    def head_losses(self, text: Opinion, image: Opinion, batch: Batch, step: Step) -> tuple[Tensor, Tensor]:
        text_edl, image_edl = super().head_losses(text, image, batch, step)
        zeta = huc_annealing(step.epoch, step.epochs)
        text_huc, image_huc = huc_loss(text, image, batch.labels["text"], batch.labels["image"], zeta)
        return text_edl + text_huc, image_edl + image_huc
