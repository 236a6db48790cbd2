"""The parts of the default method that need no real encoder. tests/inference/test_shipped.py has the rest."""

import csv
from dataclasses import replace

import numpy as np
import pytest
import torch

from core import Post, Predictor, read_posts
from core.encoders import registry
from core.encoders.features import View
from core.encoders.knowledge import Knowledge, probe, spread_of
from core.evidence.opinions import Opinion
from core.inference.prediction import NOT_SURE
from core.methods.layers.caption_gate import MESSAGE_SHARE, CaptionGate
from core.training.recipe import Recipe
from core.training.trainer import train
from tests.support import MOODS, TINTS, texture, write_csv

pytestmark = pytest.mark.usefixtures("tiny")

CLEAR, VACUOUS = (Opinion.from_evidence(torch.tensor([[evidence, 0, 0]])) for evidence in (20.0, 0.0))


def test_rehearsal_features_have_the_spread_of_the_real_ones():
    torch.manual_seed(0)
    real = torch.randn(500, 4) @ torch.randn(4, 4) + torch.arange(4)
    mean, components = spread_of(real)
    made_up = replace(Knowledge.none(4), mean=mean, components=components).rehearsal(50_000)
    np.testing.assert_allclose(made_up.mean(0), real.mean(0), atol=0.05)
    np.testing.assert_allclose(made_up.T.cov(), real.T.cov(), atol=0.15)


def test_a_head_starts_from_the_encoders_probes_and_rehearses_them(table, monkeypatch):
    """The probes call made-up texts far from the training ones negative, which the labels never contradict."""
    encoder, far = registry.get_encoder("tiny-text"), torch.full((24,), 3.0)
    labels = torch.zeros(3, 25)
    labels[0, :-1] = 0.05
    known = Knowledge(labels, mean=far, components=0.1 * torch.eye(24))
    monkeypatch.setattr(encoder, "knowledge", lambda: known)
    head = train(read_posts(table), Recipe())[0].method.text
    expected = probe(labels, far[None]).softmax(1)
    evidence = head.read(far[None]).plain.evidence.detach()  # training sets how much there is, but not for which label
    np.testing.assert_allclose(evidence / evidence.sum(), expected, atol=0.005)


@pytest.mark.parametrize(
    ("coverage", "characters", "opinion", "share"),
    [(0.2, 40, CLEAR, MESSAGE_SHARE), (0, 0, CLEAR, 0), (0.001, 40, CLEAR, 0), (0.2, 40, VACUOUS, 0)],
)
def test_only_a_readable_caption_of_some_size_speaks_for_its_picture(coverage, characters, opinion, share):
    gate = CaptionGate(2, overlay=torch.tensor([0, 0, 20.0]))
    found = gate(torch.zeros(1, 2), torch.zeros(1, 2), torch.tensor([[coverage, characters]]).float(), opinion)
    assert found.item() == pytest.approx(share, abs=0.01)


def test_words_are_read_only_with_the_frozen_encoder_that_can_find_them(monkeypatch):
    assert "words" not in Recipe().views
    known = replace(Knowledge.none(12), words=torch.zeros(13))
    monkeypatch.setattr(registry.get_encoder("tiny-picture"), "knowledge", lambda: known)
    assert Recipe().views["words"] == View("tiny-text", words_in="image")
    assert "words" not in Recipe(changes={"fine_tune": True}).views


def test_opposite_posts_calibrate_a_chance_that_is_saved_and_raises_the_risk(table, tmp_path):
    with table.open() as file:
        rows = list(csv.DictReader(file))
    for number in range(30):
        texture(5000 + number, TINTS["positive"]).save(table.parent / f"opposite{number}.png")
        labels = {"text_label": "negative", "image_label": "positive"}
        text = f"{MOODS['negative']} clash{number}"
        rows.append({"id": f"o{number}", "text": text, "image": f"opposite{number}.png", **labels})
    dataset = read_posts(write_csv(table, rows))
    model = train(dataset, Recipe(changes={"learning_rate": 0.03, "weight_decay": 0.1}))[0]
    model.save(tmp_path / "saved")
    predictor, happy = Predictor.load(tmp_path / "saved"), texture(1, TINTS["positive"])
    assert predictor.model.opposite == model.opposite and predictor.has_seen(dataset.posts(["o3"])[0])
    conflict, agreement = (predictor.predict(MOODS[mood], happy) for mood in ("negative", "positive"))
    assert conflict.rule == "conflict" and conflict.opposite_chance > 2 * agreement.opposite_chance
    assert conflict.risk >= max(NOT_SURE, conflict.opposite_chance)
    assert predictor.predict_post(Post(text=MOODS["negative"])).opposite_chance == 0
