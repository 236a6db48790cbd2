"""Which posts a trained model's risk is fitted on."""

from dataclasses import replace

import pandas as pd
import pytest

from core import DubioError, Post, Predictor, read_posts
from core.inference.answering import fit_calibrations
from core.inference.calibration import OppositeCalibration
from core.inference.prediction import NOT_SURE
from core.reproduction import study
from core.training import trainer
from core.training.folds import cross_validate
from core.training.improvement import improve
from core.training.recipe import Recipe
from core.training.remarks import remarks_on_training
from core.training.trainer import recalibrate, train
from tests.support import MOODS, TINTS, make_posts, texture

pytestmark = pytest.mark.usefixtures("tiny")

BOLD = {"epochs": 8, "learning_rate": 0.05, "weight_decay": 0.1, "dropout": 0}


def with_opposite_posts(table, **cells):
    rows = []
    for number in range(30):
        texture(5000 + number, TINTS["positive"]).save(table.parent / f"opposite{number}.png")
        labels = {"text_label": "negative", "image_label": "positive", **cells}
        text = f"{MOODS['negative']} clash{number}"
        rows.append({"id": f"o{number}", "text": text, "image": f"opposite{number}.png", **labels})
    pd.concat([pd.read_csv(table), pd.DataFrame(rows)]).to_csv(table, index=False)
    return read_posts(table)


@pytest.mark.parametrize("method", ["dubio", "belief", "ulf-huc", "huc", "soft-huc"])
def test_opposite_posts_calibrate_a_chance_that_is_saved_and_raises_the_risk(table, tmp_path, method):
    dataset = with_opposite_posts(table)
    model = train(dataset, Recipe(method, changes=BOLD))[0]
    model.save(tmp_path / "saved")
    predictor, happy = Predictor.load(tmp_path / "saved"), texture(1, TINTS["positive"])
    assert predictor.model.opposite == model.opposite != OppositeCalibration()
    assert predictor.has_seen(dataset.posts(["o3"])[0])
    conflict, agreement = (predictor.predict(MOODS[mood], happy) for mood in ("negative", "positive"))
    assert conflict.rule == "conflict" and conflict.opposite_chance > 2 * agreement.opposite_chance
    assert conflict.risk >= max(NOT_SURE, conflict.opposite_chance) and not predictor.story(conflict).caveat
    assert predictor.predict_post(Post(text=MOODS["negative"])).opposite_chance == 0


def test_a_model_without_the_chance_gains_it_when_it_is_calibrated_or_improved(table, tmp_path):
    old = replace(train(read_posts(table), Recipe("tmc", changes={"epochs": 2}))[0], opposite=None)
    fresh = with_opposite_posts(make_posts(tmp_path / "fresh", 14, seed=1))
    assert recalibrate(old, fresh)[0].opposite not in (None, OppositeCalibration())
    assert improve(Predictor(old), fresh)[0].opposite == OppositeCalibration()


@pytest.mark.parametrize("cells", [{}, {"label": "negative"}])
def test_opposite_posts_of_the_test_part_stay_unseen(table, cells):
    dataset = with_opposite_posts(table, **cells)
    parts = pd.Series(["train"] * 70 + ["dev"] * 14 + ["test"] * 30, dataset.frame.index)
    model = train(dataset, Recipe("ulf", changes={"epochs": 2}), parts)[0]
    assert model.has_seen(dataset.posts()).tolist() == (parts != "test").tolist()


@pytest.fixture
def uses(monkeypatch):
    """For each training: the dev posts of its loop, as examples, and the batch that it was calibrated on."""
    found, fit = [], trainer.fit
    monkeypatch.setattr(trainer, "fit", lambda *given: found.append([given[2]]) or fit(*given))
    monkeypatch.setattr(
        trainer, "fit_calibrations", lambda *given: found[-1].append(given[1]) or fit_calibrations(*given)
    )
    return found


def texts_in(batch):
    return {tuple(feature) for feature in batch.features["text"].tolist()}


def test_no_post_that_chooses_the_epoch_calibrates_and_neither_does_a_copy(table, uses):
    rows = pd.read_csv(table)
    pd.concat([rows, rows[56:].assign(id=rows["id"] + "copy")]).to_csv(table, index=False)
    dataset = read_posts(table)
    parts = pd.Series(["train"] * 56 + ["dev"] * 56, dataset.frame.index)
    model = train(dataset, Recipe("ulf", changes={"epochs": 3, "patience": 2}), parts)[0]
    [(choosing, calibrating)] = uses
    assert len(choosing) == model.history["choosing_posts"] == len(calibrating) == model.history["dev_posts"] == 28
    assert not texts_in(choosing.batch) & texts_in(calibrating) and model.has_seen(dataset.posts()).all()
    held = dataset.where((parts == "dev") & ~dataset.frame.index.isin(choosing.keys))
    right = Predictor(model).table(held)["label"].to_numpy() == held.frame["label"].to_numpy()
    assert model.dev_accuracy == right.mean()


def test_folds_keep_them_apart_too(tmp_path, uses):
    cross_validate(read_posts(make_posts(tmp_path, 400)), Recipe("ulf", changes={"epochs": 2, "patience": 1}), 2)
    assert len(uses) == 2
    assert not any(texts_in(choosing.batch) & texts_in(calibrating) for choosing, calibrating in uses)


def test_a_dev_part_too_small_to_halve_chooses_nothing(table):
    dataset = read_posts(table)
    patient, plain = (Recipe("ulf", changes={"epochs": 6, "patience": patience}) for patience in (1, 0))
    model = train(dataset, patient)[0]
    said = list(remarks_on_training(model, patient, dataset, None))
    assert model.digest == train(dataset, plain)[0].digest and "the last epoch was kept" in said[0]


def test_dev_posts_that_repeat_training_posts_do_not_calibrate(table, uses):
    rows = pd.read_csv(table)
    pd.concat([rows, rows[:20].assign(id=rows["id"] + "rt", text="RT @x: " + rows["text"])]).to_csv(table, index=False)
    dataset, recipe = read_posts(table), Recipe("ulf", changes={"epochs": 2})
    parts = pd.Series(["train"] * 70 + ["dev"] * 34, dataset.frame.index)
    said = list(remarks_on_training(train(dataset, recipe, parts)[0], recipe, dataset, parts))
    assert [len(each) for each in uses[0]] == [34, 14] and said[0].startswith("20 dev post(s) repeat")
    with pytest.raises(DubioError, match="Every dev post repeats"):
        train(dataset, recipe, pd.Series(["train"] * 84 + ["dev"] * 20, dataset.frame.index))


def test_a_study_chooses_on_the_whole_dev_part_and_counts_no_opposite_posts(table, tmp_path, dubio, monkeypatch, uses):
    models = []

    def keep_and_stop(runner, model, *rest):
        models.append(model)
        raise KeyboardInterrupt

    monkeypatch.setattr(study._SetRunner, "_answers", keep_and_stop)
    with_opposite_posts(table)
    dubio(
        "reproduce", table, "--methods", "ulf", "--trials", 1, "--set", "epochs=2,patience=1", "--out", tmp_path / "a"
    )
    [(choosing, calibrating)], [model] = uses, models
    assert texts_in(choosing.batch) == texts_in(calibrating)
    assert model.method.settings.patience == 1 and model.opposite is None
