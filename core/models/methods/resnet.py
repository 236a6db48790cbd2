"""The paper's picture baseline."""

from ..classifier import Linear
from ..features import View


class ResNet(Linear):
    name = "resnet"
    summary = "The picture alone: a linear layer on the picture encoder"
    inputs = {"image": View("image")}
    encoders = "paper"
