"""Every view of every page, run alone as on a cold deep link."""

import re
import threading
from dataclasses import replace

import pandas as pd
import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from core import Layout
from core.evaluation.evaluate import Evaluation
from core.progress import PREDICTING
from core.room.room import Room
from core.ui import work
from core.ui.session import jobs
from core.ui.shell import PAGES, plain
from core.workspace.launch import Launch
from core.workspace.sources import Source, Sources
from tests.support import ROOT, as_bytes, make_posts, texture
from tests.ui.expected import VIEWS


@pytest.fixture(autouse=True)
def fresh_app(monkeypatch):
    monkeypatch.setattr(work, "PATIENCE", 120)  # wait for background work instead of showing a bar
    monkeypatch.setattr("core.ui.mattered.PATIENCE", 120)
    st.cache_resource.clear()


@pytest.fixture
def own_model(model, monkeypatch):
    """The app offers only the tiny model."""
    monkeypatch.setenv("DUBIO_LAUNCH", Launch(str(model)).environment()["DUBIO_LAUNCH"])
    monkeypatch.setattr("core.ui.session.SHIPPED", ())


def visit(page, **link):
    app = AppTest.from_file(str(ROOT / PAGES[page]), default_timeout=180)
    app.query_params.update(link)
    return checked(app)


def checked(step):
    app = step.run()
    assert not app.exception, app.exception[0].stack_trace
    assert not re.search(r"\bnan\b", prose(app), re.IGNORECASE)
    return app


def prose(app):
    return "\n".join(
        each.value for kind in (app.markdown, app.caption, app.info, app.warning, app.error) for each in kind
    )


def press(app, label):
    return checked(next(button for button in app.button if button.label == label).click())


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def add(home, path):
    return Sources(home).add(Source.at(path, Layout()))


def assert_shows(app, patterns):
    """Each pattern is found in the page's words, in a chart's title as "chart: ...", or in a table as CSV."""
    charts = [f"chart: {chart.proto.alt}" for chart in app.get("plotly_chart")]
    tables = [table.value.to_csv(index=False) for table in app.dataframe]
    shown = "\n".join([prose(app), *(text.value for text in app.text), *charts, *tables])
    assert not app.error, app.error[0].value
    assert [pattern for pattern in patterns if not re.search(pattern, shown)] == [], shown


@pytest.mark.parametrize("view", [view for view in VIEWS if view.no_data], ids=str)
def test_views_without_data(view):
    assert_shows(visit(view.page, **view.link), ["Shipped with dubio|example posts", *view.no_data])


@pytest.mark.parametrize("view", VIEWS, ids=str)
@pytest.mark.parametrize("kind", ["full", "texts_alone", "labels_alone"])
def test_views_on_a_users_data(view, kind, own_model, tmp_path, home):
    rows = pd.read_csv(path := make_posts(tmp_path / "own", 14, seed=2))
    columns = {"full": list(rows), "texts_alone": ["text"], "labels_alone": ["text_label", "image_label"]}
    rows[columns[kind]].to_csv(path, index=False)
    add(home, path)
    assert_shows(visit(view.page, **view.link), getattr(view, kind) or view.full)


def test_batch_and_cases_give_the_counts_of_the_commands(own_model, model, tmp_path, home, dubio):
    rows = pd.read_csv(path := make_posts(tmp_path / "own", 28, seed=2))
    rows.loc[:3, ["text_label", "image_label"]] = "positive"  # so that some answers are wrong
    rows.to_csv(path, index=False)
    add(home, path)
    answers = pd.DataFrame(dubio("predict", path, "--model", model, "--json").lines)["label"].value_counts()
    assert_shows(visit("Batch"), [f"{count} {label}" for label, count in answers.items()])
    scores = dubio("evaluate", path, "--model", model, "--json").json
    assert 0.5 < scores["accuracy"] < 0.9
    wrong = round(28 * (1 - scores["accuracy"]))
    assert_shows(visit("Cases", outcome="wrong"), [rf"\*\*{wrong} posts\*\*"])


def test_duplicates_with_different_labels_are_counted(tmp_path, home):
    texts = ["the quick brown fox jumps over the lazy dog", "rain is expected across the whole region tonight"]
    rows = {"text": [*texts, *texts, "something else entirely"], "label": ["neutral"] * 3 + ["negative"] * 2}
    pd.DataFrame(rows).to_csv(path := tmp_path / "twice.csv", index=False)
    add(home, path)
    assert_shows(
        visit("Polarity", polarity="Duplicates"),
        [r"\*\*4\*\* of 5 posts fall into \*\*2\*\* groups", r"\*\*1\*\* carry"],
    )


