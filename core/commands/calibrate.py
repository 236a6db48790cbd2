"""`dubio calibrate`."""

from argparse import Namespace

from ..inference.catalog import DEFAULT
from .common import reading_of, report_failures, report_unlabelled, say, say_columns, selected, terminal_progress
from .outputs import saves_folder


@saves_folder
def run(options: Namespace) -> int:
    whole, own = reading_of(options).labelled()
    dataset = selected(whole, options)
    is_picked = dataset.frame.index.isin(own.picked)
    if is_picked.any():
        say(f"Left out {is_picked.sum():,} post(s) that you picked to label. An audit is a fair sample, and counts.")
        dataset = dataset.where(~is_picked)

    from ..inference.saved import Model
    from ..training.trainer import recalibrate

    say_columns(dataset)
    with terminal_progress() as progress:
        model, failures = recalibrate(Model.load(options.model or DEFAULT), dataset, progress)
    model.save(options.out)
    report_unlabelled(dataset)
    used = model.history["dev_posts"]
    if seen := len(dataset.labelled()) - len(failures) - used:
        say(f"Left out {seen:,} post(s) that the model has seen.")
    print(f"Saved to {options.out}: calibrated on {used:,} posts.")
    return report_failures(failures)
