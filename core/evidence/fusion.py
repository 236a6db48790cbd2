"""From two opinions to one answer. Where a function takes an `OpinionLike`, a tensor of evidence will do."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor

from ..errors import DubioError
from ..words import (
    AGREE,
    CONFLICT,
    IMAGE_NEUTRAL,
    IMAGE_ONLY,
    LABEL_RULE,
    LABELS,
    MUTE,
    NEGATIVE,
    NEUTRAL,
    POSITIVE,
    TEXT_NEUTRAL,
    TEXT_ONLY,
)
from .opinions import Opinion, OpinionLike, as_opinions

# The rule for each (text label, image label).
PAIR_RULES = (
    (AGREE, IMAGE_NEUTRAL, CONFLICT),
    (TEXT_NEUTRAL, AGREE, TEXT_NEUTRAL),
    (CONFLICT, IMAGE_NEUTRAL, AGREE),
)

Neutral = int | Literal["auto"] | None  # the neutral class. "auto": the middle one of three, and otherwise none

FADING = 0.65  # the u up to which a modality counts in full


@dataclass(frozen=True, eq=False)
class Answer:
    """A method's answer for each post: probabilities (batch, classes), the rest (batch,).

    Methods without opinions leave `rule`, `text` and `image` as None.

    Attributes:
        sources: How far the answer rests on both modalities, on the text alone and on the picture alone, shape
            (batch, 3). None where that follows from which modalities a post has.
        sarcasm: The chance that the text reads as positive and is not meant so, from a method that estimates it.
        mistranslation: The further chance of an error because the text is not in English, from such a method.
    """

    label: Tensor
    probabilities: Tensor
    uncertainty: Tensor
    rule: Tensor | None = None
    text: Opinion | None = None
    image: Opinion | None = None
    sources: Tensor | None = None
    sarcasm: Tensor | None = None
    mistranslation: Tensor | None = None


def pair_rule(text: Opinion, image: Opinion, neutral: Neutral = "auto") -> Tensor:
    """The rule that the two labels call for, among any number of classes. For three, this is PAIR_RULES."""
    classes = text.evidence.shape[-1]
    if neutral == "auto":
        neutral = NEUTRAL if classes == len(LABELS) else None
    rule = torch.full_like(text.label, CONFLICT)
    if neutral is not None:
        if neutral not in range(classes):
            raise DubioError(f"neutral must be a class from 0 to {classes - 1}, or None, not {neutral!r}.")
        rule = rule.masked_fill(text.label == neutral, TEXT_NEUTRAL).masked_fill(image.label == neutral, IMAGE_NEUTRAL)
    return rule.masked_fill(text.label == image.label, AGREE)


def _on_sentiment(text: OpinionLike, image: OpinionLike) -> tuple[Opinion, Opinion]:
    """Opinions for a fusion that follows the label rule."""
    text, image = as_opinions(text, image)
    if text.evidence.shape[-1] != len(LABELS):
        raise DubioError(
            f"This fusion needs the classes {', '.join(LABELS)}, and the evidence has {text.evidence.shape[-1]}. "
            "ulf, dempster and mean_opinion take any number."
        )
    return text, image


def ulf(text: OpinionLike, image: OpinionLike, neutral: Neutral = "auto") -> Answer:
    """Algorithm 1: a neutral head gives way, and otherwise the less uncertain one decides (on a tie, the image).

    The paper returns a class only. Here the probabilities and u are those of the head that decided.

    Args:
        neutral: The class that gives way, or None. By default, the middle one if there are three.
    """
    text, image = as_opinions(text, image)
    rule = pair_rule(text, image, neutral)
    text_decides = (rule == IMAGE_NEUTRAL) | ((rule != TEXT_NEUTRAL) & (text.uncertainty < image.uncertainty))
    return Answer(
        label=torch.where(text_decides, text.label, image.label),
        probabilities=torch.where(text_decides[:, None], text.probabilities, image.probabilities),
        uncertainty=torch.where(text_decides, text.uncertainty, image.uncertainty),
        rule=rule,
        text=text,
        image=image,
    )


def dempster(first: OpinionLike, second: OpinionLike) -> Opinion:
    """Dempster's rule, in the form that needs no division by the conflict."""
    first, second = as_opinions(first, second)
    classes = first.evidence.shape[-1]
    return Opinion.from_evidence(first.evidence + second.evidence + first.evidence * second.evidence / classes)


