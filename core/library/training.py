"""`train`, as `dubio train` does it."""

from __future__ import annotations  # so that inspect.signature need not evaluate them

import os
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from ..data.columns import Layout
from ..data.dataset import Dataset
from ..data.files import user_path
from ..errors import DubioError
from ..inference.catalog import ModelName, model_title
from ..progress import Progress
from ..storage.outputs import claimed, require_new_folder
from ..training.checkpoints import Checkpoint
from ..training.remarks import remarks_on_training
from .choosing import Choice
from .feedback import reporting, warn, warn_of_failures
from .reading import Data, PathLike, Reading
from .splits import Splits, splits_of

if TYPE_CHECKING:
    import pandas as pd

    from ..inference.predictor import Predictor
    from ..inference.saved import Model
    from ..methods.base.method import Method
    from ..training.recipe import Recipe


def train(
    data: Data,
    method: str | type[Method] | None = None,
    *,
    splits: Splits | None = None,
    out: PathLike | None = None,
    start: ModelName | Predictor | None = None,
    encoders: str | None = None,
    preset: str | None = None,
    seed: int = 0,
    resume: bool = False,
    where: str | Iterable[str] = (),
    consistent: bool = False,
    layout: Layout | None = None,
    pictures: PathLike | None = None,
    file_labels: bool = False,
    progress: Progress | bool = True,
    **settings: float,
) -> Predictor:
    """Train and calibrate a model on labelled posts, or improve one.

    Args:
        data: A path to anything that `dubio train` reads, a DataFrame, or what `read_posts` gave.
        method: A name from `dubio methods`, or a subclass of `Method`. By default `dubio`, or the preset's.
        splits: A folder of split files, a column of `data`, each post's part, or the ids of each part. The parts
            are "train", "dev" and "test". By default they are drawn 8:1:1, with duplicates kept together.
        out: A new folder to save the model in. Training then keeps a checkpoint beside it.
        start: A model to improve, as with `--from`, instead of training a new one.
        encoders: "default", "multilingual", "english", "plain" or "paper".
        preset: "paper" fine-tunes BERT and ResNet with the paper's settings.
        resume: Whether to go on from the checkpoint beside `out`.
        where: Filters, such as "brand=Acme".
        consistent: Whether to keep only the posts whose text label and image label agree.
        layout: Column names and label meanings, for a table that needs them.
        pictures: The folder or zip that holds the pictures.
        file_labels: Whether to leave out the labels that you gave a file's posts in the app.
        progress: Whether to draw bars for long work, or a function of (stage, done, total).
        settings: Any of `Settings`, such as `epochs=5`.

    Warns:
        DubioWarning: Posts were left out, or something was assumed about the data.
    """
    from ..inference.predictor import Predictor
    from ..training.recipe import Recipe

    if start is not None and (method or encoders or preset or settings or resume):
        raise DubioError("start keeps that model's method and encoders, so it takes no settings and no resume.")
    if resume and out is None:
        raise DubioError("resume goes with out, beside which the checkpoint lies.")
    recipe = Recipe.of(method, encoders, seed, settings, preset)
    folder = None if out is None else user_path(out)
    saved_in = folder if is_first_process() else None
    with claimed(saved_in) if saved_in else nullcontext():
        if saved_in:
            require_new_folder(saved_in)
        whole, own = Reading(data, layout or Layout(), pictures, file_labels).labelled()
        choice = Choice.in_program(splits_of(splits, whole, data), where, consistent, progress)
        whole = choice.with_content(whole)
        checkpoint = checkpoint_for(folder, resume) if folder and start is None else None
        if start is None:
            model, failures = _new_model(whole, choice, recipe, checkpoint)
        else:
            model, failures = _improved_model(start, choice.to_improve_on(whole), own.picked, seed, progress)
        if saved_in:
            model.save(saved_in)
            if checkpoint:
                checkpoint.discard()
    warn_of_failures(failures)
    return Predictor(model, title=model_title(saved_in) if saved_in else None)


def _new_model(
    whole: Dataset, choice: Choice, recipe: Recipe, checkpoint: Checkpoint | None
) -> tuple[Model, dict[str, str]]:
    from ..training import trainer

    dataset, parts = posts_to_train_on(whole, choice)
    with reporting(choice.progress) as progress:
        model, failures = trainer.train(dataset, recipe, parts, progress, checkpoint)
    for remark in remarks_on_training(model, recipe, dataset, parts):
        warn(remark)
    return model, failures


def _improved_model(
    start: ModelName | Predictor, dataset: Dataset, picked: list[str], seed: int, shown: Progress | bool
) -> tuple[Model, dict[str, str]]:
    from ..training.improvement import improve, teaching

    if unlabelled := len(dataset) - len(teaching(dataset)):
        warn(f"Left out {unlabelled:,} post(s) without a label.")
    with reporting(shown) as progress:
        return improve(start, dataset, picked, seed, progress)


def is_first_process() -> bool:
    """Of the processes that `accelerate launch` starts, the first one saves."""
    return not int(os.environ.get("RANK", 0))


def posts_to_train_on(whole: Dataset, choice: Choice) -> tuple[Dataset, pd.Series[str] | None]:
    """The selected posts, and the part of each if there are splits."""
    whole.require_labels()
    parts = choice.parts(whole)
    if parts is not None and not (parts == "train").any():
        raise DubioError(f"The splits put no post of {whole.name} in the train part.")
    return choice.selected(whole, parts=parts), parts


def checkpoint_for(out: Path, resume: bool) -> Checkpoint:
    """The checkpoint beside `out`. Only `resume` may use one that exists, and nothing discards it unasked."""
    checkpoint = Checkpoint.beside(out)
    if not resume and (state := checkpoint.trainer_state()):
        raise DubioError(
            f"{checkpoint.path} holds a training that stopped after {state.updates:,} update(s). "
            "Add --resume to go on, or delete that file to start again."
        )
    return checkpoint
