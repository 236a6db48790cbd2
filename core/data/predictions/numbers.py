"""The numbers of a predictions file: how they are typed, and what they may be."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import DubioError
from ..cells import GAPS
from ..tables import Table

Floats = NDArray[np.float64]

ROUNDING_PER_CLASS, MOST_ROUNDING = 0.005, 0.05  # how far from 1 rounded probabilities may add up
_NUMBER = r"[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf|infinity)"
_THOUSANDS = {",": r"[+-]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?", ".": r"[+-]?[1-9]\d{0,2}(?:\.\d{3})+,\d*"}


def _read(table: Table, positions: Sequence[int]) -> Floats:
    """Shape (rows, positions), with NaN for an empty cell.

    `quantities.read_numbers` is for counts, and would take a logit of 1,234 for a thousand. Here a comma is the
    decimal mark, unless other cells show that a point is.
    """
    columns = [table.cells[position].series() for position in positions]
    has_point = any(cells.str.contains(r"\.[^,]*$").any() for cells in columns)
    return np.stack([_column(cells, has_point, table, at) for cells, at in zip(columns, positions, strict=True)], 1)


def _column(typed: pd.Series[str], has_point: bool, table: Table, position: int) -> Floats:
    cells = typed.str.replace("[\\s'\u00a0\u202f]", "", regex=True).str.replace("\u2212", "-").str.lower()
    is_percent, cells = cells.str.endswith("%").to_numpy(), cells.str.removesuffix("%")
    thousands = "," if has_point else "."
    cells = cells.mask(cells.str.fullmatch(_THOUSANDS[thousands]), cells.str.replace(thousands, ""))
    cells = cells.str.replace(",", ".")
    is_empty = cells.isin(GAPS | {"none", "-"})
    if (is_wrong := ~cells.str.fullmatch(_NUMBER) & ~is_empty).any():
        row = int(is_wrong.argmax())
        raise DubioError(
            f"{typed[row].strip()[:40]!r} under {_name(table, position)} in {table.place(row)} is no number."
        )
    numbers = cells.mask(is_empty, "nan").astype("float64[pyarrow]").to_numpy(dtype=float, na_value=np.nan)
    return np.where(is_percent, numbers / 100, numbers)


def _name(table: Table, position: int) -> str:
    return repr(table.header[position].strip()[:40])


def _refuse(is_wrong: NDArray[np.bool_], table: Table, positions: Sequence[int], problem: str) -> None:
    """Name the first cell that `is_wrong`, which has the shape (rows, positions)."""
    if is_wrong.any():
        row, column = np.argwhere(is_wrong)[0].tolist()
        cell = table.column(positions[column])[row].strip()[:40] or "empty"
        raise DubioError(f"{_name(table, positions[column])} is {cell} in {table.place(row)}. {problem}")


def _per_class(table: Table, positions: Sequence[int]) -> Floats:
    """A row is full, or empty for a post that the model did not answer."""
    values = _read(table, positions)
    is_gap = np.isnan(values) & ~np.isnan(values).all(1, keepdims=True)
    _refuse(is_gap, table, positions, "Give a number for every class, or leave them all empty.")
    return values


def read_probabilities(table: Table, positions: Sequence[int]) -> Floats:
    """Rows that add up to exactly 1, from shares or percentages that may be rounded."""
    values = _per_class(table, positions)
    _refuse(values < 0, table, positions, "No probability is negative. Name logits and log-probabilities logit_NAME.")
    sums = values.sum(1)
    whole = 100 if (np.abs(sums - 100) < 10).sum() > (np.abs(sums - 1) < 0.1).sum() else 1
    is_off = np.abs(sums / whole - 1) > min(ROUNDING_PER_CLASS * len(positions), MOST_ROUNDING) + 1e-9
    if is_off.any():
        row = int(is_off.argmax())
        raise DubioError(
            f"The probabilities in {table.place(row)} add up to {sums[row]:.4g}, not {whole}, and {is_off.sum():,} "
            "row(s) are off like this. Give every class a column. Name other scores logit_NAME or evidence_NAME."
        )
    shares: Floats = values / sums[:, None]
    return shares


def read_logits(table: Table, positions: Sequence[int]) -> Floats:
    """Minus infinity, the logarithm of a probability of 0, is fine beside other numbers."""
    values = _per_class(table, positions)
    is_infinite = np.isposinf(values) | np.isneginf(values).all(1, keepdims=True)
    _refuse(is_infinite, table, positions, "These logits give no probabilities.")
    return values


def read_evidence(table: Table, positions: Sequence[int]) -> Floats:
    values = _per_class(table, positions)
    _refuse((values < 0) | np.isinf(values), table, positions, "Evidence is a finite number of 0 or more.")
    return values


def read_share(table: Table, position: int, is_answered: NDArray[np.bool_], in_percent: bool) -> Floats | None:
    """An uncertainty or a risk, or None if the column is empty.

    Args:
        in_percent: Whether the file's probabilities are percentages. If not, a number above 1 may be an entropy.
    """
    values = _read(table, [position])
    if np.isnan(values).all():
        return None
    if in_percent and np.nanmax(values) > 1:
        values = values / 100
    _refuse(np.isnan(values) & is_answered[:, None], table, [position], "Give it for every answer, or for none.")
    remedy = "It must be from 0 to 1. Divide an entropy by the logarithm of the number of classes, or leave it out."
    _refuse((values < -1e-6) | (values > 1 + 1e-6), table, [position], remedy)
    return np.where(is_answered, values[:, 0].clip(0, 1), np.nan)


def is_in_percent(table: Table, positions: Sequence[int]) -> bool:
    """Whether columns of probabilities hold percentages without a sign."""
    return bool((_read(table, positions) > 2).any())
