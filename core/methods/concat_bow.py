"""The paper's ConcatBow baseline."""

from ..encoders.features import View
from .base.classifier import Linear
from .bow import Bow


class ConcatBow(Linear):
    name = "concat-bow"
    summary = "A linear layer on the sum of the word vectors and the picture encoder"
    caveat = Bow.caveat
    inputs = {"text": View("wordpieces"), "image": View("image")}
    encoders = "paper"
