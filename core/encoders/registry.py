"""The encoders by name. Each turns a text or a picture into one vector, and into one per token or region."""

import hashlib
from collections.abc import Iterable

from ..errors import DubioError
from .adapted import AdaptedMultilingual, AdaptedRoberta
from .base import Encoder, Feature, Outputs
from .picture import BilinearResNet, Dino, ResNet, Siglip
from .text import Bert, Multilingual, Roberta, TextEncoder, WordPieces

__all__ = [
    "ENCODERS",
    "ENCODER_PAIRS",
    "WITHOUT_ADAPTER",
    "Encoder",
    "Feature",
    "Outputs",
    "TextEncoder",
    "get_encoder",
    "release_tuned",
    "with_weights",
]

ENCODERS: dict[str, type[Encoder]] = {
    "multilingual-adapted": AdaptedMultilingual,
    "multilingual": Multilingual,
    "roberta-adapted": AdaptedRoberta,
    "roberta": Roberta,
    "siglip2": Siglip,
    "bert": Bert,
    "resnet50-bicubic": ResNet,
    "resnet50": BilinearResNet,
    "wordpieces": WordPieces,
    "dinov2": Dino,
}
ENCODER_PAIRS = {
    "default": {"text": "multilingual-adapted", "image": "siglip2"},
    "multilingual": {"text": "multilingual", "image": "siglip2"},
    "english": {"text": "roberta-adapted", "image": "siglip2"},
    "plain": {"text": "roberta", "image": "siglip2"},
    "paper": {"text": "bert", "image": "resnet50-bicubic"},
}
WITHOUT_ADAPTER = {"default": "multilingual", "english": "plain"}

_shared: dict[str, Encoder] = {}


def get_encoder(name: str) -> Encoder:
    """The process's one copy of an encoder, whichever models and browser sessions use it."""
    if name not in _shared:
        if name not in ENCODERS:
            raise DubioError(f"There is no encoder {name!r}. The encoders are {', '.join(ENCODERS)}.")
        _shared.setdefault(name, ENCODERS[name]())
    return _shared[name]


def with_weights(name: str, weights: bytes) -> str:
    """The name that `get_encoder` now knows for the encoder `name` with these fine-tuned weights."""
    checksum = hashlib.sha256(weights).hexdigest()
    _shared.setdefault(tuned := f"{name}+{checksum[:16]}", type(get_encoder(name))(tuned=(weights, checksum)))
    return tuned


def release_tuned(names: Iterable[str]) -> None:
    """Free those of these encoders that are fine-tuned, once their model is done with."""
    for name in names:
        if name in _shared and _shared[name].tuned:
            del _shared[name]
