"""Dirichlet opinions (Eq. 5-7 of the paper)."""

from dataclasses import dataclass

import torch
from torch import Tensor

from ..errors import DubioError

LOGIT_BOUND = 10.0


@dataclass(frozen=True, eq=False)
class Opinion:
    """One Dirichlet per post.

    Attributes:
        evidence: e >= 0, shape (batch, classes).
        label: The class with most evidence, shape (batch,).
    """

    evidence: Tensor
    label: Tensor

    @classmethod
    def from_evidence(cls, evidence: Tensor) -> Opinion:
        return cls(evidence, evidence.argmax(-1))

    @classmethod
    def from_logits(cls, logits: Tensor) -> Opinion:
        """e = exp(clamp(z)), in float32 or better: the strength reaches 66,082, beyond float16.

        The label comes from the raw logits, because the clamp can create ties.
        """
        logits = logits.to(torch.promote_types(logits.dtype, torch.float32))
        return cls(logits.clamp(-LOGIT_BOUND, LOGIT_BOUND).exp(), logits.argmax(-1))

    def discounted(self, trust: Tensor) -> Opinion:
        """Each belief times `trust`, from 0 to 1. What is taken from them becomes uncertainty."""
        uncertainty = 1 - trust + trust * self.uncertainty
        return Opinion(self.belief * (self.evidence.shape[-1] * trust / uncertainty)[..., None], self.label)

    @property
    def alpha(self) -> Tensor:
        """Concentrations e + 1, the paper's beta."""
        return self.evidence + 1

    @property
    def strength(self) -> Tensor:
        """S = sum_k alpha_k."""
        return self.alpha.sum(-1)

    @property
    def belief(self) -> Tensor:
        """b = e / S."""
        return self.evidence / self.strength[..., None]

    @property
    def uncertainty(self) -> Tensor:
        """u = M / S, so that u + sum_k b_k = 1."""
        return self.evidence.shape[-1] / self.strength

    @property
    def probabilities(self) -> Tensor:
        """The Dirichlet's mean alpha / S, which is not softmax(z)."""
        return self.alpha / self.strength[..., None]

    @property
    def confidence(self) -> Tensor:
        """max_k p_k."""
        return self.probabilities.amax(-1)


OpinionLike = Opinion | Tensor


def as_opinion(given: OpinionLike) -> Opinion:
    """An opinion as it is, or the opinion of a tensor of evidence."""
    if isinstance(given, Opinion):
        return given
    evidence = torch.as_tensor(given)
    if evidence.dim() != 2 or evidence.shape[1] < 2:
        raise DubioError(f"Evidence has the shape (batch, classes), not {tuple(evidence.shape)}.")
    if (evidence < 0).any():
        raise DubioError("Evidence is never negative. For logits, give Opinion.from_logits(logits).")
    return Opinion.from_evidence(evidence.to(torch.promote_types(evidence.dtype, torch.float32)))


def as_opinions(first: OpinionLike, second: OpinionLike) -> tuple[Opinion, Opinion]:
    """Two opinions on the same posts and classes."""
    first, second = as_opinion(first), as_opinion(second)
    if first.evidence.shape != second.evidence.shape:
        shapes = " and ".join(str(tuple(own.evidence.shape)) for own in (first, second))
        raise DubioError(f"The two opinions need evidence of one shape, and have {shapes}.")
    return first, second


def mixture(first: Opinion, second: Opinion, share: Tensor) -> Opinion:
    """The weighted mean of two opinions' beliefs and u. `share`, from 0 to 1, is the weight of `second`."""
    belief = torch.lerp(first.belief, second.belief, share[..., None])
    uncertainty = torch.lerp(first.uncertainty, second.uncertainty, share)
    evidence = belief * (belief.shape[-1] / uncertainty)[..., None]
    return Opinion(evidence, torch.where(evidence.any(-1) & (share > 0), evidence.argmax(-1), first.label))


def normalised_entropy(probabilities: Tensor, classes: Tensor | None = None) -> Tensor:
    """-sum_k p_k ln p_k / ln M: the uncertainty of a method that has no evidence.

    Args:
        classes: M for each post, if some classes are ruled out.
    """
    if classes is None:
        classes = probabilities.new_tensor(probabilities.shape[-1])
    possible = probabilities.masked_fill(probabilities == 0, 1)  # both add nothing, but 0 has no gradient
    entropy: Tensor = torch.special.entr(possible).sum(-1)
    return (entropy / classes.clamp(min=2).log()).clamp(0, 1)
