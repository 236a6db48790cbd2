"""From a method's answer to a risk and a label set, fitted on posts that it did not train on."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

COVERAGE = 0.9
UNCALIBRATED = (1.0, 0.0, 0.0)  # risk = 1 - p of the label
PRIOR_STRENGTH = 2.0  # holds the fit near UNCALIBRATED when posts are few


def _signs(probabilities: Floats, label: Ints, uncertainty: Floats) -> Floats:
    doubt = (1 - probabilities[np.arange(len(label)), label]).clip(1e-4, 1 - 1e-4)
    return np.stack([np.log(doubt / (1 - doubt)), uncertainty - 0.5, np.ones_like(doubt)], axis=1)


@dataclass(frozen=True)
class Calibration:
    """
    Attributes:
        weights: logit(risk) = weights . (logit(1 - p of the label), u - 1/2, 1).
        floor: A label set holds each label with at least this probability, and always the answer.
    """

    weights: tuple[float, ...] = UNCALIBRATED
    floor: float = 0.0

    @classmethod
    def fit(cls, probabilities: Floats, label: Ints, uncertainty: Floats, truth: Ints) -> "Calibration":
        """Platt scaling for the risk, and split conformal prediction for the floor."""
        from scipy.optimize import minimize

        signs, wrong = _signs(probabilities, label, uncertainty), label != truth

        def cost(weights: Floats) -> float:
            logits = signs @ weights
            misfit = (np.logaddexp(0, logits) - wrong * logits).sum()
            return float(misfit + PRIOR_STRENGTH / 2 * np.square(weights - UNCALIBRATED).sum())

        # More doubt or less evidence must never lower the risk.
        weights = minimize(cost, UNCALIBRATED, bounds=[(0.05, None), (0, None), (None, None)]).x
        needed = np.sort(np.where(wrong, probabilities[np.arange(len(truth)), truth], 1.0))
        may_miss = math.floor(round((1 - COVERAGE) * (len(truth) + 1), 9))
        return cls(tuple(weights.tolist()), float(needed[may_miss - 1]) if may_miss else 0.0)

    def risk(self, probabilities: Floats, label: Ints, uncertainty: Floats) -> Floats:
        risk: Floats = 1 / (1 + np.exp(-_signs(probabilities, label, uncertainty) @ np.array(self.weights)))
        return risk

    def label_sets(self, probabilities: Floats, label: Ints) -> NDArray[np.bool_]:
        """Shape (posts, labels)."""
        sets: NDArray[np.bool_] = (probabilities >= self.floor) | (np.arange(probabilities.shape[1]) == label[:, None])
        return sets
