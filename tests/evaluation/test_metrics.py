from functools import partial

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.calibration import calibration_curve
from torchmetrics.functional import classification as reference

from core.errors import DubioError
from core.evaluation import metrics
from core.evaluation.reliability import Answers, Reliability

U, WRONG = [0, 0.1, 0.25, 0.5, 0.8, 1], [1, 0, 0, 1, 0, 1]
CONFIDENCE = [0.9, 0.8, 0.7, 0.6, 0.5, 0.4]


def answers(doubt, wrong):
    return Answers(
        np.arange(len(doubt)), np.array(wrong, dtype=int), np.zeros(len(doubt), dtype=int), np.array(doubt, dtype=float)
    )


def test_oracles():
    assert metrics.uce(U, WRONG, 4) == pytest.approx(0.325)
    assert metrics.uce(torch.tensor(U), torch.tensor(WRONG)) == pytest.approx(0.441667, abs=1e-5)
    assert metrics.ece(CONFIDENCE, WRONG, 4) == pytest.approx(0.183333, abs=1e-5)
    assert metrics.aurc(U, WRONG) == pytest.approx(0.538889, abs=1e-5)
    assert metrics.error_auroc(U, WRONG) == pytest.approx(0.555556, abs=1e-5)
    assert metrics.brier([0], [[0.625, 0.25, 0.125]]) == pytest.approx(0.21875)
    assert metrics.nll([0], [[0.625, 0.25, 0.125]]) == pytest.approx(0.470004, abs=1e-5)


@pytest.mark.parametrize(("threshold", "counts", "avu"), [(0.3, [2, 1, 1, 2], 2 / 3), (0.5, [2, 1, 2, 1], 0.5)])
def test_avu(threshold, counts, avu):
    quadrants = metrics.Quadrants.split(U, WRONG, threshold)
    assert (quadrants.counts, quadrants.avu) == (counts, pytest.approx(avu))


@pytest.mark.parametrize("bins", [3, 7, 10, 15, 30])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_value_on_an_edge_falls_in_the_bin_below(bins, dtype):
    edges = (np.arange(bins + 1) / bins).astype(dtype)
    assert metrics.bin_of(edges, metrics.bin_edges(edges, bins)).tolist() == [0, *range(bins)]


def test_equal_mass_bins_keep_ties_together():
    values = [0, 0, 0, 0, 0, 0.5, 0.5, 1]
    assert metrics.bin_of(values, metrics.bin_edges(values, 4, equal_mass=True)).tolist() == [0] * 5 + [1, 1, 2]
    assert metrics.uce([0.3] * 10, [1] * 5 + [0] * 5, equal_mass=True) == pytest.approx(0.2)


def test_degenerate_sets():
    assert metrics.uce([0.25], [0]) == 0.25
    assert metrics.error_auroc([0.1, 0.2], [0, 0]) is None
    assert metrics.weighted_f1([2, 2], [2, 2]) == 1
    assert metrics.aurc([0.1, 0.2], [0, 0]) == 0
    assert np.isfinite(metrics.nll([0], [[0, 1, 0]]))
    for metric in (metrics.uce, metrics.ece, metrics.aurc, metrics.error_auroc, metrics.accuracy, metrics.weighted_f1):
        assert metric([], []) is None
    assert metrics.percent(None) == metrics.decimal(float("nan")) == "undefined"


doubts = st.one_of(st.sampled_from([0, 0.2, 1 / 3, 0.5, 1]), st.floats(0, 1))


@given(st.lists(st.tuples(doubts, st.booleans()), min_size=1, max_size=30), st.integers(1, 30), st.booleans())
def test_scores_are_bounded_and_ignore_order(rows, bins, equal_mass):
    doubt, wrong = map(list, zip(*rows, strict=True))
    score = metrics.uce(doubt, wrong, bins, equal_mass)
    assert abs(np.mean(doubt) - np.mean(wrong)) - 1e-9 <= score <= 1 + 1e-9
    assert metrics.uce(doubt[::-1], wrong[::-1], bins, equal_mass) == pytest.approx(score)
    assert metrics.aurc(doubt[::-1], wrong[::-1]) == pytest.approx(metrics.aurc(doubt, wrong))
    drawn = Reliability.of(doubt, wrong, bins, equal_mass)
    assert drawn.uce == pytest.approx(score)
    assert drawn.count.min() > 0 and drawn.count.sum() == len(rows)
    assert (drawn.low < drawn.high).all() and (drawn.low <= drawn.error).all() and (drawn.error <= drawn.high).all()


@pytest.mark.parametrize("seed", range(4))
def test_against_torchmetrics_and_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    p, truth = rng.dirichlet([1, 1, 1], 300), rng.integers(3, size=300)
    label, doubt = p.argmax(1), 1 - p.max(1)
    wrong, tensors = label != truth, (torch.tensor(p), torch.tensor(truth), 3)
    binary = (torch.tensor(doubt), torch.tensor(wrong).long())
    for ours, theirs in [
        (metrics.ece(p.max(1), wrong), reference.multiclass_calibration_error(*tensors, 15)),
        (metrics.uce(doubt, wrong), reference.binary_calibration_error(*binary, 15)),
        (metrics.error_auroc(doubt, wrong), reference.binary_auroc(*binary)),
        (metrics.weighted_f1(truth, label), reference.multiclass_f1_score(*tensors, "weighted")),
        (metrics.accuracy(truth, label), reference.multiclass_accuracy(*tensors, "micro")),
    ]:
        assert ours == pytest.approx(theirs.item(), abs=1e-5)
    drawn = Reliability.of(doubt, wrong)
    np.testing.assert_allclose([drawn.error, drawn.doubt], calibration_curve(wrong, doubt, n_bins=15))


def test_the_plain_reading_of_the_coverage_curve():
    assert answers([0.1, 0.2, 0.3, 0.4, 0.9], [0, 0, 1, 0, 1]).surest(0.6) == (3, pytest.approx(2 / 3))


def test_plain_lists_of_any_number_of_classes():
    # (0.2^2 + 0.2^2 + 0.6^2 + 0.6^2) / 2, which is not halved for two classes.
    assert metrics.brier([0, 1], [[0.8, 0.2], [0.6, 0.4]]) == pytest.approx(0.4)
    assert metrics.nll([3], [[0.25] * 4]) == pytest.approx(np.log(4))
    assert metrics.accuracy(["cat", "dog"], ["cat", "owl"]) == 0.5
    assert metrics.brier([], []) is metrics.nll([], []) is metrics.uce([], []) is None


@pytest.mark.parametrize(
    ("score", "first", "second"),
    [
        (metrics.uce, [0.1, 0.2], [True]),
        (metrics.uce, [10, 20], [True, False]),
        (metrics.aurc, [0.1, 0.2], [0, 2]),
        (metrics.accuracy, ["cat"], [0]),
        (metrics.uce, [0.1, np.nan], [True, False]),
        (metrics.aurc, [0.1, None], [True, False]),
        (metrics.accuracy, ["cat", np.nan], ["cat", "dog"]),
        (metrics.accuracy, [1, np.nan], [1, 0]),
        (metrics.brier, [0], [[np.nan, np.nan]]),
        (partial(metrics.uce, bins=0), [0.1], [True]),
        (metrics.nll, [2], [[0.5, 0.5]]),
        (metrics.brier, [0], [[2.0, -1.0]]),
        (metrics.brier, [0, 1], [0.5, 0.5]),
    ],
)
def test_arrays_that_would_give_a_meaningless_score_are_refused(score, first, second):
    with pytest.raises(DubioError):
        score(first, second)
