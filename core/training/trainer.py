"""From labelled posts to a calibrated model."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.duplicates import Groups, joined, picture_groups, text_groups
from ..data.fingerprints import Prints, among, fingerprints
from ..data.splits import PARTS, deal
from ..errors import DubioError
from ..models.answering import fit_calibrations
from ..models.encoders import ENCODER_PAIRS
from ..models.features import View
from ..models.method import Method, Settings
from ..models.methods import get_method
from ..models.saved import Model
from ..progress import Progress, silent
from .examples import Examples, encode_examples
from .loop import fit

FEWEST_POSTS = 10


@dataclass(frozen=True)
class Recipe:
    """What to train. Without `settings`, the method's own apply."""

    method: str = "dubio"
    encoders: str = "default"
    seed: int = 0
    settings: Settings | None = None

    def resolve(self) -> tuple[type[Method], dict[str, View], Settings]:
        method, pair = get_method(self.method), ENCODER_PAIRS[self.encoders]
        views = {
            name: replace(view, encoder=pair.get(view.encoder, view.encoder)) for name, view in method.inputs.items()
        }
        return method, views, self.settings or method.defaults


def usable(dataset: Dataset) -> Dataset:
    """The labelled posts, if there are enough of them."""
    dataset.require_content()
    dataset.require_labels()
    labelled = dataset.labelled()
    if len(labelled) < FEWEST_POSTS:
        raise DubioError(f"{dataset.name} has {len(labelled)} labelled post(s), and this needs {FEWEST_POSTS}.")
    return labelled


def duplicate_groups(dataset: Dataset, prints: Prints) -> Groups:
    """Posts that share a text or a picture, nearly or exactly.

    A logo or a stock phrase can chain a whole table together, and then nothing could be split off. In that case
    only a shared text counts, or failing that only the same text with the same picture.
    """
    texts = text_groups(dataset.frame["text"].tolist())
    for groups in (joined(texts, picture_groups(prints[:, 1])), texts):
        sizes = np.unique(groups, return_counts=True)[1]
        if len(sizes) >= FEWEST_POSTS and sizes.max() <= len(groups) / 2:
            return groups
    return np.unique(prints, axis=0, return_inverse=True)[1].ravel()


def train_on(
    examples: Examples, train: pd.Index, dev: pd.Index, recipe: Recipe, seen: Prints, data: str, progress: Progress
) -> Model:
    """Train on the posts with the keys `train`, and calibrate on those with the keys `dev`."""
    train_batch, dev_batch = examples.take(train, with_copies=True), examples.take(dev)
    for part, batch in (("train", train_batch), ("dev", dev_batch)):
        if not len(batch):
            cause = next(iter(examples.failures.values()), "Duplicates stay on one side, so give more distinct posts.")
            raise DubioError(f"The {part} part has no readable labelled post. {cause}")
    method, curve = fit(*recipe.resolve(), train_batch, dev_batch, recipe.seed, progress)
    originals = examples.take(train)
    trained = {modality: int(present.sum()) for modality, present in originals.present.items()}
    history = {"data": data, "train_posts": len(originals), "dev_posts": len(dev_batch), "epochs": curve}
    return Model(method, fit_calibrations(method, dev_batch), np.unique(seen, axis=0), recipe.seed, trained, history)


def train(
    dataset: Dataset, recipe: Recipe, parts: "pd.Series[str] | None" = None, progress: Progress = silent
) -> tuple[Model, dict[str, str]]:
    """A trained model, and why any post could not be read.

    Args:
        parts: Each post's part. By default, a seeded 8:1:1 split that keeps duplicates on one side.
    """
    _, views, settings = recipe.resolve()
    dataset = usable(dataset)
    if parts is not None:
        dataset = dataset.where(parts[dataset.frame.index].isin(PARTS[:2]))
    prints = fingerprints(dataset.posts(), progress)
    if parts is None:
        dealt = deal(duplicate_groups(dataset, prints), (8, 1, 1), recipe.seed)
        parts = pd.Series(np.array(PARTS)[dealt], index=dataset.frame.index)
    keys, part = dataset.frame.index, parts[dataset.frame.index].to_numpy()
    used = part != "test"
    examples = encode_examples(dataset.where(used), views, settings.noisy_copies, keys[part == "train"], progress)
    seen = prints[used & keys.isin(examples.keys)]
    model = train_on(examples, keys[part == "train"], keys[part == "dev"], recipe, seen, dataset.name, progress)
    return model, examples.failures


def recalibrate(model: Model, dataset: Dataset, progress: Progress = silent) -> tuple[Model, dict[str, str]]:
    """The same method with risks and label sets fitted to `dataset`, and why any post could not be read.

    A case with too few posts, such as pictures alone when the table has only texts, keeps its calibration.
    """
    dataset = usable(dataset)
    dataset = dataset.where(~among(dataset.posts(), model.seen, progress))
    if len(dataset) < FEWEST_POSTS:
        raise DubioError(f"The model has seen all but {len(dataset)} of these posts. Calibrate it on new ones.")
    examples = encode_examples(dataset, model.method.views, 0, pd.Index([]), progress)
    present = examples.batch.present
    counts = {"both": present["text"] & present["image"], **present}
    fitted = fit_calibrations(model.method, examples.batch)
    fitted = {case: calibration for case, calibration in fitted.items() if counts[case].sum() >= FEWEST_POSTS}
    if not fitted:
        raise DubioError(f"Too few posts could be read. {next(iter(examples.failures.values()), '')}")
    seen = np.unique(np.concatenate([model.seen, fingerprints(dataset.posts(examples.keys), progress)]), axis=0)
    history = model.history | {"calibrated_on": dataset.name, "dev_posts": len(examples.batch)}
    return replace(model, calibrations=model.calibrations | fitted, seen=seen, history=history), examples.failures
