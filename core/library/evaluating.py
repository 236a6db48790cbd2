"""`evaluate` and `cross_validate`, as `dubio evaluate` does them."""

from __future__ import annotations  # so that inspect.signature need not evaluate them

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pandas as pd

from ..data.columns import Layout
from ..data.dataset import Dataset
from ..data.noise import Noise
from ..errors import DubioError
from ..evaluation.evaluate import Evaluation
from ..evaluation.runs import Run
from ..inference.catalog import DEFAULT, ModelName
from ..progress import Progress
from .choosing import Choice
from .feedback import reporting, say_unlabelled, warn, warn_of_failures
from .outside import outside_runs, read_alone, read_beside, say_unscored
from .reading import Data, PathLike, Reading
from .splits import Splits, splits_of

if TYPE_CHECKING:
    from ..inference.predictor import Predictor
    from ..methods.base.method import Method


def evaluate(
    data: Data | None = None,
    model: ModelName | Predictor | None = None,
    *,
    predictions: PathLike | pd.DataFrame | None = None,
    splits: Splits | None = None,
    noise: Noise | None = None,
    name: str | None = None,
    where: str | Iterable[str] = (),
    consistent: bool = False,
    layout: Layout | None = None,
    pictures: PathLike | None = None,
    file_labels: bool = False,
    progress: Progress | bool = True,
) -> Run:
    """Score a model, or another model's predictions, on labelled posts. Posts that a model has seen do not count.

    The run's `scores()` are those of `dubio evaluate --json`, and its `table` has a row for each post. The arguments
    that are not listed here are as in `train`.

    Args:
        data: The posts. Predictions that have their own labels need none.
        model: What `train` gave, a model's folder, or the name of a shipped one. By default, `dubio`.
        predictions: In place of a model, a table with a column per class: p_NAME, logit_NAME or evidence_NAME.
        splits: If given, only the test part is scored.
        noise: Damage for the posts, such as `Noise("gaussian", 5)`.
        name: The run's title in figures.
    """
    if isinstance(model, pd.DataFrame | Dataset):
        raise DubioError("The data comes first: evaluate(data, model).")
    if noise is not None and not isinstance(noise, Noise):
        raise DubioError(f"noise is a Noise, such as Noise('gaussian', 5), not a {type(noise).__name__}.")
    layout = layout or Layout()
    reading = None if data is None else Reading(data, layout, pictures, file_labels)
    if predictions is not None:
        if model is not None:
            raise DubioError("Give a model or predictions, not both.")
        outputs, dataset = read_beside(predictions, reading) if reading else read_alone(predictions, layout, pictures)
        choice = Choice.in_program(splits_of(splits, dataset, data), where, consistent, progress)
        run = outside_runs(outputs, dataset, choice, name, noise, warn)[1]
        say_unscored(run, warn)
    elif reading is None:
        raise DubioError("Give data to score a model on, or predictions.")
    else:
        dataset, model = reading.labelled()[0], model or DEFAULT
        choice = Choice.in_program(splits_of(splits, dataset, data), where, consistent, progress, model)
        dataset = choice.to_score(choice.with_content(dataset))
        dataset.require_labels()
        with reporting(progress) as report:
            run = Evaluation(model, noise).run(dataset, report)
        say_unlabelled(dataset, warn)
        if not len(run.scored) and run.table["seen"].any():
            warn("The model has seen all of these posts, so none is scored. Give it new ones, or use cross_validate.")
    warn_of_failures(run.failures.to_dict())
    return _titled(run, name)


def cross_validate(
    data: Data,
    method: str | type[Method] | None = None,
    *,
    folds: int = 5,
    encoders: str | None = None,
    preset: str | None = None,
    seed: int = 0,
    name: str | None = None,
    where: str | Iterable[str] = (),
    consistent: bool = False,
    layout: Layout | None = None,
    pictures: PathLike | None = None,
    file_labels: bool = False,
    progress: Progress | bool = True,
    **settings: float,
) -> Run:
    """Train a model for each fold, and answer every post with one that saw neither it nor its duplicates.

    This is `dubio evaluate --folds`. The arguments are as in `train` and `evaluate`.
    """
    from ..training import folds as out_of_fold
    from ..training.recipe import Recipe

    recipe = Recipe.of(method, encoders, seed, settings, preset)
    choice = Choice.in_program(None, where, consistent, progress)
    dataset = choice.to_score(
        choice.with_content(Reading(data, layout or Layout(), pictures, file_labels).labelled()[0])
    )
    with reporting(progress) as report:
        run = out_of_fold.cross_validate(dataset, recipe, folds, report)
    say_unlabelled(dataset, warn)
    warn_of_failures(run.failures.to_dict())
    return _titled(run, name)


def _titled(run: Run, name: str | None) -> Run:
    return Run(run.table, run.settings | {"title": name}) if name else run
