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
from ..evidence.known_labels import KnownLabels
from ..methods.base.method import Method, Settings
from ..methods.registry import get_method, is_built_in, own_method
from ..progress import Progress, silent
from ..storage.atomic import write_folder
from ..storage.records import dump_record
from .calibration import Calibration, OppositeCalibration
from .catalog import CARD, WEIGHTS, ModelName, card_digest, model_folder, read_card

CASES = ("both", "text", "image")  # the modalities that a post has; each case is calibrated apart


@dataclass(frozen=True, eq=False)
class Model:
    """
    Attributes:
        calibrations: One for each of CASES.
        seen: Fingerprints of the posts that it was trained or calibrated on.
        trained: How many training posts had each modality. It refuses a modality that it never met.
        history: The data's name, the numbers of posts and the scores per epoch.
        opposite: How likely a post's modalities are to be opposite, for a method with an opinion on each.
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
        """Of the epoch that was kept, on the dev posts that calibrated it."""
        if "dev_accuracy" in self.history:  # the learning curve is that of other dev posts
            return float(self.history["dev_accuracy"])
        scores = [float(epoch["dev_accuracy"]) for epoch in self.history["epochs"]]
        return max(scores) if self.method.settings.patience else scores[-1]

    @property
    def labels(self) -> list[str]:
        """Those that it can give a whole post."""
        return self.method.known_labels.names()["post"]

    @property
    def digest(self) -> str:
        """What `model_digest` would give if it were saved now."""
        return card_digest(self._files()[CARD])

    def save(self, folder: Path) -> None:
        write_folder(folder, self._files())

    def _files(self) -> dict[str, bytes]:
        # Copies, because safetensors refuses tied weights.
        tensors = {f"method.{name}": value.contiguous().clone() for name, value in self.method.state_dict().items()}
        weights = safetensors.torch.save({**tensors, "seen": torch.from_numpy(self.seen.view(np.int64).copy())})
        card = {
            "method": self.method.name,
            "class": _class_name(type(self.method)),
            "labels": self.method.known_labels.names(),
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
        return {WEIGHTS: weights, **tuned, CARD: dump_record("model", card)}

    def has_seen(self, posts: Sequence[Post], progress: Progress = silent) -> NDArray[np.bool_]:
        """Whether it was trained or calibrated on each post, or its text encoder was adapted on the post's text."""
        return among(posts, self.seen, progress) | was_learned([post.text for post in posts], self.method.views)

    @classmethod
    def load(cls, model: ModelName) -> Model:
        folder, card = model_folder(model), read_card(model)
        try:
            weights = (folder / WEIGHTS).read_bytes()
            if hashlib.sha256(weights).hexdigest() != card["weights_sha256"]:
                raise DubioError(f"The model folder {folder} is damaged: {WEIGHTS} does not match its checksum.")
            views = {name: _view(about, folder) for name, about in card["views"].items()}
            tensors = safetensors.torch.load(weights)
            seen = tensors.pop("seen").numpy().view(np.uint64)
            state = {name.removeprefix("method."): value for name, value in tensors.items()}
            method = _method(card, views, state, folder)
            method.known_labels = KnownLabels.from_names(card.get("labels", {}))
            calibrations = {case: _calibration(**card["calibrations"][case]) for case in CASES}
            trained = {modality: int(card["trained"][modality]) for modality in CASES[1:]}
            opposite = _opposite(**card["opposite"]) if card["opposite"] else None
            return cls(method.eval(), calibrations, seen, card["seed"], trained, card["history"], opposite)
        except (OSError, KeyError, TypeError, ValueError, AttributeError, RuntimeError) as error:
            raise DubioError(f"The model folder {folder} is damaged ({_cause(error)}).") from error


def _cause(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"


def _class_name(method: type[Method]) -> str | None:
    """Where a user's own method was defined. It is only ever shown, and never imported."""
    return None if is_built_in(method) else f"{method.__module__}.{method.__qualname__}"


def _method(card: dict[str, Any], views: dict[str, View], state: dict[str, torch.Tensor], folder: Path) -> Method:
    """The card's method with the weights `state`."""
    name, settings = card["method"], Settings(**card["settings"])
    if not card.get("class"):
        method = get_method(name)(views, settings)
        method.load_state_dict(state)
        return method
    own = own_method(name)
    if own is None:
        raise DubioError(
            f"{folder} was trained with the method {name!r}, the class {card['class']!r}, which is not part of dubio. "
            "A model folder holds no code: in Python, import or define that class before you load the model."
        )
    try:
        method = own(views, settings)
        method.load_state_dict(state)
    except Exception as error:  # the user's code may raise anything
        raise DubioError(
            f"The weights in {folder} do not fit the class {_class_name(own)} as it is now ({_cause(error)}). "
            "Define it as it was in training, or train again."
        ) from error
    return method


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
