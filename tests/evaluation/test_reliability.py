import numpy as np
import pytest

from core.evaluation import intervals, metrics
from core.evaluation.reliability import Reliability


def test_the_floor_of_two_coin_tosses():
    # Of two answers with a risk of 1/2, none or both are wrong half of the time, and the UCE is then 1/2.
    result = Reliability.of([0.5, 0.5], [True, False])
    assert (result.uce, result.floor_high) == (0, 0.5) and result.floor == pytest.approx(0.25, abs=0.02)
    assert (result.calibrated_low.tolist(), result.calibrated_high.tolist()) == ([0], [1])
    assert Reliability.of([0, 0, 1], [True, False, False]).floor == 0


@pytest.mark.parametrize(("bins", "equal_mass"), [(15, False), (2, False), (10, True)])
def test_the_floor_is_the_mean_uce_of_calibrated_models(bins, equal_mass):
    rng = np.random.default_rng(0)
    risk = rng.beta(1, 3, 400)
    scores = [metrics.uce(risk, rng.random(400) < risk, bins, equal_mass) for _ in range(600)]
    result = Reliability.of(risk, np.zeros(400), bins, equal_mass)
    assert result.floor == pytest.approx(np.mean(scores), rel=0.07)
    assert result.floor_high == pytest.approx(np.quantile(scores, 0.95), rel=0.1)
    assert Reliability.of(risk[::-1], np.ones(400), bins, equal_mass).floor == pytest.approx(result.floor)
    assert Reliability.of(np.tile(risk, 100), np.zeros(40_000), bins, equal_mass).floor == pytest.approx(
        result.floor / 10, rel=0.15
    )


@pytest.mark.parametrize("classes", [2, 7, 200])
def test_estimates_for_any_number_of_classes(classes):
    rng = np.random.default_rng(0)
    truth = rng.integers(classes, size=500)
    labels = np.where(rng.random(500) < 0.6, truth, rng.integers(classes, size=500))
    accuracy, weighted_f1 = intervals.accuracy_and_f1(truth[None], labels[None])
    assert accuracy.value == metrics.accuracy(truth, labels)
    assert weighted_f1.value == pytest.approx(metrics.weighted_f1(truth, labels))
