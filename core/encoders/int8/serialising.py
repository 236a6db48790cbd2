"""A graph's file, written straight from its arrays.

Protobuf copies each constant three times on the way in, and the whole graph twice on the way out, which for the text
encoder is over a gigabyte. So the constants' fields are framed here, to the same bytes as protobuf would write.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, TensorProto, helper

from .graph import Channels, Graph, Value

Pieces = list[bytes | memoryview]  # a file's content, when laid end to end

LENGTH_DELIMITED = 2  # protobuf's wire type for bytes and nested messages


class LeanGraph(Graph):
    """Its model holds no constants. `pieces` puts them in."""

    def __init__(self, channels: Channels) -> None:
        super().__init__(channels)
        self._tensors: list[Pieces] = []

    def _constant(self, array: NDArray[Any]) -> Value:
        name, kind = f"constant{len(self._tensors)}", helper.np_dtype_to_tensor_dtype(array.dtype)
        values = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
        self._tensors.append(
            _with_field(TensorProto(dims=array.shape, data_type=kind, name=name), "raw_data", [values])
        )
        return name

    def pieces(self, model: ModelProto) -> Pieces:
        """The file of the finished `model`."""
        return _with_field(model, "graph", _with_field(model.graph, "initializer", *self._tensors))


def _with_field(message: Any, name: str, *values: Pieces) -> Pieces:
    """`message` serialised, with `values` as its field of that name. Fields are written in order of their numbers."""
    number = message.DESCRIPTOR.fields_by_name[name].number
    before = type(message)(**{field.name: value for field, value in message.ListFields() if field.number < number})
    after = type(message)(**{field.name: value for field, value in message.ListFields() if field.number > number})
    pieces: Pieces = [before.SerializeToString()]
    for value in values:
        pieces += [_varint(number << 3 | LENGTH_DELIMITED) + _varint(sum(map(len, value))), *value]
    return [*pieces, after.SerializeToString()]


def _varint(number: int) -> bytes:
    """Seven bits to a byte, lowest first. The eighth says that more follow."""
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
