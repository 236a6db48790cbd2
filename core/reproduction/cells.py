"""A table's figures, described once and given twice: in words for people, and as numbers to compute with."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import pandas as pd

from ..evaluation.intervals import Estimate


@dataclass(frozen=True)
class Cell:
    """Each of `numbers` becomes a column of its own, whose title is that of the words followed by its key."""

    words: str
    numbers: Mapping[str, float]


Row = Mapping[str, str | Cell]


def spelled(estimate: Estimate | None, sign: str = "") -> str:
    """An estimate in percent with its margin, such as "77.6 \u00b1 3.9". `sign` is "+" for a difference."""
    return "" if estimate is None else f"{100 * estimate.value:{sign}.1f} \u00b1 {100 * estimate.margin:.1f}"


def p_value(difference: Estimate) -> str:
    return "<0.001" if difference.p < 0.001 else f"{difference.p:.3f}"


def score_cell(estimate: Estimate | None, sign: str = "") -> Cell:
    value, margin = (estimate.value, estimate.margin) if estimate else (math.nan, math.nan)
    return Cell(spelled(estimate, sign), {"": 100 * value, ", margin": 100 * margin})


def p_cell(difference: Estimate | None) -> Cell:
    return Cell(p_value(difference), {"": difference.p}) if difference else Cell("", {"": math.nan})


def number_cell(value: float, format_spec: str = "g") -> Cell:
    """Empty for NaN."""
    return Cell("" if math.isnan(value) else format(value, format_spec), {"": value})


def published_cell(figures: Mapping[str, float]) -> Cell:
    """Several figures by name, such as "79.4 / 78.1". NaN stands for one that the paper does not give."""
    words = " / ".join(f"{value:.1f}" for value in figures.values() if not math.isnan(value))
    return Cell(words, {f" {name}": value for name, value in figures.items()})


def _in_numbers(row: Row) -> dict[str, object]:
    columns: dict[str, object] = {}
    for title, cell in row.items():
        if isinstance(cell, str):
            columns[title] = cell
        else:
            columns |= {title + ending: round(value, 6) for ending, value in cell.numbers.items()}
    return columns


def table_of(rows: Iterable[Row], numeric: bool) -> pd.DataFrame:
    if numeric:
        return pd.DataFrame(map(_in_numbers, rows))
    return pd.DataFrame(
        {title: cell if isinstance(cell, str) else cell.words for title, cell in row.items()} for row in rows
    )
