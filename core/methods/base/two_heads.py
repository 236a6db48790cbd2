"""The base of the methods that judge text and picture separately."""

from collections.abc import Mapping

from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ...encoders.features import View
from ...evidence.opinions import Opinion
from ...words import MODALITIES
from ..layers.heads import LinearHead, masked_mean
from .batch import Batch
from .method import Method, Settings


class TwoHeads(Method):
    """One linear head per modality."""

    def __init__(self, views: Mapping[str, View], settings: Settings) -> None:
        super().__init__(views, settings)
        self.heads = nn.ModuleDict({name: LinearHead(views[name].width, settings.dropout) for name in MODALITIES})

    def head(self, modality: str) -> LinearHead:
        head = self.heads[modality]
        assert isinstance(head, LinearHead)
        return head

    def before_training(self, train: Batch) -> None:
        for modality in MODALITIES:
            self.head(modality).standardise.fit(train, modality, self.settings)

    def logits(self, batch: Batch) -> tuple[Tensor, Tensor]:
        return self.heads["text"](batch.features["text"]), self.heads["image"](batch.features["image"])

    def opinions(self, batch: Batch) -> tuple[Opinion, Opinion]:
        text, image = self.logits(batch)
        return Opinion.from_logits(text), Opinion.from_logits(image)


def weighted_logits(logits: tuple[Tensor, Tensor], weights: Tensor) -> Tensor:
    """The sum of the text's and the picture's logits, with `weights` of shape (posts, 2)."""
    return logits[0] * weights[:, :1] + logits[1] * weights[:, 1:]


def own_cross_entropies(logits: tuple[Tensor, Tensor], batch: Batch) -> Tensor:
    """Each head's cross-entropy on the post label, over the posts that have its modality."""
    text, image = (
        masked_mean(cross_entropy(own, batch.labels["post"], reduction="none"), batch.present[modality])
        for own, modality in zip(logits, MODALITIES, strict=True)
    )
    return text + image