def mean_opinion(first: OpinionLike, second: OpinionLike) -> Opinion:
    """Of the mean evidence. Its u is the harmonic mean of the two."""
    first, second = as_opinions(first, second)
    return Opinion.from_evidence((first.evidence + second.evidence) / 2)


def combined(fused: Opinion, text: Opinion, image: Opinion) -> Answer:
    """The answer of a method that makes one opinion of the two. Its rule only describes the heads' labels."""
    return Answer(fused.label, fused.probabilities, fused.uncertainty, pair_rule(text, image), text, image)


def soft_fusion(text: OpinionLike, image: OpinionLike, pair_weights: Tensor | None = None) -> Answer:
    """Sum w(a, b) * p_text(a) * p_image(b) over the label pairs that give each post label.

    Opposite pairs give no label, so the rest is renormalised. The fused u is that of the mean evidence, the
    harmonic mean of the two. The rule is `conflict` when the heads' labels are opposite, and otherwise
    names the pair that gave most to the answer.

    Args:
        pair_weights: w > 0, shape (text label, image label). By default all pairs weigh the same.
    """
    text, image = _on_sentiment(text, image)
    pairs = text.probabilities[:, :, None] * image.probabilities[:, None, :]
    if pair_weights is not None:
        pairs = pairs * pair_weights
    shares = pairs.flatten(1)[:, None, :] * _gives(LABEL_RULE, text)  # (batch, post label, pair)
    probabilities = shares.sum(2) / shares.sum((1, 2))[:, None]
    label = probabilities.argmax(1)
    rule = _leading_rule(shares, label, text, image)
    return Answer(label, probabilities, mean_opinion(text, image).uncertainty, rule, text, image)


def _gives(rule: Sequence[Sequence[int]], like: Opinion) -> Tensor:
    """Shape (label, pair): whether the pair gives that label."""
    return like.label.new_tensor(rule).flatten() == like.label.new_tensor(range(len(rule)))[:, None]


def _leading_rule(shares: Tensor, label: Tensor, text: Opinion, image: Opinion) -> Tensor:
    leading_pair = shares[torch.arange(len(label), device=label.device), label].argmax(1)
    return torch.where(
        pair_rule(text, image) == CONFLICT, CONFLICT, label.new_tensor(PAIR_RULES).flatten()[leading_pair]
    )


# As LABEL_RULE, with a fourth outcome for "no idea", which leaves the answer to the other modality.
_UNSURE = len(LABELS)
_BELIEF_RULE = (*((*row, label) for label, row in enumerate(LABEL_RULE)), (*range(len(LABELS)), _UNSURE))


def _belief_shares(text: Opinion, image: Opinion, pair_weights: Tensor) -> Tensor:
    """The weighted products of the two opinions' beliefs and u: (batch, 4 outcomes, 4 x 4 pairs)."""
    first, second = (torch.cat([own.belief, own.uncertainty[:, None]], 1) for own in (text, image))
    return (first[:, :, None] * second[:, None, :] * pair_weights).flatten(1)[:, None, :] * _gives(_BELIEF_RULE, text)


def agreed_opinion(text: Opinion, image: Opinion, pair_weights: Tensor) -> Opinion:
    """What the pairs that do not conflict add up to."""
    masses = _belief_shares(text, image, pair_weights).sum(2)
    return Opinion.from_evidence(len(LABELS) * masses[:, :_UNSURE] / masses[:, _UNSURE:])


