"""The picture encoders."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import safetensors.torch
import torch
from PIL import Image, ImageOps
from torch import Tensor, nn

from ..data.posts import Picture
from ..storage.paths import ASSETS
from . import pins
from .base import SAMPLES, Encoder, Outputs, device_of, from_transformers
from .hub import Files
from .int8.runtime import Int8Network
from .knowledge import KNOWLEDGE, Knowledge

if TYPE_CHECKING:
    from onnx import ModelProto

    from .int8.graph import Graph

PHRASE_VECTORS = ASSETS / "lexicon" / "phrases.safetensors"


class PictureEncoder(Encoder):
    modality = "image"
    side: ClassVar[int] = 224
    mean: ClassVar[list[float]] = [0.485, 0.456, 0.406]  # ImageNet's
    deviation: ClassVar[list[float]] = [0.229, 0.224, 0.225]

    @abstractmethod
    def _frame(self, picture: Image.Image) -> Image.Image:
        """`picture` as a square of `side` pixels."""

    def _pixels(self, network: nn.Module, pictures: Sequence[Image.Image]) -> Tensor:
        framed = torch.from_numpy(np.stack([np.asarray(self._frame(picture)) for picture in pictures]))
        if isinstance(network, Int8Network):  # it scales them itself: torch's threads would spin on, and slow it
            return framed
        pixels = framed.to(device_of(network)) / 255
        return ((pixels - pixels.new_tensor(self.mean)) / pixels.new_tensor(self.deviation)).permute(0, 3, 1, 2)


class Siglip(PictureEncoder):
    """The picture tower of SigLIP 2. It sees the whole picture, squeezed into a square."""

    pretrained = pins.SIGLIP2
    width = token_width = 768
    mean = deviation = [0.5, 0.5, 0.5]  # noqa: RUF012
    convertible = True
    knowledge_file = KNOWLEDGE / "siglip2.safetensors"

    def _load(self, files: Files) -> nn.Module:
        return from_transformers("SiglipVisionModel", files, ("text_model.",))

    def _frame(self, picture: Image.Image) -> Image.Image:
        return picture.resize((self.side, self.side), Image.Resampling.BILINEAR)

    def run(self, network: nn.Module, items: Sequence[Image.Image]) -> Outputs:
        tokens, pooled = network(self._pixels(network, items))[:2]
        return Outputs(pooled, tokens)

    def _samples(self) -> list[Image.Image]:
        return [Picture.of(path).open() for path in sorted(SAMPLES.glob("*.jpg"))]

    def _blueprint(self, graph: Graph, network: nn.Module) -> ModelProto:
        from .int8.blueprints import siglip

        return siglip(graph, network, self.mean, self.deviation)

    @cached_property
    def _phrase_vectors(self) -> dict[str, Tensor]:
        return safetensors.torch.load(PHRASE_VECTORS.read_bytes())

    def phrase_vectors(self, kind: str) -> Tensor:
        return self._phrase_vectors[kind].float()

    def knowledge(self) -> Knowledge:
        return Knowledge.load(self.knowledge_file)


class ResNet(PictureEncoder):
    """The paper's picture encoder, its map pooled to 3 x 1. The paper states no depth; this is ResNet-50."""

    pretrained = pins.RESNET50
    width, token_width = 3 * 2048, 2048
    recipe = 2
    crop, resampling = 0.95, Image.Resampling.BICUBIC  # as the checkpoint's config.json states

    def _load(self, files: Files) -> nn.Module:
        from torchvision.models import resnet50

        network = resnet50()
        network.load_state_dict(safetensors.torch.load_file(files["model.safetensors"]))
        return nn.Sequential(*list(network.to(memory_format=torch.channels_last).children())[:-2])

    def _frame(self, picture: Image.Image) -> Image.Image:
        from torchvision.transforms.v2.functional import center_crop, resize

        scaled = resize(picture, [int(self.side / self.crop)], self.resampling, max_size=2048)
        framed: Image.Image = center_crop(scaled, [self.side, self.side])
        return framed

    def run(self, network: nn.Module, items: Sequence[Image.Image]) -> Outputs:
        regions = network(self._pixels(network, items)).float()
        bands = torch.stack(
            [regions[:, :, top : top + 3].mean((2, 3)) for top in (0, 2, 4)], 2
        )  # MPS cannot pool 7 to 3
        return Outputs(bands.flatten(1), regions.flatten(2).transpose(1, 2))


class BilinearResNet(ResNet):
    """The same network with torchvision's usual framing, which the models of dubio 0.3 and earlier name."""

    recipe = 1
    crop, resampling = 0.875, Image.Resampling.BILINEAR


class Dino(PictureEncoder):
    """The stand-in for a scene network: DINOv2's class vector, from 9 x 9 patches."""

    pretrained = pins.DINOV2
    width = token_width = 384
    side = 126

    def _load(self, files: Files) -> nn.Module:
        return from_transformers("Dinov2Model", files)

    def _frame(self, picture: Image.Image) -> Image.Image:
        return ImageOps.fit(picture, (self.side, self.side))

    def run(self, network: nn.Module, items: Sequence[Image.Image]) -> Outputs:
        output = network(pixel_values=self._pixels(network, items))
        return Outputs(output.pooler_output, output.last_hidden_state[:, 1:])
