"""The little of the safetensors format that its library does not offer: cutting a file, and reading some rows.

A file is eight bytes that give the header's length, the header as JSON, and then the tensors' bytes.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import torch
from torch import Tensor, nn

LENGTH_BYTES = 8


def _read_header(file: BinaryIO, most_bytes: int) -> tuple[dict[str, Any], int]:
    """The header, and its length."""
    length = int.from_bytes(file.read(LENGTH_BYTES), "little")
    if length > most_bytes:
        raise ValueError("The header is longer than its file.")
    return json.loads(file.read(length)), length


def list_only(path: Path, prefix: str) -> None:
    """Make a valid file of one that has its whole header, but only the bytes of the tensors with that prefix.

    The header keeps its length, so nothing else moves. To do this twice is harmless.
    """
    with path.open("r+b") as file:
        header, length = _read_header(file, path.stat().st_size)
        kept = {name: entry for name, entry in header.items() if name.startswith(prefix)}
        first = min(entry["data_offsets"][0] for entry in kept.values())
        for entry in kept.values():
            entry["data_offsets"] = [offset - first for offset in entry["data_offsets"]]
        file.seek(LENGTH_BYTES)
        file.write(json.dumps(kept, separators=(",", ":")).encode().ljust(length))


class StoredTable:
    """A float32 matrix that stays in its file. Rows are read, since those of a mapped file would stay in memory."""

    def __init__(self, path: Path, name: str) -> None:
        with path.open("rb") as file:
            header, length = _read_header(file, path.stat().st_size)
        if header[name]["dtype"] != "F32":
            raise ValueError(f"{name} must be in float32, not {header[name]['dtype']}.")
        self.path = path
        self.shape: tuple[int, int] = tuple(header[name]["shape"])
        self._start = LENGTH_BYTES + length + header[name]["data_offsets"][0]

    def rows(self, start: int, count: int) -> Tensor:
        height, width = self.shape
        values = np.fromfile(
            self.path, "<f4", min(count, height - start) * width, offset=self._start + 4 * start * width
        )
        return torch.from_numpy(values).view(-1, width)

    def split(self, count: int) -> Iterator[Tensor]:
        """As `Tensor.split`, but one piece at a time."""
        return (self.rows(start, count) for start in range(0, self.shape[0], count))


class StoredEmbedding(nn.Module):
    """In place of `nn.Embedding`, for the few words of a conversion's samples."""

    def __init__(self, table: StoredTable) -> None:
        super().__init__()
        self.weight = table

    def forward(self, ids: Tensor) -> Tensor:
        return torch.cat([self.weight.rows(row, 1) for row in ids.flatten().tolist()]).view(*ids.shape, -1)
