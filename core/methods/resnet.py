"""The paper's picture baseline."""

from ..encoders.features import View
from .base.classifier import Linear


class ResNetBaseline(Linear):
    name = "resnet"
    summary = "The picture alone: a linear layer on the picture encoder"
    inputs = {"image": View("image")}
    encoders = "paper"
