"""The paper's bag-of-words baseline."""

from ..classifier import Linear
from ..features import View


class Bow(Linear):
    name = "bow"
    summary = "The text alone: a linear layer on the sum of its word vectors"
    caveat = "BERT's word pieces stand in for GloVe"
    inputs = {"text": View("wordpieces")}