def opposite_mass(text: Tensor, image: Tensor) -> Tensor:
    """The products of positive against negative, added up, for beliefs or probabilities of shape (batch, labels)."""
    return (text * image.flip(1))[:, [NEGATIVE, POSITIVE]].sum(1)


def belief_fusion(text: OpinionLike, image: OpinionLike, pair_weights: Tensor | None = None) -> Answer:
    """Soft fusion of beliefs. The fused u is that of the two heads' evidence added up, raised by their conflict.

    A modality's uncertainty sides with whatever the other believes, so one that knows nothing changes little.
    Belief in opposite labels becomes uncertainty, as in Yager's rule, so a conflict is never a sure answer.

    Args:
        pair_weights: w > 0, shape (4, 4): the text's three beliefs and its u, by the picture's.
    """
    text, image = _on_sentiment(text, image)
    weights = text.evidence.new_ones(4, 4) if pair_weights is None else pair_weights
    conflict = opposite_mass(text.belief, image.belief)
    fused = agreed_opinion(text, image, weights).discounted(1 - conflict)
    of_beliefs = _belief_shares(text, image, weights).unflatten(2, (4, 4))[:, :, :_UNSURE, :_UNSURE].flatten(2)
    rule = _leading_rule(of_beliefs, fused.label, text, image)
    pooled = Opinion.from_evidence(text.evidence + image.evidence).discounted(1 - conflict)
    return Answer(fused.label, fused.probabilities, pooled.uncertainty, rule, text, image)


def with_lone_modalities(fused: Answer, has_text: Tensor, has_image: Tensor) -> Answer:
    """Where a post has only one modality, that modality's opinion is the answer."""
    assert fused.text is not None and fused.image is not None and fused.rule is not None
    label, probabilities, uncertainty, rule = fused.label, fused.probabilities, fused.uncertainty, fused.rule
    for alone, opinion, lone_rule in ((~has_image, fused.text, TEXT_ONLY), (~has_text, fused.image, IMAGE_ONLY)):
        label = torch.where(alone, opinion.label, label)
        probabilities = torch.where(alone[:, None], opinion.probabilities, probabilities)
        uncertainty = torch.where(alone, opinion.uncertainty, uncertainty)
        rule = torch.where(alone, lone_rule, rule)
    return Answer(label, probabilities, uncertainty, rule, fused.text, fused.image)


def audibility(uncertainty: Tensor) -> Tensor:
    """How far an opinion with this u counts: fully up to FADING, and not at all from MUTE."""
    return ((MUTE - uncertainty) / (MUTE - FADING)).clamp(0, 1)


def without_mute_modalities(fused: Answer, has_text: Tensor, has_image: Tensor) -> Answer:
    """As `with_lone_modalities`, where a modality without evidence counts as absent.

    As the larger u goes from FADING to MUTE, the answer moves from the fused one to the other modality's own.
    """
    assert fused.text is not None and fused.image is not None and fused.rule is not None
    text_u, image_u = fused.text.uncertainty, fused.image.uncertainty
    text_leads = has_text & (~has_image | (text_u <= image_u))
    lone = with_lone_modalities(fused, text_leads, ~text_leads)
    assert lone.rule is not None
    both = audibility(torch.maximum(text_u, image_u)) * (has_text & has_image)
    probabilities = torch.lerp(lone.probabilities, fused.probabilities, both[:, None])
    label = torch.where(both > 0, probabilities.argmax(1), lone.label)
    rule = torch.where(both > 0, fused.rule, lone.rule)
    sources = torch.stack([both, (1 - both) * text_leads, (1 - both) * ~text_leads], 1)
    uncertainty = torch.lerp(lone.uncertainty, fused.uncertainty, both)
    return Answer(label, probabilities, uncertainty, rule, fused.text, fused.image, sources)
