"""Pages, commands and exports give the same figures, over a grid of data, splits and models."""

import io
import json
import re

import numpy as np
import pandas as pd
import pytest
import streamlit as st

from core import Layout, read_posts
from core.evaluation import metrics
from core.reproduction.linking import linked_keys
from core.words import LABELS
from core.workspace import shipped
from core.workspace.sources import Source, Sources
from tests.support import MVSA, make_posts, needs_mvsa
from tests.ui.test_pages import assert_shows, checked, fresh_app, own_model, press, prose, visit  # noqa: F401

POSTS, TEST_POSTS = 48, range(8, 48)
EMOTIONS = ("joy", "anger", "\u6012\u308a", "**fear**", "a & b")
IN_PERCENT = {"accuracy": "Accuracy", "weighted_f1": "Weighted F1", "uce": "UCE of u", "risk_uce": "UCE of risk"}


@pytest.fixture
def saved(monkeypatch):
    """Gives the content of the last download that was offered under a file name, as a table if it is one."""
    offered, button = {}, st.download_button

    def recording(label, data, file_name, *more, **options):
        offered[file_name] = data
        return button(label, data, file_name, *more, **options)

    def content(name):
        return pd.read_csv(io.BytesIO(offered[name]())) if name.endswith(".csv") else offered[name]()

    monkeypatch.setattr(st, "download_button", recording)
    return content


def make_data(folder, has_splits):
    """Some labels are wrong, two posts are opposite and two have no picture. `model` has seen five."""
    rows = pd.read_csv(path := make_posts(folder, POSTS, seed=2))
    rows.loc[8:13] = pd.read_csv(make_posts(folder / "seen", 14)).loc[8:13].assign(image="seen/" + rows["image"])
    rows.loc[14::4, ["text_label", "image_label"]] = "positive"
    rows.loc[[19, 21], ["text_label", "image_label"]] = ["negative", "positive"]
    rows.loc[[23, 25], "image"] = ""
    rows.assign(brand=np.where(rows.index % 3, "Acme", "Other")).to_csv(path, index=False)
    if not has_splits:
        return path, None
    (splits := folder / "splits").mkdir()
    for part, numbers in {"train": range(4), "dev": range(4, 8), "test": TEST_POSTS}.items():
        (splits / f"{part}.json").write_text(json.dumps([{"id": f"p{number}"} for number in numbers]))
    return path, splits


def write_predictions(path, ids, truth, classes, skill=2.0, has_labels=False):
    logits = np.random.default_rng(0).normal(size=(len(ids), len(classes))) + skill * np.eye(len(classes))[truth]
    table = pd.DataFrame(logits, columns=[f"logit_{name}" for name in classes]).assign(id=list(ids))
    (table.assign(label=np.array(classes)[truth]) if has_labels else table).to_csv(path, index=False)
    return path


def outside_file(path, data, classes=LABELS, **options):
    frame = read_posts(data).labelled().frame
    truth = frame["label"].cat.codes.to_numpy() if classes == LABELS else np.arange(len(frame)) % len(classes)
    return write_predictions(path, frame["id"], truth, classes, has_labels=classes != LABELS, **options)


def assert_same_everywhere(scores, saved, **link):
    posts, accuracy, uce = scores["posts"], scores["accuracy"], scores["risk_uce"]
    assert_shows(visit("Calibration", **link), [rf"\*\*Fused\*\*, {posts} posts.* UCE: .* \*\*{uce:.1%}\*\*\n"])
    bins = saved("reliability.csv")
    assert bins["posts"].sum() == posts and bins["uce"].tolist() == pytest.approx([uce] * len(bins))
    assert np.average(abs(bins["share_wrong"] - bins["mean_doubt"]), weights=bins["posts"]) == pytest.approx(uce)

    assert_shows(visit("Calibration", calibration="Scores", **link), [f"accuracy,{accuracy:.1%}", f"risk,{uce:.1%}"])
    row = saved("scores.csv").iloc[0]
    shared = [name for name in row.index if scores.get(name) is not None]
    assert len(shared) >= 10 and row[shared].tolist() == pytest.approx([scores[name] for name in shared])
    assert row["risk_uce_floor"] == pytest.approx(bins["floor"][0])

    assert_shows(visit("Calibration", calibration="Confusion", **link), [f"{accuracy:.1%} of {posts} answers"])
    assert saved("confused-numbers.csv").query("label == answer")["posts"].sum() == round(accuracy * posts)

    assert_shows(visit("Compare", results="My models", **link), [f",{100 * accuracy:.1f} \u00b1", f" {posts} posts"])
    row = saved("methods.csv").iloc[0]
    assert row[list(IN_PERCENT.values())].tolist() == pytest.approx(
        [100 * scores[name] for name in IN_PERCENT], abs=1e-3
    )


