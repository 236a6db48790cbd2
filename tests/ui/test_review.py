"""What the review queues hold, where their labels count, and the button that learns them."""

import json

import pandas as pd
import pytest

from core import read_posts
from core.workspace.notes import Notebook
from core.workspace.trainings import Training
from tests.support import MOODS, make_posts
from tests.ui.test_pages import add, assert_shows, checked, fresh_app, own_model, press, visit  # noqa: F401

pytestmark = pytest.mark.usefixtures("own_model")


@pytest.fixture
def posts(tmp_path, home):
    """14 posts. p0 has a positive text with a negative picture, and the file calls the positive p6 negative."""
    rows = pd.read_csv(path := make_posts(tmp_path / "own", 14, seed=2))
    rows.loc[0, "text"] = MOODS["positive"]
    rows.loc[6, ["text_label", "image_label"]] = "negative"
    rows.to_csv(path, index=False)
    add(home, path)
    return path


def notebook_of(path, home):
    dataset = read_posts(path)
    return Notebook.of(home, dataset.name, dataset)


def cards(app):
    (cards,) = app.get("bidi_component")
    return {card["key"]: " ".join(card["about"]) for card in json.loads(cards.proto.json)["cards"]}


def test_each_queue_holds_its_posts_until_they_are_labelled(posts, home):
    conflicts = cards(visit("Cases", cases="Review", queue="Conflicts"))
    assert list(conflicts) == ["p0"] and "(text positive, picture negative)" in conflicts["p0"]
    assert "Label in the file: negative" in cards(visit("Cases", cases="Review", queue="Label errors"))["p6"]
    neutral = cards(visit("Cases", cases="Review", queue="Selection", where="label=neutral"))
    assert list(neutral) == ["p3", "p10"]
    notebook_of(posts, home).put("p6", "label", "positive")
    assert "p6" not in cards(visit("Cases", cases="Review", queue="Label errors"))


def test_a_label_counts_at_once_on_the_pages_and_in_the_commands(posts, home, model, dubio):
    def accuracy(*options):
        return dubio("evaluate", posts, "--model", model, "--json", *options).json["accuracy"]

    before, app = accuracy(), visit("Calibration", calibration="Confusion")
    assert_shows(app, [f"{100 * before:.1f}% of 14"])
    notebook_of(posts, home).put("p6", "label", "positive")
    assert accuracy() == pytest.approx(before + 1 / 14) and accuracy("--file-labels") == before
    assert_shows(checked(app), [f"{100 * accuracy():.1f}% of 14", "Your own labels count"])
    assert dubio("polarity", posts, "--json").json["labels"]["positive"] == 6


def test_the_button_improves_the_model_once_there_are_enough_labels(posts, home, monkeypatch):
    monkeypatch.setattr(Training, "_start_process", Training.work)
    pd.read_csv(posts)[["id", "text", "image"]].to_csv(posts, index=False)
    app = press(visit("Cases", cases="Review"), "Improve the model")
    assert_shows(app, ["Label at least 10 posts"])
    notebook_of(posts, home).put_many([(f"p{i}", {"label": "neutral"}) for i in range(12)])
    press(app, "Improve the model")
    for page in (checked(app), visit("Train")):
        assert_shows(page, ["model-improved-1.* improved with the labels of 12 posts", "keep their calibration"])
        assert page.table[0].value.index.tolist() == ["Picked by you"]
