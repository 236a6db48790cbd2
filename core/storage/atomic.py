"""Files and folders that are written whole or not at all."""

import os
import shutil
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from ..errors import DubioError

DRAFTS = ".dubio-*.tmp"
OPEN_FILES_BLOCK = os.name == "nt"
PATIENCE = 5.0  # seconds


def patiently[T](action: Callable[[], T]) -> T:
    """Windows refuses to replace a file while another process reads it, and the reverse. Both are over in a moment."""
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            return action()
        except PermissionError:
            if not OPEN_FILES_BLOCK or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def real_path(path: Path) -> Path:
    """Where a write to `path` lands: past every symbolic link and `..`, whether or not anything is there yet."""
    return Path(os.path.realpath(path))


@contextmanager
def refusing_failure(path: Path) -> Iterator[None]:
    """Turn the system's errors into a refusal that names `path`."""
    try:
        yield
    except OSError as error:
        raise DubioError(f"Cannot write {path}: {error.strerror or error}.") from error


@contextmanager
def draft_in(parent: Path) -> Iterator[Path]:
    """Yield a path in a hidden folder in `parent`, so that moving it into place is one rename."""
    folder = parent / DRAFTS.replace("*", uuid.uuid4().hex)
    try:
        folder.mkdir(parents=True)
        yield folder / "draft"
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _written_through(path: Path) -> Iterator[BinaryIO]:
    with path.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def _copy_access(old: Path, new: Path) -> None:
    """As far as the user's rights and the file system allow: a FAT stick has neither owners nor modes."""
    if not old.exists():
        return
    if hasattr(os, "chown"):
        status = old.stat()
        with suppress(OSError):
            os.chown(new, -1, status.st_gid)
            os.chown(new, status.st_uid, -1)
    with suppress(OSError):
        shutil.copymode(old, new)


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """A file that replaces `path` once it is whole. After a kill or a full disk, the earlier one is still there.

    The new file has the earlier one's owner and mode from its first byte, and a symbolic link stays a link.
    """
    target = real_path(path)
    with refusing_failure(path), draft_in(target.parent) as draft:
        with _written_through(draft) as file:
            _copy_access(target, draft)
            yield file
        patiently(lambda: draft.replace(target))


def write_file(path: Path, data: bytes) -> None:
    with writing(path) as file:
        file.write(data)


def require_free(folder: Path) -> None:
    """Refuse a place that holds anything but the drafts that a kill left."""
    target = real_path(folder)
    if not os.path.lexists(target):
        return
    with refusing_failure(folder):
        if not target.is_dir() or any(not entry.match(DRAFTS) for entry in target.iterdir()):
            raise DubioError(f"{folder} already exists. Choose a new folder, or remove this one first.")


def write_folder(folder: Path, files: dict[str, bytes] | Iterable[tuple[str, bytes]]) -> None:
    """Create `folder` with all of `files` or not at all. Never overwrites.

    An empty folder that exists is kept, since it may be a mount point or someone's working directory. The files
    then move in one by one once all are written, so the one that marks the folder as finished should come last.
    """
    require_free(folder)
    target = real_path(folder)
    exists = os.path.isdir(target)
    with refusing_failure(folder), draft_in(target if exists else target.parent) as draft:
        draft.mkdir()
        entries: dict[str, None] = {}
        for name, data in files.items() if isinstance(files, dict) else files:
            entries[name.partition("/")[0]] = None
            (draft / name).parent.mkdir(exist_ok=True)
            with _written_through(draft / name) as file:
                file.write(data)
        moves = {draft / name: target / name for name in entries} if exists else {draft: target}
        for old, new in moves.items():
            patiently(partial(old.rename, new))
