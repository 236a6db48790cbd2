"""Keeping a model's answers to the labels that it was trained on."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from ..words import IMAGE_NEUTRAL, LABELS, NEUTRAL, NONE, TEXT_NEUTRAL, Modality
from .fusion import Answer, pair_rule
from .opinions import Opinion

ALL = frozenset(range(len(LABELS)))


@dataclass(frozen=True)
class KnownLabels:
    """The codes of the labels that a model has learned, for whole posts and for each modality.

    Every head has three outputs, whatever it was trained on. The modalities may know more labels than the posts do:
    posts that are all negative or positive can still have neutral pictures.
    """

    post: frozenset[int] = ALL
    text: frozenset[int] = ALL
    image: frozenset[int] = ALL

    @classmethod
    def of(cls, post: Tensor, *modalities: Tensor) -> KnownLabels:
        """From the label codes of training posts, and of their modalities."""
        anywhere = _codes_in(torch.cat([post, *modalities]))
        return cls(_codes_in(post), anywhere, anywhere)

    @classmethod
    def from_names(cls, names: Mapping[str, Sequence[str]]) -> KnownLabels:
        if not all(names.values()):
            raise ValueError("a model knows at least one label")
        return cls(**{kind: frozenset(map(LABELS.index, own)) for kind, own in names.items()})

    def names(self) -> dict[str, list[str]]:
        return {kind: [LABELS[code] for code in sorted(codes)] for kind, codes in vars(self).items()}

    def extended(self, more: KnownLabels, modalities: Collection[str]) -> KnownLabels:
        """After it has learned `more` from posts with these modalities."""
        return replace(self, **{kind: getattr(self, kind) | getattr(more, kind) for kind in ("post", *modalities)})

    def of_posts(self, present: Tensor, has_opinions: bool) -> Tensor:
        """Shape (posts, labels): which labels may answer each post. `present` is whether it has a text, and a picture.

        A lone modality's opinion is the answer. A method without opinions has learned only the labels of posts.
        """
        lone = [own if has_opinions else own & self.post for own in (self.text, self.image)]
        text, image = (_mask(own, present) for own in lone)
        return torch.where(present.all(1, True), _mask(self.post, present), torch.where(present[:, :1], text, image))

    def opinion(self, opinion: Opinion, modality: Modality) -> Opinion:
        """Without the evidence for an unknown label. An input that had only such evidence becomes uncertain."""
        if getattr(self, modality) == ALL:
            return opinion
        known = _mask(getattr(self, modality), opinion.evidence).expand_as(opinion.evidence)
        return Opinion(opinion.evidence.masked_fill(~known, 0), _known_label(opinion.label, opinion.evidence, known))

    def opinions(self, text: Opinion, image: Opinion) -> tuple[Opinion, Opinion]:
        return self.opinion(text, "text"), self.opinion(image, "image")

    def probabilities(self, opinion: Opinion, modality: Modality) -> Tensor:
        """The mean of an opinion's Dirichlet, given that the label is a known one."""
        if getattr(self, modality) == ALL:
            return opinion.probabilities
        return _renormalised(opinion.probabilities, _mask(getattr(self, modality), opinion.evidence))

    def answer(self, answer: Answer, present: Tensor) -> Answer:
        """With no unknown label in it. `present` is as in `of_posts`."""
        if self == KnownLabels():
            return answer
        text = answer.text and self.opinion(answer.text, "text")
        image = answer.image and self.opinion(answer.image, "image")
        rule = answer.rule
        if text and image and rule is not None:
            for neutral_rule, own in ((TEXT_NEUTRAL, self.text), (IMAGE_NEUTRAL, self.image)):
                if NEUTRAL not in own:
                    rule = torch.where(rule == neutral_rule, pair_rule(text, image), rule)
        known = self.of_posts(present, has_opinions=bool(text or image))
        label = _known_label(answer.label, answer.probabilities, known)
        probabilities = _renormalised(answer.probabilities, known)
        return replace(answer, label=label, probabilities=probabilities, rule=rule, text=text, image=image)


def _codes_in(labels: Tensor) -> frozenset[int]:
    return frozenset(labels.unique().tolist()) - {NONE}


def _mask(codes: frozenset[int], like: Tensor) -> Tensor:
    return torch.tensor([code in codes for code in range(len(LABELS))], device=like.device)


def _known_label(label: Tensor, scores: Tensor, known: Tensor) -> Tensor:
    """`label` where it is known, and elsewhere the known label with the highest of the `scores`, which are >= 0."""
    return torch.where(known.gather(1, label[:, None])[:, 0], label, scores.masked_fill(~known, -1).argmax(1))


def _renormalised(probabilities: Tensor, known: Tensor) -> Tensor:
    kept = probabilities.clamp(min=1e-12).masked_fill(~known, 0)  # the known labels' may all have rounded to 0
    return kept / kept.sum(1, keepdim=True)
