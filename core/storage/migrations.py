"""How a record of an older format version becomes one of the next. Each changes the record in place."""

from collections.abc import Callable
from typing import Any

_LATER_SETTINGS = {"text_rate": 1.0, "probe_first": False}  # with the values that dubio 0.3 trained at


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


def _rename_defaults(record: dict[str, Any]) -> None:
    """What dubio 0.3 calls the method `dubio` is `belief`, and its `default` encoders are `english`."""
    if record.get("method") == "dubio":
        record["method"] = "belief"
    if str(record.get("encoders")).startswith("default"):
        record["encoders"] = record["encoders"].replace("default", "english")


def _model_from_2(card: dict[str, Any]) -> None:
    """No such model reads the words in pictures, or estimates the chance of opposite labels."""
    _rename_defaults(card)
    _rename_defaults(card["history"])
    for view in card["views"].values():
        view["words_in"] = None
    card["opposite"] = None


def _checkpoint_from_1(state: dict[str, Any]) -> None:
    _rename_defaults(state["identity"])
    state["identity"]["settings"] |= _LATER_SETTINGS


def _results_from_1(about: dict[str, Any]) -> None:
    """One seed's answers have settings. Their `paper` encoders frame pictures otherwise than today's."""
    _rename_defaults(about)
    if "settings" in about:
        about["settings"] |= _LATER_SETTINGS
        about["networks"] = "those of dubio 0.3"


def _run_from_1(settings: dict[str, Any]) -> None:
    """Only a run of folds names its method, which its title starts with."""
    if settings.get("method") == "dubio":
        settings["title"] = settings["title"].replace("dubio", "belief", 1)
    _rename_defaults(settings)


def _training_from_1(record: dict[str, Any]) -> None:
    """A training's order holds its recipe, and its status does not."""
    if "recipe" in record:
        _rename_defaults(record["recipe"])


MIGRATIONS: dict[tuple[str, int], Callable[[dict[str, Any]], None]] = {
    ("model", 1): _model_from_1,
    ("notes", 1): _notes_from_1,
    ("sources", 1): _sources_from_1,
    ("model", 2): _model_from_2,
    ("checkpoint", 1): _checkpoint_from_1,
    ("run", 1): _run_from_1,
    ("results", 1): _results_from_1,
    ("training", 1): _training_from_1,
}
