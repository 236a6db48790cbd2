"""The fastest device and precision at hand, chosen without being asked."""

import os
from dataclasses import dataclass
from functools import cache

import torch
from torch import Tensor, nn

from ..errors import DubioError


@dataclass(frozen=True)
class Hardware:
    device: str
    dtype: torch.dtype = torch.float32
    onednn: bool = False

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
        for name in [name for name, module in network.named_modules() if name and type(module) is nn.Linear]:
            linear = network.get_submodule(name)  # one at a time, so that each frees its memory for the next
            assert isinstance(linear, nn.Linear)
            network.set_submodule(name, _OneDnnLinear(linear) if self.onednn else linear.to(self.dtype))
        return network

    def precision(self) -> torch.autocast:
        reduced = self.dtype != torch.float32
        return torch.autocast(self.device, self.dtype if reduced else None, enabled=reduced)


class _OneDnnLinear(nn.Module):
    """A linear layer on oneDNN, its weights packed once. PyTorch's default, Intel's MKL, is slower on AMD processors.

    These are the two operators that torch.compile emits for the same purpose, without its need for a C++ compiler.
    """

    TYPICAL_ROWS = 1_000

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight, self.TYPICAL_ROWS)
        self.bias = linear.bias

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = torch.ops.mkldnn._linear_pointwise(inputs, self.weight, self.bias, "none", [], "")
        return outputs


@cache
def best_hardware() -> Hardware:
    """CUDA, then MPS, then the CPU. `DUBIO_DEVICE` overrides the choice."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    usable = [name for name, found in present.items() if found]
    device = os.environ.get("DUBIO_DEVICE") or usable[0]
    if device not in usable:
        raise DubioError(f"DUBIO_DEVICE is {device!r}, but this machine has only {', '.join(usable)}.")
    if device == "cuda" and "LOCAL_RANK" in os.environ:  # one of the processes of `accelerate launch`
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    if device == "cuda":  # tensor cores came with compute capability 7
        return Hardware(device, torch.float16 if torch.cuda.get_device_capability()[0] >= 7 else torch.float32)
    if device == "mps":
        return Hardware(device)
    return cpu_hardware(dict(torch.cpu.get_capabilities()))


def cpu_hardware(flags: dict[str, object]) -> Hardware:
    """bfloat16 only where there are instructions for it: emulated, it is several times slower than float32."""
    onednn = torch.backends.mkldnn.is_available()
    cap = os.environ.get("ONEDNN_MAX_CPU_ISA", os.environ.get("DNNL_MAX_CPU_ISA", "DEFAULT")).upper()
    allowed = cap in ("DEFAULT", "ALL") or any(part in cap for part in ("BF16", "FP16", "AMX", "AVX10"))
    if onednn and allowed and (flags.get("avx512_bf16") or flags.get("amx_bf16")):
        return Hardware("cpu", torch.bfloat16)
    packs = onednn and hasattr(torch.ops.mkldnn, "_linear_pointwise")
    return Hardware("cpu", onednn=packs and "AMD" in str(flags.get("cpu_name")))
