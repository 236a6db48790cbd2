"""Trusted multi-view classification (Han et al. 2021)."""

from functools import reduce

from torch import Tensor
from torch.nn.functional import softplus

from ..evidence.fusion import Answer, combined, dempster, with_lone_modalities
from ..evidence.losses import edl_loss, kl_annealing
from ..evidence.opinions import Opinion
from .base.batch import Batch
from .base.method import Step
from .base.two_heads import TwoHeads
from .layers.heads import masked_mean


class Tmc(TwoHeads):
    name = "tmc"
    summary = "Softplus evidence per modality, combined by Dempster's rule"
    fused_uncertainty = "u of the combined opinion, never above either head's"
    fusion = "combined"
    heads_learn_post_label = True

    def sources(self, batch: Batch) -> list[tuple[Opinion, Tensor]]:
        """Each opinion, the text's and the picture's first, and which posts have it."""
        pairs = zip(self.logits(batch), batch.modalities.T, strict=True)
        return [(Opinion.from_evidence(softplus(logits)), has) for logits, has in pairs]

    def combine(self, opinions: list[Opinion]) -> Opinion:
        return reduce(dempster, opinions)

    def forward(self, batch: Batch) -> Answer:
        text, image, *others = (opinion for opinion, _ in self.sources(batch))
        text, image = self.known_labels.opinions(text, image)
        fused = combined(self.combine([text, image, *others]), text, image)
        return with_lone_modalities(fused, batch.present["text"], batch.present["image"])

    def evidential_loss(self, sources: list[tuple[Opinion, Tensor]], batch: Batch, kl_weight: float) -> Tensor:
        """The EDL loss of each opinion and of their combination, all on the post label."""
        fused = self.combine([opinion for opinion, _ in sources]), batch.modalities.all(1)
        losses = [masked_mean(edl_loss(own, batch.labels["post"], kl_weight), has) for own, has in [*sources, fused]]
        return sum(losses[1:], losses[0])

    def loss(self, batch: Batch, step: Step) -> Tensor:
        return self.evidential_loss(self.sources(batch), batch, kl_annealing(step.epoch))
