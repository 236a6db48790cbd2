"""`dubio train`."""

from argparse import Namespace

from ..data.splits import read_splits
from ..evaluation.metrics import percent
from ..storage import require_free
from .common import read_data, recipe_of, report_failures, report_unlabelled, selected, terminal_progress


def run(options: Namespace) -> int:
    require_free(options.out)
    whole = read_data(options)
    whole.require_content()
    whole.require_labels()
    parts = read_splits(options.splits, whole) if options.splits else None
    dataset = selected(whole, options)

    from ..training.trainer import train

    recipe = recipe_of(options)
    with terminal_progress() as progress:
        model, failures = train(dataset, recipe, parts, progress)
    model.save(options.out)
    report_unlabelled(dataset if parts is None else dataset.where(parts[dataset.frame.index] != ""))
    history = model.history
    print(
        f"Saved {recipe.method} to {options.out}: trained on {history['train_posts']:,} posts and calibrated on "
        f"{history['dev_posts']:,}, of which {percent(history['epochs'][-1]['dev_accuracy'])} were answered rightly."
    )
    return report_failures(failures)
