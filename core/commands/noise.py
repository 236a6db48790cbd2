"""`dubio noise`."""

import shlex
from argparse import Namespace

from ..data.damaged import TABLE, write_damaged
from ..data.noise import Noise
from ..data.splits import with_split_texts
from .common import report_failures, say, say_columns, terminal_progress
from .outputs import saves_folder
from .scoring import noise_of, posts_to_score, read_with_any_labels


def _options_of(noise: Noise) -> list[str]:
    options = ["--noise", noise.kind, "--epsilon", f"{noise.epsilon:g}"]
    if noise.seed:
        options += ["--seed", str(noise.seed)]
    return [*options, "--wrap"] if noise.wrap else options


@saves_folder
def run(options: Namespace) -> int:
    noise = noise_of(options)
    assert noise is not None
    dataset = with_split_texts(read_with_any_labels(options), options.splits)
    dataset.require_content()
    dataset = posts_to_score(dataset, options)
    say_columns(dataset)
    with terminal_progress() as progress:
        failures = write_damaged(dataset, noise, options.out, progress)
    say(f"{len(dataset) - len(failures):,} posts are saved as {options.out / TABLE}.")
    scoring = shlex.join(["dubio", "evaluate", str(options.data), "--predictions", "FILE", *_options_of(noise)])
    say(f"To put your model's predictions for them on the noise curves, run: {scoring} --name MODEL")
    return report_failures(failures)
