"""The paper's late-fusion baseline."""

from torch import Tensor
from torch.nn.functional import cross_entropy

from ...evidence.fusion import Answer
from ...evidence.opinions import normalised_entropy
from ..batch import Batch
from ..method import Step
from ..two_heads import TwoHeads


class LateFusion(TwoHeads):
    name = "late-fusion"
    summary = "The mean of a text head's and a picture head's logits; no opinions"
    fused_uncertainty = "the entropy of the probabilities, divided by ln 3"

    def fused_logits(self, batch: Batch) -> Tensor:
        text, image = self.logits(batch)
        has_text, has_image = batch.present["text"][:, None].float(), batch.present["image"][:, None].float()
        return (text * has_text + image * has_image) / (has_text + has_image).clamp(min=1)

    def forward(self, batch: Batch) -> Answer:
        probabilities = self.fused_logits(batch).softmax(1)
        return Answer(probabilities.argmax(1), probabilities, normalised_entropy(probabilities))

    def loss(self, batch: Batch, step: Step) -> Tensor:
        return cross_entropy(self.fused_logits(batch), batch.labels["post"])
