"""An outside model's predictions, from Add data to every page that offers them."""

import io
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from core.analysis.post_tables import export_table
from core.data.exports import file_bytes
from core.data.noise import Noise
from core.data.predictions import posts_in, read_predictions
from core.evaluation.outside import OutsideRun
from core.evaluation.runs import Run
from core.workspace import shipped
from core.workspace.outside_runs import OutsideRuns
from tests.support import make_posts, make_predictions
from tests.ui.test_adding import Form
from tests.ui.test_pages import add, assert_shows, fresh_app, labelled, own_model, prose, visit  # noqa: F401

ANIMALS = ["cat", "*dog*", "<b>owl", "eel", "fox"]


def animals(count, kind="p"):
    """Thirty posts of `count` classes. The model is wrong about the first six."""
    truth = np.arange(30) % count
    answers = (truth + (np.arange(30) < 6)) % count
    values = np.eye(count)[answers] * 0.6 + 0.4 / count
    table = pd.DataFrame(values * (1 if kind == "p" else 10), columns=[f"{kind}_{name}" for name in ANIMALS[:count]])
    return table.assign(label=np.array(ANIMALS)[truth], zoo=["Bern", "Oslo"] * 15).to_csv(index=False).encode()


def press_add(form):
    form.run(labelled(form.app.button, "Add").click())


@pytest.mark.parametrize(("count", "kind"), [(2, "evidence"), (3, "p"), (5, "p")])
def test_a_file_alone_is_data_with_its_own_model(home, count, kind):
    form = Form(home)
    form.upload("zoo.csv", animals(count, kind))
    assert [metric.value for metric in form.app.metric][:2] == ["30", "80.0%"]
    press_add(form)
    wrong = visit("Cases", data="zoo", outcome="wrong", where="zoo=Bern")
    assert_shows(wrong, [r"\*\*3 posts\*\*", r"Model: \*\*` \*dog\* `\*\* . wrong", "Label: cat"])
    assert_shows(visit("Cases", data="zoo", where="answer=cat", truth="cat", gallery_table="true"), ["cat,cat,"])
    one = visit("Cases", data="zoo", cases="One post", post="1")
    assert_shows(one, ["chart: Answer for the post", "Label: cat", "risk"])
    assert not any("<b>" in each.proto.body for each in (*wrong.get("html"), *one.get("html")))
    assert_shows(visit("Cases", data="zoo", cases="Label errors"), ["Of 30 labels, zoo firmly contradicts"])
    assert_shows(visit("Cases", data="zoo", cases="Review"), ["needs their content"])
    assert_shows(visit("Batch", data="zoo"), ["30 of 30 posts answered"])
    assert_shows(visit("Calibration", data="zoo"), ["30 scored posts"])


def test_an_export_of_outside_answers_scores_as_they_do(tmp_path):
    def run_of(content):
        (path := tmp_path / "zoo.csv").write_bytes(content)
        dataset = posts_in(predictions := read_predictions(path))
        return dataset, OutsideRun.of(predictions, dataset, "zoo").run

    dataset, run = run_of(animals(5, "evidence"))
    exported = file_bytes(export_table(dataset, dataset.frame.index, run))
    assert {"predicted_label", "true_label", "p_cat", "zoo"} <= set(pd.read_csv(io.BytesIO(exported)))
    scores, again = run.scores(), run_of(exported)[1].scores()
    assert again.pop("rules") == scores.pop("rules") and again == pytest.approx(scores)


