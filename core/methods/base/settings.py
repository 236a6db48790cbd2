"""How a method is trained. Needs no torch."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from ...errors import DubioError


@dataclass(frozen=True)
class Settings:
    """
    Attributes:
        noisy_copies: The share of training posts that get a second, damaged copy.
        accumulation: Batches per update.
        patience: With 0, the last epoch is kept. Otherwise the one with the best dev accuracy, and training stops
            after this many epochs without a better one.
        decay: Whether the learning rate falls to 0 along a cosine. In fine-tuning, it first rises from 0.
        width: Of the hidden layers, in a method that has any.
        own_labels: Whether a head may learn its modality's label. If not, it learns the post's.
        fine_tune: Whether the text and picture encoders are trained too.
        text_rate: In fine-tuning, the text encoder's learning rate as a multiple of `learning_rate`.
        probe_first: Whether fine-tuning starts from the method as it trains on frozen features (LP-FT).
    """

    epochs: int = 20
    batch_size: int = 256
    learning_rate: float = 3e-3
    weight_decay: float = 3.0
    dropout: float = 0.5
    noisy_copies: float = 0.0
    accumulation: int = 1
    patience: int = 0
    decay: bool = True
    width: int = 64
    own_labels: bool = True
    fine_tune: bool = False
    text_rate: float = 1.0
    probe_first: bool = False

    def changed(self, changes: Mapping[str, Any]) -> Settings:
        """A copy with these values, which may be text as a user typed it."""
        return replace(self, **{name: _value(name, str(value)) for name, value in changes.items()})


# The paper's recipe (section 4.1.3). It states no schedule and no weight decay; the best epoch is kept, as in QMF.
PRESETS: dict[str, dict[str, Any]] = {
    "paper": {
        "epochs": 50,
        "batch_size": 32,
        "accumulation": 8,
        "learning_rate": 5e-5,
        "weight_decay": 0,
        "dropout": 0.5,
        "patience": 50,
        "decay": False,
        "fine_tune": True,
    }
}
PRESET_METHODS = {"paper": "ulf-huc"}  # what a preset trains unless a method is named
RANGES = {
    "epochs": (1, 10_000),
    "batch_size": (2, 1_000_000),
    "learning_rate": (1e-9, 1),
    "weight_decay": (0, 100),
    "dropout": (0, 0.95),
    "noisy_copies": (0, 1),
    "accumulation": (1, 10_000),
    "patience": (0, 10_000),
    "width": (8, 2_048),
    "text_rate": (0, 100),
}
_SWITCH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def _value(name: str, text: str) -> Any:
    kinds = {each.name: each.type for each in fields(Settings)}
    if name not in kinds:
        raise DubioError(f"There is no setting {name!r}. The settings are {', '.join(kinds)}.")
    if kinds[name] is bool:
        if text.lower() not in _SWITCH:
            raise DubioError(f"{name} must be true or false, not {text!r}.")
        return _SWITCH[text.lower()]
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    low, high = RANGES[name]
    whole = kinds[name] is int
    if not low <= number <= high or (whole and not number.is_integer()):
        kind = "a whole number" if whole else "a number"
        raise DubioError(f"{name} must be {kind} from {low:g} to {high:,}, not {text!r}.")
    if name == "width" and number % 8:
        raise DubioError(f"width must be a multiple of 8, not {text}.")
    return int(number) if whole else number
