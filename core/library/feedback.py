"""What work says while it runs: on standard error for a command, and as warnings for a program."""

import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from types import FrameType
from typing import Any

from ..data.dataset import Dataset
from ..errors import DubioWarning
from ..progress import Progress, Stage, silent
from ..training.remarks import remarks_on_unlabelled

Say = Callable[[str], None]

_CORE = Path(__file__).parents[1]


def unsaid(message: str) -> None:
    """For what a program need not be told, because it asked for just that."""


def warn(message: str) -> None:
    """A DubioWarning that points at the caller's own line."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and Path(frame.f_code.co_filename).is_relative_to(_CORE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, DubioWarning, stacklevel=level)


def warn_of_failures(failures: Mapping[Any, str]) -> None:
    if failures:
        key, cause = next(iter(failures.items()))
        warn(f"{len(failures):,} post(s) could not be read, and are left out. The first is {key}: {cause}")


def say_unlabelled(dataset: Dataset, say: Say) -> None:
    for remark in remarks_on_unlabelled(dataset):
        say(remark)


def reporting(progress: Progress | bool) -> AbstractContextManager[Progress]:
    """True draws bars, False nothing, and a function is called as it is."""
    if progress is True:
        return terminal_progress()
    return nullcontext(progress or silent)


def _delay_of(stage: Stage) -> int:
    """The seconds before a stage's bar shows. A log file gets a bar only for really long work."""
    if stage.is_setup:
        return 0
    return 2 if sys.stderr.isatty() else 30


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """One bar per stage on standard error. Stages that end at once draw nothing."""
    from tqdm import tqdm

    bars: dict[Stage, Any] = {}

    def report(stage: Stage, done: int, total: int) -> None:
        if stage not in bars:
            close()
            delay = _delay_of(stage)
            bars[stage] = tqdm(
                desc=stage.label, total=total, unit="", delay=delay, mininterval=0.2 + delay / 3, leave=False
            )
        bars[stage].total = total
        bars[stage].update(done - bars[stage].n)

    def close() -> None:
        while bars:
            bars.popitem()[1].close()

    try:
        yield report
    finally:
        close()
