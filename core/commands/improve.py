"""`dubio train --from`."""

from argparse import Namespace

from ..data.dataset import Dataset
from ..errors import DubioError
from ..evaluation.gain import Improvement, gains_table
from ..inference.catalog import read_card
from .common import choice_of, printable, report_failures, say, say_columns, terminal_progress

_FOR_NEW_MODELS = ("method", "encoders", "preset", "set", "resume")


def check_options(options: Namespace) -> None:
    if given := [f"--{name}" for name in _FOR_NEW_MODELS if getattr(options, name)]:
        raise DubioError(f"--from keeps that model's method and encoders, and has no settings. Leave out {given[0]}.")
    read_card(options.start)


def run(options: Namespace, whole: Dataset, picked: list[str]) -> int:
    """`picked` are the keys of the posts that the user chose to label."""
    dataset = choice_of(options).to_improve_on(whole)

    from ..training.improvement import improve, teaching

    unlabelled = len(dataset) - len(teaching(dataset))
    say_columns(whole)
    with terminal_progress() as progress:
        model, failures = improve(options.start, dataset, picked, options.seed, progress)
    model.save(options.out)
    if unlabelled:
        say(f"Left out {unlabelled:,} post(s) without a label.")
    result = Improvement.of(model.history)
    print(f"Saved to {options.out}: {printable(result.start)}, improved with the labels of {result.labels:,} posts.")
    if result.gains:
        print(f"\n{gains_table(result.gains).set_index('Labels').T.to_string()}\n")
    print("\n".join(result.remarks()))
    return report_failures(failures)
