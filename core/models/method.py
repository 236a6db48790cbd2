"""The interface between a method and the one training loop."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor, nn

from ..evidence.fusion import Answer
from .batch import Batch
from .features import View


@dataclass(frozen=True)
class Settings:
    """`noisy_copies` is the share of training posts that get a second, damaged copy."""

    epochs: int = 20
    batch_size: int = 256
    learning_rate: float = 3e-3
    weight_decay: float = 3.0
    dropout: float = 0.5
    noisy_copies: float = 0.0


@dataclass(frozen=True)
class Step:
    """Where training stands, for losses that anneal. Epochs count from 0."""

    epoch: int
    epochs: int


class Method(nn.Module, ABC):
    """A recipe: which features it reads, its layers, its loss and its answer.

    A subclass with a `name`, in any file of `methods/`, is found by every command. Whatever must be saved is a
    parameter or a buffer.

    Attributes:
        summary: One line for `dubio methods`.
        fused_uncertainty: What its `uncertainty` is.
        soft: Whether its `rule` names the leading label pair rather than a branch of Algorithm 1.
        inputs: Its views by name. Any number, from any encoders.
    """

    name: ClassVar[str]
    summary: ClassVar[str]
    fused_uncertainty: ClassVar[str]
    soft: ClassVar[bool] = False
    inputs: ClassVar[Mapping[str, View]] = {"text": View("text"), "image": View("image")}
    defaults: ClassVar[Settings] = Settings()

    def __init__(self, views: Mapping[str, View], settings: Settings) -> None:
        """`views` are `inputs` with their encoders chosen."""
        super().__init__()
        self.views = dict(views)
        self.settings = settings

    @abstractmethod
    def forward(self, batch: Batch) -> Answer:
        """Answer each post from the modalities that it has, and independently of the other posts."""

    @abstractmethod
    def loss(self, batch: Batch, step: Step) -> Tensor:
        """One number to minimise."""

    def before_training(self, train: Batch) -> None:
        """Fit whatever is not learned by gradient, or size a per-post history."""

    def after_epoch(self, dev: Batch, step: Step) -> None:
        """Adjust thresholds or schedules on the dev posts."""

    def optimiser(self) -> torch.optim.Optimizer:
        """AdamW. Only weight matrices decay."""
        weights = [parameter for name, parameter in self.named_parameters() if name.endswith("weight")]
        others = [parameter for name, parameter in self.named_parameters() if not name.endswith("weight")]
        groups = [
            {"params": weights, "weight_decay": self.settings.weight_decay},
            {"params": others, "weight_decay": 0},
        ]
        return torch.optim.AdamW(groups, lr=self.settings.learning_rate)
