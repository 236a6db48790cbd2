"""From a method's answer to a risk and a label set, fitted on posts that it did not train on."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

COVERAGE = 0.9
UNCALIBRATED = (1.0, 0.0, 0.0)  # risk = 1 - p of the label
PRIOR_STRENGTH = 2.0  # holds a fit near its uncalibrated weights when posts are few


def _logit(chance: Floats) -> Floats:
    chance = chance.clip(1e-4, 1 - 1e-4)
    logit: Floats = np.log(chance / (1 - chance))
    return logit


def _sigmoid(logits: Floats) -> Floats:
    chance: Floats = 1 / (1 + np.exp(-logits))
    return chance


@dataclass(frozen=True, eq=False)
class Answers:
    """What a risk is computed from, for each post.

    Attributes:
        probabilities: Shape (posts, labels).
        pitfalls: The chance that the answer is wrong for a reason that its probabilities do not show, such as sarcasm.
    """

    probabilities: Floats
    label: Ints
    uncertainty: Floats
    pitfalls: Floats | float = 0.0

    @property
    def predictors(self) -> Floats:
        doubt = 1 - self.probabilities[np.arange(len(self.label)), self.label]
        return np.stack([_logit(doubt), self.uncertainty - 0.5, np.ones_like(doubt)], axis=1)


@dataclass(frozen=True)
class Calibration:
    """
    Attributes:
        weights: logit(risk) = weights . (logit(1 - p of the label), u - 1/2, 1), before any pitfalls.
        floor: A label set holds each label with at least this probability, and always the answer.
    """

    weights: tuple[float, ...] = UNCALIBRATED
    floor: float = 0.0

    @classmethod
    def fit(cls, answers: Answers, truth: Ints) -> Calibration:
        """Platt scaling for the risk, and split conformal prediction for the floor."""
        from scipy.optimize import minimize

        wrong = answers.label != truth

        def cost(weights: Floats) -> float:
            risk = cls(tuple(weights)).risk(answers).clip(1e-12, 1 - 1e-12)
            misfit = -np.log(np.where(wrong, risk, 1 - risk)).sum()
            return float(misfit + PRIOR_STRENGTH / 2 * np.square(weights - UNCALIBRATED).sum())

        # More doubt or less evidence must never lower the risk.
        weights = minimize(cost, UNCALIBRATED, bounds=[(0.05, None), (0, None), (None, None)]).x
        needed = np.sort(np.where(wrong, answers.probabilities[np.arange(len(truth)), truth], 1.0))
        may_miss = math.floor(round((1 - COVERAGE) * (len(truth) + 1), 9))
        return cls(tuple(weights.tolist()), float(needed[may_miss - 1]) if may_miss else 0.0)

    def risk(self, answers: Answers) -> Floats:
        """An answer is right only if it is not misread, and falls into no pitfall."""
        misread = _sigmoid(answers.predictors @ np.array(self.weights))
        return misread + (1 - misread) * answers.pitfalls

    def label_sets(self, answers: Answers) -> NDArray[np.bool_]:
        """Shape (posts, labels). A label that the model does not know has no probability, and is in no set."""
        is_answer = np.arange(answers.probabilities.shape[1]) == answers.label[:, None]
        sets: NDArray[np.bool_] = ((answers.probabilities >= self.floor) & (answers.probabilities > 0)) | is_answer
        return sets


@dataclass(frozen=True)
class OppositeCalibration:
    """The chance that people would label a post's text and picture as opposites.

    logit(chance) = slope * logit(mass) + bias, where the mass is that chance if the two opinions were independent.
    They are not, so the defaults, for data that labels no post as opposite, are a rounded fit to MVSA-Single.
    """

    slope: float = 1.3
    bias: float = -1.0

    @classmethod
    def fit(cls, labelled: Floats, opposite: Floats, share: float) -> OppositeCalibration:
        """From the masses of some labelled posts and of some opposite ones, which are `share` of all posts."""
        from scipy.optimize import minimize

        weight = share / (1 - share) * len(labelled) / len(opposite)

        def cost(values: Floats) -> float:
            fitted = cls(*values)
            misfit = -np.log1p(-fitted.chance(labelled)).sum() - weight * np.log(fitted.chance(opposite)).sum()
            return float(misfit + PRIOR_STRENGTH / 2 * np.square(values - (cls.slope, cls.bias)).sum())

        return cls(*minimize(cost, (cls.slope, cls.bias), bounds=[(0.05, 2), (-10, 10)]).x.tolist())

    def chance(self, mass: Floats) -> Floats:
        return _sigmoid(self.slope * _logit(mass) + self.bias)
