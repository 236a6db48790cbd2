"""`dubio evaluate`."""

import json
from argparse import Namespace
from functools import partial

from ..errors import DubioError
from ..evaluation.evaluate import Evaluation
from ..evaluation.metrics import decimal, percent
from ..evaluation.runs import Run, RunStore
from ..inference.catalog import DEFAULT, read_card
from ..storage.outputs import require_writable_folder
from ..storage.paths import data_home
from .common import (
    choice_of,
    reading_of,
    recipe_of,
    report_failures,
    report_unlabelled,
    say,
    say_columns,
    terminal_progress,
)
from .noise import noise_of
from .outputs import outlasting_pipes


def _check(options: Namespace) -> None:
    has_recipe = options.method or options.encoders or options.preset or options.set
    if options.predictions:
        if options.model or options.folds is not None or has_recipe:
            raise DubioError("--predictions scores a file, so it takes no --model, --folds or options for training.")
        return
    if options.data is None:
        raise DubioError("Give DATA to score a model on, or --predictions FILE. See `dubio evaluate --help`.")
    if options.name:
        raise DubioError("--name goes with --predictions.")
    if options.folds is not None and (options.model or options.splits or options.noise):
        raise DubioError("--folds trains its own models on clean posts, so it takes no --model, --splits or --noise.")
    if options.folds is None and has_recipe:
        raise DubioError(
            "--method, --encoders, --preset and --set go with --folds. To score a trained model, give --model."
        )
    read_card(options.model or DEFAULT)


def _print_scores(result: Run, as_json: bool) -> None:
    scores = result.scores()
    if as_json:
        print(json.dumps(scores))
        return
    seen = f" ({scores['seen_in_training']:,} more were seen in training, and left out)"
    print(f"Posts scored   {scores['posts']:,}{'' if result.is_outside and not scores['seen_in_training'] else seen}")
    print(f"Accuracy       {percent(scores['accuracy'])}")
    print(f"Weighted F1    {percent(scores['weighted_f1'])}")
    print(f"UCE of risk    {percent(scores['risk_uce'])}")
    print(f"UCE of u       {percent(scores['uce'])}")
    print(f"Error AUROC    {decimal(scores['error_auroc'])}")
    if not result.is_outside or scores["coverage"] is not None:
        print(
            f"Label sets     hold the truth {percent(scores['coverage'])}, mean size {decimal(scores['mean_set_size'])}"
        )


def _score_predictions(options: Namespace) -> int:
    from . import outside

    failures = outside.score(options, partial(_print_scores, as_json=options.json)).failures
    if len(failures):
        say(f"{len(failures):,} row(s) have no numbers, such as that of the post {failures.index[0]}.")
    return 1 if len(failures) else 0


@outlasting_pipes()
def run(options: Namespace) -> int:
    _check(options)
    noise = noise_of(options)
    store = RunStore(data_home() / "runs")
    require_writable_folder(store.folder)
    if options.predictions:
        return _score_predictions(options)
    choice = choice_of(options)
    dataset = choice.to_score(choice.with_content(reading_of(options).labelled()[0]))
    dataset.require_labels()
    say_columns(dataset)
    with terminal_progress() as progress:
        if options.folds is None:
            result = Evaluation(options.model or DEFAULT, noise).run(dataset, progress)
        else:
            from ..training.folds import cross_validate

            result = cross_validate(dataset, recipe_of(options), options.folds, progress)
    _print_scores(result, options.json)
    report_unlabelled(dataset)
    say(f"The run is saved as {store.save(dataset, result)}")
    return report_failures(result.failures.to_dict())
