"""Layers for the methods that attend over words or picture regions. Masks are true where an item is real."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from ..base.batch import Batch


class Attention(nn.Module):
    """sum_i a_i x_i, with a = softmax_i(v . tanh(W x_i + U q + b)). With no real item, the result is zero."""

    def __init__(self, width: int, query_width: int = 0) -> None:
        super().__init__()
        self.items = nn.Linear(width, width)
        self.query = nn.Linear(query_width, width, bias=False) if query_width else None
        self.score = nn.Linear(width, 1, bias=False)

    def forward(self, items: Tensor, mask: Tensor, query: Tensor | None = None) -> Tensor:
        hidden = self.items(items) + (self.query(query)[:, None] if self.query else 0)
        weights = self.score(hidden.tanh())[..., 0].masked_fill(~mask, -1e4).softmax(1) * mask
        pooled: Tensor = (weights[..., None] * items).sum(1)
        return pooled


def run_packed(layer: nn.RNNBase, items: Tensor, mask: Tensor) -> Tensor:
    """A recurrent layer's states. Padding, which must come last, never reaches them."""
    packed = pack_padded_sequence(items, mask.sum(1).clamp(min=1).cpu(), batch_first=True, enforce_sorted=False)
    return pad_packed_sequence(layer(packed)[0], batch_first=True, total_length=items.shape[1])[0]


def mean_pool(items: Tensor, mask: Tensor) -> Tensor:
    return (items * mask[..., None]).sum(1) / mask.sum(1, keepdim=True).clamp(min=1)


def words_of(batch: Batch) -> tuple[Tensor, Tensor]:
    """The vectors of the view `words`, without their sentence numbers, and its mask."""
    return batch.features["words"][..., :-1], batch.masks["words"]


def unit_variance(features: Tensor) -> Tensor:
    """Normalise each vector on its own, so that one learning rate suits every encoder."""
    return torch.layer_norm(features, features.shape[-1:])
