"""SigLIP 2's picture tower in float32 ONNX Runtime, with the fused operators that its transformer optimiser gives."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from core import Post
from core.encoders.int8.blueprints import siglip
from core.encoders.int8.graph import Graph, Value
from core.encoders.onnx_session import new_session
from core.encoders.picture import Siglip

from .baselines import batches, pictures_of


class Float32Graph(Graph):
    def linear(self, x: Value, *layers: nn.Linear) -> Value:
        weight, bias = (torch.cat([getattr(layer, part) for layer in layers]) for part in ("weight", "bias"))
        return self.op("Add", self.op("MatMul", x, weight.T), bias)

    def linear_after_gelu(self, x: Value, layer: nn.Linear) -> Value:
        return self.exact_linear(x, layer)


class OnnxPictures:
    def __init__(self) -> None:
        network = Siglip().load().requires_grad_(False)
        self.session = new_session(siglip(Float32Graph({}), network, Siglip.mean, Siglip.deviation).SerializeToString())

    def __call__(self, posts: Sequence[Post]) -> None:
        for batch in batches(posts):
            pixels = np.stack([np.asarray(each.resize((Siglip.side, Siglip.side))) for each in pictures_of(batch)])
            self.session.run(None, {Graph.INPUT: pixels})
