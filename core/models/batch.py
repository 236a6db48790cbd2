"""Posts as tensors: what every method takes in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..words import Modality
from .encoders import get_encoder
from .features import Encoded, View


@dataclass(frozen=True, eq=False)
class Batch:
    """Every tensor has the posts on its first axis.

    Attributes:
        features: By view: (posts, width), or (posts, tokens, width) with padding. Zero where absent.
        masks: By view: (posts,), or (posts, tokens). True where `features` is real.
        present: By modality: whether the post has it.
        labels: In training, "post", "text" and "image", with -1 where unknown. A modality with no label of
            its own has the post's.
        damage: In training, by modality: how much of it noise has destroyed, from 0 to 1.
        index: Each post's position in the set that the batch was taken from.
    """

    features: dict[str, Tensor]
    masks: dict[str, Tensor]
    present: dict[str, Tensor]
    index: Tensor
    labels: dict[str, Tensor] = field(default_factory=dict)
    damage: dict[str, Tensor] = field(default_factory=dict)

    @classmethod
    def collate(cls, encoded: Encoded, views: Mapping[str, View], rows: Sequence[int]) -> "Batch":
        features, masks = {}, {}
        present = {modality: torch.zeros(len(rows), dtype=torch.bool) for modality in ("text", "image")}
        for name, view in views.items():
            own = [encoded.features[name][row] for row in rows]
            lengths = torch.tensor([0 if each is None else each.size // view.width for each in own], dtype=torch.long)
            padded = np.zeros((len(rows), max([1, *lengths.tolist()]), view.width), dtype=np.float32)
            for i, feature in enumerate(own):
                if feature is not None:
                    padded[i, : feature.size // view.width] = feature
            mask = torch.arange(padded.shape[1]) < lengths[:, None]
            features[name] = torch.from_numpy(padded if view.tokens else padded[:, 0])
            masks[name] = mask if view.tokens else mask[:, 0]
            present[get_encoder(view.encoder).modality] |= lengths > 0
        return cls(features, masks, present, torch.arange(len(rows)))

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, rows: Tensor) -> "Batch":
        taken: dict[str, Any] = {}
        for each in fields(self):
            value = getattr(self, each.name)
            taken[each.name] = value[rows] if isinstance(value, Tensor) else {k: v[rows] for k, v in value.items()}
        return Batch(**taken)

    def only(self, modality: Modality, views: Mapping[str, View]) -> "Batch":
        """The same posts without their other modality."""
        kept = {name for name, view in views.items() if get_encoder(view.encoder).modality == modality}
        return replace(
            self,
            features={name: value * (name in kept) for name, value in self.features.items()},
            masks={name: value & (name in kept) for name, value in self.masks.items()},
            present={name: value & (name == modality) for name, value in self.present.items()},
        )