@pytest.mark.parametrize(
    ("view", "patterns"),
    [
        ("Methods", [r"\nulf-huc,\d\d\.\d \u00b1.*77\.6 / 76\.6", "chart: Accuracy"]),
        ("Ablation", ["\nneither,late-fusion,", "\nULF and HUC,ulf-huc,", "HUC raises accuracy,clean,"]),
        (
            "Table 5",
            [r"\ngaussian,10,[\d.]+ \u00b1.*,45\.4,35\.4,-10\.0\n", "chart: UCE of u with and without HUC, salt"],
        ),
        ("Against UCE", ["chart: Accuracy against UCE"]),
        ("Against noise", ["chart: Accuracy, gaussian", "chart: UCE of u, gaussian", "chart: UCE of risk, gaussian"]),
        ("Differences", [r"ulf-huc: answer,ulf-huc: risk,ulf: answer,ulf: risk\n(\w+),\1,[\d.]+,(?!\1)"]),
    ],
)
def test_compare_opens_on_the_shipped_results(view, patterns):
    assert_shows(visit("Compare", compare=view), ["Shipped with dubio", *patterns])


def test_compare_opens_the_posts_of_a_study(own_model, table, tmp_path, home, dubio):
    quick = ["--methods", "bert,resnet", "--seeds", 1, "--trials", 1, "--noise-seeds", 0]
    assert dubio("reproduce", table, "--out", tmp_path / "study", *quick).status == 0
    link = {"results": "A reproduce folder", "compare": "Differences", "first": "resnet"}
    assert "There is no" in visit("Compare", folder=str(tmp_path), **link).error[0].value
    assert "Choose or add the data" in prose(visit("Compare", folder=str(tmp_path / "study"), **link))
    add(home, table)
    app = visit("Compare", folder=str(tmp_path / "study"), **link)
    assert re.search(r"resnet: \*\*\w+\*\*, risk \d+%  \nbert: ", prose(app)) and "post0x" in app.text[0].value


def test_one_visitors_stop_leaves_the_other_their_answers(own_model, model, table, home, monkeypatch):
    monkeypatch.setenv("DUBIO_LAUNCH", Launch(str(model), add(home, table), shared=True).environment()["DUBIO_LAUNCH"])
    released, run = threading.Event(), Evaluation.run

    def held_back(evaluation, dataset, progress):
        while not released.wait(0.01):
            progress(PREDICTING, 0, 84)
        return run(evaluation, dataset, progress)

    monkeypatch.setattr(Evaluation, "run", held_back)
    monkeypatch.setattr(work, "PATIENCE", 0)
    first, second = visit("Batch"), visit("Batch")
    assert "stopped" in prose(press(first, "Stop"))
    assert "stopped" not in prose(checked(second))
    [job] = jobs().heavy_jobs_of(second.session_state["user"])
    released.set()
    assert job.wait(60) and job.succeeded
    assert "84 of 84 posts answered" in prose(checked(second))


def test_a_visitor_cannot_train_or_open_a_study(monkeypatch):
    monkeypatch.setenv("DUBIO_LAUNCH", Launch(shared=True).environment()["DUBIO_LAUNCH"])
    assert not visit("Train").button and "A reproduce folder" not in visit("Compare").selectbox[0].options


def test_the_room_says_how_to_share_and_gives_a_visitor_no_controls(monkeypatch):
    assert "dubio --share" in prose(visit("Room"))
    monkeypatch.setenv("DUBIO_LAUNCH", Launch(shared=True).environment()["DUBIO_LAUNCH"])
    app = visit("Room", mode="Vote")
    assert "are the presenter's" in prose(app) and not app.button


@pytest.mark.usefixtures("own_model")
def test_results_can_be_hidden_before_a_vote_and_stay_so_for_the_next(monkeypatch):
    monkeypatch.setattr("core.ui.views.room.ROOM", room := Room())
    monkeypatch.setattr("core.ui.views.room._show_screen", lambda kind: None)
    monkeypatch.setattr("core.ui.session.is_presenter", lambda *_: True)
    monkeypatch.setenv("DUBIO_LAUNCH", replace(Launch.current(), shared=True).environment()["DUBIO_LAUNCH"])
    app = press(checked(visit("Room", mode="Vote").toggle[0].set_value(True)), "Start the vote")
    assert room.vote.is_open and room.hides_results
    press(press(app, "Close the vote"), "Vote on another post")
    assert room.vote is None and visit("Room", mode="Vote").toggle[0].value


def test_polarity_shows_the_papers_figures():
    assert visit("Polarity").dataframe[0].value["inconsistent"].tolist() == ["42.5%", "0.0%", "26.0%"]


def test_unlabelled_posts_are_marked_as_predicted(own_model, table, home):
    pd.read_csv(table)[["text", "image"]].to_csv(table, index=False)
    add(home, table)
    app = visit("Polarity")
    assert "predicted" in app.warning[0].value and app.dataframe[0].value["data"][0] == "posts.csv (predicted)"


