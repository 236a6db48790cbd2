"""Views of results that are made up, so that every figure can be worked out by hand."""

import numpy as np
import pandas as pd
import pytest

from core.figures.chart import Line
from core.figures.colours import LABEL_COLOURS, model_styles
from core.figures.printed import to_file
from core.reproduction import charts, paper_tables
from core.reproduction.pairing import Baselines
from core.reproduction.report import write_report
from core.reproduction.results import CLEAN, NOISES, Results

TUNED = ("small", "paper, fine-tuned")
CONDITIONS = [CLEAN, *((noise, epsilon) for noise in NOISES for epsilon in (5, 10))]
CURVE = [{"loss": 1.5, "dev_accuracy": 0.6, "dev_uce": 0.3}, {"loss": 0.9, "dev_accuracy": 0.75, "dev_uce": 0.2}]


def entry(method, wrong, doubt, setup=TUNED, keys=range(100), conditions=CONDITIONS, **more):
    """The first `wrong` posts are answered wrongly, and under noise as many more as epsilon says."""
    tables = [
        pd.DataFrame(
            {"key": list(map(str, keys)), "true_label": "positive", "noise": noise, "epsilon": epsilon}
        ).assign(label=np.where(np.array(keys) < wrong + epsilon, "negative", "positive"))
        for noise, epsilon in conditions
    ]
    table = pd.concat(tables).assign(uncertainty=doubt, risk=doubt, rule=None, text_label=None, image_label=None)
    return table, {"set": setup[0], "encoders": setup[1], "method": method, "seed": 0, "caveat": ""} | more


@pytest.fixture(scope="module")
def tuned():
    return Results.of([entry("ulf", 30, 0.05, curve=CURVE, caveat="epochs 2"), entry("ulf-huc", 20, 0.15)])


def test_table_five_stands_beside_the_papers(tuned):
    numbers = paper_tables.huc_effect_table(tuned, *TUNED, numeric=True).set_index(["Noise", "\u03b5"])
    row = numbers.loc["salt-pepper", 10]  # 40 wrong at a u of 5%, and 30 at 15%
    assert row[["Without HUC", "With HUC", "Effect"]].tolist() == pytest.approx([35, 15, -20], abs=1e-4)
    assert row[["Published without", "Published with", "Published effect"]].tolist() == [46.42, 41.23, -5.19]
    assert row["Effect, margin"] == pytest.approx(196 * np.sqrt(0.1 * 0.9 / 100), rel=0.1)
    claims = paper_tables.claims_table(tuned, *TUNED).set_index(["Claim", "Posts"])
    words = paper_tables.huc_effect_table(tuned, *TUNED)
    claim = claims.loc["HUC lowers UCE, against no regulariser", "salt-pepper 10"]
    assert (claim["Difference"], claim["Verdict"]) == (words["Effect"].iloc[-1], "holds")


def test_the_report_has_that_table_and_the_learning_curves(tuned, tmp_path, monkeypatch):
    monkeypatch.setattr("core.reproduction.report.to_file", lambda chart, _: chart.note.encode())
    page = write_report(tuned, [], tmp_path).read_text()
    assert "Learning curves" in page and "<td>46.4</td>" in page
    assert pd.read_csv(next(tmp_path.glob("figures/curve-dev-accuracy*.csv")))["Dev accuracy"].tolist() == [60, 75]
    note = next(tmp_path.glob("figures/figure-4*.pdf")).read_text()
    assert all(words in note for words in ("MVSA-Single-Small", "100 test posts", "One seed", "ulf: epochs 2"))


def test_the_ranking_is_sorted_and_prints_with_its_legend_and_caveats(tuned):
    for measure in ("accuracy", "uce"):
        chart = charts.ranking_chart(tuned, TUNED, ["ulf", "ulf-huc"], measure)
        assert list(chart.y.ticks.values()) == ["ulf-huc", "ulf \u2020"]
    assert next(
        line.x for line in chart.layers if isinstance(line, Line) and line.name == "published"
    ) == pytest.approx([0.2416, 0.2646])
    drawn = to_file(chart.about("Data: mine."), "svg").decode()  # each line of text stands in a comment
    assert all(f"<!-- {words}" in drawn for words in ("published", "Data: mine.")) and "epochs" in drawn


def test_a_noisy_run_on_fewer_posts_leaves_the_clean_scores_alone():
    noisy = entry("ulf", 30, 0.1, keys=range(50), conditions=[("gaussian", 10)])
    results = Results.of([entry("ulf", 30, 0.1, conditions=[CLEAN]), noisy])
    assert results.scores(*TUNED, "ulf")["accuracy"].value == 0.7
    assert paper_tables.noise_scores(results, *TUNED, ["ulf"], "gaussian", "accuracy")["mean"].tolist() == [0.4, 0.2]


def test_baselines_are_paired_on_the_posts_in_common():
    shipped = Results.of([entry("qmf", 30, 0.1), entry("ulf", 40, 0.1), entry("pdf", 0, 0.1, keys=range(500, 600))])
    mine = Results.of([entry("ulf", 1_030, 0.1, ("own", "own"), range(1_020, 1_120), [CLEAN])])
    truth = pd.Series("positive", map(str, range(1_020, 1_120)))
    linked = pd.Series(map(str, range(20, 120)), truth.index)
    [baselines] = Baselines.find(shipped, truth, linked)
    both = baselines.beside(mine)
    table = paper_tables.method_table(both, "own", "own", numeric=True, reference="ulf").set_index("Method")
    assert baselines.posts == 80 and table["Accuracy"].to_dict() == {"qmf": 87.5, "ulf": 87.5, "ulf (baseline)": 75}
    assert table.loc["qmf", ["Against ulf, margin", "p"]].tolist() == [0, 1]  # they err on the very same posts
    assert set(both.noises("own", "own")) == {"gaussian, wrapped", "salt-pepper"}
    assert Baselines.find(shipped, pd.Series("negative", truth.index), linked) == []


def test_every_model_has_a_colour_of_its_own():
    titles = ["dubio", "ulf", "dubio, 5 folds", *(f"model {number}" for number in range(20))]
    styles = model_styles(titles)
    colours = {colour for colour, _, _ in styles.values()}
    assert len(colours) == len(titles) and not colours & set(LABEL_COLOURS.values())
    assert model_styles(reversed(titles)) == styles
    assert model_styles(["mine"])["mine"] == model_styles(["dubio", "ulf", "mine"])["mine"]
    assert model_styles(["dubio, 5 folds"])["dubio, 5 folds"] == styles["dubio"]
