from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from core import Post, Predictor, read_posts
from core.inference.prediction import PROBABILITIES
from core.methods import mlfc, pdf, qmf
from core.methods.base.batch import Batch
from core.methods.base.method import Step
from core.methods.registry import all_methods
from core.training.examples import encode_examples
from core.training.recipe import Recipe
from core.training.trainer import train
from tests.support import make_posts

pytestmark = pytest.mark.usefixtures("tiny")

NAMED_IN_THE_DESIGN = """dubio ulf-huc ulf huc euc avuc tmc etmc qmf pdf ecml bow bert resnet concat-bow concat-bert
late-fusion multisentinet hsan co-mn cff-att se-mlnn mlfc""".split()  # noqa: SIM905
ONE_MODALITY = {"bow": "text", "bert": "text", "resnet": "image"}
WITH_OPINIONS = {"dubio", "belief", "soft-huc", "ulf-huc", "ulf", "huc", "euc", "avuc", "tmc", "etmc", "ecml"}
QUICK = {"epochs": 8, "learning_rate": 0.02, "patience": 0, "width": 16, "weight_decay": 0.1, "dropout": 0.1}
LOGITS = torch.tensor([[2.0, 0, -1]]), torch.tensor([[0.0, 1, 0]])


def test_every_named_method_exists():
    assert set(NAMED_IN_THE_DESIGN) <= set(all_methods())


@pytest.mark.parametrize("method", all_methods())
def test_it_learns_saves_loads_and_answers_each_post_on_its_own(table, tmp_path, method):
    rows = pd.read_csv(table)
    rows.loc[:2, "image"], rows.loc[3:5, "text"] = None, None
    rows.to_csv(table, index=False)
    model, failures = train(read_posts(table), Recipe(method, changes=QUICK))
    model.save(tmp_path / "saved")
    predictor, fresh = Predictor.load(tmp_path / "saved"), read_posts(make_posts(tmp_path / "fresh", 28, seed=1))
    posts = fresh.posts()
    answers = predictor.table(posts)
    assert answers.equals(Predictor(model).table(posts))
    assert set(failures.values()) <= {"This method reads no part of the post."} and bool(failures) == (
        method in ONE_MODALITY
    )
    assert (answers["label"].to_numpy() == fresh.frame["label"].to_numpy()).mean() > (
        0.55 if method in ONE_MODALITY else 0.7
    )
    assert answers["rule"].notna().all() == answers["text_label"].notna().all() == (method in WITH_OPINIONS)
    assert answers["opposite_chance"].notna().all() == (method in WITH_OPINIONS)

    mixed = [
        posts[0],
        replace(posts[1], text=posts[1].text + " table" * 9),
        Post(text=posts[2].text),
        Post(image=posts[3].image),
    ]
    together, alone = predictor.table(mixed), pd.concat([predictor.table([post]) for post in mixed])
    np.testing.assert_allclose(together[PROBABILITIES], alone[PROBABILITIES], atol=1e-4)
    assert together["label"].count() == 4 - (method in ONE_MODALITY)
    assert predictor.explain(predictor.predict_post(posts[0]))


@pytest.mark.parametrize("method", all_methods())
def test_no_tensor_is_made_on_the_wrong_device(table, method, monkeypatch):
    """With "meta" as the default device, a tensor that does not follow the batch's device fails as on a GPU."""
    recipe = Recipe(method, changes=QUICK)
    batch = encode_examples(read_posts(table), recipe.views, 0, pd.Index([]), lambda *_: None).batch
    built = recipe.build()
    built.before_training(batch)
    piece = Batch.joined([batch[torch.arange(3)], batch[torch.arange(3, 9)]])
    with torch.device("meta"):
        assert built.loss(piece, Step(1, 2)).isfinite() and built.eval()(piece).probabilities.isfinite().all()


def test_qmf_oracle():
    np.testing.assert_allclose(qmf.confidences(LOGITS)[0], [0.216985, 0.155144], atol=1e-5)
    np.testing.assert_allclose(
        qmf.fuse(LOGITS, torch.tensor([[True, True]]))[0], [0.433969, 0.155144, -0.216985], atol=1e-5
    )
    assert qmf.fuse(LOGITS, torch.tensor([[False, True]])).equal(LOGITS[1])


@pytest.mark.parametrize(("training", "text_weight"), [(True, 0.692736), (False, 0.769029)])
def test_pdf_oracle(training, text_weight):
    weights = pdf.fusion_weights(LOGITS, torch.tensor([[0.8, 0.5]]), training)
    np.testing.assert_allclose(weights[0], [text_weight, 1 - text_weight], atol=1e-5)


def test_supervised_contrast_follows_its_formula():
    points, labels = torch.tensor([[1.0, 0], [0.6, 0.8], [0.8, 0.6]]), torch.tensor([0, 0, 1])
    expected = np.mean([np.log1p(np.exp((other - 0.6) / 0.07)) for other in (0.8, 0.96)])
    assert mlfc.supervised_contrast(points, labels) == pytest.approx(expected, rel=1e-4)
    assert mlfc.supervised_contrast(points, torch.arange(3)) == 0


def test_avuc_moves_its_thresholds_to_the_dev_posts(table):
    rows = pd.read_csv(table)
    rows.assign(text=np.where(rows.index % 3, rows["text"], rows["id"])).to_csv(table, index=False)
    parts = pd.Series(["train"] * 42 + ["dev"] * 42, rows["id"])
    assert train(read_posts(table), Recipe("avuc"), parts)[0].method.thresholds[0] != 0.5


def test_without_own_labels_a_neutral_text_learns_its_posts_label(table):
    rows = pd.read_csv(table)
    rows[(rows["text_label"] != "neutral") | (rows["image_label"] == "positive")].to_csv(table, index=False)
    models = (train(read_posts(table), Recipe("ulf", changes={"own_labels": own}))[0] for own in (True, False))
    assert [Predictor(model).predict("table monday notice").label for model in models] == ["neutral", "positive"]
