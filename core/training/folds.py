"""Out-of-fold predictions: each post is answered by a model that saw neither it nor its duplicates."""

from dataclasses import asdict
from numbers import Integral

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.fingerprints import dataset_prints
from ..data.splits import duplicate_groups, group_split
from ..encoders.features import was_learned
from ..encoders.precision import detect_backend
from ..encoders.registry import release_tuned
from ..errors import DubioError
from ..evaluation.runs import Run
from ..inference.predictor import Predictor
from ..progress import TRAINING, Progress, Stage, part_of, silent
from .examples import encode_examples
from .opposite import OppositePosts
from .recipe import Recipe
from .trainer import train_on, usable

TRAINING_FOLDS = Stage("Training folds (%)")


def cross_validate(dataset: Dataset, recipe: Recipe, folds: int, progress: Progress = silent) -> Run:
    """Each fold's model trains on 8/9 of the other folds, and is calibrated on the rest of them."""
    copies, labelled = recipe.settings.noisy_copies, usable(dataset)
    recipe = recipe.fair_on(labelled)
    keys, prints = labelled.frame.index, dataset_prints(labelled, progress)
    groups = duplicate_groups(labelled, prints)
    if not isinstance(folds, Integral) or not 2 <= folds <= len(np.unique(groups)):
        raise DubioError(f"The folds must number from 2 to {len(np.unique(groups)):,}, the count of distinct posts.")
    examples = encode_examples(labelled, recipe.views, copies, keys, progress)
    fold_of, tables = group_split(groups, [1] * folds, recipe.seed), []
    opposite = OppositePosts.of(dataset)
    for fold in range(folds):
        report = part_of(progress, TRAINING_FOLDS, 100 * fold // folds, 100 // folds, 100, TRAINING)
        rest = fold_of != fold
        is_dev = group_split(groups[rest], (8, 1), recipe.seed) == 1
        train, dev = keys[rest][~is_dev], keys[rest][is_dev]
        model = train_on(examples, train, dev, recipe, prints[rest], dataset.name, report, opposite=opposite)
        tables.append(Predictor(model).table(labelled.posts(keys[~rest])).set_axis(keys[~rest]))
        release_tuned(view.encoder for view in model.method.views.values())
    about = {
        "title": f"{recipe.method}, {folds} folds",
        "folds": int(folds),
        "method": recipe.method,
        "seed": recipe.seed,
    }
    if recipe.changes or recipe.preset:
        about["settings"] = asdict(recipe.settings)
    about |= {"encoders": recipe.pair, "backend": detect_backend()}
    seen = was_learned(labelled.frame["text"].tolist(), recipe.views)  # no fold can hold these out
    return Run.of(dataset, pd.concat(tables).loc[keys].assign(seen=seen), about)
