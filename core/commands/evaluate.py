"""`dubio evaluate`."""

import json
from argparse import Namespace

from ..data.noise import Noise
from ..data.splits import read_splits, with_split_texts
from ..errors import DubioError
from ..evaluation.evaluate import Evaluation
from ..evaluation.metrics import decimal, percent
from ..evaluation.runs import RunStore
from ..inference.catalog import DEFAULT, read_card
from ..storage.outputs import require_writable_folder
from ..storage.paths import data_home
from .common import (
    read_labelled,
    recipe_of,
    report_failures,
    report_unlabelled,
    say,
    say_columns,
    selected,
    terminal_progress,
)
from .outputs import outlasting_pipes


def _check(options: Namespace) -> None:
    if options.folds is not None and (options.model or options.splits or options.noise):
        raise DubioError("--folds trains its own models on clean posts, so it takes no --model, --splits or --noise.")
    if options.folds is None and (options.method or options.encoders or options.preset or options.set):
        raise DubioError(
            "--method, --encoders, --preset and --set go with --folds. To score a trained model, give --model."
        )
    if (options.noise is None) != (options.epsilon is None):
        raise DubioError("--noise and --epsilon go together.")
    if options.wrap and options.noise != "gaussian":
        raise DubioError("--wrap goes with --noise gaussian.")
    read_card(options.model or DEFAULT)


@outlasting_pipes()
def run(options: Namespace) -> int:
    _check(options)
    store = RunStore(data_home() / "runs")
    require_writable_folder(store.folder)
    noise = Noise(options.noise, options.epsilon, options.seed, options.wrap) if options.noise else None
    dataset = with_split_texts(read_labelled(options)[0], options.splits)
    dataset.require_content()
    if options.splits:
        dataset = dataset.where(read_splits(options.splits, dataset) == "test")
    dataset = selected(dataset, options)
    dataset.require_labels()
    say_columns(dataset)
    with terminal_progress() as progress:
        if options.folds is None:
            result = Evaluation(options.model or DEFAULT, noise).run(dataset, progress)
        else:
            from ..training.folds import cross_validate

            result = cross_validate(dataset, recipe_of(options), options.folds, progress)
    scores = result.scores()
    if options.json:
        print(json.dumps(scores))
    else:
        print(
            f"Posts scored   {scores['posts']:,} ({scores['seen_in_training']:,} more were seen in training, "
            "and left out)"
        )
        print(f"Accuracy       {percent(scores['accuracy'])}")
        print(f"Weighted F1    {percent(scores['weighted_f1'])}")
        print(f"UCE of risk    {percent(scores['risk_uce'])}")
        print(f"UCE of u       {percent(scores['uce'])}")
        print(f"Error AUROC    {decimal(scores['error_auroc'])}")
        print(
            f"Label sets     hold the truth {percent(scores['coverage'])}, mean size {decimal(scores['mean_set_size'])}"
        )
    report_unlabelled(dataset)
    say(f"The run is saved as {store.save(dataset, result)}")
    return report_failures(result.failures.to_dict())
