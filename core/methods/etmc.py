"""Enhanced trusted multi-view classification (Han et al. 2022)."""

from collections.abc import Mapping

from torch import Tensor
from torch.nn.functional import softplus

from ..encoders.features import View
from ..evidence.opinions import Opinion
from .base.batch import Batch
from .base.method import Settings
from .layers.heads import JointHead
from .tmc import Tmc


class Etmc(Tmc):
    name = "etmc"
    summary = "TMC with a third opinion, from both features side by side"
    caveat = "published for colour and depth pictures"

    def __init__(self, views: Mapping[str, View], settings: Settings) -> None:
        super().__init__(views, settings)
        self.joint = JointHead({name: view.width for name, view in views.items()}, settings.dropout)

    def before_training(self, train: Batch) -> None:
        super().before_training(train)
        self.joint.fit(train, self.settings)

    def sources(self, batch: Batch) -> list[tuple[Opinion, Tensor]]:
        return [*super().sources(batch), (Opinion.from_evidence(softplus(self.joint(batch))), batch.modalities.all(1))]
