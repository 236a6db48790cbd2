"""Text encoders with a shipped low-rank adapter merged into their weights.

Saved models depend on an adapter's exact weights, so a new adapter is a new file and a new encoder.
"""

import hashlib
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from ..data.fingerprints import Prints
from ..storage.paths import ASSETS
from .knowledge import KNOWLEDGE, Knowledge
from .text import Multilingual, Roberta

ADAPTERS = ASSETS / "adapter"


class _Adapted(Roberta):
    adapter: ClassVar[Path]
    knowledge_file: ClassVar[Path]

    @cached_property
    def _tensors(self) -> dict[str, Tensor]:
        return safetensors.torch.load(self.adapter.read_bytes())

    @cached_property
    def identity(self) -> str:
        return f"{super().identity}/{hashlib.sha256(self.adapter.read_bytes()).hexdigest()}"

    @torch.no_grad()
    def _adapt(self, network: nn.Module) -> None:
        for layer in [name.removesuffix(".down") for name in self._tensors if name.endswith(".down")]:
            up, down = self._tensors[f"{layer}.up"], self._tensors[f"{layer}.down"]
            network.get_parameter(f"{layer}.weight").addmm_(up.float(), down.float())

    def knowledge(self) -> Knowledge:
        return Knowledge.load(self.knowledge_file)

    def learned(self) -> Prints:
        return self._tensors["learned"].numpy().view(np.uint64)


class AdaptedMultilingual(_Adapted, Multilingual):
    """The default. scripts/adapter makes its files."""

    adapter, knowledge_file = ADAPTERS / "multilingual.safetensors", KNOWLEDGE / "multilingual.safetensors"
    recipe = 2


class AdaptedRoberta(_Adapted):
    """English only. It learned from MVSA-Multiple's texts and from model-labelled sentences."""

    adapter, knowledge_file = ADAPTERS / "roberta.safetensors", KNOWLEDGE / "roberta.safetensors"
    recipe = 2
