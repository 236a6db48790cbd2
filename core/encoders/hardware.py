"""The fastest device and precision at hand, chosen without being asked."""

import os
from dataclasses import dataclass
from functools import cache

import torch
from torch import nn

from ..errors import DubioError
from .precision import wants_float32


@dataclass(frozen=True)
class Hardware:
    """`int8` is for the encoders that have such a form. `dtype` is for the others, and for fine-tuning."""

    device: str
    dtype: torch.dtype = torch.float32
    int8: bool = False

    @property
    def name(self) -> str:
        """Such as "cpu/float32". Features from different hardware are cached apart."""
        return f"{self.device}/{str(self.dtype).removeprefix('torch.')}"

    def prepare(self, network: nn.Module) -> nn.Module:
        """Make a frozen network fast here.

        Only matrix products run in reduced precision. Sums and norms stay in float32, which keeps a post's
        features nearly independent of its batch.
        """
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
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    usable = [name for name, found in present.items() if found]
    device = os.environ.get("DUBIO_DEVICE") or usable[0]
    if device not in usable:
        raise DubioError(f"DUBIO_DEVICE is {device!r}, but this machine has only {', '.join(usable)}.")
    if device == "cuda" and "LOCAL_RANK" in os.environ:  # one of the processes of `accelerate launch`
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    if wants_float32() or device == "mps":
        return Hardware(device)
    if device == "cuda":  # tensor cores came with compute capability 7
        return Hardware(device, torch.float16 if torch.cuda.get_device_capability()[0] >= 7 else torch.float32)
    return cpu_hardware(dict(torch.cpu.get_capabilities()))


def cpu_hardware(flags: dict[str, object]) -> Hardware:
    """bfloat16 only where there are instructions for it: emulated, it is several times slower than float32."""
    cap = os.environ.get("ONEDNN_MAX_CPU_ISA", os.environ.get("DNNL_MAX_CPU_ISA", "DEFAULT")).upper()
    allowed = cap in ("DEFAULT", "ALL") or any(part in cap for part in ("BF16", "FP16", "AMX", "AVX10"))
    bfloat16 = torch.backends.mkldnn.is_available() and allowed and (flags.get("avx512_bf16") or flags.get("amx_bf16"))
    return Hardware("cpu", torch.bfloat16 if bfloat16 else torch.float32, int8=True)
