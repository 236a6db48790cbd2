"""A head that starts from what its encoder knows, and discounts its opinion as far as its input is noise."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ...data.ood_samples import ood_picture, ood_text
from ...data.posts import Post
from ...encoders.cache import FeatureCache
from ...encoders.features import View, encode_posts
from ...encoders.registry import get_encoder
from ...evidence.opinions import Opinion
from ...words import LABELS
from ..base.batch import Batch
from ..base.settings import Settings
from .heads import LinearHead

PRIOR_SPREAD = {"text": 1.5, "image": 1.0}  # of the prior's logits over the training posts
RARELY_NOISE = -2.5  # the logit that an encoder without a prior for noise starts from
OOD_TEXTS, OOD_PICTURES = 360, 24
COMMON_OOD_TEXTS = ("https://example.org", "@user") * 20  # people type these far more often than gibberish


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
        ood_samples: In training, features of items that say nothing.
        rehearsed: In training, the encoder's rehearsal features, and `rehearsed_labels` their labels.
    """

    prior: Tensor
    ood_samples: Tensor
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
        ood_samples = _ood_features(view) if len(posts) and settings.noisy_copies else posts[:0]
        for key, value in zip(
            ("ood_samples", "rehearsed", "rehearsed_labels"), (ood_samples, *encoder.rehearsal()), strict=True
        ):
            self.register_buffer(key, value, persistent=False)

    def read(self, features: Tensor) -> Reading:
        outputs = self(features) + self.gain * (self.standardise(features) @ self.prior.T)
        return Reading(Opinion.from_logits(outputs[:, :-1]), outputs[:, -1])


def _ood_features(view: View) -> Tensor:
    if view.modality == "text":
        posts = [Post(text=text) for text in (*map(ood_text, range(OOD_TEXTS)), *COMMON_OOD_TEXTS)]
    else:
        posts = [Post(image=ood_picture(number)) for number in range(OOD_PICTURES)]
    views = {"ood": view}
    return Batch.collate(encode_posts(posts, views, FeatureCache()), views, range(len(posts))).features["ood"]