@pytest.mark.parametrize(("has_splits", "where"), [(False, []), (True, []), (True, ["brand=Acme"])], ids=str)
@pytest.mark.parametrize("kind", ["model", "outside", "other classes"])
def test_a_models_figures(kind, has_splits, where, own_model, model, tmp_path, home, dubio, saved):  # noqa: F811
    path, splits = make_data(tmp_path / "own", has_splits)
    Sources(home).add(Source.at(path, Layout(), splits=splits))
    chosen = ["--model", model]
    if kind != "model":
        chosen = ["--predictions", outside_file(tmp_path / "mine.csv", path, LABELS if kind == "outside" else EMOTIONS)]
    options = [*(["--splits", splits] if splits else []), *(["--where", *where] if where else [])]
    scores = dubio("evaluate", path, *chosen, *options, "--json").json
    assert 0.3 < scores["accuracy"] < 1 and (scores["seen_in_training"] > 0) == (kind == "model")
    assert_same_everywhere(scores, saved, **({"where": where} if where else {}))


def test_predictions_without_data(tmp_path, dubio, saved):
    path = write_predictions(
        tmp_path / "many.csv", range(300), np.arange(300) % 150, [*map("c{}".format, range(150))], 5, True
    )
    assert_same_everywhere(dubio("evaluate", "--predictions", path, "--json").json, saved, data="many")
    app = visit("Calibration", data="many", calibration="Confusion")
    assert "12 of 150 classes" in prose(app)
    assert re.search(r"\*\*\d posts?\*\*", prose(checked(app.selectbox(key="confused").select_index(0))))


def test_calibration_opens_on_the_folds_and_on_all_of_their_posts(own_model, tmp_path, home, dubio, saved):  # noqa: F811
    path, splits = make_data(tmp_path / "own", has_splits=True)
    Sources(home).add(Source.at(path, Layout(), splits=splits))
    scores = dubio("evaluate", path, "--folds", 2, "--set", "epochs=2", "--json").json
    assert_same_everywhere(scores, saved, models="dubio, 2 folds")
    both = visit("Calibration", models=["dubio, 2 folds", "model"])
    assert_shows(both, ["rest on 33 scored posts of the test part", "5 that model has seen, 2 that have no post label"])
    assert saved("reliability.csv").groupby("model")["posts"].sum().tolist() == [33, 33]


def test_the_shipped_data_opens_on_its_folds(monkeypatch):
    run = shipped.held_out_run("ulf")
    folds = type(run)(run.table, run.settings | {"title": "ulf, 10 folds", "folds": 10})
    monkeypatch.setattr(shipped, "out_of_fold_runs", lambda: [folds])
    app = visit("Calibration")
    assert_shows(app, [r"posts, out of fold\. UCE: ulf, 10 folds"])
    assert_shows(checked(app.selectbox(key="split").set_value("test")), ["of the test part. UCE: dubio "])


def test_the_shipped_models_have_one_score_on_calibration_and_noise(saved):
    visit("Calibration", calibration="Scores", split="test")
    visit("Noise", noise="Data set")
    columns = ["model", "posts", "accuracy", "uce", "risk_uce"]
    clean = saved("noise.csv").query("epsilon == 0 and seed == 0")[columns].reset_index(drop=True)
    pd.testing.assert_frame_equal(clean, saved("scores.csv")[columns], atol=1e-4)


def test_equal_mass_bins_are_each_models_own(saved):
    rows = shipped.held_out_run("dubio").scored
    expected = metrics.uce(rows["risk"], rows["label"] != rows["true_label"], 15, equal_mass=True)
    for models in (["dubio"], ["ulf", "dubio"], ["dubio", "ulf-huc", "ulf"]):
        visit("Calibration", models=models, binning="equal mass")
        assert saved("reliability.csv").query("model == 'dubio'")["uce"].iloc[0] == pytest.approx(expected)


def test_a_heads_diagram_counts_and_shows_what_its_caption_says(own_model, tmp_path, home, saved):  # noqa: F811
    Sources(home).add(Source.at(make_data(tmp_path / "own", has_splits=False)[0], Layout()))
    app = visit("Calibration", diagram="All three")
    assert_shows(app, [r"\*\*Text\*\*, 41 posts", r"\*\*Picture\*\*, 39 posts", "2 more posts have no picture answer"])
    bins = saved("reliability.csv").query("answers == 'text'")
    assert bins["posts"].sum() == 41 and "rest on 41 scored posts" in prose(app)
    fullest = bins.loc[bins["posts"].idxmax()]
    app = visit("Calibration", diagram="Text", bin=f"Text bin {fullest['bin']}")
    posts = saved("bin.csv")
    assert len(posts) == fullest["posts"] and posts["text_risk"].mean() == pytest.approx(fullest["mean_doubt"])
    assert f"Its risk {posts['text_risk'][0]:.0%}" in prose(app) and "Model:" not in prose(app)