@pytest.mark.usefixtures("own_model")
def test_a_file_finds_its_posts_and_stands_beside_the_models(home, tmp_path):
    posts = make_posts(tmp_path / "new", 21, seed=1)
    name, form = add(home, posts), Form(home)
    form.upload("mine.csv", make_predictions(posts, tmp_path / "mine.csv", wrong_every=7).read_bytes())
    assert labelled(form.app.selectbox, "Its posts").value == name
    press_add(form)
    form.upload("blurred.csv", make_predictions(posts, tmp_path / "blurred.csv", wrong_every=3).read_bytes())
    form.choose("Noise", "blur")
    assert labelled(form.app.selectbox, "Model").value == "mine"
    press_add(form)
    assert [(about["title"], about["noise"]) for about in OutsideRuns(home).all().values()] == [
        ("mine", None),
        ("mine", vars(Noise("blur", 5))),
    ]
    link = {"data": name, "model": "mine"}
    gallery = visit("Cases", **link, outcome="wrong")
    assert labelled(gallery.selectbox, "Model").options == ["model", "mine"]
    assert_shows(gallery, [r"\*\*3 posts\*\*", "Text .*negative.*, picture"])
    assert_shows(
        visit("Cases", **link, cases="One post"), ["chart: Answer from the text", "chart: Opinion of the text"]
    )
    assert_shows(visit("Noise", **link, noise="Data set", kind="blur"), ["on 21 unseen posts", "chart: Accuracy"])
    assert_shows(visit("Polarity", **link, polarity="Shares"), ["chart: "])
    assert_shows(visit("Cases", **link, cases="Review", queue="Doubtful"), [])
    assert "not here" not in prose(visit("Noise", **link))


def test_a_table_of_posts_with_another_tools_scores_is_still_posts(home):
    form = Form(home)
    form.upload("posts.csv", b"text,p_neg,p_pos\nWhat a lovely day,0.1,0.9\n")
    assert form.app.radio[0].value == "Posts" and form.texts == ["What a lovely day"]


def test_a_refusal_names_its_cause_and_numbered_classes_can_be_named(home, table):
    name, form = add(home, table), Form(home)
    form.upload("mine.csv", b"id,p_0,p_1,p_2\np0,0.9,0.3,0\n")
    assert "add up to 1.2" in form.app.error[0].value
    form.upload("mine.csv", b"id,p_0,p_1,p_2\np0,1,0,0\np1,0,0,1\n")
    assert labelled(form.app.selectbox, "Its posts").value == name
    assert "say what each class means" in form.app.error[0].value
    for number, label in enumerate(["negative", "neutral", "positive"]):
        form.choose(f"What is {number}?", label)
    assert [metric.value for metric in form.app.metric][:2] == ["2", "50.0%"]


def test_a_post_that_huc_fixed_opens_on_ulf_huc_beside_ulf(monkeypatch):
    def example_run(model):
        """Here ulf always answers neutral."""
        run = Run.load(shipped.RESULTS / f"examples-{model}.parquet")
        neutral = pd.Series("neutral", run.table.index, run.table["label"].dtype)
        return Run(run.table.assign(label=neutral), run.settings) if model == "ulf" else run

    monkeypatch.setattr(shipped, "example_run", example_run)
    links = visit("Cases", data="Example posts", model="dubio", outcome="HUC fixed it").get("page_link")
    link = next(each.proto.query_string for each in links if each.proto.label == "Open")
    opened = visit("Cases", **dict(parse_qsl(link)))
    assert [box.value for box in opened.selectbox if "odel" in box.label][1:] == ["ulf-huc", "ulf"]


def test_a_damaged_run_is_no_obstacle_and_can_be_forgotten(home, table, tmp_path, dubio):
    def forgetting():
        from core.ui.forgetting import offer_forgetting

        offer_forgetting()

    for name in ("a", "b"):
        dubio("evaluate", table, "--predictions", make_predictions(table, tmp_path / f"{name}.csv"))
    damaged, whole = OutsideRuns(home).all()
    damaged.write_bytes(b"cut short")
    assert_shows(visit("Cases", data=add(home, table), model="b"), [r"\*\*84 posts\*\*"])
    app = AppTest.from_function(forgetting, default_timeout=60).run()
    app.selectbox[1].set_value(f"{damaged.name}, which cannot be read").run().button[1].click().run()
    labelled(app.button, "Yes, forget it").click().run()
    assert OutsideRuns(home).files() == [whole]
