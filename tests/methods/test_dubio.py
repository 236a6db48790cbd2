"""The parts of the default method that need no real encoder. tests/inference/test_shipped.py has the rest."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from core import read_posts
from core.encoders import registry
from core.encoders.features import View
from core.encoders.knowledge import Knowledge, probe, spread_of
from core.evidence.opinions import Opinion
from core.methods.layers.caption_gate import MESSAGE_SHARE, CaptionGate
from core.training.recipe import Recipe
from core.training.trainer import train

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
