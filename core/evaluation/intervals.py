"""Means over seeds with 95% intervals, and paired tests, from one bootstrap of the posts and the seeds."""

from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from .metrics import BINS, Floats, bin_edges, bin_of

RESAMPLES = 1_000
BLOCK = 1_024  # posts whose resamples are in memory at once
Z = 1.96  # standard errors in half of a 95% interval


@dataclass(frozen=True, eq=False)
class Estimate:
    """`resampled` holds the score in each resample. Estimates on the same posts share their resamples."""

    value: float
    resampled: Floats

    @property
    def margin(self) -> float:
        """Half of the 95% interval."""
        return Z * float(self.resampled.std())

    @property
    def p(self) -> float:
        """For a difference: the two-sided p-value of its being 0."""
        standard_error = float(self.resampled.std())
        if standard_error <= 1e-12:  # the same difference in every resample
            return 1.0 if abs(self.value) < 1e-12 else 0.0
        return 2 * NormalDist().cdf(-abs(self.value) / standard_error)

    def __sub__(self, other: Estimate) -> Estimate:
        return Estimate(self.value - other.value, self.resampled - other.resampled)


@lru_cache(maxsize=4)
def _weights(block: int) -> NDArray[np.float32]:
    """How often each of a block's posts is in the sample (row 0) and in each resample, as Poisson draws."""
    draws = np.random.default_rng(block).poisson(1, (RESAMPLES, BLOCK))
    return np.concatenate([np.ones((1, BLOCK)), draws], dtype=np.float32)


def _shares(cells: NDArray[np.integer], size: int, values: Floats | float = 1.0) -> Floats:
    """From each answer's cell (seeds, posts) to each cell's mean of `values`: (1 + RESAMPLES, seeds, size)."""
    seeds, posts = cells.shape
    values = np.broadcast_to(values, cells.shape)
    sums, counts = np.zeros((1 + RESAMPLES, seeds * size)), np.zeros((1 + RESAMPLES, 1))
    for block, start in enumerate(range(0, posts, BLOCK)):
        rows = slice(start, start + BLOCK)
        one_hot = np.eye(size)[cells.T[rows]] * values.T[rows, :, None]  # (posts, seeds, size)
        weights = _weights(block)[:, : len(one_hot)]
        sums += weights @ one_hot.reshape(len(one_hot), -1).astype(np.float32)
        counts += weights.sum(1, keepdims=True)
    return np.reshape(sums / counts.clip(1), (-1, seeds, size))


def _over_seeds(scores: Floats) -> Estimate:
    """The mean over the seeds of `scores` (1 + RESAMPLES, seeds). Each resample draws the seeds anew, too."""
    seeds = scores.shape[1]
    weights = np.random.default_rng(0).multinomial(seeds, np.full(seeds, 1 / seeds), RESAMPLES) / seeds
    # Rounding undoes what summing by class adds, so that a share such as 7/80 is printed as `metrics` prints it.
    return Estimate(round(float(scores[0].mean()), 12), (scores[1:] * weights).sum(1))


def accuracy_and_f1(truth: NDArray[np.integer], labels: NDArray[np.integer]) -> tuple[Estimate, Estimate]:
    """Accuracy and weighted F1. Both arrays hold the codes of any classes, and have shape (seeds, posts)."""
    size = int(max(truth.max(), labels.max())) + 1
    hits = _shares(truth, size, np.equal(truth, labels).astype(float))
    true, given = _shares(truth, size), _shares(labels, size)
    weighted_f1 = (true * 2 * hits / (true + given).clip(1e-12)).sum(2)
    return _over_seeds(hits.sum(2)), _over_seeds(weighted_f1)


def calibration_error(doubt: Floats, wrong: NDArray[np.bool_], pooled: bool = False) -> Estimate:
    """UCE of arrays (seeds, posts): the mean over the seeds, or that of all seeds' answers together."""
    gaps = _shares(bin_of(doubt, bin_edges(doubt)), BINS, wrong - doubt)
    return _over_seeds(np.abs(gaps.mean(1, keepdims=True) if pooled else gaps).sum(2))


def mean_of(values: Floats | NDArray[np.bool_]) -> Estimate:
    """The mean of an array of shape (seeds, posts)."""
    return _over_seeds(_shares(np.zeros(values.shape, dtype=int), 1, values.astype(float))[..., 0])
