"""A method together with any encoders that it fine-tunes: the one module that the loop trains."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

import safetensors.torch
import torch
from torch import Tensor, nn

from ..data.posts import Post
from ..encoders.features import item_of, opened
from ..encoders.registry import get_encoder, with_weights
from ..methods.base.batch import Batch, gathered
from ..methods.base.method import Method, Step


class Learner(nn.Module):
    def __init__(self, method: Method, tuned: set[str], autocast: Callable[[], AbstractContextManager[Any]]) -> None:
        """Only the encoders run under `autocast`: opinions and losses need float32."""
        super().__init__()
        self.method, self.autocast = method, autocast
        self.networks = nn.ModuleDict({name: get_encoder(name).load() for name in sorted(tuned)})

    def optimiser(self) -> torch.optim.Optimizer:
        optimiser, settings = self.method.optimiser(), self.method.settings
        for name, network in self.networks.items():
            factor = settings.text_rate if get_encoder(name).modality == "text" else 1
            optimiser.add_param_group(
                {
                    "params": list(network.parameters()),
                    "lr": settings.learning_rate * factor,
                    "weight_decay": settings.weight_decay,
                }
            )
        return optimiser

    def encoded(self, batch: Batch, posts: Sequence[Post]) -> Batch:
        """`batch` with features from the networks as they are now. `batch.index` counts in `posts`."""
        stored = dict(batch.stored)
        for name, view in batch.views.items():
            if view.encoder in self.networks:
                encoder = get_encoder(view.encoder)
                items = [item_of(posts[row], encoder) for row in batch.index.tolist()]
                if present := [opened(item) for item in items if item is not None]:
                    with self.autocast():
                        features = iter(encoder.run(self.networks[view.encoder], present).of(view.tokens))
                    stored[name] = gathered([None if item is None else next(features) for item in items], view)
        return replace(batch, stored=stored)

    def forward(self, batch: Batch, posts: Sequence[Post], step: Step) -> Tensor:
        with torch.autocast(batch.index.device.type, enabled=False):
            return self.method.loss(self.encoded(batch, posts), step)

    def tensors(self) -> dict[str, Tensor]:
        """Every parameter and buffer, also the buffers that a saved model leaves out."""
        return {name: value.detach() for name, value in (*self.named_parameters(), *self.named_buffers())}

    def restore(self, tensors: dict[str, Tensor]) -> None:
        """Buffers that a saved model leaves out may be missing, and then stay as `before_training` made them."""
        saved = self.state_dict()
        for name, value in self.tensors().items():
            if name in saved or name in tensors:
                value.copy_(tensors[name])

    def finished(self) -> Method:
        """The method on the CPU, its views naming the fine-tuned encoders."""
        self.cpu().eval()
        names = {
            name: with_weights(name, safetensors.torch.save(contiguous(network.state_dict())))
            for name, network in self.networks.items()
        }
        views = self.method.views.items()
        self.method.views = {key: replace(view, encoder=names.get(view.encoder, view.encoder)) for key, view in views}
        return self.method


def contiguous(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """Copies on the CPU, as safetensors needs them."""
    return {name: value.to("cpu", copy=True, memory_format=torch.contiguous_format) for name, value in tensors.items()}
