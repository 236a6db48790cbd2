"""The base of the methods that judge text and picture separately."""

from collections.abc import Mapping

from torch import Tensor, nn

from ..evidence.opinions import Opinion
from ..words import MODALITIES
from .batch import Batch
from .features import View
from .heads import LinearHead
from .method import Method, Settings


class TwoHeads(Method):
    """One linear head per modality."""

    def __init__(self, views: Mapping[str, View], settings: Settings) -> None:
        super().__init__(views, settings)
        self.heads = nn.ModuleDict({name: LinearHead(views[name].width, settings.dropout) for name in MODALITIES})

    def before_training(self, train: Batch) -> None:
        for name, head in self.heads.items():
            assert isinstance(head, LinearHead)
            head.standardise.fit(train.features[name][train.present[name] & (train.damage[name] == 0)])

    def logits(self, batch: Batch) -> tuple[Tensor, Tensor]:
        return self.heads["text"](batch.features["text"]), self.heads["image"](batch.features["image"])

    def opinions(self, batch: Batch) -> tuple[Opinion, Opinion]:
        text, image = self.logits(batch)
        return Opinion.from_logits(text), Opinion.from_logits(image)
