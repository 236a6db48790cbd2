"""From two opinions to one answer."""

from dataclasses import dataclass

import torch
from torch import Tensor

from ..words import AGREE, CONFLICT, IMAGE_NEUTRAL, IMAGE_ONLY, LABEL_RULE, LABELS, TEXT_NEUTRAL, TEXT_ONLY
from .opinions import Opinion

# The rule for each (text label, image label).
PAIR_RULES = (
    (AGREE, IMAGE_NEUTRAL, CONFLICT),
    (TEXT_NEUTRAL, AGREE, TEXT_NEUTRAL),
    (CONFLICT, IMAGE_NEUTRAL, AGREE),
)


@dataclass(frozen=True, eq=False)
class Answer:
    """A method's answer for each post: probabilities (batch, classes), the rest (batch,).

    Methods without opinions leave `rule`, `text` and `image` as None.
    """

    label: Tensor
    probabilities: Tensor
    uncertainty: Tensor
    rule: Tensor | None = None
    text: Opinion | None = None
    image: Opinion | None = None


def _pair_rule(text: Opinion, image: Opinion) -> Tensor:
    return text.label.new_tensor(PAIR_RULES)[text.label, image.label]


def ulf(text: Opinion, image: Opinion) -> Answer:
    """Algorithm 1: a neutral head gives way, and otherwise the less uncertain one decides (on a tie, the image).

    The paper returns a class only. Here the probabilities and u are those of the head that decided.
    """
    rule = _pair_rule(text, image)
    text_decides = (rule == IMAGE_NEUTRAL) | ((rule != TEXT_NEUTRAL) & (text.uncertainty < image.uncertainty))
    return Answer(
        label=torch.where(text_decides, text.label, image.label),
        probabilities=torch.where(text_decides[:, None], text.probabilities, image.probabilities),
        uncertainty=torch.where(text_decides, text.uncertainty, image.uncertainty),
        rule=rule,
        text=text,
        image=image,
    )


def soft_fusion(text: Opinion, image: Opinion, pair_weights: Tensor | None = None) -> Answer:
    """Sum w(a, b) * p_text(a) * p_image(b) over the label pairs that give each post label.

    Opposite pairs give no label, so the rest is renormalised. The fused u is that of the mean evidence, the
    harmonic mean of the two. The rule is `conflict` when the heads' labels are opposite, and otherwise
    names the pair that gave most to the answer.

    Args:
        pair_weights: w > 0, shape (text label, image label). By default all pairs weigh the same.
    """
    pairs = text.probabilities[:, :, None] * image.probabilities[:, None, :]
    if pair_weights is not None:
        pairs = pairs * pair_weights
    gives = text.label.new_tensor(LABEL_RULE).flatten() == torch.arange(len(LABELS), device=pairs.device)[:, None]
    shares = pairs.flatten(1)[:, None, :] * gives  # (batch, post label, pair)
    probabilities = shares.sum(2) / shares.sum((1, 2))[:, None]
    label = probabilities.argmax(1)
    leading_pair = shares[torch.arange(len(label)), label].argmax(1)
    rule = label.new_tensor(PAIR_RULES).flatten()[leading_pair]
    return Answer(
        label=label,
        probabilities=probabilities,
        uncertainty=Opinion.from_evidence((text.evidence + image.evidence) / 2).uncertainty,
        rule=torch.where(_pair_rule(text, image) == CONFLICT, CONFLICT, rule),
        text=text,
        image=image,
    )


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
