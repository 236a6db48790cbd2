"""Files and folders that are written whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ..errors import DubioError


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    """Yield a path in a hidden folder beside `path`, so that moving it into place is one rename."""
    folder = path.parent / f".dubio-{uuid.uuid4().hex}.tmp"
    try:
        folder.mkdir(parents=True)
        yield folder / "draft"
    except OSError as error:
        raise DubioError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _written_through(path: Path) -> Iterator[BinaryIO]:
    with path.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """A file that replaces `path` once it is whole. After a kill or a full disk, the earlier one is still there."""
    with _draft_of(path) as draft:
        with _written_through(draft) as file:
            yield file
        draft.replace(path)


def write_file(path: Path, data: bytes) -> None:
    with writing(path) as file:
        file.write(data)


def require_free(folder: Path) -> None:
    """Refuse a place that already holds something."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise DubioError(f"{folder} already exists. Choose a new folder, or remove this one first.")


def write_folder(folder: Path, files: dict[str, bytes]) -> None:
    """Create `folder` with all of `files` or not at all. Never overwrites."""
    require_free(folder)
    with _draft_of(folder) as draft:
        draft.mkdir()
        for name, data in files.items():
            with _written_through(draft / name) as file:
                file.write(data)
        if folder.exists():
            folder.rmdir()  # Windows does not rename onto an empty folder
        draft.rename(folder)
