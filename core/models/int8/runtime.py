"""Converted networks: run by ONNX Runtime, and kept beside the downloads that they are made from."""

import hashlib
import logging
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import torch
from huggingface_hub import constants
from torch import Tensor, nn

from ...errors import DubioError
from ...storage import write_file

VERSION = 1  # of the conversion. Raise it with any change to its numbers: files and cached features are named by it.
CHECKSUM = 4  # bytes at the end of a file


class Int8Network(nn.Module):
    """Takes a batch, and returns its token vectors and its pooled ones."""

    def __init__(self, graph: bytes) -> None:
        super().__init__()
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, as the library starts
        import onnxruntime

        onnxruntime.disable_telemetry_events()  # for Windows' own tracing, and for a program that started it earlier
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        options.add_session_config_entry("session.force_spinning_stop", "1")  # or it slows the other encoder
        self.session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def forward(self, batch: Tensor) -> tuple[Tensor, Tensor]:
        tokens, pooled = self.session.run(None, {self.session.get_inputs()[0].name: batch.numpy()})
        return torch.from_numpy(tokens), torch.from_numpy(pooled)


def conversions_home() -> Path:
    return Path(constants.HF_ASSETS_CACHE) / "dubio"


def _checksum(graph: bytes) -> bytes:
    return zlib.crc32(graph).to_bytes(CHECKSUM)


def converted(identity: str, convert: Callable[[], bytes]) -> Int8Network:
    """`convert` runs only if no whole file of that `identity` is kept. A failure to keep one only costs time."""
    path = conversions_home() / f"{hashlib.sha256(identity.encode()).hexdigest()[:16]}.int8"
    with suppress(OSError), path.open("rb") as file:
        graph = file.read(max(0, path.stat().st_size - CHECKSUM))
        if graph and file.read() == _checksum(graph):
            return Int8Network(graph)
    graph = convert()
    try:
        write_file(path, graph + _checksum(graph))
    except DubioError as error:
        logging.getLogger("dubio").warning("%s The encoder will be converted again at each start.", error)
    return Int8Network(graph)
