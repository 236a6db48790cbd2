"""What every encoder does: load once, and turn items into features."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import safe_open
from torch import Tensor, nn

from ..progress import Progress, Stage, silent
from ..storage.paths import ASSETS
from ..words import Modality
from . import int8
from .forking import fork_safe_lock
from .hardware import Hardware, best_hardware
from .hub import Files, PretrainedWeights
from .int8 import runtime
from .knowledge import Knowledge

if TYPE_CHECKING:
    from onnx import ModelProto

    from .int8.graph import Graph
    from .int8.serialising import Pieces

Feature = NDArray[np.floating]
SAMPLES = ASSETS / "conversion"

_loading = fork_safe_lock()  # transformers changes global state while it loads


@dataclass(frozen=True, eq=False)
class Outputs:
    """For each item, `pooled` has shape (width,), and `tokens` (its tokens or regions, token_width)."""

    pooled: Sequence[Tensor] | Tensor
    tokens: Sequence[Tensor] | Tensor

    def of(self, tokens: bool) -> list[Tensor]:
        return list(self.tokens if tokens else self.pooled)

    def on_cpu(self, tokens: bool) -> Outputs:
        """Without `tokens`, those are left out, as they are bulky to copy."""
        return Outputs([each.cpu() for each in self.pooled], [each.cpu() for each in self.tokens] if tokens else [])

    def arrays(self, tokens: bool) -> list[Feature]:
        return [feature.float().cpu().numpy() for feature in self.of(tokens)]


class Encoder(ABC):
    """Weights are loaded on first use, so work on cached features never pays for them.

    Attributes:
        recipe: The version of the preprocessing. Saved models name it, so new features need a new encoder.
        cached: False for one that is quicker than the cache.
        convertible: Whether it has an int8 form, made by `_samples` and `_blueprint`.
        tuned: The file of fine-tuned weights that replace the pretrained ones, and its checksum.
    """

    modality: ClassVar[Modality]
    pretrained: ClassVar[PretrainedWeights]
    width: ClassVar[int]
    token_width: ClassVar[int]
    recipe: ClassVar[int] = 1
    cached: ClassVar[bool] = True
    convertible: ClassVar[bool] = False

    def __init__(self, hardware: Hardware | None = None, tuned: tuple[bytes, str] | None = None) -> None:
        self.hardware = hardware or best_hardware()
        self.tuned = tuned
        self._network: nn.Module | None = None

    @property
    def in_int8(self) -> bool:
        return self.convertible and self.hardware.int8 and not self.tuned

    @property
    def runs_on(self) -> str:
        """Such as "cpu/float32"."""
        return f"cpu/int8-v{int8.VERSION}" if self.in_int8 else self.hardware.name

    @property
    def identity(self) -> str:
        """Everything that its features depend on."""
        weights = self.tuned[1] if self.tuned else f"{self.pretrained.repo}@{self.pretrained.revision}"
        return f"{weights}/{self.recipe}/{self.runs_on}"

    def load(self) -> nn.Module:
        """A float32 copy of the network on the CPU, which may be trained."""
        from safetensors.torch import load

        files = self.pretrained.fetch()
        with _loading:
            network = self._load(files)
        self._adapt(network)
        if self.tuned:
            network.load_state_dict(load(self.tuned[0]))
        return network

    def network(self, progress: Progress = silent) -> nn.Module:
        """The frozen network, made fast for this hardware. It is downloaded and converted first if need be."""
        if self._network is None:
            self.pretrained.fetch_tokenizer(progress)
            with _loading:
                if self._network is None and self.in_int8:  # a conversion needs none of the downloaded weights
                    self._network = runtime.kept(self.identity)
        if self._network is None:
            files = self.pretrained.fetch(progress)  # outside the lock, which would hold up the other encoders
            with _loading:
                if self._network is None and self.in_int8:
                    self._network = runtime.converted(self.identity, lambda: self._convert(files, progress), progress)
                elif self._network is None:
                    self._network = self.hardware.prepare(self.load())
        return self._network

    @torch.no_grad()
    def _convert(self, files: Files, progress: Progress) -> Pieces:
        from .int8.graph import measure_channels
        from .int8.serialising import LeanGraph

        stage = Stage(f"Converting {self.pretrained.repo} to int8 (first start only)", is_setup=True)
        samples = self._samples()
        progress(stage, 0, len(samples))
        network = self._load_for_conversion(files).eval().requires_grad_(False)
        self._adapt(network)

        def run_samples() -> None:
            for done, sample in enumerate(samples, 1):
                self.run(network, [sample])
                runtime.return_freed_memory()
                progress(stage, done, len(samples))

        graph = LeanGraph(measure_channels(network, run_samples))
        return graph.pieces(self._blueprint(graph, network))

    def _load_for_conversion(self, files: Files) -> nn.Module:
        """As `_load`, but it need only run the samples and serve the blueprint."""
        return self._load(files)

    def _adapt(self, network: nn.Module) -> None:  # noqa: B027
        """Change the pretrained weights in place. Most encoders keep them."""

    def _samples(self) -> Sequence[Any]:
        """Ordinary items, on which the sizes of the network's channels are measured."""
        raise NotImplementedError

    def _blueprint(self, graph: Graph, network: nn.Module) -> ModelProto:
        raise NotImplementedError

    def outputs(self, items: Sequence[Any], tokens: bool = True) -> Outputs:
        """The frozen network's outputs, on the CPU."""
        network = self.network()
        with self.hardware.in_use(), torch.inference_mode(), self.hardware.precision():
            return self.run(network, items).on_cpu(tokens)

    def encode(self, items: Sequence[Any], tokens: bool = False) -> list[Feature]:
        return self.outputs(items, tokens).arrays(tokens)

    def knowledge(self) -> Knowledge:
        """What is known of its features before any training post. For most encoders, that is nothing."""
        return Knowledge.none(self.width)

    def phrase_vectors(self, kind: str) -> Tensor:
        """For the lexicon's phrases of that kind, unit vectors that lie near the pictures they describe."""
        raise NotImplementedError

    @abstractmethod
    def _load(self, files: Files) -> nn.Module: ...

    @abstractmethod
    def run(self, network: nn.Module, items: Sequence[Any]) -> Outputs:
        """Pass prepared texts or opened pictures through `network`, with gradients if they are on."""


def device_of(network: nn.Module) -> torch.device:
    return next(network.parameters(), torch.empty(0)).device


def from_transformers(
    class_name: str, files: Files, unused: tuple[str, ...] = (), settings: dict[str, Any] | None = None, **options: Any
) -> nn.Module:
    """The weights are read, less those with an `unused` prefix. A mapped file would stay in memory beside them.

    `settings` replace those of config.json, and `options` go to the class.
    """
    import transformers

    # Each checkpoint holds parts that dubio does not use, and transformers would list them all.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    with safe_open(files["model.safetensors"], "pt", backend="pread") as file:
        weights = {name: file.get_tensor(name) for name in file.offset_keys() if not name.startswith(unused)}
    kind = getattr(transformers, class_name)
    config = kind.config_class.from_pretrained(files["config.json"], **(settings or {}))
    network: nn.Module = kind.from_pretrained(None, config=config, state_dict=weights, **options)
    return network
