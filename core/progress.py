"""How long work reports on itself."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Stage:
    """A step of long work. Code tells stages apart by identity, so a label can be reworded freely.

    Attributes:
        label: What the user reads beside the progress bar.
        is_setup: Whether it is a download or a conversion. Nobody expects that wait, so its bar shows at once.
    """

    label: str
    is_setup: bool = False


ENCODING_TEXTS = Stage("Encoding texts")
ENCODING_PICTURES = Stage("Encoding pictures")
READING_PICTURES = Stage("Reading the words in pictures")
PREDICTING = Stage("Predicting")
TRAINING = Stage("Training")
LOADING_TORCH = Stage("Loading PyTorch")


class Stopped(BaseException):
    """Raised by a progress report to stop the work. It is no Exception, so that nothing on the way swallows it."""


# Called with (stage, done, total). It may raise to stop the work.
Progress = Callable[[Stage, int, int], None]


def silent(stage: Stage, done: int, total: int) -> None:
    """Report nothing."""


def part_of(progress: Progress, outer: Stage, start: int, size: int, total: int, inner: Stage) -> Progress:
    """Report a subtask's stage `inner` as the steps from `start` to `start + size` of the `total` in `outer`.

    The subtask's other stages pass as they are.
    """

    def report(stage: Stage, done: int, inner_total: int) -> None:
        if stage is inner:
            progress(outer, start + size * done // max(1, inner_total), total)
        else:
            progress(stage, done, inner_total)

    return report


def without(progress: Progress, hidden: Stage) -> Progress:
    """Report every stage but `hidden`."""

    def report(stage: Stage, done: int, total: int) -> None:
        if stage is not hidden:
            progress(stage, done, total)

    return report
