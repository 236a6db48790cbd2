"""Converted networks: run by ONNX Runtime, and kept in Hugging Face's folder for such assets."""

import ctypes
import gc
import hashlib
import logging
import platform
import shutil
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import torch
from filelock import FileLock, Timeout
from huggingface_hub import constants
from torch import Tensor, nn

from ...errors import DubioError
from ...progress import Progress, Stage
from ...storage.atomic import DRAFTS, writing
from ..onnx_session import new_session
from .mapping import mapped_tables

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

WAITING = Stage("Waiting for another dubio process to convert an encoder", is_setup=True)
LONGEST_WAIT = 600.0  # seconds; after that, the other process is taken to be suspended
CHECKSUM_DIGITS = 16

_networks: weakref.WeakSet[Int8Network] = weakref.WeakSet()


class Int8Network(nn.Module):
    """Takes a batch, and returns its token vectors and its pooled ones. A graph given as bytes stays in memory."""

    def __init__(self, graph: Path | bytes) -> None:
        super().__init__()
        self.graph = graph
        self.open()
        _networks.add(self)

    @cached_property
    def session(self) -> InferenceSession:
        return new_session(self.graph, constants=mapped_tables(self.graph) if isinstance(self.graph, Path) else None)

    def open(self) -> None:
        """Start the session now. Otherwise a closed one starts with its next batch."""
        _ = self.session
        return_freed_memory()

    def close(self) -> None:
        """Free the session, once any batch that is under way has ended. One whose file is gone must stay."""
        if isinstance(self.graph, bytes) or self.graph.exists():
            vars(self).pop("session", None)

    def forward(self, batch: Tensor) -> tuple[Tensor, Tensor]:
        session = self.session
        tokens, pooled = session.run(None, {session.get_inputs()[0].name: batch.numpy()})
        return torch.from_numpy(tokens), torch.from_numpy(pooled)


def conversions_home() -> Path:
    return Path(constants.HF_ASSETS_CACHE) / "dubio"


def _name_of(identity: str) -> str:
    return hashlib.sha256(identity.encode()).hexdigest()[:CHECKSUM_DIGITS]


def kept(identity: str) -> Int8Network | None:
    """The conversion of that `identity`, if there is a sound one. A file's name ends in its checksum."""
    for path in sorted(conversions_home().glob(f"{_name_of(identity)}-*.onnx")):
        with suppress(OSError):
            with path.open("rb") as file:
                checksum = hashlib.file_digest(file, "sha256").hexdigest()[:CHECKSUM_DIGITS]
            if path.stem.endswith(f"-{checksum}"):
                return Int8Network(path)
            path.unlink()
    return None


def converted(identity: str, convert: Callable[[], Sequence[bytes | memoryview]], progress: Progress) -> Int8Network:
    """Call `convert` for the pieces of the graph's file, unless another process has made it by now."""
    with _turn(progress):
        if (network := kept(identity)) is not None:
            return network
        with _making_room():
            graph = _keep(identity, convert())
    return Int8Network(graph)


def _keep(identity: str, pieces: Sequence[bytes | memoryview]) -> Path | bytes:
    """A failure to keep the file only costs time."""
    digest = hashlib.sha256()
    for piece in pieces:
        digest.update(piece)
    path = conversions_home() / f"{_name_of(identity)}-{digest.hexdigest()[:CHECKSUM_DIGITS]}.onnx"
    try:
        with writing(path) as file:
            file.writelines(pieces)
    except DubioError as error:
        logging.getLogger("dubio").warning("%s The encoder will be converted again at each start.", error)
        return b"".join(pieces)
    return path


@contextmanager
def _turn(progress: Progress) -> Iterator[None]:
    """Processes convert one at a time, and so share the work. Where no lock can be had, each does its own."""
    lock, deadline = FileLock(conversions_home().with_suffix(".lock")), time.monotonic() + LONGEST_WAIT
    with ExitStack() as held:
        with suppress(OSError):
            while not lock.is_locked and time.monotonic() < deadline:
                try:
                    held.enter_context(lock.acquire(timeout=0.2))
                except Timeout:
                    progress(WAITING, 0, 1)
        if lock.is_locked:
            for draft in conversions_home().glob(DRAFTS):  # of a conversion that was killed
                shutil.rmtree(draft, ignore_errors=True)
        yield


@contextmanager
def _making_room() -> Iterator[None]:
    """Close the other networks while a float32 one is in memory. Together they would pass 2 GB."""
    others = list(_networks)
    for network in others:
        network.close()
    return_freed_memory()
    yield
    gc.collect()
    return_freed_memory()
    for network in others:
        network.open()


def return_freed_memory() -> None:
    if platform.libc_ver()[0] == "glibc":  # whose malloc would keep hundreds of megabytes
        ctypes.CDLL(None).malloc_trim(0)
