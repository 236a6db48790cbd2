"""How a record of an older format version becomes one of the next. Each changes the record in place."""

from collections.abc import Callable
from typing import Any


def _model_from_1(card: dict[str, Any]) -> None:
    """The method that version 1 calls `dubio` is `soft-huc`, and `fusion` replaces a switch."""
    if card.get("method") == "dubio":
        card["method"] = "soft-huc"
    card["fusion"] = "soft" if card.pop("soft_fusion", False) else "ulf"


def _notes_from_1(record: dict[str, Any]) -> None:
    """Version 1 has one file for all data sets of a name, and does not say which of them a note is on."""
    record["data"] = None


def _sources_from_1(record: dict[str, Any]) -> None:
    """Version 2 adds a layout's `header_row`, which may be absent. Earlier releases cannot read it."""


MIGRATIONS: dict[tuple[str, int], Callable[[dict[str, Any]], None]] = {
    ("model", 1): _model_from_1,
    ("notes", 1): _notes_from_1,
    ("sources", 1): _sources_from_1,
}
