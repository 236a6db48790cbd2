"""Scores of predictions, for any number of classes.

Each takes lists, arrays or tensors with one entry per post, and gives None where it is undefined.
"""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..errors import DubioError

Floats = NDArray[np.float64]

BINS = 15
ROUNDING = 0.05  # how far from 1 a row of rounded probabilities may add up


def bin_edges(values: ArrayLike, bins: int = BINS, equal_mass: bool = False) -> Floats:
    """Edges from 0 to 1. Tied values are never split, so equal-mass bins may be fewer than asked."""
    if not isinstance(bins, Integral) or bins < 1:
        raise DubioError(f"`bins` must be a whole number from 1 up, not {bins!r}.")
    values = _rounded(values)
    if not equal_mass or not len(values):
        return (np.arange(bins + 1) / bins).round(6)
    inner = np.unique(np.quantile(values, np.arange(1, bins) / bins, method="inverted_cdf"))
    return np.concatenate([[0], inner[inner < values.max()], [1]])


def bin_of(values: ArrayLike, edges: Floats) -> NDArray[np.intp]:
    """Bins are (low, high], and the first one also holds 0."""
    return edges[1:-1].searchsorted(_rounded(values), side="left")


def _rounded(values: ArrayLike) -> Floats:
    """Rounded, so that 0.2 in float32 lies on the edge 3/15 and not just past it."""
    return np.asarray(values, dtype=float).round(6)


def as_array(values: Any, name: str, dimensions: int = 1) -> NDArray[Any]:
    """A tensor may be on a GPU, of a type that NumPy lacks, or part of a graph."""
    try:
        array = np.asarray(values.tolist() if hasattr(values, "detach") else values)
    except ValueError as error:
        raise DubioError(f"The rows of `{name}` differ in length.") from error
    if array.ndim != dimensions and array.shape != (0,):
        wanted = "(posts,)" if dimensions == 1 else "(posts, classes)"
        raise DubioError(f"`{name}` must have the shape {wanted}, and has {array.shape}.")
    # Beside names, NumPy would turn a NaN into the name "nan".
    if (is_missing := pd.isna(np.asarray(values, dtype=object) if array.dtype.kind == "U" else array)).any():
        raise DubioError(f"`{name}` has no value at position {np.argwhere(is_missing)[0, 0]}. Leave such posts out.")
    return array


def _require_same_length(**arrays: NDArray[Any]) -> None:
    if len({len(array) for array in arrays.values()}) > 1:
        lengths = " and ".join(f"`{name}` has {len(array):,}" for name, array in arrays.items())
        raise DubioError(f"Each post needs one entry in both, but {lengths}.")


def _doubts(uncertainty: ArrayLike, wrong: ArrayLike, name: str = "uncertainty") -> tuple[Floats, Floats]:
    values, errors = as_array(uncertainty, name).astype(float), as_array(wrong, "wrong")
    _require_same_length(**{name: values, "wrong": errors})
    if not ((errors == 0) | (errors == 1)).all():
        raise DubioError("`wrong` must be true or false for each post, as `labels != truth` is.")
    return values, errors.astype(float)


def _binned_gap(values: Floats, outcomes: Floats, bins: int, equal_mass: bool, name: str) -> float | None:
    if not len(values):
        return None
    if (outside := (_rounded(values) < 0) | (_rounded(values) > 1)).any():
        raise DubioError(f"`{name}` must be from 0 to 1, and holds {values[outside][0]:g}.")
    gaps = np.bincount(bin_of(values, bin_edges(values, bins, equal_mass)), outcomes - values)
    return float(np.abs(gaps).sum() / len(values))


def uce(uncertainty: ArrayLike, wrong: ArrayLike, bins: int = BINS, equal_mass: bool = False) -> float | None:
    """Eq. 11-12: sum_j (n_j / N) * |error rate - mean uncertainty| over the bins j of uncertainty."""
    return _binned_gap(*_doubts(uncertainty, wrong), bins, equal_mass, "uncertainty")


def ece(confidence: ArrayLike, wrong: ArrayLike, bins: int = BINS) -> float | None:
    """The expected calibration error: the sum of `uce`, over bins of confidence and against accuracy."""
    values, errors = _doubts(confidence, wrong, "confidence")
    return _binned_gap(values, 1 - errors, bins, False, "confidence")


def _answers(truth: ArrayLike, labels: ArrayLike) -> tuple[NDArray[Any], NDArray[Any]]:
    given, answered = as_array(truth, "truth"), as_array(labels, "labels")
    _require_same_length(truth=given, labels=answered)
    if len(given) and isinstance(given[0], str) != isinstance(answered[0], str):
        raise DubioError("`truth` and `labels` must both hold names, or both numbers.")
    return given, answered


