"""A JSON record that several sessions and processes may change."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from ..errors import DubioError
from ..storage.atomic import write_file
from ..storage.records import dump_record, read_record


def load(kind: str, path: Path) -> dict[str, Any]:
    return read_record(kind, path) if path.exists() else {}


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep others from changing the record."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            yield
    except OSError as error:
        raise DubioError(f"Cannot write {path}: {error.strerror}.") from error


@contextmanager
def changing(kind: str, path: Path, read: Callable[[str, Path], dict[str, Any]] = load) -> Iterator[dict[str, Any]]:
    """Yield the record under a lock, then save it. A damaged or newer file is refused, never replaced."""
    with locked(path):
        yield (record := read(kind, path))
        write_file(path, dump_record(kind, record))
