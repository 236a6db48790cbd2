"""An ONNX graph built from torch layers, whose linear ones become int8.

Plain int8 ruins these encoders, because a few tokens and a few channels are hundreds of times larger than the rest. So
each token gets its own scale as it passes, and each channel is centred and evened out by figures from sample inputs.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

OPSETS, IR_VERSION = {"": 20, "com.microsoft": 1}, 9
FUSED = {"MatMulIntegerToFloat", "MultiHeadAttention", "FastGelu"}  # ONNX Runtime's own operators

MIDDLE, STEPS = 128, 127
GELU_ZERO, GELU_LOWEST = 24, -0.17  # GELU never goes lower, so most of the 256 values can be positive

Value = str  # the name of a tensor in the graph
Channels = dict[nn.Module, tuple[Tensor, Tensor]]


def measure_channels(network: nn.Module, run: Callable[[], object]) -> Channels:
    """The mean and the deviation of each input channel of each linear layer, while `run` uses the network."""
    moments: dict[nn.Module, list[Tensor]] = {}

    def note(layer: nn.Module, inputs: tuple[Tensor]) -> None:
        rows = inputs[0].flatten(0, -2)
        moments.setdefault(layer, []).append(torch.stack([rows.mean(0), rows.square().mean(0)]))

    hooks = [layer.register_forward_pre_hook(note) for layer in network.modules() if isinstance(layer, nn.Linear)]
    run()
    for hook in hooks:
        hook.remove()
    means = {layer: torch.stack(own).mean(0) for layer, own in moments.items()}
    return {layer: (mean, (square - mean.square()).clamp(min=0).sqrt()) for layer, (mean, square) in means.items()}


class Graph:
    """Each method adds operators and returns their result. The graph's one input is `INPUT`."""

    INPUT: Value = "input"

    def __init__(self, channels: Channels) -> None:
        self.channels = channels
        self.model = helper.make_model(
            helper.make_graph([], "encoder", [], []),
            opset_imports=[helper.make_opsetid(*each) for each in OPSETS.items()],
            ir_version=IR_VERSION,
        )

    def _named(self, value: Any) -> Value:
        """Anything but a name becomes a constant."""
        if isinstance(value, str):
            return value
        array = value.numpy() if isinstance(value, Tensor) else np.asarray(value)
        array = array.astype({"f": np.float32, "i": np.int64}[array.dtype.kind]) if array.itemsize > 2 else array
        return self._constant(array)

    def _constant(self, array: np.ndarray) -> Value:
        constants = self.model.graph.initializer
        constants.append(numpy_helper.from_array(array, name := f"constant{len(constants)}"))
        return name

    def several(self, kind: str, count: int, *inputs: Any, **attributes: Any) -> list[Value]:
        nodes = self.model.graph.node
        outputs = [f"{kind}{len(nodes)}.{number}" for number in range(count)]
        domain = "com.microsoft" if kind in FUSED else ""
        nodes.append(helper.make_node(kind, list(map(self._named, inputs)), outputs, domain=domain, **attributes))
        return outputs

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> Value:
        return self.several(kind, 1, *inputs, **attributes)[0]

    def norm(self, x: Value, layer: nn.LayerNorm) -> Value:
        return self.op("LayerNormalization", x, layer.weight, layer.bias, epsilon=layer.eps)

    def linear(self, x: Value, *layers: nn.Linear) -> Value:
        """Several layers that read the same input run as one, with their outputs side by side."""
        weight, bias = (torch.cat([getattr(layer, part) for layer in layers]) for part in ("weight", "bias"))
        mean, deviation = self.channels[layers[0]]
        # Rounding errs least when a channel's size is shared equally between the input and the weights.
        sizes = deviation.clamp(min=deviation.median() / 10) / weight.square().mean(0).sqrt().clamp(min=1e-6)
        even = self.op("Mul", self.op("Sub", x, mean), sizes.rsqrt())
        largest = self.op("Max", self.op("ReduceMax", self.op("Abs", even), [-1]), 1e-12)
        product, _ = self._product(even, largest, STEPS, MIDDLE, weight * sizes.sqrt())
        return self.op("Add", product, bias + weight @ mean)

    def linear_after_gelu(self, x: Value, layer: nn.Linear) -> Value:
        """Most of these inputs are near zero, and centring would only spread them."""
        steps = 255 - GELU_ZERO
        largest = self.op("Max", self.op("ReduceMax", x, [-1]), -GELU_LOWEST * steps / GELU_ZERO)
        product, rounded = self._product(x, largest, steps, GELU_ZERO, layer.weight)
        return self.op("Add", product, layer.bias + (layer.weight - rounded) @ self.channels[layer][0])

    def _product(self, x: Value, largest: Value, steps: int, zero: int, weight: Tensor) -> tuple[Value, Tensor]:
        """`x` times `weight` in int8, with each token's `largest` value at `steps` above `zero`. Also the weights as
        they were rounded.

        ONNX Runtime is fast only on unsigned inputs and signed weights. Without VNNI it then adds the products of two
        neighbouring channels in 16 bits, so the sum of their weights must fit in the steps too, or it would overflow.
        """
        pairs = weight.unflatten(1, (-1, 2)).sum(2)
        scales = torch.cat([weight, pairs], 1).abs().amax(1, keepdim=True).clamp(min=1e-12) / STEPS
        whole = (weight / scales).round()
        codes = self.op("QuantizeLinear", self.op("Div", x, largest), 1 / steps, np.uint8(zero))
        product = self.op("MatMulIntegerToFloat", codes, whole.char().T, 1 / steps, scales[:, 0], np.uint8(zero))
        return self.op("Mul", product, largest), whole * scales

    def exact_linear(self, x: Value, layer: nn.Linear) -> Value:
        """In float32."""
        return self.op("Add", self.op("MatMul", x, layer.weight.T), layer.bias)

    def attention(self, x: Value, heads: int, query: nn.Linear, key: nn.Linear, value: nn.Linear) -> Value:
        parts = self.several("Split", 3, self.linear(x, query, key, value), axis=-1, num_outputs=3)
        return self.op("MultiHeadAttention", *parts, num_heads=heads)

    def finish(self, takes: np.dtype[Any], *outputs: Value) -> onnx.ModelProto:
        """The whole model, for an input of that type."""
        self.model.graph.input.append(
            helper.make_tensor_value_info(self.INPUT, helper.np_dtype_to_tensor_dtype(takes), None)
        )
        self.model.graph.output.extend(
            helper.make_tensor_value_info(output, onnx.TensorProto.FLOAT, None) for output in outputs
        )
        return self.model
