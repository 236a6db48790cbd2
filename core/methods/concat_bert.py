"""The paper's ConcatBert baseline."""

from .base.classifier import Linear


class ConcatBert(Linear):
    name = "concat-bert"
    summary = "A linear layer on the text encoder and the picture encoder"
    encoders = "paper"
