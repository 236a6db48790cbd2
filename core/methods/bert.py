"""The paper's text baseline."""

from ..encoders.features import View
from .base.classifier import Linear


class BertBaseline(Linear):
    name = "bert"
    summary = "The text alone: a linear layer on the text encoder"
    inputs = {"text": View("text")}
    encoders = "paper"
