"""`dubio noise`."""

import shlex
from argparse import Namespace

from ..data.damaged import TABLE, write_damaged
from ..data.noise import Noise
from ..errors import DubioError
from .common import choice_of, reading_of, report_failures, say, say_columns, terminal_progress
from .outputs import saves_folder


def noise_of(options: Namespace) -> Noise | None:
    if (options.noise is None) != (options.epsilon is None):
        raise DubioError("--noise and --epsilon go together.")
    if options.wrap and options.noise != "gaussian":
        raise DubioError("--wrap goes with --noise gaussian.")
    return Noise(options.noise, options.epsilon, options.seed, options.wrap) if options.noise else None


def _options_of(noise: Noise) -> list[str]:
    options = ["--noise", noise.kind, "--epsilon", f"{noise.epsilon:g}"]
    if noise.seed:
        options += ["--seed", str(noise.seed)]
    return [*options, "--wrap"] if noise.wrap else options


@saves_folder
def run(options: Namespace) -> int:
    noise = noise_of(options)
    assert noise is not None
    choice = choice_of(options)
    dataset = choice.to_score(choice.with_content(reading_of(options).with_any_labels()))
    say_columns(dataset)
    with terminal_progress() as progress:
        failures = write_damaged(dataset, noise, options.out, progress)
    say(f"{len(dataset) - len(failures):,} posts are saved as {options.out / TABLE}.")
    scoring = shlex.join(["dubio", "evaluate", str(options.data), "--predictions", "FILE", *_options_of(noise)])
    say(f"To put your model's predictions for them on the noise curves, run: {scoring} --name MODEL")
    return report_failures(failures)