def test_noise_has_one_score_too(own_model, model, tmp_path, home, dubio, saved):  # noqa: F811
    path, splits = make_data(tmp_path / "own", has_splits=True)
    Sources(home).add(Source.at(path, Layout(), splits=splits))
    noisy = ["evaluate", path, "--splits", splits, "--noise", "gaussian", "--epsilon", 10, "--json"]
    ours = dubio(*noisy, "--model", model).json
    dubio("evaluate", path, "--predictions", outside_file(tmp_path / "mine.csv", path))
    theirs = dubio(*noisy, "--predictions", outside_file(tmp_path / "mine-10.csv", path, skill=0.5)).json
    for title, scores in (("model", ours), ("mine", theirs)):
        visit("Compare", results="My models", compare="Against noise", models=title)
        row = saved("noise.csv").query("Epsilon == 10 and Score == 'UCE of risk'")
        assert row["Value"].tolist() == pytest.approx([100 * scores["risk_uce"]], abs=1e-3)
        app = visit("Noise", noise="Data set", seeds="1", models=title)
        if title == "model":
            press(app, "Measure")
        row = saved("noise.csv").query("epsilon == 10").iloc[0]
        assert (row["posts"], row["risk_uce"]) == (scores["posts"], pytest.approx(scores["risk_uce"]))
    press(visit("Noise", noise="Data set", seeds="1", models=["mine", "model"]), "Measure")
    assert set(saved("noise.csv")["posts"]) == {ours["posts"]} and ours["posts"] < theirs["posts"]


@pytest.mark.parametrize(
    ("page", "link", "name"),
    [
        ("Calibration", {"calibration": "Quadrants"}, "quadrant-numbers"),
        ("Calibration", {"calibration": "Risk and coverage"}, "side-numbers"),
        ("Compare", {"compare": "Ablation"}, "claims"),
        ("Compare", {"compare": "Table 5"}, "table-5"),
        ("Compare", {"compare": "Against UCE"}, "trade-off"),
        ("Compare", {"compare": "Differences"}, "differences"),
        ("Polarity", {}, "polarity"),
    ],
    ids=str,
)
def test_numbers_are_saved_as_numbers(page, link, name, saved):
    visit(page, **link)
    table = saved(f"{name}.csv")
    words = table.select_dtypes(exclude="number")
    assert len(table) and len(words.columns) < len(table.columns)
    assert not words.fillna("").stack().str.match(r"[<+-]?\d").any()


def test_a_saved_figure_names_its_data(saved, monkeypatch):
    monkeypatch.setattr("core.figures.printed.to_file", lambda chart, ending: chart.note.encode())
    app = visit("Calibration", data="Example posts", where="label=positive")
    app.session_state["figures reliability"] = True
    checked(app)
    note = saved("reliability-fused.pdf").decode()
    assert re.match(r"Data: Example posts, where label=positive\. .*too few.* rest on \d+ scored posts.*floor", note)


@needs_mvsa
def test_an_outside_run_is_paired_with_the_baselines_once_mvsas_labels_are_at_hand(tmp_path, home, dubio, saved):
    single = read_posts(labels := MVSA / "MVSA_Single" / "labelResultAll.txt", content=False)
    theirs = shipped.reproduction().first_seed("small", "paper", "qmf")
    frame = single.frame[linked_keys(single).isin(theirs.index)]
    path = write_predictions(tmp_path / "mine.csv", frame["id"], frame["label"].cat.codes, LABELS, has_labels=True)
    accuracy = 100 * dubio("evaluate", "--predictions", path, "--json").json["accuracy"]
    assert "add its `labelResultAll.txt`" in prose(visit("Compare", results="My models", data="mine"))
    Sources(home).add(Source.at(labels, Layout()))
    assert_shows(
        visit("Compare", results="My models", data="mine"), ["baselines ship with dubio, from MVSA-Single-Small"]
    )
    table = saved("methods.csv").set_index("Method")
    assert table.at["mine", "Accuracy"] == pytest.approx(accuracy, abs=1e-3)
    assert table.at["qmf", "Against mine"] == pytest.approx(table.at["qmf", "Accuracy"] - accuracy, abs=1e-3)
    assert table.at["qmf", "Accuracy"] == pytest.approx(73.8, abs=1.5) and table.at["qmf", "p"] < 0.05
