"""The bases of the methods that answer with a softmax."""

from abc import abstractmethod
from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from ...encoders.features import View
from ...errors import DubioError
from ...evidence.fusion import Answer
from ...evidence.opinions import normalised_entropy
from ..layers.heads import JointHead
from .batch import Batch
from .method import Method, Settings, Step

# For the networks with hidden layers: small batches, early stopping and hardly any decay.
DEEP = Settings(epochs=8, batch_size=32, learning_rate=2e-3, weight_decay=0.05, patience=2)


class Classifier(Method):
    """A softmax over logits, which learns the post label by cross-entropy and forms no opinions."""

    fused_uncertainty = "the entropy of the probabilities, divided by ln 3"

    @abstractmethod
    def fused_logits(self, batch: Batch) -> Tensor:
        """Shape (posts, 3), for negative, neutral and positive."""

    def forward(self, batch: Batch) -> Answer:
        logits, known = self.fused_logits(batch), self.known_labels.of_posts(batch.modalities, has_opinions=False)
        if logits.shape != known.shape:
            raise DubioError(
                f"{type(self).__name__}.fused_logits must give the shape (posts, 3), not {tuple(logits.shape)}: "
                "negative, neutral and positive, even for data with two of them."
            )
        probabilities = logits.masked_fill(~known, -torch.inf).softmax(1)
        return Answer(probabilities.argmax(1), probabilities, normalised_entropy(probabilities, known.sum(1)))

    def loss(self, batch: Batch, step: Step) -> Tensor:
        return cross_entropy(self.fused_logits(batch), batch.labels["post"])


class Linear(Classifier):
    """One linear layer on its inputs, side by side."""

    def __init__(self, views: Mapping[str, View], settings: Settings) -> None:
        super().__init__(views, settings)
        self.head = JointHead({name: view.width for name, view in views.items()}, settings.dropout)

    def before_training(self, train: Batch) -> None:
        self.head.fit(train, self.settings)

    def fused_logits(self, batch: Batch) -> Tensor:
        logits: Tensor = self.head(batch)
        return logits
