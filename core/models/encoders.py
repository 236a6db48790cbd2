"""The frozen encoders. Each turns a text or a picture into one vector, or into one per token or region."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from safetensors import SafetensorError
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ..data.texts import as_prose
from ..errors import DubioError
from ..words import Modality
from .hardware import Hardware, best_hardware
from .hub import Checkpoint

Feature = NDArray[np.float32]

_loading = threading.Lock()  # transformers changes global state while it loads


class Encoder(ABC):
    """Weights are loaded on first use, so work on cached features never pays for them."""

    modality: ClassVar[Modality]
    checkpoint: ClassVar[Checkpoint]
    width: ClassVar[int]
    token_width: ClassVar[int]
    # The version of the preprocessing. Saved models name it, so new features need a new encoder beside the old.
    recipe: ClassVar[int] = 1

    def __init__(self, hardware: Hardware | None = None) -> None:
        self.hardware = hardware or best_hardware()
        self._network: nn.Module | None = None

    @property
    def identity(self) -> str:
        return f"{self.checkpoint.repo}@{self.checkpoint.revision}/{self.recipe}/{self.hardware.name}"

    def network(self) -> nn.Module:
        with _loading:
            if self._network is None:
                folder = self.checkpoint.folder()
                try:
                    self._network = self.hardware.prepare(self._load(folder))
                except (OSError, SafetensorError) as error:
                    raise self._damaged() from error
            return self._network

    def _damaged(self) -> DubioError:
        download = self.checkpoint.folder().parents[1]
        return DubioError(
            f"The download of {self.checkpoint.repo} is damaged. Delete {download}, then run `dubio download`."
        )

    def encode(self, items: Sequence[Any], tokens: bool = False) -> list[Feature]:
        """For each text or picture, shape (width,), or with `tokens` (its tokens or regions, token_width)."""
        network = self.network()
        with torch.inference_mode(), self.hardware.precision():
            return [feature.float().cpu().numpy() for feature in self._run(network, items, tokens)]

    @abstractmethod
    def _load(self, folder: Path) -> nn.Module: ...

    @abstractmethod
    def _run(self, network: nn.Module, items: Sequence[Any], tokens: bool) -> Sequence[Tensor]: ...


def _from_transformers(class_name: str, folder: Path, **options: Any) -> nn.Module:
    import transformers

    # Each checkpoint holds parts that dubio does not use, and transformers would list them all.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    network: nn.Module = getattr(transformers, class_name).from_pretrained(folder, use_safetensors=True, **options)
    return network


class TextEncoder(Encoder):
    modality = "text"
    width = token_width = 768
    most_tokens = 512

    @cached_property
    def tokenizer(self) -> Tokenizer:
        path = self.checkpoint.folder() / "tokenizer.json"
        try:
            tokenizer = Tokenizer.from_file(str(path))
        except Exception as error:  # tokenizers raises nothing narrower
            raise self._damaged() from error
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # a typed "<pad>" is text like any other
        return tokenizer

    def prepare(self, text: str) -> str:
        """What the network reads of a text."""
        return " ".join(text.split())

    def cuts(self, prepared: str) -> bool:
        """Whether the network sees only the start of the text."""
        return len(prepared.encode()) + 2 > self.most_tokens and len(self.tokenizer.encode(prepared)) > self.most_tokens

    def _run(self, network: nn.Module, items: Sequence[str], tokens: bool) -> Sequence[Tensor]:
        encodings = self.tokenizer.encode_batch(list(items))
        ids = [torch.tensor(each.ids[:-1][: self.most_tokens - 1] + each.ids[-1:]) for each in encodings]
        # In bfloat16, padding changes the rounding enough to tie a text's answer to its batch, so none is padded.
        group_of = [len(own) if self.hardware.dtype == torch.bfloat16 else 0 for own in ids]
        features: dict[int, Tensor] = {}
        for group in set(group_of):
            rows = [row for row, own in enumerate(group_of) if own == group]
            features |= zip(rows, self._run_padded(network, [ids[row] for row in rows], tokens), strict=True)
        return [features[row] for row in range(len(ids))]

    def _run_padded(self, network: nn.Module, ids: list[Tensor], tokens: bool) -> Sequence[Tensor]:
        padding = network.get_submodule("embeddings.word_embeddings").padding_idx
        assert isinstance(padding, int)
        batch = pad_sequence(ids, batch_first=True, padding_value=padding).to(self.hardware.device)
        states, pooled = self._states(network, batch, batch != padding)
        return [row[: len(own)] for row, own in zip(states, ids, strict=True)] if tokens else list(pooled)

    @abstractmethod
    def _states(self, network: nn.Module, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The token vectors (batch, tokens, width) and the pooled ones (batch, width)."""


