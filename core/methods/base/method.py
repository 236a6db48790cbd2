"""The interface between a method and the one training loop."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from ...encoders.features import View
from ...errors import DubioError
from ...evidence.fusion import Answer
from ...evidence.known_labels import KnownLabels
from ...words import LABELS, MODALITIES, Fusion
from ..registry import register
from .batch import Batch
from .settings import Settings

__all__ = ["Method", "Settings", "Step"]

USUAL_WIDTH = 768  # the input width that learning rates are stated for


@dataclass(frozen=True)
class Step:
    """Where training stands, for losses that anneal. Epochs count from 0."""

    epoch: int
    epochs: int


class Method(nn.Module, ABC):
    """A recipe: which features it reads, its layers, its loss and its answer.

    A subclass in the user's own file can be trained, and its models loaded, once that file is imported. One with a
    `name` in any file of `core/methods/` is found by every command. Whatever must be saved is a parameter or a buffer.

    Attributes:
        name: What a saved model calls it. For a user's class, the class's name by default.
        summary: One line for `dubio methods`.
        fused_uncertainty: What its `uncertainty` is.
        caveat: How it differs from the published method. This is shown beside its results.
        fusion: How its opinions are fused, for the explanation.
        heads_learn_post_label: Whether its opinions learn the post's label, even where a modality has its own.
        inputs: Its views by name. Any number, from any encoders.
        encoders: The pair that it uses unless another is asked for.
        known_labels: The labels that it was trained on. It answers no other.
    """

    name: ClassVar[str]
    summary: ClassVar[str]
    fused_uncertainty: ClassVar[str]
    caveat: ClassVar[str] = ""
    fusion: ClassVar[Fusion] = "ulf"
    heads_learn_post_label: ClassVar[bool] = False
    inputs: ClassVar[Mapping[str, View]] = {"text": View("text"), "image": View("image")}
    encoders: ClassVar[str] = "default"
    defaults: ClassVar[Settings] = Settings()

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        register(cls)

    def __init__(self, views: Mapping[str, View], settings: Settings) -> None:
        """`views` are `inputs` with their encoders chosen."""
        super().__init__()
        self.views = dict(views)
        self.settings = settings
        self.known_labels = KnownLabels()

    @abstractmethod
    def forward(self, batch: Batch) -> Answer:
        """Answer each post from the modalities that it has, and independently of the other posts."""

    @abstractmethod
    def loss(self, batch: Batch, step: Step) -> Tensor:
        """One number to minimise."""

    def answer(self, batch: Batch) -> Answer:
        """What `forward` gives, kept to the known labels. Every prediction and score comes through here."""
        answer = self(batch)
        if not isinstance(answer, Answer) or answer.probabilities.shape != (len(batch), len(LABELS)):
            raise DubioError(
                f"{type(self).__name__}.forward must return an Answer whose probabilities have the shape (posts, 3). "
                "To give logits instead, subclass Classifier and write fused_logits."
            )
        return self.known_labels.answer(answer, batch.modalities)

    def labels_in(self, train: Batch) -> KnownLabels:
        """The labels that it learns from these posts."""
        own = [] if self.heads_learn_post_label else [train.labels[modality] for modality in MODALITIES]
        return KnownLabels.of(train.labels["post"], *own)

    def before_training(self, train: Batch) -> None:
        """Fit whatever is not learned by gradient, or size a per-post history."""

    def after_epoch(self, dev: Batch, step: Step) -> None:
        """Adjust thresholds or schedules on the dev posts."""

    def optimiser(self) -> torch.optim.Optimizer:
        """AdamW. Only weight matrices decay.

        On frozen features, a layer with a wider input learns at a lower rate, so that one rate suits every encoder.
        """
        by_width: dict[int, list[nn.Parameter]] = {}
        for name, parameter in self.named_parameters():
            matrix = "weight" in name and parameter.dim() > 1
            by_width.setdefault(max(USUAL_WIDTH, parameter.shape[1]) if matrix else 0, []).append(parameter)
        rate, decay = self.settings.learning_rate, self.settings.weight_decay
        groups = []
        for width, parameters in by_width.items():
            slower = 1 if self.settings.fine_tune or not width else width / USUAL_WIDTH
            groups.append({"params": parameters, "lr": rate / slower, "weight_decay": decay * slower if width else 0.0})
        return torch.optim.AdamW(groups, fused=self.settings.fine_tune or None)
