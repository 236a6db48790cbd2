"""Converted networks: run by ONNX Runtime, and kept beside the downloads that they are made from."""

import ctypes
import hashlib
import io
import logging
import platform
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import torch
from huggingface_hub import constants
from torch import Tensor, nn

from ...errors import DubioError
from ...storage.atomic import write_file
from ..onnx_session import new_session

if TYPE_CHECKING:
    from onnx import ModelProto


class Int8Network(nn.Module):
    """Takes a batch, and returns its token vectors and its pooled ones. A graph given as bytes stays in memory."""

    def __init__(self, graph: Path | bytes) -> None:
        super().__init__()
        self.session = new_session(graph)

    def forward(self, batch: Tensor) -> tuple[Tensor, Tensor]:
        tokens, pooled = self.session.run(None, {self.session.get_inputs()[0].name: batch.numpy()})
        return torch.from_numpy(tokens), torch.from_numpy(pooled)


def conversions_home() -> Path:
    return Path(constants.HF_ASSETS_CACHE) / "dubio"


def _checksum(file: io.BufferedIOBase) -> str:
    return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def converted(identity: str, convert: Callable[[], "ModelProto"]) -> Int8Network:
    """`convert` runs only if no whole file of that `identity` is kept. A failure to keep one only costs time.

    A file's name ends in its checksum.
    """
    name = _checksum(io.BytesIO(identity.encode()))
    for path in conversions_home().glob(f"{name}-*.onnx"):
        with suppress(OSError), path.open("rb") as file:
            if path.stem == f"{name}-{_checksum(file)}":
                return Int8Network(path)
    graph = convert().SerializeToString()  # only now that the float32 network is freed
    try:
        write_file(path := conversions_home() / f"{name}-{_checksum(io.BytesIO(graph))}.onnx", graph)
    except DubioError as error:
        logging.getLogger("dubio").warning("%s The encoder will be converted again at each start.", error)
        return Int8Network(graph)
    del graph
    if platform.libc_ver()[0] == "glibc":  # whose malloc would keep the float32 network's half a gigabyte
        ctypes.CDLL(None).malloc_trim(0)
    return Int8Network(path)
