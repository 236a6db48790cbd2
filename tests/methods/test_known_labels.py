"""A model that was trained on two labels never answers the third."""

import numpy as np
import pandas as pd
import pytest
import torch

from core import Post, Predictor, read_posts
from core.evidence.known_labels import KnownLabels
from core.inference.prediction import PROBABILITIES
from core.methods.registry import all_methods
from core.progress import silent
from core.training.examples import encode_examples
from core.training.folds import cross_validate
from core.training.improvement import improve
from core.training.recipe import Recipe
from core.training.trainer import recalibrate, train
from core.words import IMAGE_NEUTRAL, LABELS, NEUTRAL, TEXT_NEUTRAL
from tests.support import MOODS, make_posts, write_csv

pytestmark = pytest.mark.usefixtures("tiny")

QUICK = {"epochs": 4, "learning_rate": 0.05, "weight_decay": 0.1}


def without(table, label):
    """The posts of `table` that have this label nowhere."""
    dataset = read_posts(table)
    return dataset.where((dataset.frame[["text_label", "image_label"]] != label).all(axis=1))


def of_every_case(dataset):
    posts = dataset.posts()
    return [*posts, *(Post(text=post.text) for post in posts), *(Post(image=post.image) for post in posts)]


def assert_never(answers, label):
    assert answers["label"].notna().all()
    assert not (answers[["label", "text_label", "image_label"]] == label).any(axis=None)
    assert not answers["label_set"].str.contains(label).any() and not answers["rule"].str.contains(label).any()
    assert not answers[[f"p_{label}", f"text_evidence_{label}", f"image_evidence_{label}"]].any(axis=None)
    np.testing.assert_allclose(answers[PROBABILITIES].sum(axis=1), 1, atol=1e-6)
    assert answers["risk"].between(0, 1).all()


@pytest.mark.parametrize("name", all_methods())
def test_no_weights_make_a_method_answer_an_unknown_label(tmp_path, name):
    torch.manual_seed(0)
    method = Recipe(name, changes={"width": 8}).build().eval()
    batch = encode_examples(read_posts(make_posts(tmp_path, 14)), method.views, 0, pd.Index([]), silent).batch
    method.before_training(batch)
    for parameter in method.parameters():
        parameter.data.add_(torch.randn_like(parameter))
    for unknown in range(len(LABELS)):
        method.known_labels = KnownLabels.of(torch.tensor([code for code in range(len(LABELS)) if code != unknown]))
        for posts in (batch, batch.only("text"), batch.only("image")):
            answer = method.answer(posts)
            assert (answer.label != unknown).all() and not answer.probabilities[:, unknown].any()
            assert answer.probabilities.sum(1).allclose(torch.ones(14))
            for opinion in filter(None, (answer.text, answer.image)):
                assert (opinion.label != unknown).all() and not opinion.evidence[:, unknown].any()
            if unknown == NEUTRAL and answer.rule is not None:
                assert not {TEXT_NEUTRAL, IMAGE_NEUTRAL} & set(answer.rule.tolist())
            outcome = answer.probabilities.square().sum() + answer.uncertainty.sum()
            gradients = torch.autograd.grad(outcome, list(method.parameters()), materialize_grads=True)
            assert all(gradient.isfinite().all() for gradient in gradients)  # or the model could not be improved


@pytest.mark.parametrize(("method", "label"), [("dubio", "neutral"), ("ulf-huc", "negative"), ("qmf", "positive")])
def test_the_label_stays_out_after_saving_and_calibrating(table, tmp_path, method, label):
    known = without(table, label)
    train(known, Recipe(method, changes=QUICK))[0].save(tmp_path / "model")
    predictor, fresh = Predictor.load(tmp_path / "model"), read_posts(make_posts(tmp_path / "fresh", 21, seed=1))
    assert predictor.labels == [each for each in LABELS if each != label]
    assert_never(predictor.table(of_every_case(fresh)), label)
    assert (predictor.table(known.posts())["label"].to_numpy() == known.frame["label"].to_numpy()).mean() > 0.9
    assert_never(Predictor(recalibrate(predictor.model, fresh)[0]).table(of_every_case(fresh)), label)


def test_folds_leave_it_out(table):
    assert_never(cross_validate(without(table, "neutral"), Recipe("soft-huc", changes=QUICK), 2).table, "neutral")


def test_modalities_may_know_a_label_that_no_whole_post_has(table):
    dataset = read_posts(table)
    predictor = Predictor(train(dataset.where(dataset.frame["label"] != "neutral"), Recipe("ulf", changes=QUICK))[0])
    answer = predictor.predict_post(dataset.where(dataset.frame["label"] == "neutral").posts()[0])
    assert answer.text.label == "neutral" != answer.label and answer.probabilities["neutral"] == 0
    assert predictor.predict(MOODS["neutral"]).label == "neutral"


@pytest.mark.parametrize("method", ["dubio", "ulf-huc", "tmc", "late-fusion"])
def test_improving_on_texts_teaches_the_third_label_to_texts_alone(table, tmp_path, method):
    train(without(table, "neutral"), Recipe(method, changes=QUICK))[0].save(tmp_path / "two")
    rows = [{"text": f"{MOODS[label]} own{i}x{label}", "label": label} for i in range(8) for label in LABELS]
    texts = read_posts(write_csv(tmp_path / "texts.csv", rows))
    polar = texts.where(texts.frame["label"] != "neutral")
    assert_never(Predictor(improve(tmp_path / "two", polar)[0]).table(texts.posts()), "neutral")

    improved, pictures = Predictor(improve(tmp_path / "two", texts)[0]), of_every_case(read_posts(table))[-14:]
    assert improved.labels == list(LABELS) and improved.predict(MOODS["neutral"]).label == "neutral"
    assert improved.table(pictures).equals(Predictor.load(tmp_path / "two").table(pictures))
