"""`dubio train`."""

import os
from argparse import Namespace

from ..data.splits import read_splits, with_split_texts
from ..errors import DubioError
from ..evaluation.metrics import percent
from ..methods.base.settings import Settings
from ..training.checkpoints import Checkpoint
from . import improve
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
from .outputs import saves_trained_model


@saves_trained_model
def run(options: Namespace) -> int:
    Settings().changed(dict(options.set))
    if options.start:
        improve.check_options(options)
    whole, own = read_labelled(options)
    whole = with_split_texts(whole, options.splits)
    whole.require_content()
    if options.start:
        return improve.run(options, whole, own.picked)
    whole.require_labels()
    parts = read_splits(options.splits, whole) if options.splits else None
    dataset, checkpoint = selected(whole, options), _checkpoint(options)

    from ..methods.registry import get_method
    from ..training.trainer import train

    recipe = recipe_of(options)
    get_method(recipe.method)  # refuses an unknown one
    say_columns(whole)
    with terminal_progress() as progress:
        model, failures = train(dataset, recipe, parts, progress, checkpoint)
    if int(os.environ.get("RANK", 0)):  # of the processes that `accelerate launch` starts, the first one saves
        return 0
    model.save(options.out)
    checkpoint.discard()
    report_unlabelled(dataset if parts is None else dataset.where(parts[dataset.frame.index] != ""))
    if model.history["encoders"] != recipe.pair:
        say("The text adapter has learned from these texts, so it was left out.")
    print(
        f"Saved {recipe.method} to {options.out}: trained on {model.history['train_posts']:,} posts and calibrated on "
        f"{model.history['dev_posts']:,}, of which {percent(model.dev_accuracy)} were answered rightly."
    )
    return report_failures(failures)


def _checkpoint(options: Namespace) -> Checkpoint:
    """The checkpoint beside `--out`. Only --resume may use one that exists, and nothing discards it unasked."""
    checkpoint = Checkpoint.beside(options.out)
    state = checkpoint.trainer_state()
    if state and not options.resume:
        raise DubioError(
            f"{checkpoint.path} holds a training that stopped after {state.updates:,} update(s). "
            "Add --resume to go on, or delete that file to start again."
        )
    if state:
        say(f"Going on after {state.updates:,} update(s).")
    elif options.resume:
        say("There is no checkpoint yet, so training starts.")
    return checkpoint
