"""Small shipped word lists, all model-written."""

import csv
from functools import cache

from ..storage.paths import ASSETS


@cache
def _rows(name: str) -> list[list[str]]:
    with (ASSETS / "lexicon" / f"{name}.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter="\t"))[1:]


def phrases() -> dict[str, list[str]]:
    """Phrases about pictures, by kind: `caption`, `emotion`, `face`, and each label."""
    kinds: dict[str, list[str]] = {}
    for kind, text in _rows("phrases"):
        kinds.setdefault(kind, []).append(text)
    return kinds


def foreign_sentences() -> list[str]:
    """Sentences in languages that the text encoders cannot read."""
    return [text for _, text in _rows("foreign")]
