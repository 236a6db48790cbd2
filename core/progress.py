"""How long work reports on itself."""

from collections.abc import Callable

# Called with (stage, done, total). It may raise to stop the work.
Progress = Callable[[str, int, int], None]


def silent(stage: str, done: int, total: int) -> None:
    """Report nothing."""


def part_of(progress: Progress, stage: str, start: int, size: int, total: int, inner: str | None = None) -> Progress:
    """For a task that is the stretch of `size` from `start` in a larger `stage`.

    Its stage `inner`, by default of the same name, is scaled into that stretch. Its other stages pass as they are.
    """

    def report(own: str, done: int, own_total: int) -> None:
        if own == (inner or stage):
            progress(stage, start + size * done // max(1, own_total), total)
        else:
            progress(own, done, own_total)

    return report
