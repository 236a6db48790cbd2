"""JSON records that name their kind and format version."""

import json
from pathlib import Path
from typing import Any

from ..errors import DamagedFile, DubioError
from .atomic import patiently
from .migrations import MIGRATIONS

FORMAT_VERSIONS = {
    "model": 3,
    "checkpoint": 2,
    "run": 2,
    "results": 2,
    "training": 2,
    "notes": 2,
    "audit": 1,
    "deck": 1,
    "history": 1,
    "sources": 2,
    "counts": 1,
    "cache": 1,
    "backend": 1,
}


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
        raise DamagedFile(f"{origin} is damaged: it is not a dubio {kind} file.") from error
    if name != f"dubio-{kind}":
        raise DubioError(f"{origin} is not a dubio {kind} file.")
    if version > FORMAT_VERSIONS[kind]:
        raise DubioError(
            f"{origin} was saved by a newer dubio ({kind} format {version}; this release reads "
            f"up to {FORMAT_VERSIONS[kind]}). Upgrade dubio to open it."
        )
    try:
        for old in range(max(1, version), FORMAT_VERSIONS[kind]):
            MIGRATIONS[kind, old](record)
    except (KeyError, TypeError, AttributeError) as error:
        raise DubioError(f"{origin} is damaged: it lacks a part of a dubio {kind} file.") from error
    return record


def read_record(kind: str, path: Path) -> dict[str, Any]:
    """The content of the record at `path`."""
    try:
        return parse_record(kind, patiently(path.read_bytes), path)
    except OSError as error:
        raise DubioError(f"Cannot read {path}: {error.strerror}.") from error
