import numpy as np
import pandas as pd
import pytest
import torch

from core import DubioError, Layout, Picture, Predictor, read_posts
from core.data.fingerprints import dataset_prints, fingerprints
from core.encoders.features import View
from core.evidence.fusion import Answer
from core.evidence.opinions import normalised_entropy
from core.methods.base.method import Method, Settings
from core.training import folds
from core.training.recipe import Recipe
from core.training.trainer import train
from tests.support import MOODS, write_csv

pytestmark = pytest.mark.usefixtures("tiny")

BRIEF = {"epochs": 2}  # for tests of what is trained on, and not of how well


def test_the_seed_decides_the_weights(table):
    weights = [
        train(read_posts(table), Recipe("ulf", seed=seed, changes=BRIEF))[0].method.state_dict() for seed in (1, 1, 2)
    ]
    first, again, other = (each["heads.text.linear.weight"] for each in weights)
    assert first.equal(again) and not first.equal(other)


def test_the_test_part_never_reaches_the_model(table):
    dataset = read_posts(table)
    parts = pd.Series(["train"] * 56 + ["dev"] * 14 + ["test"] * 14, index=dataset.frame.index)
    rows = pd.read_csv(table)
    rows.loc[70:, ["text", "text_label", "image_label"]] = ["changed", "negative", "negative"]
    rows.to_csv(table, index=False)
    first, second = (train(each, Recipe(changes=BRIEF), parts)[0] for each in (dataset, read_posts(table)))
    assert first.calibrations == second.calibrations and len(first.seen) == 70


def test_texts_with_post_labels_alone(tmp_path):
    rows = [{"text": f"{words} n{i}", "label": label} for i in range(12) for label, words in MOODS.items()]
    predictor = Predictor(train(read_posts(write_csv(tmp_path / "a.csv", rows)), Recipe())[0])
    assert [predictor.predict(words).label for words in MOODS.values()] == list(MOODS)
    with pytest.raises(DubioError, match="trained without pictures"):
        predictor.predict("hi", b"picture")


@pytest.mark.parametrize("shared", [{"image": "0.png"}, {"text": "same"}])
def test_a_logo_or_a_stock_phrase_on_every_post_still_leaves_a_dev_part(table, shared):
    pd.read_csv(table).assign(**shared).to_csv(table, index=False)
    assert train(read_posts(table), Recipe("ulf", changes=BRIEF))[0].history["dev_posts"] in (8, 9)


def test_an_unreadable_picture_is_reported_and_not_trained_on(table, tmp_path, dubio):
    for i in range(20):
        (table.parent / f"{i}.png").write_bytes(b"")
    result = dubio("train", table, "--out", tmp_path / "model", "--set", "epochs=2")
    assert result.status == 1 and ".png is an empty file" in result.err
    history = Predictor.load(tmp_path / "model").model.history
    assert history["train_posts"] + history["dev_posts"] <= 64


def test_folds_answer_each_post_once_and_keep_duplicates_together(table, monkeypatch):
    rows = pd.read_csv(table)
    pd.concat([rows, rows.assign(id=rows["id"] + "copy", text="RT @x: " + rows["text"])]).to_csv(table, index=False)
    dataset, trained, train_on = read_posts(table), [], folds.train_on
    monkeypatch.setattr(
        folds, "train_on", lambda *given, **named: trained.append({*given[1], *given[2]}) or train_on(*given, **named)
    )
    run = folds.cross_validate(dataset, Recipe("ulf"), 3)
    assert run.table.index.equals(dataset.frame.index) and run.scores()["accuracy"] > 0.8
    assert all(sum(key not in keys for keys in trained) == 1 for key in dataset.frame.index)
    assert all((key in keys) == (f"{key}copy" in keys) for keys in trained for key in rows["id"])


def test_the_interface_carries_tokens_regions_and_state(table, tmp_path):
    """A researcher's own method, as docs/library.md describes it."""

    class Pooling(Method):
        name, summary, fused_uncertainty = "test-pooling", "", ""
        inputs = {"words": View("text", tokens=True), "regions": View("tiny-picture", tokens=True)}  # noqa: RUF012
        defaults = Settings(epochs=10, learning_rate=0.05)

        def __init__(self, views, settings):
            super().__init__(views, settings)
            self.linear = torch.nn.Linear(sum(view.width for view in views.values()), 3)
            self.register_buffer("epochs", torch.zeros(()))

        def before_training(self, train):
            self.visits = np.zeros(len(train))

        def after_epoch(self, dev, step):
            self.epochs += 1

        def forward(self, batch):
            means = [
                batch.features[name].sum(1) / batch.masks[name].sum(1, keepdim=True).clamp(min=1) for name in self.views
            ]
            probabilities = self.linear(torch.cat(means, 1)).softmax(1)
            return Answer(probabilities.argmax(1), probabilities, normalised_entropy(probabilities))

        def loss(self, batch, step):
            self.visits[batch.index.numpy()] += 1
            return torch.nn.functional.nll_loss(self(batch).probabilities.log(), batch.labels["post"])

    model = train(read_posts(table), Recipe("test-pooling"))[0]
    model.save(tmp_path / "saved")
    loaded = Predictor.load(tmp_path / "saved")
    assert set(model.method.visits) == {10} and loaded.model.method.epochs == 10
    assert loaded.predict_post(read_posts(table).posts()[0]).label == "negative"


@pytest.mark.parametrize("part", ["text", "image"])
def test_a_model_of_one_part_of_the_posts_has_seen_the_whole_ones(table, part):
    whole, partial = read_posts(table), read_posts(table, Layout({"image" if part == "text" else "text": "none"}))
    parts = pd.Series(["train"] * 56 + ["dev"] * 14 + ["test"] * 14, index=whole.frame.index)
    model = train(partial, Recipe("ulf", changes=BRIEF), parts)[0]
    assert model.has_seen(whole.posts()).tolist() == (parts != "test").tolist()


def test_a_repeated_post_is_read_once_and_keeps_its_own_row(table, monkeypatch):
    rows = pd.read_csv(table)
    rows.loc[0, "image"] = "gone.png"
    copies = [rows.assign(id=rows["id"] + mark) for mark in "abc"]
    pd.concat([rows, *copies, rows[:9].assign(id=rows["id"] + "d", image="9.png")]).to_csv(table, index=False)
    dataset, reads, digest = read_posts(table), [], Picture.digest
    monkeypatch.setattr(Picture, "digest", lambda picture: reads.append(picture.name) or digest(picture))
    model, failures = train(dataset, Recipe("ulf", changes=BRIEF))
    assert list(failures) == ["p0", "p0a", "p0b", "p0c"] and len(reads) <= 84 + 9
    reads.clear()
    answers = Predictor(model).table(dataset)
    assert len(reads) == 84 + 9
    pd.testing.assert_frame_equal(answers, Predictor(model).table(dataset.posts()), atol=1e-6)
    assert np.array_equal(dataset_prints(dataset), fingerprints(dataset.posts()))
