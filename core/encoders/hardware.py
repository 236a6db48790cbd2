"""The fastest device and precision at hand, chosen without being asked."""

import logging
import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cache

import torch
from torch import nn

from ..errors import DubioError
from .precision import wants_float32

_mps_lock = threading.RLock()  # two threads on MPS at once abort the process (pytorch/pytorch#197805)


@dataclass(frozen=True)
class Hardware:
    """`int8` is for the encoders that have such a form. `dtype` is for the others, and for fine-tuning."""

    device: str
    dtype: torch.dtype = torch.float32
    int8: bool = False
    _process: int = field(default_factory=os.getpid, compare=False, repr=False)

    @property
    def name(self) -> str:
        """Such as "cpu/float32". Features from different hardware are cached apart."""
        return f"{self.device}/{str(self.dtype).removeprefix('torch.')}"

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """All work on the device happens inside this, including the copies to it and back."""
        if self.device != "cpu" and self._process != os.getpid():
            raise DubioError(
                f"A forked process cannot use the {self.device.upper()} device that its parent has used. "
                'Start workers with multiprocessing.get_context("spawn"), or set DUBIO_DEVICE=cpu.'
            )
        with _mps_lock if self.device == "mps" else nullcontext():
            yield

    def prepare(self, network: nn.Module) -> nn.Module:
        """Make a frozen network fast here.

        Only matrix products run in reduced precision. Sums and norms stay in float32, which keeps a post's
        features nearly independent of its batch.
        """
        with self.in_use():
            network = network.eval().requires_grad_(False).to(self.device)
            for module in network.modules():
                if type(module) is nn.Linear:
                    module.to(self.dtype)
        return network

    def precision(self) -> torch.autocast:
        reduced = self.dtype != torch.float32
        return torch.autocast(self.device, self.dtype if reduced else None, enabled=reduced)


@cache
def best_hardware() -> Hardware:
    """CUDA, then MPS, then the CPU. `DUBIO_DEVICE` and `DUBIO_PRECISION` override the choice."""
    device = _choose_device()
    if wants_float32() or device == "mps":
        return Hardware(device)
    if device == "cuda":  # tensor cores came with compute capability 7
        return Hardware(device, torch.float16 if torch.cuda.get_device_capability()[0] >= 7 else torch.float32)
    return cpu_hardware(dict(torch.cpu.get_capabilities()))


def _choose_device() -> str:
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    present = [name for name, found in available.items() if found]
    asked = os.environ.get("DUBIO_DEVICE")
    if asked and asked not in present:
        raise DubioError(f"DUBIO_DEVICE is {asked!r}, but this machine has only {', '.join(present)}.")
    device = asked or present[0]
    if device == "cuda" and (failure := _cuda_failure()):
        if asked:
            raise DubioError(f"DUBIO_DEVICE is 'cuda', but this PyTorch cannot run on the card ({failure}).")
        logging.getLogger("dubio").warning(
            "This PyTorch cannot run on the CUDA card (%s), so the CPU is used.", failure
        )
        return "cpu"
    return device


def _cuda_failure() -> str | None:
    """Why a kernel does not run on the card, if it does not.

    `torch.cuda.is_available` is also true for a card that is too old or too new for the installed build.
    """
    try:
        with warnings.catch_warnings(action="ignore"):  # torch's own warning about such a card fills a screen
            if "LOCAL_RANK" in os.environ:  # one of the processes of `accelerate launch`
                torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
            torch.ones(2, device="cuda").sum().item()
    except RuntimeError as error:
        return str(error).partition("\n")[0] or type(error).__name__
    return None


def cpu_hardware(flags: dict[str, object]) -> Hardware:
    """bfloat16 only where there are instructions for it: emulated, it is several times slower than float32."""
    cap = os.environ.get("ONEDNN_MAX_CPU_ISA", os.environ.get("DNNL_MAX_CPU_ISA", "DEFAULT")).upper()
    allowed = cap in ("DEFAULT", "ALL") or any(part in cap for part in ("BF16", "FP16", "AMX", "AVX10"))
    bfloat16 = torch.backends.mkldnn.is_available() and allowed and (flags.get("avx512_bf16") or flags.get("amx_bf16"))
    return Hardware("cpu", torch.bfloat16 if bfloat16 else torch.float32, int8=True)
