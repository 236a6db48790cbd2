"""The losses and fusion rules as a program calls them: on evidence, with any number of classes."""

import pytest
import torch

from core import RULES, DubioError, Opinion, belief_fusion, dempster, edl_loss, huc_loss, soft_fusion, ulf
from core.evidence.fusion import PAIR_RULES


@pytest.mark.parametrize("classes", [2, 3, 7])
def test_dempster_is_the_rule_on_beliefs(classes):
    """b = (b1 b2 + b1 u2 + b2 u1) / (1 - C) and u = u1 u2 / (1 - C), as Han et al. (2021) state it."""
    evidence = 5 * torch.rand(2, 4, classes, dtype=torch.float64, generator=torch.Generator().manual_seed(0))
    (b1, u1), (b2, u2) = ((own.belief, own.uncertainty[:, None]) for own in map(Opinion.from_evidence, evidence))
    conflict = b1.sum(1, True) * b2.sum(1, True) - (b1 * b2).sum(1, True)
    fused = dempster(*evidence)
    assert fused.belief.allclose((b1 * b2 + b1 * u2 + b2 * u1) / (1 - conflict))
    assert fused.uncertainty.allclose((u1 * u2 / (1 - conflict))[:, 0])


def test_only_a_neutral_class_gives_way():
    sure_of_1, unsure_of_0 = torch.tensor([[0, 9, 0, 0]]), torch.tensor([[2, 0, 0, 0]])
    for classes, options, label, rule in [
        (2, {}, 1, "conflict"),
        (3, {}, 0, "text-neutral"),
        (3, {"neutral": None}, 1, "conflict"),
        (4, {}, 1, "conflict"),
        (4, {"neutral": 1}, 0, "text-neutral"),
    ]:
        answer = ulf(sure_of_1[:, :classes], unsure_of_0[:, :classes], **options)
        assert (answer.label.item(), RULES[answer.rule]) == (label, rule)
    text, image = torch.cartesian_prod(torch.arange(3), torch.arange(3)).T
    assert ulf(torch.eye(3)[text], torch.eye(3)[image]).rule.view(3, 3).equal(torch.tensor(PAIR_RULES))


def test_a_loss_on_evidence_with_two_classes():
    # alpha = (3, 1): digamma(4) - digamma(3) = 1/3, and the wrong class has no evidence to punish.
    evidence = torch.tensor([[2.0, 0.0]], requires_grad=True)
    loss = edl_loss(evidence, torch.tensor([0], dtype=torch.int32))
    assert loss.item() == pytest.approx(1 / 3) and torch.autograd.grad(loss, evidence)[0][0, 0] < 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda e, y: edl_loss(-e, y), "from_logits"),
        (lambda e, y: edl_loss(e[0], y), r"shape \(batch, classes\)"),
        (lambda e, y: edl_loss(e, y[:, None]), r"labels must have the shape \(5,\)"),
        (lambda e, y: huc_loss(e, e, y, y[:1], 0.5), "image_labels must have"),
        (lambda e, y: dempster(e, e[:1]), "one shape"),
        (lambda e, y: ulf(e, e, neutral=4), "from 0 to 3"),
        (lambda e, y: soft_fusion(e, e), "the evidence has 4"),
        (lambda e, y: belief_fusion(e, e), "the evidence has 4"),
    ],
)
def test_tensors_that_do_not_fit_are_refused(call, message):
    with pytest.raises(DubioError, match=message):
        call(torch.ones(5, 4), torch.zeros(5, dtype=torch.long))