class Roberta(TextEncoder):
    """The mean over tokens of hidden states 7 to 11. The twelfth layer serves word prediction, and is not loaded."""

    checkpoint = Checkpoint(
        "FacebookAI/roberta-base",
        "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
        ("config.json", "tokenizer.json", "model.safetensors"),
    )

    def prepare(self, text: str) -> str:
        return as_prose(text)

    def _load(self, folder: Path) -> nn.Module:
        return _from_transformers("RobertaModel", folder, num_hidden_layers=11, add_pooling_layer=False)

    def _states(self, network: nn.Module, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        layers = network(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states[7:12]
        states = torch.stack(layers).float().mean(0)
        return states, (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


class Bert(TextEncoder):
    """The paper's text encoder: BERT's pooler output, on the text as it is."""

    checkpoint = Checkpoint(
        "google-bert/bert-base-uncased",
        "86b5e0934494bd15c9632b12f734a8a67f723594",
        ("config.json", "tokenizer.json", "model.safetensors"),
    )

    def _load(self, folder: Path) -> nn.Module:
        return _from_transformers("BertModel", folder)

    def _states(self, network: nn.Module, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        output = network(input_ids=ids, attention_mask=mask)
        return output.last_hidden_state, output.pooler_output


class PictureEncoder(Encoder):
    modality = "image"
    mean: ClassVar[list[float]]
    deviation: ClassVar[list[float]]

    def _pixels(self, pictures: Sequence[Image.Image]) -> Tensor:
        from torchvision.transforms.v2 import functional

        pixels = torch.stack([functional.pil_to_tensor(self._frame(picture, functional)) for picture in pictures])
        scaled = functional.to_dtype(pixels.to(self.hardware.device), torch.float32, scale=True)
        normalised: Tensor = functional.normalize(scaled, self.mean, self.deviation)
        return normalised

    @abstractmethod
    def _frame(self, picture: Image.Image, transforms: Any) -> Any:
        """`picture` at 224 x 224."""


class Siglip(PictureEncoder):
    """The picture tower of SigLIP 2. It sees the whole picture, squeezed into a square."""

    checkpoint = Checkpoint(
        "google/siglip2-base-patch16-224",
        "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
        ("config.json", "model.safetensors"),
    )
    width = token_width = 768
    mean = deviation = [0.5, 0.5, 0.5]  # noqa: RUF012

    def _load(self, folder: Path) -> nn.Module:
        return _from_transformers("SiglipVisionModel", folder)

    def _frame(self, picture: Image.Image, transforms: Any) -> Any:
        return transforms.resize(picture, [224, 224])

    def _run(self, network: nn.Module, items: Sequence[Image.Image], tokens: bool) -> Sequence[Tensor]:
        output = network(pixel_values=self._pixels(items))
        return list(output.last_hidden_state if tokens else output.pooler_output)


class ResNet(PictureEncoder):
    """The paper's picture encoder, its map pooled to 3 x 1. The paper states no depth; this is ResNet-50."""

    checkpoint = Checkpoint("timm/resnet50.a1_in1k", "767268603ca0cb0bfe326fa87277f19c419566ef", ("model.safetensors",))
    width, token_width = 3 * 2048, 2048
    mean, deviation = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]

    def _load(self, folder: Path) -> nn.Module:
        from safetensors.torch import load_file
        from torchvision.models import resnet50

        network = resnet50()
        network.load_state_dict(load_file(folder / "model.safetensors"))
        return nn.Sequential(*list(network.children())[:-2])

    def _frame(self, picture: Image.Image, transforms: Any) -> Any:
        return transforms.center_crop(transforms.resize(picture, [256], max_size=2048), [224, 224])

    def _run(self, network: nn.Module, items: Sequence[Image.Image], tokens: bool) -> Sequence[Tensor]:
        regions = network(self._pixels(items).contiguous(memory_format=torch.channels_last)).float()
        if tokens:
            return list(regions.flatten(2).transpose(1, 2))
        return list(nn.functional.adaptive_avg_pool2d(regions.cpu(), (3, 1)).flatten(1))  # MPS cannot pool 7 to 3


ENCODERS: dict[str, type[Encoder]] = {"roberta": Roberta, "siglip2": Siglip, "bert": Bert, "resnet50": ResNet}
ENCODER_PAIRS = {"default": {"text": "roberta", "image": "siglip2"}, "paper": {"text": "bert", "image": "resnet50"}}

_shared: dict[str, Encoder] = {}


def get_encoder(name: str) -> Encoder:
    """The process's one copy of an encoder, whichever models and browser sessions use it."""
    if name not in ENCODERS:
        raise DubioError(f"There is no encoder {name!r}. The encoders are {', '.join(ENCODERS)}.")
    return _shared.setdefault(name, ENCODERS[name]())
