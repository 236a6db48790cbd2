"""Shares with 95% intervals, by prediction-powered inference (PPI++; Angelopoulos, Duchi and Zrnic, 2023).

With labels y on the n audited posts, and the model's probabilities f on all N:

    share = mean_n(y) + (mean_N(f) - mean_n(f)) @ lambda
    variance = var(y - f @ lambda) * (1 / n - 1 / N)

The audit is drawn from the very posts whose share is wanted, hence the 1 / N. The paper's normal interval is far too
short for a rare label or a small group, so the variance only sets the effective sample size of a binomial interval.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv

from .metrics import Floats

Integers = NDArray[np.integer]

TAIL = 0.025
RIDGE = 0.2  # keeps lambda near 0 until the audit shows that the model helps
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
    """Arrays of shape (groups, classes), NaN in a group without a label."""

    share: Floats
    low: Floats
    high: Floats
    effective_size: Floats


def tuned_power(labels: Floats, probabilities: Floats) -> Floats:
    """The lambda that gives the least variance: the slopes of one-hot `labels` on `probabilities`, both (n, classes).

    The paper tunes one number for each class. With a matrix, shape (classes, classes), the shares add up to 1, and
    posts that the model calls neutral can count towards negative if the audit says so.
    """
    centred = probabilities - probabilities.sum(0) / max(1, len(probabilities))
    spread = centred.T @ centred + RIDGE * np.eye(labels.shape[1])
    return np.asarray(np.linalg.solve(spread, centred.T @ labels), dtype=float)


def binomial_interval(share: Floats, size: Floats) -> tuple[Floats, Floats]:
    """Clopper and Pearson's interval, at a sample size that need not be whole (Korn and Graubard, 1998)."""
    hits, misses = share * size, (1 - share) * size
    low = np.where(hits > 0, betaincinv(hits.clip(1e-9), misses + 1, TAIL), 0.0)
    high = np.where(misses > 0, betaincinv(hits + 1, misses.clip(1e-9), 1 - TAIL), 1.0)
    return low, high


def ratio(top: Floats, bottom: Floats) -> Floats:
    """`top` / `bottom`, or 0 where `bottom` is 0, as in a group without posts."""
    return np.asarray(top / np.where(bottom > 0, bottom, np.inf))


def _heaviest_unaudited(population: Population, audited: Integers) -> Floats:
    """By how much each group's heaviest unaudited post outweighs its mean post, shape (groups, 1).

    One viral post's error does not average out as a variance assumes, so the interval must allow for any label there.
    """
    weights, heaviest = population.weights.copy(), np.zeros(population.group_count)
    weights[audited] = 0
    np.maximum.at(heaviest, population.groups, weights)
    sizes = np.bincount(population.groups, minlength=population.group_count)[:, None].astype(float)
    return (heaviest[:, None] - ratio(population.totals(population.weights[:, None]), sizes)).clip(0)


def estimate_shares(population: Population, audited: Integers, labels: Floats, power: Floats) -> Estimates:
    """Each class's weighted share in each group.

    Args:
        audited: The rows of `population` that were drawn at random and labelled.
        labels: Their one-hot labels. A row of zeros is a post that proved to have no label, and the shares are
            among the others.
        power: lambda, as `tuned_power` gives it. At 0, the model is not used.
    """
    all_weights = population.weights[:, None]
    weights, groups = all_weights[audited], population.groups[audited]
    probabilities, has_label = population.probabilities[audited], labels.sum(1, keepdims=True)

    def audit_total(values: Floats) -> Floats:
        return population.totals(values, audited)

    total_weight, audited_weight = population.totals(all_weights), audit_total(weights)
    labelled_weight, hit_weight = audit_total(weights * has_label), audit_total(weights * labels)
    plain_share = ratio(hit_weight, labelled_weight)
    model_share = ratio(population.totals(all_weights * population.probabilities), total_weight)
    audited_model_share = ratio(audit_total(weights * probabilities), audited_weight)
    share = (plain_share + (model_share - audited_model_share) @ power).clip(0)
    share = ratio(share, share.sum(1, keepdims=True))

    # How much of the labels' variance the model leaves. Pseudo-errors keep a few lucky posts from promising too much.
    # Errors count alike or, if that gives more, as their posts' weights make them count in the share.
    label_errors = (labels - has_label * plain_share[groups]) * ratio(audited_weight, labelled_weight)[groups]
    model_errors = label_errors - (probabilities - audited_model_share[groups]) @ power
    counted = (weights > 0).astype(float)
    drawn = audit_total(counted)
    audited_squares = audit_total(weights**2)
    binomial = drawn * plain_share * (1 - plain_share)
    importance = ratio(weights**2 * drawn[groups], audited_squares[groups])
    squared_errors = np.maximum(audit_total(counted * model_errors**2), audit_total(importance * model_errors**2))
    variance_left = (squared_errors + PSEUDO_ERRORS) / (binomial + PSEUDO_ERRORS)

    # Only the unaudited posts are in doubt. Without weights, `sampling` is 1 / n - 1 / N. With them, it also counts
    # heavy posts that the audit missed.
    rest_weight = (total_weight - audited_weight).clip(0)
    rest_squares = (population.totals(all_weights**2) - audited_squares).clip(0)
    sampling = ratio(rest_squares + rest_weight**2 * ratio(audited_squares, audited_weight**2), total_weight**2)
    effective_size = 1 / (variance_left * sampling).clip(1e-9)

    # The audited posts are known, so the share lies between none and all of the rest having the label.
    least = ratio(hit_weight, labelled_weight + rest_weight)
    most = ratio(hit_weight + rest_weight, labelled_weight + rest_weight)
    share = share.clip(least, most)
    low, high = binomial_interval(share, effective_size)
    swing = ratio(_heaviest_unaudited(population, audited), total_weight)
    low, high = (low - swing).clip(least, most), (high + swing).clip(least, most)
    # The model's word alone never rules out that no post has the label, or that every post has it.
    low, high = np.where(hit_weight > 0, low, least), np.where(hit_weight < labelled_weight, high, most)
    return Estimates(*(np.where(labelled_weight > 0, each, np.nan) for each in (share, low, high, effective_size)))


def labels_to_halve(share: float, effective_size: float, labelled: int, posts: int) -> int:
    """About how many more of the `posts` must be labelled for the interval to be half as wide."""
    growth = np.geomspace(1, 100, 500)
    low, high = binomial_interval(np.full_like(growth, share), effective_size * growth)
    enough = growth[np.argmax(high - low <= (high - low)[0] / 2)]
    return min(posts, math.ceil(1 / ((1 / labelled - 1 / posts) / enough + 1 / posts))) - labelled
