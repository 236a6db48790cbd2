"""The paper's evidential heads and fusion, without HUC."""

from torch import Tensor

from ..evidence.fusion import Answer, ulf, with_lone_modalities
from ..evidence.losses import edl_loss, kl_annealing
from ..evidence.opinions import Opinion
from .base.batch import Batch
from .base.method import Step
from .base.two_heads import TwoHeads
from .layers.heads import masked_mean


class Ulf(TwoHeads):
    name = "ulf"
    summary = "Evidential heads and uncertainty-aware late fusion, without HUC"
    fused_uncertainty = "u of the head that decided; when both agree, the lower one"

    def fuse(self, text: Opinion, image: Opinion) -> Answer:
        return ulf(text, image)

    def forward(self, batch: Batch) -> Answer:
        fused = self.fuse(*self.known_labels.opinions(*self.opinions(batch)))
        return with_lone_modalities(fused, batch.present["text"], batch.present["image"])

    def head_losses(self, text: Opinion, image: Opinion, batch: Batch, step: Step) -> tuple[Tensor, Tensor]:
        """Per post, for the text head and the picture head. Each learns its own modality's label."""
        gamma = kl_annealing(step.epoch)
        return (
            edl_loss(text, batch.labels["text"].clamp(min=0), gamma),
            edl_loss(image, batch.labels["image"].clamp(min=0), gamma),
        )

    def loss(self, batch: Batch, step: Step) -> Tensor:
        text, image = self.head_losses(*self.opinions(batch), batch, step)
        return masked_mean(text, batch.labels["text"] >= 0) + masked_mean(image, batch.labels["image"] >= 0)
