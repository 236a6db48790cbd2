import numpy as np
import pandas as pd
import pytest

from core.analysis.audit_findings import cautions, checked_accuracy, more_labels, require_random
from core.analysis.shares import shares_of
from core.data.audits import Audit
from core.errors import DubioError
from core.inference.prediction import PROBABILITIES
from core.words import LABELS
from core.workspace.shipped import held_out_run
from scripts.audits import coverages, narrowing, simulate


@pytest.fixture(scope="module")
def table():
    return held_out_run("dubio").scored.reset_index(drop=True)


def audit_of(rows):
    return Audit(rows[["true_label", "consistency"]].rename(columns={"true_label": "label"}))


def test_without_an_audit_there_are_only_the_models_shares(table):
    found = shares_of(table).to_dict()["all"]
    assert (found["posts"], found["audited"]) == (len(table), 0)
    opposite = ({"negative", "positive"} == {*pair} for pair in zip(table.text_label, table.image_label, strict=True))
    for name, share in (("negative", (table.label == "negative").mean()), ("opposite", np.mean(list(opposite)))):
        assert found["shares"][name] == {"predicted": pytest.approx(share), "estimate": None, "low": None, "high": None}


def test_a_post_may_be_in_several_groups_and_a_group_may_have_no_audited_post(table):
    groups = pd.Series(["a"] * 30 + ["b"] * 20 + ["c"] * 5, [*range(30), *range(20, 40), *range(100, 105)])
    found = shares_of(table, audit_of(table[:30]), groups).to_dict()
    assert [(group["posts"], group["audited"]) for group in found.values()] == [(30, 30), (20, 10), (5, 0)]
    assert found["a"]["shares"]["positive"]["low"] == pytest.approx((table.true_label[:30] == "positive").mean())
    assert found["c"]["shares"]["positive"]["estimate"] is None


def test_post_labels_alone_say_nothing_of_consistency(table):
    audit = audit_of(table[:100].assign(consistency=table.consistency[:0]))
    shares = shares_of(table, audit).to_dict()["all"]["shares"]
    assert shares["neutral"]["estimate"] > 0
    assert shares["inconsistent"]["estimate"] is None


def test_a_weight_counts_as_that_many_posts(table):
    weights = pd.Series(np.arange(len(table)) % 3)
    repeated = table.loc[table.index.repeat(weights)].reset_index(drop=True)
    expected = shares_of(repeated).table["predicted"].tolist()
    assert shares_of(table, weights=weights).table["predicted"].tolist() == pytest.approx(expected)


def test_a_model_that_learned_the_audit_is_not_corrected_by_it(table):
    learned, audit = table.copy(), audit_of(table[:100])
    learned.loc[:99, PROBABILITIES] = np.eye(3)[table.true_label[:100].cat.codes]
    learned.loc[:99, "seen"] = True
    estimates = shares_of(learned, audit).table.loc["all", "estimate"]
    assert estimates[list(LABELS)].tolist() == pytest.approx([(table.true_label[:100] == x).mean() for x in LABELS])
    assert checked_accuracy(learned, audit) is None
    assert "has learned" in cautions(learned, audit)[0]


def test_an_audit_that_was_picked_is_noticed_and_a_random_one_is_not(table):
    with pytest.raises(DubioError, match="doubtful"):
        require_random(table, audit_of(table.nlargest(80, "risk")))
    assert "not drawn at random" in cautions(table, audit_of(table[table.label == "negative"]))[0]
    for seed in range(30):
        audit = audit_of(table.sample(5 + 5 * seed, random_state=seed))
        require_random(table, audit)
        assert cautions(table, audit) == []


def test_accuracy_and_advice(table):
    audit = audit_of(table[:100])
    accuracy = checked_accuracy(table, audit)
    assert (accuracy.right, accuracy.posts) == ((table.label == table.true_label)[:100].sum(), 100)
    # (1/n' - 1/N) = (1/n - 1/N) / 4
    assert more_labels(shares_of(table, audit)) == pytest.approx(400 * len(table) / (len(table) + 300) - 100, rel=0.1)
    assert more_labels(shares_of(table)) is None
    assert more_labels(shares_of(table, audit_of(table))) is None


def test_simulated_audits_of_mvsa_hold_the_truth(table):
    rows = simulate(table, audits=60)
    assert min(held.mean() for held in coverages(rows).values()) >= 0.93
    assert narrowing(rows) > 0.15
