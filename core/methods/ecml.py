"""Evidential conflictive multi-view learning (Xu et al. 2024)."""

from torch import Tensor

from ..evidence.fusion import mean_opinion
from ..evidence.losses import degree_of_conflict, kl_annealing
from ..evidence.opinions import Opinion
from .base.batch import Batch
from .base.method import Step
from .layers.heads import masked_mean
from .tmc import Tmc

KL_RAMP = 50


class Ecml(Tmc):
    name = "ecml"
    summary = "The mean of the two heads' evidence, with a penalty on their conflict"
    fused_uncertainty = "u of the mean evidence, which is the harmonic mean of the two heads' u"

    def combine(self, opinions: list[Opinion]) -> Opinion:
        return mean_opinion(*opinions)

    def loss(self, batch: Batch, step: Step) -> Tensor:
        sources = self.sources(batch)
        conflict = masked_mean(degree_of_conflict(sources[0][0], sources[1][0]), batch.modalities.all(1))
        return self.evidential_loss(sources, batch, kl_annealing(step.epoch + 1, KL_RAMP)) / 3 + 2 * conflict
