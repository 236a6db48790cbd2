"""In the style of MLFC-SCSupCon: convolution and Transformer fusion, with contrastive learning (Wang et al. 2023)."""

from collections.abc import Mapping
from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, gelu, normalize

from ..encoders.features import View
from ..words import LABELS
from .base.batch import Batch
from .base.classifier import DEEP, Classifier
from .base.method import Settings, Step
from .layers.attention import Attention, unit_variance
from .layers.heads import masked_mean

TEMPERATURE = 0.07


def supervised_contrast(projections: Tensor, labels: Tensor) -> Tensor:
    """SupCon (Khosla et al. 2020), over the posts that share their label with another in the batch."""
    itself = torch.eye(len(labels), dtype=torch.bool, device=labels.device)
    positives = (labels[:, None] == labels) & ~itself
    directions = normalize(projections)
    log_probabilities = (directions @ directions.T / TEMPERATURE).masked_fill(itself, -1e4).log_softmax(1)
    losses = -(log_probabilities * positives).sum(1) / positives.sum(1).clamp(min=1)
    return masked_mean(losses, positives.any(1))


def _transformer(width: int, layers: int) -> nn.Module:
    heads = width // 64 if width % 64 == 0 and width > 64 else 2
    layer = nn.TransformerEncoderLayer(width, heads, 2 * width, 0, "gelu", batch_first=True, norm_first=True)
    return nn.TransformerEncoder(layer, layers, nn.LayerNorm(width), enable_nested_tensor=False)


class Mlfc(Classifier):
    name = "mlfc"
    summary = "Tokens and picture regions through convolutions and a joint Transformer, with a contrastive loss"
    caveat = "reconstruction at width 64, not 768"
    inputs = {"tokens": View("text", tokens=True), "regions": View("image", tokens=True)}
    encoders = "paper"
    defaults = replace(DEEP, epochs=5, learning_rate=1e-3, dropout=0.1)

    def __init__(self, views: Mapping[str, View], settings: Settings) -> None:
        super().__init__(views, settings)
        width = settings.width
        self.projections = nn.ModuleDict({name: nn.Linear(view.width, width) for name, view in views.items()})
        self.convolutions = nn.ModuleDict({name: nn.Conv1d(width, width, 3, padding=1) for name in views})
        self.picture_layers, self.joint_layers = _transformer(width, 2), _transformer(width, 3)
        self.attention = Attention(width)
        self.output = nn.Sequential(
            nn.Dropout(settings.dropout), nn.Linear(width, width // 2), nn.GELU(), nn.Linear(width // 2, len(LABELS))
        )
        self.contrast = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, width))

    def _represent(self, batch: Batch) -> Tensor:
        tokens, regions = (self.projections[name](unit_variance(batch.features[name])) for name in self.inputs)
        regions = self.picture_layers(gelu(torch.cat([regions.mean(1, keepdim=True), regions], 1)))
        masks = [batch.masks["tokens"], batch.present["image"][:, None].expand(regions.shape[:2])]
        parts = []
        for name, part, own in zip(self.inputs, (gelu(tokens), regions), masks, strict=True):
            part = part * own[..., None]
            parts.append(part + gelu(self.convolutions[name](part.mT)).mT)
        mask = torch.cat(masks, 1)
        pooled: Tensor = self.attention(self.joint_layers(torch.cat(parts, 1), src_key_padding_mask=~mask), mask)
        return pooled

    def fused_logits(self, batch: Batch) -> Tensor:
        logits: Tensor = self.output(self._represent(batch))
        return logits

    def loss(self, batch: Batch, step: Step) -> Tensor:
        represented, labels = self._represent(batch), batch.labels["post"]
        return cross_entropy(self.output(represented), labels) + supervised_contrast(self.contrast(represented), labels)
