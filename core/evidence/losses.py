"""The evidential losses (Eq. 8-10 of the paper). Each is per post unless it says otherwise.

They take any number of classes, and a tensor of evidence in place of an opinion.
"""

import math

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from ..errors import DubioError
from .opinions import Opinion, OpinionLike, as_opinion, as_opinions

EPS = 1e-10


def _per_post(opinion: Opinion, values: Tensor, name: str) -> Tensor:
    """`values`, if there is one for each post. Any other shape would broadcast into a wrong loss."""
    values = torch.as_tensor(values, device=opinion.label.device)
    if values.shape != opinion.label.shape:
        raise DubioError(f"{name} must have the shape {tuple(opinion.label.shape)}, not {tuple(values.shape)}.")
    return values


def expected_cross_entropy(opinion: OpinionLike, labels: Tensor) -> Tensor:
    """Cross-entropy averaged over p ~ Dir(alpha): digamma(S) - digamma(alpha_y)."""
    opinion = as_opinion(opinion)
    labels = _per_post(opinion, labels, "labels").long()
    return opinion.strength.digamma() - opinion.alpha.gather(1, labels[:, None])[:, 0].digamma()


def kl_to_uniform_dirichlet(alpha: Tensor) -> Tensor:
    """KL(Dir(alpha) || Dir(1, ..., 1))."""
    # The lgamma terms reach 1e5 and nearly cancel, which float32 cannot follow. MPS has no float64.
    wide = alpha if alpha.is_mps else alpha.double()
    strength = wide.sum(-1, keepdim=True)
    log_normaliser = strength[..., 0].lgamma() - math.lgamma(wide.shape[-1]) - wide.lgamma().sum(-1)
    return (log_normaliser + ((wide - 1) * (wide.digamma() - strength.digamma())).sum(-1)).to(alpha.dtype)


def misleading_evidence(opinion: OpinionLike, labels: Tensor) -> Tensor:
    """The KL term of Eq. 8, taken without the true class's evidence so that right evidence is free."""
    opinion = as_opinion(opinion)
    wrong_classes = 1 - one_hot(_per_post(opinion, labels, "labels").long(), opinion.evidence.shape[-1])
    return kl_to_uniform_dirichlet(opinion.evidence * wrong_classes + 1)


def edl_loss(opinion: OpinionLike, labels: Tensor, kl_weight: float = 1.0) -> Tensor:
    """Eq. 8: expected cross-entropy + gamma_t * KL."""
    return expected_cross_entropy(opinion, labels) + kl_weight * misleading_evidence(opinion, labels)


def kl_annealing(epoch: int, ramp: int = 10) -> float:
    """gamma_t = min(1, t / ramp), with epochs counted from 0."""
    return min(1.0, epoch / ramp)


def huc_annealing(epoch: int, epochs: int, start: float = 0.01) -> float:
    """zeta_q = zeta_0 ^ (1 - q / Q): from `start` at epoch 0 up to 1 at epoch Q."""
    return float(start ** (1 - epoch / epochs))


def calibration_penalty(opinion: OpinionLike, accurate: Tensor, zeta: float) -> Tensor:
    """Eq. 10 for one head: punish being uncertain where `accurate`, and certain elsewhere.

    With each head's own hits as `accurate` this is EUC; `huc_loss` shares one mask between the heads.
    """
    opinion = as_opinion(opinion)
    accurate = _per_post(opinion, accurate, "accurate").bool()
    certainty = opinion.belief.sum(-1)  # 1 - u, without the cancellation
    accurate_but_uncertain = -zeta * opinion.confidence * (certainty + EPS).log()
    wrong_but_certain = -(1 - zeta) * (1 - opinion.confidence) * (opinion.uncertainty + EPS).log()
    return torch.where(accurate, accurate_but_uncertain, wrong_but_certain)


def huc_loss(
    text: OpinionLike, image: OpinionLike, text_labels: Tensor, image_labels: Tensor, zeta: float
) -> tuple[Tensor, Tensor]:
    """Eq. 10 for both heads. A post is accurate only if both are right; a label of -1 counts against neither."""
    text, image = as_opinions(text, image)
    text_labels = _per_post(text, text_labels, "text_labels")
    image_labels = _per_post(image, image_labels, "image_labels")
    accurate = ((text.label == text_labels) | (text_labels < 0)) & ((image.label == image_labels) | (image_labels < 0))
    return calibration_penalty(text, accurate, zeta), calibration_penalty(image, accurate, zeta)


def avuc_loss(confidence: Tensor, uncertainty: Tensor, accurate: Tensor, threshold: float) -> Tensor:
    """-ln of Eq. 9 on soft counts (Krishnan and Tickoo 2020). One value for the whole batch."""
    certain = uncertainty <= threshold
    doubt = uncertainty.tanh()
    counts = torch.where(accurate, confidence, 1 - confidence) * torch.where(certain, 1 - doubt, doubt)
    return -((counts * (accurate == certain)).sum() / (counts.sum() + EPS) + EPS).log()


def degree_of_conflict(first: OpinionLike, second: OpinionLike) -> Tensor:
    """The distance between two opinions' probabilities, as far as both are certain (Xu et al. 2024)."""
    first, second = as_opinions(first, second)
    distance = (first.probabilities - second.probabilities).abs().sum(-1) / 2
    return distance * (1 - first.uncertainty) * (1 - second.uncertainty)