def test_noise_and_folds_are_measured_on_request(own_model, tmp_path, home):
    add(home, make_posts(tmp_path / "own", 28, seed=2))
    assert len(press(visit("Noise", noise="Data set"), "Measure").get("plotly_chart")) == 3
    assert "Of 28 labels" in prose(press(visit("Cases", cases="Label errors"), "Train 5 folds now"))
    assert "dubio, 5 folds" in visit("Calibration").multiselect[0].options


def test_huc_is_set_against_a_change_of_seed():
    assert re.search(r"HUC flips \*\*\d+.*seed flips \*\*\d+", prose(visit("Cases", outcome="HUC fixed it")))


def test_notes_survive_a_restart(own_model, table, home):
    add(home, table)
    app = checked(visit("Cases", cases="One post", post="p3").toggle[0].set_value(True))
    assert "has seen this post" in prose(checked(app.text_area[0].set_value("look again")))
    st.cache_resource.clear()
    assert re.search("Bookmarked.*look again", prose(visit("Cases", cases="Notes")), re.DOTALL)


def test_batch_asks_about_columns_and_numeric_labels(own_model):
    app = visit("Batch")
    app = checked(app.file_uploader[0].set_value(("a.csv", b"Beitrag;label\nlovely happy;1\n;0\n", "text/csv")))
    app = checked(labelled(app.selectbox, "Text").set_value("Beitrag"))
    assert "numbers" in prose(app)
    labelled(app.selectbox, "What is 0?").set_value("negative")
    app = press(checked(labelled(app.selectbox, "What is 1?").set_value("positive")), "Predict")
    assert "1 of 2 posts answered" in prose(app) and "no text and no picture" in app.dataframe[0].value["error"].iloc[0]


def test_a_reload_notices_a_mended_picture(own_model, table, home):
    add(home, table)
    (table.parent / "0.png").rename(table.parent / "away.png")
    assert "83 of 84 posts answered" in prose(visit("Batch"))
    (table.parent / "away.png").rename(table.parent / "0.png")
    assert "84 of 84 posts answered" in prose(visit("Batch"))


def test_a_file_that_is_no_picture_gets_one_message(own_model):
    app = checked(visit("Predict").file_uploader[0].set_value(("cat.jpg", b"text", "image/jpeg")))
    assert len(app.error) == 1 and "not a picture" in app.error[0].value
    app = checked(app.file_uploader[0].set_value(("cat.jpg", as_bytes(texture(0)), "image/jpeg")))
    assert not app.error and len(app.get("plotly_chart")) == 2
    assert "no text and no picture" in prose(press(checked(app.text_area[0].set_value("")), "Remove picture"))


def test_a_method_without_opinions_says_so(tiny, dubio, table, tmp_path, monkeypatch):
    dubio("train", table, "--method", "late-fusion", "--out", tmp_path / "m")
    monkeypatch.setenv("DUBIO_LAUNCH", Launch(str(tmp_path / "m")).environment()["DUBIO_LAUNCH"])
    assert "forms no opinion" in prose(visit("Predict"))


def test_how_it_works_follows_its_sliders():
    assert "UCE" in prose(visit("How it works"))
    assert "0.10" in prose(visit("How it works", topic="The HUC loss", epoch="25"))
    app = visit("How it works", topic="Opinions and fusion")
    assert "### Not sure, leaning positive" in prose(app) and "rule: conflict" in prose(app)
    assert "### Negative" in prose(press(app, "Inaccurate and certain"))


def test_a_visitor_sees_only_the_launched_data_and_cannot_train(own_model, model, table, tmp_path, home, monkeypatch):
    shown, private = add(home, table), add(home, make_posts(tmp_path / "private", 14, seed=3))
    monkeypatch.setenv("DUBIO_LAUNCH", Launch(str(model), shown, shared=True).environment()["DUBIO_LAUNCH"])
    app = visit("Batch", data=private)
    assert shown in app.selectbox(key="data").options and private not in app.selectbox(key="data").options
    assert not any("path" in box.label or "folder" in box.label for box in app.text_input)
    assert not any("Train" in button.label for button in visit("Cases", cases="Label errors").button)


@pytest.mark.parametrize("word", ["![x](http://a.b/c.png)", "**b**", "<b>", "www.a.b", ":smile:", "$x$", "a_b_c", "#"])
def test_markdown_in_a_message_is_shown_as_code(word):
    assert plain(f"Cannot read {word} today.") == f"Cannot read ` {word} ` today."


def test_backticks_cannot_end_the_code():
    assert plain("`![x](y)``") == "``` `![x](y)`` ```"
