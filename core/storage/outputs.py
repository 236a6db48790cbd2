"""The files and folders that a user names for results: checked before the work, and held until it ends."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import DubioError
from .atomic import draft_in, real_path, refusing_failure, require_free


def require_writable_folder(folder: Path) -> None:
    """Make the folder if need be, and try writing in it: permissions alone do not tell of a read-only disk."""
    with refusing_failure(folder), draft_in(real_path(folder)):
        pass


def require_new_folder(folder: Path) -> None:
    require_free(folder)
    if real_path(folder).is_dir():
        require_writable_folder(folder)


def require_replaceable(file: Path) -> None:
    """Refuse what a new file must not or cannot replace, such as a device, or a workbook that is open in Excel."""
    target = real_path(file)
    if not os.path.lexists(target):
        return
    if target.is_dir():
        raise DubioError(f"{file} is a folder. Give the name of a file.")
    if not target.is_file():
        raise DubioError(f"{file} is not an ordinary file. Choose another name.")
    with refusing_failure(file):
        target.open("r+b").close()


def require_not_input(file: Path, inputs: Iterable[Path | None]) -> None:
    """Refuse an output that is one of `inputs` under any name. They are only gone through if it exists."""
    target = real_path(file)
    if not os.path.exists(target):
        return
    for path in inputs:
        if path and os.path.exists(path) and target.samefile(path):
            raise DubioError(f"{file} is an input file. Choose another name for the output.")


@contextmanager
def claimed(path: Path, wait: bool = False) -> Iterator[None]:
    """Keep other commands from writing `path`, and the unfinished work beside it. If one is, refuse or `wait`.

    The lock is a hidden file there, so making it also shows that the place can be written. The system frees it
    however the process ends.
    """
    target = real_path(path)
    lock_file = target.parent / f".{target.name}.dubio-lock"
    with ExitStack() as undo:
        with refusing_failure(path):
            for parent in reversed(target.parents):
                if not parent.exists():
                    parent.mkdir(exist_ok=True)
                    undo.callback(_remove_if_empty, parent)
            try:
                undo.enter_context(FileLock(lock_file, timeout=-1 if wait else 0))
            except Timeout as error:
                raise DubioError(
                    f"Another dubio command is writing {path}. Wait for it to end, or choose another name."
                ) from error
        undo.callback(_remove_lock_file, lock_file)
        yield


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _remove_lock_file(path: Path) -> None:
    """While it is still held, so that nobody else's goes. filelock starts again if its file is deleted under it."""
    with suppress(OSError):  # Windows deletes no open file, and filelock removes it there
        path.unlink()
