"""`dubio train`."""

from argparse import Namespace

from ..evaluation.metrics import percent
from ..library.training import checkpoint_for, is_first_process, posts_to_train_on
from ..methods.base.settings import Settings
from ..training.checkpoints import Checkpoint
from ..training.remarks import remarks_on_training
from . import improve
from .common import (
    choice_of,
    reading_of,
    recipe_of,
    report_failures,
    say,
    say_columns,
    terminal_progress,
)
from .outputs import saves_trained_model


@saves_trained_model
def run(options: Namespace) -> int:
    Settings().changed(dict(options.set))
    if options.start:
        improve.check_options(options)
    choice, (whole, own) = choice_of(options), reading_of(options).labelled()
    whole = choice.with_content(whole)
    if options.start:
        return improve.run(options, whole, own.picked)
    dataset, parts = posts_to_train_on(whole, choice)
    checkpoint = _checkpoint(options)

    from ..training.trainer import train

    recipe = recipe_of(options)
    say_columns(whole)
    with terminal_progress() as progress:
        model, failures = train(dataset, recipe, parts, progress, checkpoint)
    if not is_first_process():
        return 0
    model.save(options.out)
    checkpoint.discard()
    for remark in remarks_on_training(model, recipe, dataset, parts):
        say(remark)
    print(
        f"Saved {recipe.method} to {options.out}: trained on {model.history['train_posts']:,} posts and calibrated on "
        f"{model.history['dev_posts']:,}, of which {percent(model.dev_accuracy)} were answered rightly."
    )
    return report_failures(failures)


def _checkpoint(options: Namespace) -> Checkpoint:
    checkpoint = checkpoint_for(options.out, options.resume)
    if state := checkpoint.trainer_state():
        say(f"Going on after {state.updates:,} update(s).")
    elif options.resume:
        say("There is no checkpoint yet, so training starts.")
    return checkpoint
