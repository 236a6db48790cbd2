"""The large tables in a graph's file, mapped in place, so that only the rows in use take memory.

Protobuf cannot tell where in a file a value lies, so the few fields on the way to a table are read here.
"""

import os
from collections import defaultdict
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from ...limits import MB

SMALLEST_TABLE = 64 * MB  # no layer's weights are as large, only a table of word vectors

# The numbers in onnx.proto, of fields and of one data type.
MODEL_GRAPH, GRAPH_INITIALIZER = 7, 5
TENSOR_DIMS, TENSOR_DATA_TYPE, TENSOR_NAME, TENSOR_RAW_DATA = 1, 2, 8, 9
INT8 = 3


def mapped_tables(path: Path) -> dict[str, NDArray[np.int8]]:
    """The graph's large int8 constants, by name."""
    tables: dict[str, NDArray[np.int8]] = {}
    with path.open("rb") as file:
        (graph,) = _fields(file, range(path.stat().st_size))[MODEL_GRAPH]
        for tensor in _fields(file, graph)[GRAPH_INITIALIZER]:
            if len(tensor) < SMALLEST_TABLE or (fields := _fields(file, tensor))[TENSOR_DATA_TYPE] != [INT8]:
                continue
            (name,), (values,) = fields[TENSOR_NAME], fields[TENSOR_RAW_DATA]
            table = np.memmap(path, np.int8, "r", offset=values.start, shape=tuple(fields[TENSOR_DIMS]))
            file.seek(name.start)
            tables[file.read(len(name)).decode()] = table
    return tables


def _fields(file: BinaryIO, message: range) -> dict[int, list[Any]]:
    """The values of each field of the message in those bytes: integers, or where their own bytes lie."""
    fields: dict[int, list[Any]] = defaultdict(list)
    file.seek(message.start)
    while file.tell() < message.stop:
        (number, wire_type), value = divmod(_varint(file), 8), _varint(file)
        is_integer = wire_type == 0  # otherwise `value` is a length: these messages have no other kind of field
        fields[number].append(value if is_integer else range(file.tell(), file.seek(value, os.SEEK_CUR)))
    return fields


def _varint(file: BinaryIO) -> int:
    """Seven bits to a byte, lowest first. The eighth says that more follow."""
    (byte,) = file.read(1)
    return byte if byte < 128 else byte & 127 | _varint(file) << 7
