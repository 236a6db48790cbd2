"""The paper's text baseline."""

from ..classifier import Linear
from ..features import View


class Bert(Linear):
    name = "bert"
    summary = "The text alone: a linear layer on the text encoder"
    inputs = {"text": View("text")}
    encoders = "paper"
