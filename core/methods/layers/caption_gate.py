"""How far the words in a picture speak for it."""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from ...encoders.knowledge import probe
from ...evidence.fusion import audibility
from ...evidence.opinions import Opinion
from .heads import zeroed_linear

MESSAGE_SHARE = 0.9  # of the picture's opinion, for words that read like a post

# Words count by half when they cover this share of the picture, as a watermark does, or have this many characters.
SMALL_PRINT, FEW_CHARACTERS = 0.008, 4


class CaptionGate(nn.Module):
    """A caption speaks for its picture, but a logo, a scoreboard or a shop sign does not.

    Two things tell them apart, and either is enough. The encoder's probe sees words that were written over a picture.
    A linear layer sees words that read like a message: it learns that from rehearsed texts, and from the pictures'
    labels where words mislead.
    """

    overlay: Tensor | None

    def __init__(self, width: int, overlay: Tensor | None) -> None:
        super().__init__()
        self.linear = zeroed_linear(width, 1)
        nn.init.ones_(self.linear.bias)
        self.register_buffer("overlay", None if overlay is None else overlay.clone())

    def forward(self, words: Tensor, picture: Tensor, sizes: Tensor, opinion: Opinion) -> Tensor:
        """The share of each picture's opinion that comes from its words. It is 0 for a picture without any.

        Args:
            words: Their standardised features.
            picture: The pictures' features.
            sizes: The words' coverage and their number of characters, shape (posts, 2).
            opinion: What the words say.
        """
        share: Tensor = self.linear(words)[:, 0].sigmoid()
        if self.overlay is not None:
            share = torch.maximum(share, MESSAGE_SHARE * probe(self.overlay, picture).sigmoid())
        relative = (sizes / sizes.new_tensor([SMALL_PRINT, FEW_CHARACTERS])) ** 3
        return share * (relative / (1 + relative)).prod(1) * audibility(opinion.uncertainty)

    def rehearsal_loss(self, messages: Tensor) -> Tensor:
        logits = self.linear(messages)
        return binary_cross_entropy_with_logits(logits, torch.full_like(logits, MESSAGE_SHARE))
