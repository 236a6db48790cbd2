"""The paper's ablation that keeps HUC and drops ULF."""

from ..evidence.fusion import Answer, combined
from ..evidence.opinions import Opinion
from .ulf_huc import UlfHuc


class Huc(UlfHuc):
    name = "huc"
    summary = "Evidential heads with HUC, whose logits are averaged instead of fused by ULF"
    fused_uncertainty = "u of the mean logits"
    fusion = "combined"

    def fuse(self, text: Opinion, image: Opinion) -> Answer:
        return combined(Opinion.from_logits((text.evidence.log() + image.evidence.log()) / 2), text, image)
