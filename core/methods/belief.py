"""Heads that start from what their encoders know and notice noise, and fusion of their beliefs."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, nll_loss, softplus

from ..encoders.features import View
from ..evidence.fusion import Answer, agreed_opinion, belief_fusion, with_lone_modalities
from ..evidence.losses import edl_loss, kl_annealing
from ..evidence.opinions import Opinion
from ..words import LABELS, MODALITIES
from .base.batch import Batch
from .base.method import Method, Settings, Step
from .layers.guarded_head import GuardedHead, Reading
from .layers.heads import masked_mean

# The losses that make noise and rehearsed features read as such, beside 1 for each head's label and 1 for its noise.
OOD_WEIGHT, SOUND_WEIGHT = 1.0, 2.0
UPKEEP_PER_STEP = 96
SCALAR_PACE = 6  # the few biases, gains and pair weights have far to go, and learn this much faster


def _nll(opinion: Opinion, labels: Tensor) -> Tensor:
    return nll_loss(opinion.probabilities.log(), labels, reduction="none")


def sample_rows(*tensors: Tensor) -> list[Tensor]:
    """The same random rows of each tensor."""
    rows = torch.randint(len(tensors[0]), (UPKEEP_PER_STEP,), device=tensors[0].device)
    return [tensor[rows] for tensor in tensors]


class Belief(Method):
    name = "belief"
    summary = "Heads that start from the encoders' priors and notice noise, and belief fusion"
    fused_uncertainty = "u of the two heads' evidence added up, raised by their conflict"
    fusion = "belief"
    defaults = Settings(learning_rate=4e-3, weight_decay=15.0, dropout=0.0, noisy_copies=0.2)
    fused_weight = 2.0
    rehearsal_weights = {"text": 0.4, "image": 0.4}

    def __init__(self, views: Mapping[str, View], settings: Settings) -> None:
        super().__init__(views, settings)
        self.text, self.image = (GuardedHead(views[name].width, settings.dropout) for name in MODALITIES)
        # Text and picture labels are not independent, so each pair of them, or of "no idea", gets a learned weight.
        self.log_pair_odds = nn.Parameter(torch.zeros(len(LABELS) + 1, len(LABELS) + 1))

    def before_training(self, train: Batch) -> None:
        self.text.prepare(train, "text", self.settings)
        self.image.prepare(train, "image", self.settings)

    def optimiser(self) -> torch.optim.Optimizer:
        optimiser = super().optimiser()
        for group in optimiser.param_groups:
            group["lr"] *= SCALAR_PACE if any(own is self.log_pair_odds for own in group["params"]) else 1
        return optimiser

    def readings(self, batch: Batch) -> tuple[Reading, Reading]:
        return self.text.read(batch.features["text"]), self.image.read(batch.features["image"])

    def opinions(self, batch: Batch, text: Reading, image: Reading) -> tuple[Opinion, Opinion]:
        """The opinions that are fused: each reading, discounted by its share of noise."""
        return text.plain.discounted(text.soundness), image.plain.discounted(image.soundness)

    def fuse(self, text: Opinion, image: Opinion) -> Answer:
        return belief_fusion(text, image, self.log_pair_odds.exp())

    def fused(self, batch: Batch) -> Answer:
        """The answer as if every post had both modalities."""
        return self.fuse(*self.known_labels.opinions(*self.opinions(batch, *self.readings(batch))))

    def forward(self, batch: Batch) -> Answer:
        return with_lone_modalities(self.fused(batch), batch.present["text"], batch.present["image"])

    def loss(self, batch: Batch, step: Step) -> Tensor:
        readings = self.readings(batch)
        opinions = self.opinions(batch, *readings)
        # Posts with opposite labels have no post label, so the fused loss leaves the conflict out.
        fused = agreed_opinion(*opinions, self.log_pair_odds.exp())
        total = self.fused_weight * masked_mean(_nll(fused, batch.labels["post"]), batch.modalities.all(1))
        for name, head, reading, opinion in zip(MODALITIES, (self.text, self.image), readings, opinions, strict=True):
            labels, damage = batch.labels[name].clamp(min=0), batch.damage[name]
            evidential = (1 - damage) * edl_loss(reading.plain, labels, kl_annealing(step.epoch))
            own = (_nll(opinion, labels) + evidential) / 2
            own = own + binary_cross_entropy_with_logits(reading.noise, damage, reduction="none")
            total = total + masked_mean(own, batch.present[name]) + self._upkeep(head, self.rehearsal_weights[name])
        return total

    def _upkeep(self, head: GuardedHead, rehearsal_weight: float) -> Tensor | float:
        """Out-of-distribution samples must read as noise, and the rehearsed features as the encoder's probes do."""
        loss: Tensor | float = 0.0
        if len(head.ood_samples):
            loss = OOD_WEIGHT * softplus(-head.read(sample_rows(head.ood_samples)[0]).noise).mean()
        if len(head.rehearsal_features):
            features, targets = sample_rows(head.rehearsal_features, head.rehearsal_targets)
            reading = head.read(features)
            cross_entropy = -(targets * reading.plain.probabilities.log()).sum(1)
            loss = loss + (rehearsal_weight * cross_entropy + SOUND_WEIGHT * softplus(reading.noise)).mean()
        return loss
