"""From labelled posts to a calibrated model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.fingerprints import Prints, among, dataset_prints, fingerprints
from ..data.splits import FEWEST_POSTS, PARTS, random_parts
from ..errors import DubioError
from ..inference.answering import answers, fit_calibrations
from ..inference.saved import Model
from ..progress import Progress, silent
from .checkpoints import Checkpoint
from .dev_part import halves_of, has_chosen_on_all
from .examples import Examples, encode_examples
from .loop import fit
from .opposite import OppositePosts, with_opposite_chance
from .recipe import Recipe


def usable(dataset: Dataset) -> Dataset:
    """The labelled posts, if there are enough of them."""
    dataset.require_content()
    dataset.require_labels()
    labelled = dataset.labelled()
    if len(labelled) < FEWEST_POSTS:
        raise DubioError(f"{dataset.name} has {len(labelled)} labelled post(s), and this needs {FEWEST_POSTS}.")
    return labelled


def train_on(
    examples: Examples,
    train: pd.Index,
    dev: pd.Index,
    recipe: Recipe,
    seen: Prints,
    data: str,
    progress: Progress,
    checkpoint: Checkpoint | None = None,
    *,
    repeats: Sequence[str] = (),
    opposite: OppositePosts | None = None,
    whole_dev: bool = False,
) -> Model:
    """Train on the posts with the keys `train`, and calibrate on those with the keys `dev`.

    With `patience`, half of `dev` chooses the epoch instead. If there are too few for that, the last epoch is kept.

    Args:
        repeats: The keys of the dev posts that repeat a training post. They are too easy to calibrate on.
        opposite: Without these, the risk leaves out the chance that a post is opposite.
        whole_dev: Whether all of `dev` both chooses and calibrates, as in the paper.
    """
    training, held = examples.take(train, with_copies=True), examples.take(dev)
    for name, part in (("train", training), ("dev", held)):
        if not len(part):
            cause = next(iter(examples.failures.values()), "Duplicates stay on one side, so give more distinct posts.")
            raise DubioError(f"The {name} part has no readable labelled post. {cause}")
    halves, fresh = None, held.take(held.keys.difference(list(repeats)))
    if not len(fresh):
        raise DubioError("Every dev post repeats a training post, so none can calibrate. Give others, or no dev part.")
    if recipe.settings.patience and not whole_dev and not has_chosen_on_all(checkpoint, training, held):
        halves = halves_of(fresh, recipe.seed)
        if halves is None:
            recipe = replace(recipe, changes={**recipe.changes, "patience": 0})
    method, trainer_state = fit(recipe, training, halves.choosing if halves else held, progress, checkpoint)
    calibrating = (halves.calibrating if halves else fresh).seen_by(method.views, progress)

    trained = {modality: int(present[~training.copies].sum()) for modality, present in training.batch.present.items()}
    posts = {"train_posts": int((~training.copies).sum()), "dev_posts": len(calibrating)}
    history = {"data": data, "encoders": recipe.pair, **posts}
    history |= {"processes": trainer_state.identity["processes"], "epochs": trainer_state.curve}
    if halves:
        history["choosing_posts"] = len(halves.choosing)
    if len(fresh) < len(held):
        history["repeated_dev_posts"] = len(held) - len(fresh)
    if len(calibrating) < len(held):
        right = answers(method, calibrating).label == calibrating.labels["post"].numpy()
        history["dev_accuracy"] = float(right.mean())
    model = Model(method, fit_calibrations(method, calibrating), np.unique(seen, axis=0), recipe.seed, trained, history)
    return with_opposite_chance(model, calibrating, opposite, progress) if opposite else model


def train(
    dataset: Dataset,
    recipe: Recipe,
    parts: pd.Series[str] | None = None,
    progress: Progress = silent,
    checkpoint: Checkpoint | None = None,
) -> tuple[Model, dict[str, str]]:
    """A trained model, and why any post could not be read.

    Args:
        parts: Each post's part. By default, `random_parts`. Without a dev part, one is drawn from the train part.
        checkpoint: Where to save on the way. If it exists, training goes on from it.
    """
    copies, opposite, dataset = recipe.settings.noisy_copies, OppositePosts.of(dataset, parts), usable(dataset)
    recipe = recipe.fair_on(dataset)
    if parts is not None:
        dataset = dataset.where(parts[dataset.frame.index].isin(PARTS[:2]))
    keys, prints = dataset.frame.index, dataset_prints(dataset, progress)
    if parts is None:
        parts = random_parts(dataset, prints, recipe.seed)
    elif not (parts == "dev").any():
        parts = random_parts(dataset, prints, recipe.seed, shares=(8, 1))
    part = parts[keys].to_numpy()
    used, training, held = part != "test", keys[part == "train"], keys[part == "dev"]
    examples = encode_examples(dataset.where(used), recipe.views, copies, training, progress)
    is_read = keys.isin(examples.keys)
    seen = prints[is_read]
    repeats = held[among(dataset.posts(held), prints[is_read & (part == "train")])].tolist()
    model = train_on(
        examples, training, held, recipe, seen, dataset.name, progress, checkpoint, repeats=repeats, opposite=opposite
    )
    return model, examples.failures


def recalibrate(model: Model, dataset: Dataset, progress: Progress = silent) -> tuple[Model, dict[str, str]]:
    """The same method with risks and label sets fitted to `dataset`, and why any post could not be read.

    A case with too few posts, such as pictures alone when the table has only texts, keeps its calibration.
    """
    opposite, dataset = OppositePosts.of(dataset), usable(dataset)
    dataset = dataset.where(~model.has_seen(dataset.posts(), progress))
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
    model = replace(model, calibrations=model.calibrations | fitted, seen=seen, history=history)
    return with_opposite_chance(model, examples.batch, opposite, progress), examples.failures
