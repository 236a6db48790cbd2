"""The precision that the user asks for, and the backend that it leads to. Needs no torch until that is detected."""

import hashlib
import os
import platform
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from ..errors import DubioError
from ..storage.atomic import write_file
from ..storage.paths import cache_home
from ..storage.records import dump_record, read_record
from . import int8

VARIABLE = "DUBIO_PRECISION"

# With the machine and its torch, these decide what `best_hardware` finds.
_HARDWARE_VARIABLES = (VARIABLE, "DUBIO_DEVICE", "CUDA_VISIBLE_DEVICES", "ONEDNN_MAX_CPU_ISA", "DNNL_MAX_CPU_ISA")
_detected: dict[Path, str] = {}  # by this process, which so does without a cache folder that it cannot write


def asked_precision() -> str:
    asked = (os.environ.get(VARIABLE) or "fast").lower()
    if asked not in ("fast", "float32"):
        raise DubioError(f"{VARIABLE} is {asked!r}, but it must be fast or float32.")
    return asked


def wants_float32() -> bool:
    return asked_precision() == "float32"


def detect_backend() -> str:
    """The device, precision and int8 conversion that encoders run with here, such as "cuda/float16".

    Answers differ slightly between backends, so saved work of one must not stand in for another's. Imports torch.
    """
    from .hardware import best_hardware

    hardware, memo = best_hardware(), _memo_path()
    backend = f"{hardware.name}+int8-v{int8.VERSION}" if hardware.int8 else hardware.name
    if last_backend() != backend:
        with suppress(DubioError):
            write_file(memo, dump_record("backend", {"backend": backend}))
    _detected[memo] = backend
    return backend


def last_backend() -> str | None:
    """What `detect_backend` last found on this machine under the same settings, if it ever ran."""
    memo = _memo_path()
    if memo in _detected:
        return _detected[memo]
    try:
        return str(read_record("backend", memo)["backend"])
    except DubioError, KeyError:
        return None


@cache
def _torch_version() -> str:
    return version("torch")


def _memo_path() -> Path:
    """Machines may share a home folder, so each has a file of its own."""
    asked_precision()
    variables = [os.environ.get(name) for name in _HARDWARE_VARIABLES]
    setup = repr([platform.node(), _torch_version(), int8.VERSION, variables])
    return cache_home() / "backends" / f"{hashlib.sha256(setup.encode()).hexdigest()[:20]}.json"
