from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.inter_rater import fleiss_kappa

from core import Predictor, read_posts
from core.analysis import agreement
from core.analysis.cases import RunDifference, choose_cases, likely_label_errors
from core.analysis.duplicates import find_duplicates
from core.analysis.markers import find_markers
from core.analysis.neighbours import Neighbourhood
from core.data.labelling import vote
from core.evaluation.evaluate import Evaluation
from core.training.folds import cross_validate
from core.training.recipe import Recipe
from tests.support import write_csv


def test_fleiss_kappa_against_statsmodels():
    counts = np.random.default_rng(0).multinomial(3, np.random.default_rng(1).dirichlet([1, 2, 3], 200))
    assert agreement.fleiss_kappa(counts) == pytest.approx(fleiss_kappa(counts))


def test_krippendorff_alpha_with_gaps():
    # The lone vote is left out. 7 votes remain, 4 and 3 per label; only (1, 1) disagrees, in 2 ordered pairs.
    counts = np.array([[3, 0, 0], [1, 1, 0], [0, 2, 0], [0, 0, 1]])
    assert agreement.krippendorff_alpha(counts) == pytest.approx(1 - (2 / 7) / (2 * 4 * 3 / (7 * 6)))
    assert agreement.krippendorff_alpha(counts[:1]) is None and agreement.fleiss_kappa(counts[3:]) is None


VOTES = np.array([[2, 2, 2], [2, 1, 1], [2, 1, 0], [0, -1, -1], [-1, -1, -1]], dtype=np.int8)


@pytest.mark.parametrize(
    ("rule", "winners"),
    [
        ("majority", [2, 1, -1, 0, -1]),
        ("unanimous", [2, -1, -1, 0, -1]),
        ("median", [2, 1, 1, 0, -1]),
        ("first", [2, 2, 2, 0, -1]),
    ],
)
def test_voting_rules(rule, winners):
    assert vote(VOTES, rule).tolist() == winners


def test_vote_patterns_and_lean():
    assert agreement.vote_patterns(VOTES).tolist() == [0, 1, 2, 3, -1]
    bias = agreement.annotator_bias(VOTES, ("a", "b", "c"))
    assert bias["lean"].tolist() == pytest.approx([(0 + 1 + 1.5) / 3, (0 - 0.5 + 0) / 3, (0 - 0.5 - 1.5) / 3])
    assert bias["positive"][0] == 0.75


def test_markers_count_a_retweet_once(tmp_path):
    posts = [(f"#tag word{i}", "neutral") for i in range(4)] + [(f"plain word{i}", "positive") for i in range(6)]
    posts += [("viral", "neutral")] * 9
    rows = [{"text": text, "text_label": label, "image_label": "positive"} for text, label in posts]
    found = find_markers(read_posts(write_csv(tmp_path / "a.csv", rows)))
    assert found.table[["word", "posts", "inconsistent"]].to_numpy().tolist() == [["#tag", 4, 1.0]]
    assert found.posts_with("#tag").tolist() == ["1", "2", "3", "4"]


def test_copies_with_other_labels_or_across_a_split(tmp_path):
    (tmp_path / "a.csv").write_text("text,label\nsame,pos\nRT @a: same,neg\nsame!,pos\ntwin,neu\ntwin,neu\nalone,neu\n")
    dataset = read_posts(tmp_path / "a.csv")
    found = find_duplicates(
        dataset, "text", pd.Series(["train", "train", "", "train", "test", "test"], index=dataset.frame.index)
    )
    assert found.groups[["posts", "labels differ", "crosses split"]].to_numpy().tolist() == [
        [3, True, False],
        [2, False, True],
    ]
    assert found.members([2]).tolist() == ["4", "5"]
    assert find_duplicates(dataset, "image").groups.empty


def test_planted_label_errors_rank_first(tiny, table):
    rows = pd.read_csv(table)
    rows.loc[[0, 14], ["text_label", "image_label"]] = "positive"
    rows.to_csv(table, index=False)
    assert set(likely_label_errors(cross_validate(read_posts(table), Recipe(), 3)).index[:2]) == {"p0", "p14"}


def test_cases_hide_seen_posts_and_changes_are_counted(model, table):
    run = Evaluation(model, answer_seen=True).run(read_posts(table))
    assert set(choose_cases(run, {})) == set(run.table.index[~run.table["seen"]])
    chosen = run.table.loc[choose_cases(run, {"true_label": "negative", "right": True}, seen=True)]
    assert set(chosen["label"]) == {"negative"} and chosen["risk"].is_monotonic_decreasing
    worse = replace(run, table=run.table.copy())
    worse.table.loc[chosen.index[:2], "label"] = "positive"
    change = RunDifference.between(worse, run, seen=True)
    assert (set(change.fixed), len(change.broke), change.flipped) == (set(chosen.index[:2]), 0, 2)


def test_the_nearest_posts_share_both_labels(model, table):
    dataset = read_posts(table)
    nearest = Neighbourhood.of(Predictor.load(model), dataset, dataset.frame.index).nearest(
        dataset.posts(["p1"])[0], "p1"
    )
    assert "p1" not in nearest and {dataset.describe_labels(key) for key in nearest.index} == {
        dataset.describe_labels("p1")
    }
