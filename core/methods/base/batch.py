"""Posts as tensors: what every method takes in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ...encoders.features import Encoded, View
from ...words import MODALITIES, Modality

Stored = Tensor | list[Tensor]


@dataclass(frozen=True, eq=False)
class Batch:
    """Every tensor has the posts on its first axis.

    Attributes:
        stored: By view: (posts, width), or each post's (tokens, width). Tokens are padded only when they are read.
        present: By modality: whether the post has it.
        labels: In training, "post", "text" and "image", with -1 where unknown. A modality with no label of
            its own has the post's.
        damage: In training, by modality: how much of it noise has destroyed, from 0 to 1.
        index: Each post's position in the set that the batch was taken from.
    """

    views: Mapping[str, View]
    stored: dict[str, Stored]
    present: dict[str, Tensor]
    index: Tensor
    labels: dict[str, Tensor] = field(default_factory=dict)
    damage: dict[str, Tensor] = field(default_factory=dict)

    @classmethod
    def collate(cls, encoded: Encoded, views: Mapping[str, View], rows: Sequence[int]) -> Batch:
        stored, present = {}, {str(modality): torch.zeros(len(rows), dtype=torch.bool) for modality in MODALITIES}
        for name, view in views.items():
            own = [encoded.features[name][row] for row in rows]
            stored[name] = gathered([None if each is None else torch.from_numpy(each) for each in own], view)
            present[view.modality] |= torch.tensor([each is not None for each in own], dtype=torch.bool)
        return cls(views, stored, present, torch.arange(len(rows)))

    @classmethod
    def joined(cls, batches: Sequence[Batch]) -> Batch:
        def join(groups: list[dict[str, Any]]) -> dict[str, Any]:
            parts = {name: [group[name] for group in groups] for name in groups[0]}
            return {
                name: torch.cat(own) if isinstance(own[0], Tensor) else [*chain(*own)] for name, own in parts.items()
            }

        groups = {
            name: join([getattr(each, name) for each in batches]) for name in ("stored", "present", "labels", "damage")
        }
        return cls(batches[0].views, index=torch.cat([each.index for each in batches]), **groups)

    @cached_property
    def features(self) -> dict[str, Tensor]:
        """By view: (posts, width), or (posts, tokens, width) with padding. Zero where absent."""
        return {
            name: value if isinstance(value, Tensor) else self._padded(value, self.views[name].width)
            for name, value in self.stored.items()
        }

    def _padded(self, tokens: list[Tensor], width: int) -> Tensor:
        padded = pad_sequence(tokens, batch_first=True) if tokens else torch.zeros(0, 1, width)
        return padded.to(self.index.device, torch.float32)

    @cached_property
    def masks(self) -> dict[str, Tensor]:
        """By view: (posts,), or (posts, tokens). True where `features` is real."""
        masks = {}
        for name, value in self.stored.items():
            masks[name] = self.present[self.views[name].modality]
            if isinstance(value, list):
                lengths = self.index.new_tensor([len(each) for each in value]) * masks[name]
                masks[name] = torch.arange(self.features[name].shape[1], device=lengths.device) < lengths[:, None]
        return masks

    @property
    def modalities(self) -> Tensor:
        """Shape (posts, 2): whether each has a text, and a picture."""
        return torch.stack([self.present[modality] for modality in MODALITIES], 1)

    def __len__(self) -> int:
        return len(self.index)

    def _mapped(self, change: Callable[[Tensor], Tensor], tokens: Callable[[list[Tensor]], list[Tensor]]) -> Batch:
        stored = {name: change(own) if isinstance(own, Tensor) else tokens(own) for name, own in self.stored.items()}
        present, labels, damage = (
            {name: change(value) for name, value in group.items()} for group in (self.present, self.labels, self.damage)
        )
        return Batch(self.views, stored, present, change(self.index), labels, damage)

    def __getitem__(self, rows: Tensor) -> Batch:
        """The posts at these positions, or where this mask is true."""
        taken = rows.nonzero()[:, 0] if rows.dtype == torch.bool else rows
        return self._mapped(lambda value: value[taken], lambda tokens: [tokens[row] for row in taken.tolist()])

    def to(self, device: torch.device) -> Batch:
        return self._mapped(lambda value: value.to(device), list)

    def only(self, modality: Modality) -> Batch:
        """The same posts without their other modality."""
        stored = {
            name: self.stored[name] if view.modality == modality else gathered([None] * len(self), view)
            for name, view in self.views.items()
        }
        return replace(
            self, stored=stored, present={name: value & (name == modality) for name, value in self.present.items()}
        )


def gathered(features: Sequence[Tensor | None], view: View) -> Stored:
    """What a batch stores of a view. A post without it gets zeros: one token of them, in a view of tokens."""
    like = next((feature for feature in features if feature is not None), torch.zeros(0))
    absent = like.new_zeros((1, view.width) if view.tokens else view.width)
    filled = [absent if feature is None else feature for feature in features]
    if view.tokens:
        return filled
    return torch.stack(filled).float() if filled else torch.zeros(0, view.width)
