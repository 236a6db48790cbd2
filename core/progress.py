"""How long work reports on itself."""

from collections.abc import Callable

# Called with (stage, done, total). It may raise to stop the work.
Progress = Callable[[str, int, int], None]


def silent(stage: str, done: int, total: int) -> None:
    """Report nothing."""
