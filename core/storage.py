"""Where user data lives, and how it is written: atomically and with a format version."""

import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import platformdirs

from .errors import DubioError
from .migrations import MIGRATIONS

ROOT = Path(__file__).resolve().parents[1]
ASSETS = ROOT / "assets"

FORMAT_VERSIONS = {
    "model": 2,
    "checkpoint": 1,
    "run": 1,
    "results": 1,
    "training": 1,
    "notes": 1,
    "sources": 1,
    "counts": 1,
    "cache": 1,
}


def data_home() -> Path:
    """The folder for runs, notes and uploads."""
    return Path(os.environ.get("DUBIO_HOME") or platformdirs.user_data_dir("dubio", appauthor=False))


def cache_home() -> Path:
    """The folder for what can be computed again."""
    if os.environ.get("DUBIO_HOME"):
        return data_home() / "cache"
    return platformdirs.user_cache_path("dubio", appauthor=False)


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


def dump_record(kind: str, content: dict[str, Any]) -> bytes:
    """`content` as JSON, stamped with the current format version of `kind`."""
    record = {"format": f"dubio-{kind}", "format_version": FORMAT_VERSIONS[kind], **content}
    return (json.dumps(record, indent=1, allow_nan=False) + "\n").encode()


def parse_record(kind: str, data: bytes, origin: Path) -> dict[str, Any]:
    """The content of a record made by `dump_record`. Refuses a damaged one, and one from a newer release."""
    try:
        record: dict[str, Any] = json.loads(data)
        name, version = record.pop("format"), int(record.pop("format_version"))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise DubioError(f"{origin} is damaged: it is not a dubio {kind} file.") from error
    if name != f"dubio-{kind}":
        raise DubioError(f"{origin} is not a dubio {kind} file.")
    if version > FORMAT_VERSIONS[kind]:
        raise DubioError(
            f"{origin} was saved by a newer dubio ({kind} format {version}; this release reads "
            f"up to {FORMAT_VERSIONS[kind]}). Upgrade dubio to open it."
        )
    for old in range(max(1, version), FORMAT_VERSIONS[kind]):
        MIGRATIONS[kind, old](record)
    return record


def read_record(kind: str, path: Path) -> dict[str, Any]:
    """The content of the record at `path`."""
    try:
        return parse_record(kind, path.read_bytes(), path)
    except OSError as error:
        raise DubioError(f"Cannot read {path}: {error.strerror}.") from error
