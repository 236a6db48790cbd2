import numpy as np
import pytest
from ppi_py import ppi_mean_ci, ppi_mean_pointestimate
from scipy.stats import binomtest

from core.evaluation.ppi import Population, binomial_interval, estimate_shares, labels_to_halve, tuned_power


def made_up(posts, seed=0):
    """One-hot labels, and a model that is often right but misses a part of the first class."""
    generator = np.random.default_rng(seed)
    labels = np.eye(3)[generator.choice(3, posts, p=[0.6, 0.15, 0.25])]
    scores = np.exp(2.5 * labels + generator.normal(size=(posts, 3)) - [1, 0, 0])
    return labels, scores / scores.sum(1, keepdims=True)


def estimate(labels, probabilities, audited, power=None, weights=None):
    weights = np.ones(len(labels)) if weights is None else weights
    power = tuned_power(labels[audited], probabilities[audited]) if power is None else power
    population = Population(probabilities, weights, np.zeros(len(labels), dtype=int), 1)
    return estimate_shares(population, audited, labels[audited], power)


def test_it_is_ppi_python_on_the_same_predictions():
    # ppi-python's unlabelled posts are the other N - n, so its lambda of 1 - n / N is ours of 1.
    labels, probabilities = made_up(200_000)
    audited = np.arange(5_000)
    found = estimate(labels, probabilities, audited)
    tuned = probabilities @ tuned_power(labels[audited], probabilities[audited])
    for code in range(3):
        given = labels[:5_000, code], tuned[:5_000, code], tuned[5_000:, code]
        assert found.share[0, code] == pytest.approx(ppi_mean_pointestimate(*given, lam=0.975).item(), abs=1e-9)
        low, high = (bound.item() for bound in ppi_mean_ci(*given, alpha=0.05, lam=0.975))
        # Its interval is for an endless supply of posts, which adds var(y) / N.
        endless = np.hypot(found.high[0, code] - found.low[0, code], 2 * 1.96 * labels[:, code].std() / 200_000**0.5)
        assert 1 <= endless / (high - low) < 1.03  # an exact interval is a little wider than a normal one


@pytest.mark.parametrize("seed", range(3))
def test_it_agrees_with_ppi_pythons_own_tuning(seed):
    labels, probabilities = made_up(20_000, seed)
    found = estimate(labels, probabilities, np.arange(300))
    for code in range(3):
        given = labels[:300, code], probabilities[:300, code], probabilities[300:, code]
        low, high = ppi_mean_ci(*given, alpha=0.05)
        assert (found.low[0, code], found.high[0, code]) == pytest.approx((low.item(), high.item()), abs=0.02)
    assert found.share.sum() == pytest.approx(1)


@pytest.mark.parametrize("hits", [0, 1, 7, 20])
def test_the_binomial_interval_is_the_exact_one(hits):
    expected = binomtest(hits, 20).proportion_ci(method="exact")
    assert binomial_interval(np.array(hits / 20), np.array(20.0)) == pytest.approx(tuple(expected))


def test_without_the_model_the_effective_size_is_that_of_a_finite_population():
    labels, probabilities = made_up(400)
    found = estimate(labels, probabilities, np.arange(100), power=np.zeros((3, 3)))
    assert found.share[0] == pytest.approx(labels[:100].mean(0))
    assert found.effective_size[0] == pytest.approx([1 / (1 / 100 - 1 / 400)] * 3)


def test_a_whole_audit_leaves_no_doubt_and_a_nearly_whole_one_a_single_post():
    labels, probabilities = made_up(50)
    weights = np.arange(50.0)
    found = estimate(labels, probabilities, np.arange(50), weights=weights)
    for values in (found.share, found.low, found.high):
        assert values[0] == pytest.approx(np.average(labels, 0, weights))
    found = estimate(labels, probabilities, np.arange(49))
    assert (found.high - found.low <= 1 / 50 + 1e-12).all()
    assert (found.low <= labels.mean(0)).all() and (labels.mean(0) <= found.high).all()


def test_a_heavy_post_that_the_audit_missed_may_have_any_label():
    labels, probabilities = made_up(2_000)
    weights = np.append(np.ones(1_999), 2_000)
    found = estimate(labels, probabilities, np.arange(200), weights=weights)
    for label in np.eye(3):
        truth = np.average(np.vstack([labels[:-1], label]), 0, weights)
        assert (found.low <= truth).all() and (truth <= found.high).all()


@pytest.mark.parametrize(("size", "spread"), [(5, 0), (15, 0), (40, 0), (200, 0), (200, 2)])
def test_intervals_hold_the_truth_in_small_audits_and_with_weights_that_follow_the_label(size, spread):
    labels, probabilities = made_up(3_000)
    generator = np.random.default_rng(1)
    weights = generator.lognormal(spread * labels[:, 0] / 2, spread)
    truth, held = np.average(labels, 0, weights), []
    for _ in range(400):
        found = estimate(labels, probabilities, generator.choice(3_000, size, replace=False), weights=weights)
        held.append((found.low[0] <= truth) & (truth <= found.high[0]))
    assert np.mean(held, axis=0).min() >= 0.93


def test_posts_that_prove_to_have_no_label_do_not_bias_the_shares():
    labels, probabilities = made_up(100_000)
    labels[(probabilities[:, 2] > 0.5) & (np.arange(100_000) % 3 == 0)] = 0
    audited = np.arange(20_000)
    has_label = audited[labels[audited].any(1)]
    found = estimate(labels, probabilities, audited, tuned_power(labels[has_label], probabilities[has_label]))
    assert found.share[0] == pytest.approx(labels.sum(0) / labels.sum(), abs=0.006)


@pytest.mark.parametrize("posts", [600, 2_000, 100_000])
def test_the_advised_number_of_labels_halves_the_interval(posts):
    labels, probabilities = made_up(posts)
    before = estimate(labels, probabilities, np.arange(200))
    more = labels_to_halve(before.share[0, 0], before.effective_size[0, 0], 200, posts)
    after = estimate(labels, probabilities, np.arange(200 + more))
    assert (after.high - after.low)[0, 0] / (before.high - before.low)[0, 0] == pytest.approx(0.5, abs=0.06)
