"""Shares with 95% intervals, by prediction-powered inference (PPI++; Angelopoulos, Duchi and Zrnic, 2023).

With labels y on the n audited posts, and the model's probabilities f on all N:

    share = mean_n(y) + lambda * (mean_N(f) - mean_n(f))
    variance = var(y - lambda * f) * (1 / n - 1 / N)

The audit is drawn from the very posts whose share is wanted, hence the 1 / N. The paper's normal interval is far too
short for a rare label or a small group, so the variance only sets the effective sample size of a binomial interval.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv

from .metrics import Floats

Integers = NDArray[np.integer]

TAIL = 0.025
MAX_POWER = 1.5
PSEUDO_ERRORS = 1.0


@dataclass(frozen=True, eq=False)
class Population:
    """All posts. A post that is in several groups has a row for each.

    Attributes:
        probabilities: The model's, shape (rows, classes).
        weights: What each row counts for, at least 0.
        groups: Each row's group, from 0 to `group_count` - 1.
    """

    probabilities: Floats
    weights: Floats
    groups: Integers
    group_count: int

    def totals(self, values: Floats, rows: Integers | slice = slice(None)) -> Floats:
        """From `values` of shape (rows, columns) to their sums in each group, shape (groups, columns)."""
        groups = self.groups[rows]
        return np.stack([np.bincount(groups, column, self.group_count) for column in values.T], axis=1, dtype=float)


@dataclass(frozen=True, eq=False)
class Estimates:
    """Arrays of shape (groups, classes), NaN in a group without a label. `labelled` has one count per group."""

    share: Floats
    low: Floats
    high: Floats
    effective_size: Floats
    labelled: Integers


def tuned_power(labels: Floats, probabilities: Floats) -> float:
    """The lambda that gives the least variance: the slope of one-hot `labels` on `probabilities`, both (n, classes).

    All classes share it, so that their shares add up to 1.
    """
    if len(labels) < 2:
        return 0.0
    centred = probabilities - probabilities.mean(0)
    spread = float((centred**2).sum())
    return float(np.clip((centred * labels).sum() / spread, 0, MAX_POWER)) if spread > 1e-12 else 0.0


def binomial_interval(share: Floats, size: Floats) -> tuple[Floats, Floats]:
    """Clopper and Pearson's interval, at a sample size that need not be whole (Korn and Graubard, 1998)."""
    hits, misses = share * size, (1 - share) * size
    low = np.where(hits > 0, betaincinv(hits.clip(1e-9), misses + 1, TAIL), 0.0)
    high = np.where(misses > 0, betaincinv(hits + 1, misses.clip(1e-9), 1 - TAIL), 1.0)
    return low, high


def _ratio(top: Floats, bottom: Floats) -> Floats:
    """0 where `bottom` is, as in a group without posts."""
    return np.asarray(top / np.where(bottom > 0, bottom, np.inf))


def estimate_shares(population: Population, audited: Integers, labels: Floats, power: float) -> Estimates:
    """Each class's weighted share in each group.

    Args:
        audited: The rows of `population` that were drawn at random and labelled.
        labels: Their one-hot labels. A row of zeros is a post that proved to have no label, and the shares are
            among the others.
        power: lambda. At 0, the model is not used.
    """
    all_weights = population.weights[:, None]
    weights, groups = all_weights[audited], population.groups[audited]
    probabilities, has_label = population.probabilities[audited], labels.sum(1, keepdims=True)

    def audit_total(values: Floats) -> Floats:
        return population.totals(values, audited)

    total_weight, audited_weight = population.totals(all_weights), audit_total(weights)
    labelled_weight, hit_weight = audit_total(weights * has_label), audit_total(weights * labels)
    plain_share = _ratio(hit_weight, labelled_weight)
    model_share = _ratio(population.totals(all_weights * population.probabilities), total_weight)
    audited_model_share = _ratio(audit_total(weights * probabilities), audited_weight)
    share = (plain_share + power * (model_share - audited_model_share)).clip(0)
    share = _ratio(share, share.sum(1, keepdims=True))

    # How much of the labels' variance the model leaves. Pseudo-errors keep a few lucky posts from promising too much.
    label_errors = (labels - has_label * plain_share[groups]) * _ratio(audited_weight, labelled_weight)[groups]
    model_errors = label_errors - power * (probabilities - audited_model_share[groups])
    labelled = audit_total(has_label * (weights > 0))
    drawn = audit_total(np.ones_like(weights))
    audited_squares = audit_total(weights**2)
    binomial = drawn * plain_share * (1 - plain_share)
    variance_left = np.maximum(
        *(
            (audit_total(importance * model_errors**2) + PSEUDO_ERRORS) / (binomial + PSEUDO_ERRORS)
            for importance in (np.ones_like(weights), _ratio(weights**2 * drawn[groups], audited_squares[groups]))
        )
    )

    # Only the unaudited posts are in doubt. Without weights, `sampling` is 1 / n - 1 / N. With them, it also counts
    # heavy posts that the audit missed.
    rest_weight = (total_weight - audited_weight).clip(0)
    rest_squares = (population.totals(all_weights**2) - audited_squares).clip(0)
    sampling = _ratio(rest_squares + rest_weight**2 * _ratio(audited_squares, audited_weight**2), total_weight**2)
    effective_size = 1 / (variance_left * sampling).clip(1e-9)

    # The audited posts are known, so the share lies between none and all of the rest having the label.
    least = _ratio(hit_weight, labelled_weight + rest_weight)
    most = _ratio(hit_weight + rest_weight, labelled_weight + rest_weight)
    share = share.clip(least, most)
    low, high = (bound.clip(least, most) for bound in binomial_interval(share, effective_size))
    share, low, high, effective_size = (
        np.where(labelled > 0, values, np.nan) for values in (share, low, high, effective_size)
    )
    return Estimates(share, low, high, effective_size, labelled[:, 0].astype(int))
