"""The expected values were computed from the formulas in float64, with NumPy and SciPy."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from core.evidence import losses
from core.evidence.fusion import (
    belief_fusion,
    dempster,
    mean_opinion,
    soft_fusion,
    ulf,
    with_lone_modalities,
    without_mute_modalities,
)
from core.evidence.opinions import Opinion, mixture, normalised_entropy
from core.words import RULES


def opinion(*rows):
    return Opinion.from_evidence(torch.tensor(rows, dtype=torch.float64))


def close(actual, expected):
    assert actual.flatten().tolist() == pytest.approx(expected, abs=1e-5)


def rules(answer):
    return [RULES[rule] for rule in answer.rule]


TEXT, TEXT_LABELS = opinion((4, 1, 0), (0, 7, 2), (1, 0, 3)), torch.tensor([0, 1, 0])
IMAGE, IMAGE_LABELS = opinion((2, 0, 1), (3, 1, 1), (0, 1, 8)), torch.tensor([0, 1, 2])


def test_opinion():
    one = opinion((4, 1, 0))
    close(one.strength, [8])
    close(one.belief, [0.5, 0.125, 0])
    close(one.uncertainty, [0.375])
    close(one.probabilities, [0.625, 0.25, 0.125])
    close(normalised_entropy(one.probabilities), [0.819448])


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float64])
def test_logits_are_clamped_in_full_precision(dtype):
    one = Opinion.from_logits(torch.tensor([[20, 0, -20]], dtype=dtype))
    assert one.evidence[0].tolist() == pytest.approx([22026.465795, 1, 4.539993e-5], rel=1e-5)
    assert one.uncertainty.item() == pytest.approx(1.361751e-4, rel=1e-5)


def test_the_clamp_cannot_change_the_label():
    assert Opinion.from_logits(torch.tensor([[11.0, 0, 12]])).label.item() == 2


def test_edl_loss():
    same, labels = opinion(*[(4, 1, 0)] * 3), torch.arange(3)
    close(losses.expected_cross_entropy(same, labels), [0.509524, 1.592857, 2.592857])
    close(losses.misleading_evidence(same, labels), [0.265279, 1.241384, 1.023008])
    close(losses.edl_loss(same, labels, 0.5), [0.642163, 2.213549, 3.104361])
    close(losses.edl_loss(opinion((0, 0, 0)), labels[:1], 1), [1.5])


def test_annealing():
    zetas = [losses.huc_annealing(epoch, 50) for epoch in (0, 1, 10, 25, 49, 50)]
    assert zetas == pytest.approx([0.01, 0.010965, 0.025119, 0.1, 0.912011, 1], abs=1e-5)
    assert [losses.kl_annealing(epoch) for epoch in (0, 5, 30)] == [0, 0.5, 1]


def test_huc_shares_one_mask_and_euc_does_not():
    text, image = losses.huc_loss(TEXT, IMAGE, TEXT_LABELS, IMAGE_LABELS, 0.1)
    close(text, [0.029375, 0.415888, 0.326815])
    close(image, [0.034657, 0.441373, 0.311916])
    close(losses.calibration_penalty(TEXT, TEXT.label == TEXT_LABELS, 0.1), [0.029375, 0.019179, 0.326815])
    close(losses.calibration_penalty(IMAGE, IMAGE.label == IMAGE_LABELS, 0.1), [0.034657, 0.441373, 0.021576])


def test_avuc_loss():
    u, confidence = torch.tensor([0, 0.1, 0.25, 0.5, 0.8, 1]), torch.tensor([0.9, 0.8, 0.7, 0.6, 0.5, 0.4])
    close(losses.avuc_loss(confidence, u, torch.tensor([0, 1, 1, 0, 1, 0]).bool(), 0.3), [0.205798])


def test_ulf():
    answer = ulf(TEXT, IMAGE)
    assert answer.label.tolist() == [0, 0, 2]
    close(answer.uncertainty, [0.375, 0.375, 0.25])
    assert rules(answer) == ["agree", "text-neutral", "agree"]


def test_ulf_settles_a_conflict_by_uncertainty_and_a_tie_for_the_image():
    answer = ulf(
        opinion((4, 1, 0), (20, 0, 0), (5, 0, 0), (1, 0, 0)), opinion((0, 1, 8), (0, 1, 8), (0, 0, 5), (0, 50, 0))
    )
    assert answer.label.tolist() == [2, 0, 2, 0]
    assert rules(answer) == ["conflict", "conflict", "conflict", "image-neutral"]
    close(answer.uncertainty[:1], [0.25])


def test_soft_fusion_sums_the_pairs_of_each_label():
    # p_text = (5, 2, 1) / 8 and p_image = (3, 1, 2) / 6. In 48ths: negative 15 + 5 + 6, neutral 2, positive 2 + 1 + 4.
    answer = soft_fusion(opinion((4, 1, 0)), opinion((2, 0, 1)))
    close(answer.probabilities, [26 / 35, 2 / 35, 7 / 35])
    close(answer.uncertainty, [3 / 7])
    assert rules(answer) == ["agree"]


def test_soft_fusion_names_the_leading_pair_unless_the_heads_are_opposite():
    answer = soft_fusion(
        opinion((0, 9, 0), (0, 0, 9), (9, 0, 0), (0, 5, 4)), opinion((0, 0, 9), (0, 9, 0), (0, 0, 5), (0, 5, 4.5))
    )
    assert rules(answer) == ["text-neutral", "image-neutral", "conflict", "text-neutral"]
    assert answer.label.tolist() == [2, 2, 0, 2]


def test_dempsters_rule_and_the_mean_of_evidence():
    first, second = opinion((4, 1, 0), (9, 0, 0)), opinion((2, 0, 1), (0, 0, 9))
    close(dempster(first, second).evidence, [8.666667, 1, 1, 9, 0, 9])
    close(dempster(first, second).uncertainty, [0.219512, 0.142857])
    close(mean_opinion(first, second).uncertainty[:1], [0.428571])
    close(losses.degree_of_conflict(first, second)[:1], [0.065104])


def test_discounting_moves_belief_to_uncertainty():
    halved = opinion((4, 1, 0)).discounted(torch.tensor([0.5]))
    close(halved.belief, [0.25, 0.0625, 0])
    close(halved.uncertainty, [0.6875])


def test_belief_fusion_turns_conflict_into_uncertainty():
    # Masses (4, 1, 0, 3) / 8 and (2, 0, 1, 3) / 6. In 48ths: negative 8 + 12 + 2 + 6, neutral 3, positive 1 + 3,
    # u 9, and 4 in conflict.
    answer = belief_fusion(opinion((4, 1, 0)), opinion((2, 0, 1)))
    close(answer.uncertainty, [4 / 48 + 44 / 48 * 3 / 11])
    close(answer.probabilities, [(belief + 13 / 3) / 48 for belief in (28, 3, 4)])
    flat = belief_fusion(opinion((99, 0, 0)), opinion((0, 0, 90)))
    assert rules(answer) == ["agree"] and rules(flat) == ["conflict"] and flat.uncertainty > 0.9


def test_under_belief_fusion_an_empty_opinion_changes_nothing():
    answer = belief_fusion(TEXT, opinion(*[(0, 0, 0)] * 3))
    close(answer.probabilities, TEXT.probabilities.flatten().tolist())


def test_a_lone_modality_answers_alone():
    answer = with_lone_modalities(
        ulf(TEXT, IMAGE), torch.tensor([False, True, True]), torch.tensor([True, False, True])
    )
    assert rules(answer) == ["image-only", "text-only", "agree"]
    close(answer.probabilities[:2], [3 / 6, 1 / 6, 2 / 6, 1 / 12, 8 / 12, 3 / 12])


@given(st.lists(st.floats(width=32, allow_nan=False), min_size=6, max_size=6), st.integers(0, 2), st.floats(0, 1))
def test_losses_and_gradients_are_finite_for_any_logits(values, label, zeta):
    logits, labels = torch.tensor(values).reshape(2, 1, 3).requires_grad_(), torch.tensor([label])
    text, image = map(Opinion.from_logits, logits)
    parts = [
        losses.edl_loss(text, labels, 1),
        *losses.huc_loss(text, image, labels, labels, zeta),
        losses.avuc_loss(text.confidence, text.uncertainty, text.label == labels, 0.5),
        *(-fuse(text, image).probabilities[0, label].log() for fuse in (soft_fusion, belief_fusion)),
    ]
    sum(part.sum() for part in parts).backward()
    assert all(part.isfinite().all() and (part > -1e-4).all() for part in parts)
    assert logits.grad.isfinite().all()
    close(text.belief.sum() + text.uncertainty, [1])


def test_mixture():
    # Beliefs (1/2, 1/8, 0) with u 3/8, and (0, 1/12, 2/3) with u 1/4. A quarter of the second gives these.
    mixed = mixture(opinion((4, 1, 0)), opinion((0, 1, 8)), torch.tensor([0.25], dtype=torch.float64))
    close(mixed.belief, [3 / 8, 11 / 96, 1 / 6])
    close(mixed.uncertainty, [11 / 32])


EVIDENCE = st.tuples(*[st.floats(0, 200)] * 3)
NEXT_TO_NO_EVIDENCE = st.tuples(*[st.floats(0, 0.33)] * 3)  # u = 3 / S is over 0.75
PRESENT, ABSENT = torch.tensor([True]), torch.tensor([False])


@given(EVIDENCE.filter(lambda evidence: sum(evidence) > 1), NEXT_TO_NO_EVIDENCE, st.booleans())
def test_a_modality_without_evidence_counts_as_absent(evidence, nothing, text_speaks):
    pair = (opinion(evidence), opinion(nothing))[:: 1 if text_speaks else -1]
    fused = belief_fusion(*pair, torch.arange(1.0, 17, dtype=torch.float64).view(4, 4))
    together = without_mute_modalities(fused, PRESENT, PRESENT)
    alone = without_mute_modalities(fused, *(PRESENT, ABSENT)[:: 1 if text_speaks else -1])
    for name in ("label", "probabilities", "uncertainty", "rule", "sources"):
        assert getattr(together, name).equal(getattr(alone, name)), name
    assert alone.probabilities.equal(opinion(evidence).probabilities)


def test_a_modality_fades_out_gradually():
    # u is 0.5, 0.7 and 0.75: the picture counts in full, by half and not at all.
    text, image = opinion(*[(9, 0, 0)] * 3), opinion((0, 0, 3), (0, 0, 3 / 0.7 - 3), (0, 0, 1))
    fused = belief_fusion(text, image)
    answer = without_mute_modalities(fused, PRESENT.repeat(3), PRESENT.repeat(3))
    close(answer.sources, [1, 0, 0, 0.5, 0.5, 0, 0, 1, 0])
    close(answer.probabilities[1], ((fused.probabilities[1] + text.probabilities[1]) / 2).tolist())
    assert rules(answer) == ["conflict", "conflict", "text-only"]
