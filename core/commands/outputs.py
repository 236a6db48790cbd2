"""What every command with `--out` does first: check the place, lock it, and outlast a closed pipe."""

import errno
import functools
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, TextIO, cast

from ..storage.outputs import claimed, require_new_folder, require_replaceable

Command = Callable[[Namespace], int]


class _Unbreakable:
    """A stream that discards its text once its reader has gone, as in `| head`."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._tolerating_closure():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._tolerating_closure():
            self._stream.flush()

    @contextmanager
    def _tolerating_closure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # the second is Windows' word for it
                raise
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())


@contextmanager
def outlasting_pipes() -> Iterator[None]:
    """For work that saves its result, and so is still worth finishing when nobody reads what it prints."""
    out, err = (cast(TextIO, _Unbreakable(stream)) for stream in (sys.stdout, sys.stderr))
    with redirect_stdout(out), redirect_stderr(err):
        yield
        out.flush()


def saving(
    check: Callable[[Path], None], shared_by_ranks: bool = False, option: str = "out"
) -> Callable[[Command], Command]:
    """Decorates a command. `check` refuses a path in `option` that it could not write, and runs under the lock.

    With `shared_by_ranks`, only the first of the processes that `accelerate launch` starts takes it, since only
    that one saves.
    """

    def decorate(run: Command) -> Command:
        @functools.wraps(run)
        def guarded(options: Namespace) -> int:
            if (path := getattr(options, option)) is None:
                return run(options)
            if shared_by_ranks and int(os.environ.get("RANK", 0)):
                return run(options)
            with claimed(path), outlasting_pipes():
                check(path)
                return run(options)

        return guarded

    return decorate


saves_file = saving(require_replaceable)
saves_slide = saving(require_replaceable, option="slide")
saves_folder = saving(require_new_folder)
saves_trained_model = saving(require_new_folder, shared_by_ranks=True)
