"""Low-rank adaptation of the layers that RoBERTa's feature is pooled from."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from core import Post
from core.data.fingerprints import text_print
from core.encoders.cache import FeatureCache
from core.encoders.features import View, encode_posts
from core.encoders.text import Roberta
from core.methods.base.batch import Batch
from core.progress import Progress, Stage
from core.words import LABELS

from .lessons import FLAT, VOTES, Lesson, sentences

RANK, LEARNING_RATE, WARM_UP = 16, 1e-3, 0.06
REHEARSED = 1_500
PIECE_TOKENS, PIECE_TEXTS, PIECES_PER_STEP = 300, 16, 2
ADAPTING = Stage("Adapting the text encoder")


class LowRank(nn.Module):
    def __init__(self, frozen: nn.Linear) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Parameter(torch.randn(RANK, frozen.in_features) / math.sqrt(3 * frozen.in_features))
        self.up = nn.Parameter(torch.zeros(frozen.out_features, RANK))

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = self.frozen(inputs) + inputs @ self.down.T @ self.up.T
        return outputs


class Student(nn.Module):
    """The adapted network with one head for all sources. MVSA's voters get a scale and a bias of their own."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = Roberta()
        self.network: Any = self.encoder.load().requires_grad_(False)
        self.frozen_layers = Roberta.pooled_states[0] - 1
        for layer in list(self.network.get_submodule("encoder.layer").children())[self.frozen_layers :]:
            for name, module in list(layer.named_modules()):
                if isinstance(module, nn.Linear):
                    layer.set_submodule(name, LowRank(module))
        self.head = nn.Linear(Roberta.width, 4)
        nn.init.zeros_(self.head.weight)
        self.head.bias.data = torch.tensor([0, 0, 0, -2.0])
        self.vote_scale, self.vote_bias = nn.Parameter(torch.tensor(0.7)), nn.Parameter(torch.tensor([-0.7, 0.2, 0.5]))
        self.mean, self.scale = torch.zeros(Roberta.width), torch.ones(Roberta.width)
        self._lower: dict[str, Tensor] = {}

    @torch.no_grad()
    def _lower_states(self, texts: Sequence[str]) -> Tensor:
        """The frozen layers' output, computed once per text."""
        if new := [text for text in texts if text not in self._lower]:
            states = self.network.embeddings(torch.stack(self.encoder.token_ids(new)))
            for layer in self.network.encoder.layer[: self.frozen_layers]:
                states = layer(states)
            self._lower |= zip(new, states.half(), strict=True)
        return torch.stack([self._lower[text] for text in texts]).float()

    def pooled(self, texts: Sequence[str]) -> Tensor:
        """The texts must be equally long, so nothing is padded."""
        states, means = self._lower_states(texts), []
        for layer in self.network.encoder.layer[self.frozen_layers :]:
            means.append((states := layer(states)).mean(1))
        return torch.stack(means).mean(0)

    def loss(self, piece: Sequence[Lesson]) -> Tensor:
        """Summed over the lessons."""
        logits, noise = self.head((self.pooled([each.prose for each in piece]) - self.mean) / self.scale).split(3, 1)
        voted = torch.tensor([[each.source == VOTES] for each in piece])
        damage = torch.tensor([[each.damage] for each in piece])
        target = torch.lerp(torch.tensor([each.shares for each in piece]).float(), torch.tensor(FLAT), damage)
        logits = torch.where(voted, logits * self.vote_scale + self.vote_bias * (1 - damage), logits)
        return cross_entropy(logits, target, reduction="sum") + binary_cross_entropy_with_logits(
            noise, damage, reduction="sum"
        )

    def tensors(self) -> dict[str, Tensor]:
        weight = self.head.weight / self.scale
        prior = torch.cat([weight, (self.head.bias - weight @ self.mean)[:, None]], 1)
        factors = {name: value.half() for name, value in self.network.named_parameters() if value.requires_grad}
        return {name: value.detach() for name, value in (factors | {"prior": prior}).items()}


def _pieces(lessons: Sequence[Lesson], encoder: Roberta, rng: np.random.Generator) -> list[list[Lesson]]:
    """Small batches of equally long texts, in random order."""
    by_length = defaultdict(list)
    shuffled = [lessons[row] for row in rng.permutation(len(lessons))]
    for lesson, ids in zip(shuffled, encoder.token_ids([each.prose for each in shuffled]), strict=True):
        by_length[len(ids)].append(lesson)
    pieces = []
    for length, alike in by_length.items():
        size = max(1, min(PIECE_TEXTS, PIECE_TOKENS // length))
        pieces += [alike[start : start + size] for start in range(0, len(alike), size)]
    return [pieces[row] for row in rng.permutation(len(pieces))]


def learn(lessons: Sequence[Lesson], rng: np.random.Generator, progress: Progress) -> bytes:
    """The adapter file: the factors, the head as the encoder's prior, and fingerprints of MVSA's texts."""
    torch.manual_seed(0)
    student = Student()
    pieces = _pieces(lessons, student.encoder, rng)
    with torch.no_grad():
        sample = torch.cat([student.pooled([each.prose for each in piece]) for piece in pieces[:20]])
    student.mean, student.scale = sample.mean(0), 2 * sample.std(0)
    learned = [value for value in student.parameters() if value.requires_grad]
    optimiser = torch.optim.AdamW(learned, LEARNING_RATE, weight_decay=0.05, fused=True)
    steps = len(pieces) // PIECES_PER_STEP
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda n: min((n + 1) / steps / WARM_UP, 1 - n / steps))
    for step in range(steps):
        for piece in pieces[step * PIECES_PER_STEP :][:PIECES_PER_STEP]:
            torch.autograd.backward(student.loss(piece) / (PIECE_TEXTS * PIECES_PER_STEP))
        nn.utils.clip_grad_norm_(learned, 2.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        progress(ADAPTING, step + 1, steps)
    prints = np.unique(
        np.array(
            [text_print(each.text) for each in lessons if each.source == VOTES and not each.damage], dtype=np.uint64
        )
    )
    return safetensors.torch.save(student.tensors() | {"learned": torch.from_numpy(prints.view(np.int64))})


def rehearsal() -> bytes:
    """A sample of the model-labelled sentences, as the adapted encoder sees them."""
    sample, views = sentences()[0].sample(REHEARSED, random_state=0), {"text": View("roberta-adapted")}
    encoded = encode_posts([Post(text=text) for text in sample["text"]], views, FeatureCache())
    features = Batch.collate(encoded, views, range(len(sample))).features["text"].half()
    return safetensors.torch.save({"features": features, "labels": torch.tensor([*map(LABELS.index, sample["label"])])})
