"""The paper's bag-of-words baseline."""

from ..encoders.features import View
from .base.classifier import Linear


class Bow(Linear):
    name = "bow"
    summary = "The text alone: a linear layer on the sum of its word vectors"
    caveat = "BERT's word pieces stand in for GloVe"
    inputs = {"text": View("wordpieces")}
