"""A small shipped list of phrases about pictures, all model-written."""

import csv
from functools import cache

from ..storage.paths import ASSETS


@cache
def phrases() -> dict[str, list[str]]:
    """The phrases by kind. Those of the kind `caption` stand in for a captioner."""
    kinds: dict[str, list[str]] = {}
    with (ASSETS / "lexicon" / "phrases.tsv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            kinds.setdefault(row["kind"], []).append(row["text"])
    return kinds
