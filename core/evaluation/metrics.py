"""Scores of predictions. Each takes arrays or tensors, and gives None where it is undefined."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

BINS = 15


def bin_edges(values: ArrayLike, bins: int = BINS, equal_mass: bool = False) -> Floats:
    """Edges from 0 to 1. Tied values are never split, so equal-mass bins may be fewer than asked."""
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


def uce(uncertainty: ArrayLike, wrong: ArrayLike, bins: int = BINS, equal_mass: bool = False) -> float | None:
    """Eq. 11-12: sum_j (n_j / N) * |error rate - mean uncertainty| over the bins j of uncertainty."""
    values = np.asarray(uncertainty, dtype=float)
    if not len(values):
        return None
    gaps = np.bincount(bin_of(values, bin_edges(values, bins, equal_mass)), np.asarray(wrong, dtype=float) - values)
    return float(np.abs(gaps).sum() / len(values))


def ece(confidence: ArrayLike, wrong: ArrayLike, bins: int = BINS) -> float | None:
    """The expected calibration error: the sum of `uce`, over bins of confidence and against accuracy."""
    return uce(confidence, ~np.asarray(wrong, dtype=bool), bins)


def accuracy(truth: ArrayLike, labels: ArrayLike) -> float | None:
    from sklearn.metrics import accuracy_score

    return float(accuracy_score(truth, labels)) if len(np.asarray(truth)) else None


def weighted_f1(truth: ArrayLike, labels: ArrayLike) -> float | None:
    from sklearn.metrics import f1_score

    return float(f1_score(truth, labels, average="weighted", zero_division=0)) if len(np.asarray(truth)) else None


def _distributions(probabilities: ArrayLike) -> Floats:
    rows = np.asarray(probabilities, dtype=float)
    normalised: Floats = rows / rows.sum(1, keepdims=True)  # scikit-learn warns about float32 rounding
    return normalised


def brier(truth: ArrayLike, probabilities: ArrayLike) -> float | None:
    """The mean of sum_k (p_k - onehot_k)^2, from 0 to 2."""
    from sklearn.metrics import brier_score_loss

    rows = _distributions(probabilities)
    return float(brier_score_loss(truth, rows, labels=np.arange(rows.shape[1]))) if len(rows) else None


def nll(truth: ArrayLike, probabilities: ArrayLike) -> float | None:
    """The mean of -ln p of the true label."""
    from sklearn.metrics import log_loss

    rows = _distributions(probabilities)
    return float(log_loss(truth, rows, labels=np.arange(rows.shape[1]))) if len(rows) else None


def error_auroc(uncertainty: ArrayLike, wrong: ArrayLike) -> float | None:
    """The chance that a wrong answer is more uncertain than a right one. Ties count half."""
    from sklearn.metrics import roc_auc_score

    return float(roc_auc_score(wrong, uncertainty)) if len(np.unique(np.asarray(wrong))) == 2 else None


def selective_errors(uncertainty: ArrayLike, wrong: ArrayLike) -> Floats:
    """The error rate of the surest 1, 2, ... N answers. Tied answers share their errors, so order cannot matter."""
    _, tie, sizes = np.unique(np.asarray(uncertainty, dtype=float), return_inverse=True, return_counts=True)
    errors = np.repeat(np.bincount(tie, np.asarray(wrong, dtype=float)) / sizes, sizes)
    rates: Floats = errors.cumsum() / np.arange(1, len(errors) + 1)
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
    def split(cls, uncertainty: ArrayLike, wrong: ArrayLike, threshold: float) -> "Quadrants":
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
