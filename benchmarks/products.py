"""What this processor gains from int8, which bounds what the encoders can gain."""

from argparse import Namespace
from pathlib import Path

import numpy as np
import torch
from torch import nn

from core.encoders.int8.graph import Graph, measure_channels
from core.encoders.int8.runtime import Int8Network

from .timing import compare, in_turns


@torch.no_grad()
def run(options: Namespace, scratch: Path) -> None:
    """One of SigLIP's widest layers on one picture's tokens, both ways in ONNX Runtime."""
    layer, tokens = nn.Linear(768, 3072).requires_grad_(False), torch.randn(196, 768)
    networks = []
    for linear in (Graph.linear, Graph.exact_linear):
        graph = Graph(measure_channels(layer, lambda: layer(tokens)))
        output = linear(graph, graph.INPUT, layer)
        model = graph.finish(np.dtype(np.float32), output, graph.op("ReduceMean", output, [0]))
        networks.append(Int8Network(model.SerializeToString()))
    fast, exact = networks
    compare("one layer in int8 / in float32", *in_turns(51, lambda _: fast(tokens), lambda _: exact(tokens)))
