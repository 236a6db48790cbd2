"""A trained model, and its folder of safetensors and JSON."""

import hashlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch

from ..data.fingerprints import Prints
from ..errors import DubioError
from ..storage import dump_record, write_folder
from .calibration import Calibration
from .catalog import CARD, WEIGHTS, ModelName, model_folder, read_card
from .encoders import get_encoder
from .features import View
from .method import Method, Settings
from .methods import get_method

CASES = ("both", "text", "image")  # the modalities that a post has; each case is calibrated apart


@dataclass(frozen=True, eq=False)
class Model:
    """
    Attributes:
        calibrations: One for each of CASES.
        seen: Fingerprints of the posts that it was trained or calibrated on.
        trained: How many training posts had each modality. It refuses a modality that it never met.
        history: The data's name, the numbers of posts and the scores per epoch.
    """

    method: Method
    calibrations: dict[str, Calibration]
    seen: Prints
    seed: int
    trained: dict[str, int]
    history: dict[str, Any]

    def save(self, folder: Path) -> None:
        tensors = {f"method.{name}": value.contiguous() for name, value in self.method.state_dict().items()}
        weights = safetensors.torch.save({**tensors, "seen": torch.from_numpy(self.seen.view(np.int64).copy())})
        card = {
            "method": self.method.name,
            "soft_fusion": self.method.soft,
            "views": {name: _describe(view) for name, view in self.method.views.items()},
            "settings": asdict(self.method.settings),
            "seed": self.seed,
            "calibrations": {case: asdict(calibration) for case, calibration in self.calibrations.items()},
            "trained": self.trained,
            "weights_sha256": hashlib.sha256(weights).hexdigest(),
            "history": self.history,
        }
        write_folder(folder, {WEIGHTS: weights, CARD: dump_record("model", card)})

    @classmethod
    def load(cls, model: ModelName) -> "Model":
        folder, card = model_folder(model), read_card(model)
        try:
            weights = (folder / WEIGHTS).read_bytes()
            if hashlib.sha256(weights).hexdigest() != card["weights_sha256"]:
                raise DubioError(f"The model folder {folder} is damaged: {WEIGHTS} does not match its checksum.")
            views = {name: View(view["encoder"], view["tokens"]) for name, view in card["views"].items()}
            for name, view in views.items():
                if _describe(view) != card["views"][name]:
                    raise DubioError(f"{folder} was trained on a revision of {view.encoder} that this dubio lacks.")
            tensors = safetensors.torch.load(weights)
            seen = tensors.pop("seen").numpy().view(np.uint64)
            method = get_method(card["method"])(views, Settings(**card["settings"]))
            method.load_state_dict({name.removeprefix("method."): value for name, value in tensors.items()})
            calibrations = {case: _calibration(**card["calibrations"][case]) for case in CASES}
            trained = {modality: int(card["trained"][modality]) for modality in CASES[1:]}
            return cls(method.eval(), calibrations, seen, card["seed"], trained, card["history"])
        except (OSError, KeyError, TypeError, ValueError, AttributeError, RuntimeError) as error:
            cause = f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"
            raise DubioError(f"The model folder {folder} is damaged ({cause}).") from error


def _calibration(weights: list[float], floor: float) -> Calibration:
    doubt, uncertainty, bias = map(float, weights)
    return Calibration((doubt, uncertainty, bias), float(floor))


def _describe(view: View) -> dict[str, Any]:
    encoder = get_encoder(view.encoder)
    source = {"repo": encoder.checkpoint.repo, "revision": encoder.checkpoint.revision, "recipe": encoder.recipe}
    return asdict(view) | source