def accuracy(truth: ArrayLike, labels: ArrayLike) -> float | None:
    """The share of `labels` that equal `truth`. Both hold names, or both numbers."""
    given, answered = _answers(truth, labels)
    return float((given == answered).mean()) if len(given) else None


def weighted_f1(truth: ArrayLike, labels: ArrayLike) -> float | None:
    """Each class's F1, weighted by how many posts truly have it."""
    from sklearn.metrics import f1_score

    given, answered = _answers(truth, labels)
    return float(f1_score(given, answered, average="weighted", zero_division=0)) if len(given) else None


def _distributions(truth: ArrayLike, probabilities: ArrayLike) -> tuple[Floats, Floats]:
    """The rows, freed of rounding, and each one's probability of its true class."""
    given, rows = as_array(truth, "truth"), as_array(probabilities, "probabilities", 2).astype(float)
    _require_same_length(truth=given, probabilities=rows)
    if not len(rows):
        return np.empty((0, 0)), np.empty(0)
    if given.dtype.kind not in "biuf" or not np.isin(given, np.arange(rows.shape[1])).all():
        raise DubioError(f"`truth` must hold each post's column of `probabilities`, from 0 to {rows.shape[1] - 1}.")
    if (rows < 0).any() or (np.abs(rows.sum(1) - 1) > ROUNDING).any():
        raise DubioError("Each row of `probabilities` must add up to 1, and none may be negative.")
    rows = rows / rows.sum(1, keepdims=True)
    return rows, rows[np.arange(len(rows)), given.astype(int)]


def brier(truth: ArrayLike, probabilities: ArrayLike) -> float | None:
    """The mean of sum_k (p_k - onehot_k)^2, from 0 to 2, also for two classes. `truth` holds column numbers."""
    rows, p_true = _distributions(truth, probabilities)
    return float((np.square(rows).sum(1) - 2 * p_true + 1).mean()) if len(rows) else None


def nll(truth: ArrayLike, probabilities: ArrayLike) -> float | None:
    """The mean of -ln p of the true class. As in scikit-learn, a p of 0 counts as 2.2e-16."""
    _, p_true = _distributions(truth, probabilities)
    return float(-np.log(p_true.clip(np.finfo(float).eps)).mean()) if len(p_true) else None


def error_auroc(uncertainty: ArrayLike, wrong: ArrayLike) -> float | None:
    """The chance that a wrong answer is more uncertain than a right one. Ties count half."""
    from sklearn.metrics import roc_auc_score

    values, errors = _doubts(uncertainty, wrong)
    return float(roc_auc_score(errors, values)) if len(np.unique(errors)) == 2 else None


def selective_errors(uncertainty: ArrayLike, wrong: ArrayLike) -> Floats:
    """The error rate of the surest 1, 2, ... N answers. Tied answers share their errors, so order cannot matter."""
    values, errors = _doubts(uncertainty, wrong)
    _, tie, sizes = np.unique(values, return_inverse=True, return_counts=True)
    shared = np.repeat(np.bincount(tie, errors) / sizes, sizes)
    rates: Floats = shared.cumsum() / np.arange(1, len(shared) + 1)
    return rates


def aurc(uncertainty: ArrayLike, wrong: ArrayLike) -> float | None:
    """The area under the risk-coverage curve. Lower is better."""
    rates = selective_errors(uncertainty, wrong)
    return float(rates.mean()) if len(rates) else None


QUADRANTS = ("accurate and certain", "accurate and uncertain", "inaccurate and certain", "inaccurate and uncertain")


@dataclass(frozen=True, eq=False)
class Quadrants:
    """`of` holds each answer's position in QUADRANTS."""

    of: NDArray[np.int64]

    @classmethod
    def split(cls, uncertainty: ArrayLike, wrong: ArrayLike, threshold: float) -> Quadrants:
        """An answer is certain up to and including `threshold`."""
        return cls(2 * np.asarray(wrong, dtype=np.int64) + (_rounded(uncertainty) > threshold))

    @property
    def counts(self) -> list[int]:
        return [int(count) for count in np.bincount(self.of, minlength=4)]

    @property
    def avu(self) -> float | None:
        """Eq. 9: the share that is accurate and certain, or inaccurate and uncertain."""
        accurate_certain, _, _, inaccurate_uncertain = self.counts
        return (accurate_certain + inaccurate_uncertain) / len(self.of) if len(self.of) else None


def percent(share: float | None, digits: int = 1) -> str:
    """A share for people. Never "nan"."""
    return "undefined" if share is None or np.isnan(share) else f"{share:.{digits}%}"


def decimal(value: float | None, digits: int = 2) -> str:
    return "undefined" if value is None or np.isnan(value) else f"{value:.{digits}f}"
