"""A head that starts from what its encoder knows, and discounts its opinion as far as its input is noise."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from ...data.ood_samples import idle_keys, ood_picture, ood_text
from ...data.posts import Post
from ...encoders.cache import FeatureCache
from ...encoders.features import View, encode_posts
from ...encoders.knowledge import probe
from ...encoders.registry import get_encoder
from ...evidence.opinions import Opinion
from ...words import LABELS
from ..base.batch import Batch
from ..base.settings import Settings
from .heads import LinearHead

RARELY_NOISE = -2.5  # the logit that an encoder without a prior for noise starts from
OOD_TEXTS, OOD_PICTURES, REHEARSED = 360, 48, 4_096
IDLE_TEXTS = 60
# People type these far more often than other gibberish.
COMMON_OOD_TEXTS = ("https://example.org", "@user", "asdf", "asd", "sdf", "fdsa", "qwer", "asdasd", "aaaaaa") * 12


@dataclass(frozen=True, eq=False)
class Reading:
    """`plain` is the opinion before any discount, and `noise` the logit of how much of the input is noise."""

    plain: Opinion
    noise: Tensor

    @property
    def soundness(self) -> Tensor:
        """The share that is not noise. It learns from damage alone, so no label's gradient reaches it."""
        return (-self.noise.detach()).sigmoid()


class GuardedHead(LinearHead):
    """A linear layer that corrects the encoder's prior, with one more output for noise.

    Attributes:
        ood_samples: In training, features of items that say nothing.
        rehearsal_features: In training, those of the encoder, and `rehearsal_targets` their labels' probabilities
            before training.
    """

    prior: Tensor
    ood_samples: Tensor
    rehearsal_features: Tensor
    rehearsal_targets: Tensor

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__(width, dropout, len(LABELS) + 1)
        self.register_buffer("prior", torch.zeros(len(LABELS) + 1, width))
        self.gain = nn.Parameter(torch.ones(len(LABELS) + 1))

    @torch.no_grad()
    def prepare(self, train: Batch, name: str, settings: Settings) -> None:
        view, has_posts = train.views[name], bool(train.present[name].any())
        knowledge = get_encoder(view.encoder).knowledge()
        self.standardise.fit(train, name, settings)
        noise = pad(torch.zeros(view.width), (0, 1), value=RARELY_NOISE) if knowledge.noise is None else knowledge.noise
        probes = torch.cat([knowledge.labels - knowledge.labels.mean(0), noise[None]])
        self.prior = probes[:, :-1] * self.standardise.scale
        self.linear.bias.copy_(probe(probes, self.standardise.mean))
        wants_ood = has_posts and settings.noisy_copies
        ood_samples = _ood_features(view) if wants_ood else torch.zeros(0, view.width)
        rehearsed = knowledge.rehearsal(REHEARSED)
        self.register_buffer("ood_samples", ood_samples, persistent=False)
        self.register_buffer("rehearsal_features", rehearsed, persistent=False)
        self.register_buffer("rehearsal_targets", self._logits(rehearsed)[:, :-1].softmax(1), persistent=False)

    def _logits(self, features: Tensor) -> Tensor:
        logits: Tensor = self(features) + self.gain * (self.standardise(features) @ self.prior.T)
        return logits

    def read(self, features: Tensor) -> Reading:
        outputs = self._logits(features)
        return Reading(Opinion.from_logits(outputs[:, :-1]), outputs[:, -1])


def _ood_features(view: View) -> Tensor:
    if view.modality == "text":
        texts = [*map(ood_text, range(OOD_TEXTS)), *map(idle_keys, range(IDLE_TEXTS)), *COMMON_OOD_TEXTS]
        posts = [Post(text=text) for text in texts]
    else:
        posts = [Post(image=ood_picture(number)) for number in range(OOD_PICTURES)]
    views = {"ood": view}
    return Batch.collate(encode_posts(posts, views, FeatureCache()), views, range(len(posts))).features["ood"]
