"""A head that starts from what its encoder knows, and discounts its opinion as far as its input is noise."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ..data.posts import Post
from ..data.voids import void_picture, void_text
from ..evidence.opinions import Opinion
from ..words import LABELS
from .batch import Batch
from .cache import FeatureCache
from .encoders import get_encoder
from .features import View, encode_posts
from .heads import LinearHead
from .settings import Settings

PRIOR_SPREAD = {"text": 1.5, "image": 1.0}  # of the prior's logits over the training posts
RARELY_NOISE = -2.5  # the logit that an encoder without a prior for noise starts from
VOID_TEXTS, VOID_PICTURES = 360, 24
COMMON_VOIDS = ("https://example.org", "@user") * 20  # people type these far more often than gibberish


@dataclass(frozen=True, eq=False)
class Reading:
    """`plain` is the opinion before any discount, and `noise` the logit of how much of the input is noise."""

    plain: Opinion
    noise: Tensor

    @property
    def opinion(self) -> Opinion:
        """The estimate of noise learns from damage alone, so no label's gradient reaches it."""
        return self.plain.discounted((-self.noise.detach()).sigmoid())


class GuardedHead(LinearHead):
    """A linear layer that corrects the encoder's prior, with one more output for noise.

    Attributes:
        voids: In training, features of items that say nothing.
        rehearsed: In training, the encoder's rehearsal features, and `rehearsed_labels` their labels.
    """

    prior: Tensor
    voids: Tensor
    rehearsed: Tensor
    rehearsed_labels: Tensor

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__(width, dropout, len(LABELS) + 1)
        self.register_buffer("prior", torch.zeros(len(LABELS) + 1, width))
        self.gain = nn.Parameter(torch.ones(len(LABELS) + 1))

    @torch.no_grad()
    def prepare(self, train: Batch, name: str, settings: Settings) -> None:
        view, posts = train.views[name], train.features[name][train.present[name]]
        encoder = get_encoder(view.encoder)
        self.standardise.fit(train, name, settings)
        (labels, noise), bias = encoder.prior()[:, :-1].split(len(LABELS)), encoder.prior()[-1, -1]
        labels = (labels - labels.mean(0)) * self.standardise.scale
        spread = float((self.standardise(posts) @ labels.T).std()) if len(posts) else 0
        self.prior = torch.cat([labels * (spread and PRIOR_SPREAD[name] / spread), noise * self.standardise.scale])
        self.linear.bias[-1] = bias + noise[0] @ self.standardise.mean if noise.any() else RARELY_NOISE
        voids = _voids(view) if len(posts) and settings.noisy_copies else posts[:0]
        for key, value in zip(("voids", "rehearsed", "rehearsed_labels"), (voids, *encoder.rehearsal()), strict=True):
            self.register_buffer(key, value, persistent=False)

    def read(self, features: Tensor) -> Reading:
        outputs = self(features) + self.gain * (self.standardise(features) @ self.prior.T)
        return Reading(Opinion.from_logits(outputs[:, :-1]), outputs[:, -1])


def _voids(view: View) -> Tensor:
    if view.modality == "text":
        posts = [Post(text=text) for text in (*map(void_text, range(VOID_TEXTS)), *COMMON_VOIDS)]
    else:
        posts = [Post(image=void_picture(number)) for number in range(VOID_PICTURES)]
    views = {"void": view}
    return Batch.collate(encode_posts(posts, views, FeatureCache()), views, range(len(posts))).features["void"]
