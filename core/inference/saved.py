"""A trained model, and its folder of safetensors and JSON."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray

from ..data.fingerprints import Prints, among
from ..data.posts import Post
from ..encoders.features import View, was_learned
from ..encoders.registry import get_encoder, with_weights
from ..errors import DubioError
from ..methods.base.method import Method, Settings
from ..methods.registry import get_method
from ..progress import Progress, silent
from ..storage.atomic import write_folder
from ..storage.records import dump_record
from .calibration import Calibration, OppositeCalibration
from .catalog import CARD, WEIGHTS, ModelName, model_folder, read_card

CASES = ("both", "text", "image")  # the modalities that a post has; each case is calibrated apart


@dataclass(frozen=True, eq=False)
class Model:
    """
    Attributes:
        calibrations: One for each of CASES.
        seen: Fingerprints of the posts that it was trained or calibrated on.
        trained: How many training posts had each modality. It refuses a modality that it never met.
        history: The data's name, the numbers of posts and the scores per epoch.
        opposite: For a method that says how likely a post's modalities are to be opposite.
    """

    method: Method
    calibrations: dict[str, Calibration]
    seen: Prints
    seed: int
    trained: dict[str, int]
    history: dict[str, Any]
    opposite: OppositeCalibration | None = None

    @property
    def dev_accuracy(self) -> float:
        """Of the epoch that was kept."""
        scores = [float(epoch["dev_accuracy"]) for epoch in self.history["epochs"]]
        return max(scores) if self.method.settings.patience else scores[-1]

    def save(self, folder: Path) -> None:
        tensors = {f"method.{name}": value.contiguous() for name, value in self.method.state_dict().items()}
        weights = safetensors.torch.save({**tensors, "seen": torch.from_numpy(self.seen.view(np.int64).copy())})
        card = {
            "method": self.method.name,
            "fusion": self.method.fusion,
            "views": {name: _describe(view) for name, view in self.method.views.items()},
            "settings": asdict(self.method.settings),
            "seed": self.seed,
            "calibrations": {case: asdict(calibration) for case, calibration in self.calibrations.items()},
            "opposite": asdict(self.opposite) if self.opposite else None,
            "trained": self.trained,
            "weights_sha256": hashlib.sha256(weights).hexdigest(),
            "history": self.history,
        }
        encoders = {view.encoder: get_encoder(view.encoder).tuned for view in self.method.views.values()}
        tuned = {_tuned_file(name): own[0] for name, own in encoders.items() if own}
        write_folder(folder, {WEIGHTS: weights, **tuned, CARD: dump_record("model", card)})

    def has_seen(self, posts: Sequence[Post], progress: Progress = silent) -> NDArray[np.bool_]:
        """Whether it was trained or calibrated on each post, or its text encoder was adapted on the post's text."""
        return among(posts, self.seen, progress) | was_learned([post.text for post in posts], self.method.views)

    @classmethod
    def load(cls, model: ModelName) -> "Model":
        folder, card = model_folder(model), read_card(model)
        try:
            weights = (folder / WEIGHTS).read_bytes()
            if hashlib.sha256(weights).hexdigest() != card["weights_sha256"]:
                raise DubioError(f"The model folder {folder} is damaged: {WEIGHTS} does not match its checksum.")
            views = {name: _view(about, folder) for name, about in card["views"].items()}
            tensors = safetensors.torch.load(weights)
            seen = tensors.pop("seen").numpy().view(np.uint64)
            method = get_method(card["method"])(views, Settings(**card["settings"]))
            method.load_state_dict({name.removeprefix("method."): value for name, value in tensors.items()})
            calibrations = {case: _calibration(**card["calibrations"][case]) for case in CASES}
            trained = {modality: int(card["trained"][modality]) for modality in CASES[1:]}
            opposite = _opposite(**card["opposite"]) if card["opposite"] else None
            return cls(method.eval(), calibrations, seen, card["seed"], trained, card["history"], opposite)
        except (OSError, KeyError, TypeError, ValueError, AttributeError, RuntimeError) as error:
            cause = f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"
            raise DubioError(f"The model folder {folder} is damaged ({cause}).") from error


def _calibration(weights: list[float], floor: float) -> Calibration:
    doubt, uncertainty, bias = map(float, weights)
    return Calibration((doubt, uncertainty, bias), float(floor))


def _opposite(slope: float, bias: float) -> OppositeCalibration:
    return OppositeCalibration(float(slope), float(bias))


def _tuned_file(encoder: str) -> str:
    return f"{encoder.partition('+')[0]}.safetensors"


def _describe(view: View) -> dict[str, Any]:
    encoder = get_encoder(view.encoder)
    source = {"repo": encoder.pretrained.repo, "revision": encoder.pretrained.revision, "recipe": encoder.recipe}
    return asdict(view) | source


def _view(about: dict[str, Any], folder: Path) -> View:
    """A fine-tuned encoder's name ends in the checksum of its weights."""
    name, _, checksum = about["encoder"].partition("+")
    get_encoder(name)  # refuses a name that is not an encoder's, before it is used as a file's
    encoder = with_weights(name, (folder / _tuned_file(name)).read_bytes()) if checksum else name
    view = View(encoder, about["tokens"], about["words_in"])
    if view.encoder != about["encoder"]:
        raise DubioError(f"The model folder {folder} is damaged: {_tuned_file(name)} does not match its checksum.")
    if _describe(view) != about:
        raise DubioError(f"{folder} was trained on a revision of {name} that this dubio lacks.")
    return view
