"""Finding a saved model, without loading it or torch."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from ..errors import DubioError
from ..storage.paths import ASSETS
from ..storage.records import read_record

SHIPPED = ("dubio", "ulf-huc", "ulf")
DEFAULT = SHIPPED[0]
RESEEDED = "ulf-reseeded"  # `ulf` from another seed: the yardstick for what HUC changes
CARD, WEIGHTS = "model.json", "weights.safetensors"

ModelName = str | os.PathLike[str]


def model_folder(model: ModelName) -> Path:
    """A shipped name wins over a folder of that name, which is written ./dubio."""
    if isinstance(model, str) and model in (*SHIPPED, RESEEDED):
        return ASSETS / "models" / model
    if not isinstance(model, str | os.PathLike):
        raise DubioError(f"A model is a folder or one of {', '.join(SHIPPED)}, not a {type(model).__name__}.")
    folder = Path(os.path.expanduser(model))
    if not os.path.isdir(folder):
        raise DubioError(f"There is no model {model}: it is not a folder, nor one of {', '.join(SHIPPED)}.")
    return folder


def read_card(model: ModelName) -> dict[str, Any]:
    folder = model_folder(model)
    for name in (CARD, WEIGHTS):
        if not (folder / name).is_file():
            raise DubioError(f"The model folder {folder} is damaged or is not a model: it has no {name}.")
    return read_record("model", folder / CARD)


def model_digest(model: ModelName) -> str:
    """Changes with anything in the model, whose card holds the checksum of its weights, but not with a migration."""
    read_card(model)
    return card_digest((model_folder(model) / CARD).read_bytes())


def card_digest(card: bytes) -> str:
    content = {name: value for name, value in json.loads(card).items() if not name.startswith("format")}
    return hashlib.sha256(repr(content).encode()).hexdigest()[:20]


def model_title(model: ModelName) -> str:
    """A short name for legends. A user's folder never passes for a shipped model."""
    name = model_folder(model).resolve().name
    return name if model in SHIPPED else own_title(name)


def own_title(name: str) -> str:
    return f"{name} (own)" if name in SHIPPED else name
