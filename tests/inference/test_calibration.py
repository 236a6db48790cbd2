from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, logit

from core.inference.answering import risk_with_opposite
from core.inference.calibration import Answers, Calibration, OppositeCalibration
from core.inference.prediction import NOT_SURE


def overconfident(rng, count):
    true = rng.dirichlet([1, 1, 1], count)
    truth = (rng.random((count, 1)) > true.cumsum(1)).sum(1)
    stated = true**3 / (true**3).sum(1, keepdims=True)
    return Answers(stated, stated.argmax(1), np.full(count, 0.3)), truth


def test_calibration_mends_overconfidence_and_covers_ninety_percent():
    rng = np.random.default_rng(0)
    calibration = Calibration.fit(*overconfident(rng, 3000))
    answers, truth = overconfident(rng, 20_000)
    error = (answers.label != truth).mean()
    assert (1 - answers.probabilities.max(1)).mean() < error - 0.1
    assert calibration.risk(answers).mean() == pytest.approx(error, abs=0.02)
    assert calibration.label_sets(answers)[np.arange(len(truth)), truth].mean() == pytest.approx(0.9, abs=0.015)


def test_too_few_posts_cannot_promise_a_smaller_set():
    answers, _ = overconfident(np.random.default_rng(0), 8)
    assert Calibration.fit(answers, answers.label).label_sets(answers).all()


def test_a_pitfall_is_a_second_way_to_be_wrong_and_is_not_counted_twice():
    # Right with 0.8, and sincere with 0.75: wrong with 1 - 0.8 * 0.75 = 0.4.
    one = Answers(np.array([[0.1, 0.1, 0.8]]), np.array([2]), np.array([0.3]), np.array([0.25]))
    assert Calibration().risk(one) == pytest.approx([0.4])
    answers, truth = overconfident(np.random.default_rng(0), 5000)
    answers = replace(answers, pitfalls=0.15)
    risk = Calibration.fit(answers, truth).risk(answers)
    assert risk.mean() == pytest.approx((answers.label != truth).mean(), abs=0.01)


def test_the_chance_of_opposite_labels_is_right_though_opposite_posts_are_oversampled():
    rng = np.random.default_rng(0)
    mass = rng.uniform(0.01, 0.9, 40_000)
    chance = expit(1.3 * logit(mass) - 2)
    opposite = rng.random(len(mass)) < chance
    fitted = OppositeCalibration.fit(mass[~opposite][:3000], mass[opposite][:3000], opposite.mean())
    np.testing.assert_allclose(fitted.chance(mass), chance, atol=0.04)


def test_a_conflict_counts_the_chance_in_full_and_is_never_sure():
    risk, chance = np.array([0.2, 0.2, 0.2, 0.05]), np.array([0.1, 0.3, 0.5, 0.1])
    conflict = np.array([False, False, True, True])
    assert risk_with_opposite(risk, chance, conflict) == pytest.approx([0.2, 0.3, 0.5 + 0.5 * 0.2, NOT_SURE])
