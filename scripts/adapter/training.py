"""Low-rank adaptation (LoRA) of the multilingual text encoder."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from torch.nn.utils.rnn import pad_sequence

from core.data.fingerprints import text_print
from core.encoders.text import Multilingual
from core.progress import Progress, Stage
from core.storage.atomic import write_file
from core.storage.paths import cache_home
from core.words import LABELS

from .examples import NO_LABEL, OFFSETS, Example, curriculum, polish, training_texts

RANK, FROZEN_LAYERS = 32, 4
LEARNING_RATE, POLISH_RATE, WARM_UP, WEIGHT_DECAY = 7e-4, 4e-4, 0.04, 0.05
BATCH_SIZE, ACCUMULATION, LONGEST = 32, 2, 80
BUCKET = 96 * BATCH_SIZE  # this many texts are sorted by length together, so that little of a batch is padding
SAVE_EVERY = 50
FEATURE_GAIN = 2.0  # pooled features are small, and the head would lag behind the factors

WORK = cache_home() / "adapter"  # where a stopped training goes on from
EARLY = "early.safetensors"
ADAPTING = Stage("Adapting the text encoder")

Batch = list[Example]


class LoRALinear(nn.Module):
    def __init__(self, frozen: nn.Linear) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Parameter(torch.randn(RANK, frozen.in_features) / math.sqrt(3 * frozen.in_features))
        self.up = nn.Parameter(torch.zeros(frozen.out_features, RANK))

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, 1).to(self.frozen.weight.dtype)
        outputs: Tensor = torch.addmm(self.frozen(rows), rows @ self.down.T, self.up.T).unflatten(0, inputs.shape[:2])
        return outputs


class AdaptedClassifier(nn.Module):
    """The encoder with its factors, and one head for all sources: a logit per label, for noise and for sarcasm."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = Multilingual()
        network: Any = self.encoder.hardware.prepare(self.encoder.load())
        network.set_attn_implementation("eager")  # on texts this short, its gradient is the quicker one
        for layer in network.encoder.layer[FROZEN_LAYERS:]:
            for name, module in list(layer.named_modules()):
                if isinstance(module, nn.Linear):
                    layer.set_submodule(name, LoRALinear(module))
        self.network: nn.Module = network
        self.head = nn.Linear(Multilingual.width, len(LABELS) + 2)
        nn.init.zeros_(self.head.weight)
        self.head.bias.data = torch.tensor([0, 0, 0, -3.0, -1.5])
        self.to(self.encoder.hardware.device)

    def learned(self) -> dict[str, nn.Parameter]:
        return {name: value for name, value in self.named_parameters() if value.requires_grad}

    def pooled(self, texts: Sequence[str]) -> Tensor:
        ids = self.encoder.token_ids([self.encoder.prepare(text) for text in texts])
        padded = pad_sequence([own[:LONGEST] for own in ids], True, self.encoder.padding).to(self.head.weight.device)
        mask = padded != self.encoder.padding
        with self.encoder.hardware.precision():
            states = self.network(input_ids=padded, attention_mask=mask).last_hidden_state.float()
        pooled: Tensor = (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        return pooled

    def loss(self, batch: Batch) -> Tensor:
        """Summed over the batch."""
        outputs = self.head(FEATURE_GAIN * self.pooled([each.text for each in batch]))
        logits, noise, sarcasm = outputs[:, : len(LABELS)], outputs[:, -2], outputs[:, -1]
        offsets = outputs.new_tensor([OFFSETS.get(each.source, NO_LABEL) for each in batch])
        shares = outputs.new_tensor([each.shares for each in batch])
        targets = outputs.new_tensor([(each.damage, each.sarcasm, each.sarcasm_weight) for each in batch]).T
        return (
            cross_entropy(logits + offsets, shares, reduction="sum")
            + binary_cross_entropy_with_logits(noise, targets[0], reduction="sum")
            + binary_cross_entropy_with_logits(sarcasm, targets[1], targets[2], reduction="sum")
        )

    def tensors(self) -> dict[str, Tensor]:
        """The factors, and the head as a probe per output."""
        factors = {name: value.half() for name, value in self.network.named_parameters() if value.requires_grad}
        prior = torch.cat([self.head.weight * FEATURE_GAIN, self.head.bias[:, None]], 1)
        return {name: value.detach().cpu() for name, value in (factors | {"prior": prior}).items()}


def _updates(examples: Sequence[Example], encoder: Multilingual, rng: np.random.Generator) -> list[list[Batch]]:
    """The batches of each update. They keep the examples' order, but for sorting by length within a bucket."""
    batches = []
    for start in range(0, len(examples), BUCKET):
        bucket = examples[start : start + BUCKET]
        order = np.argsort(encoder.lengths([encoder.prepare(each.text) for each in bucket]), kind="stable")
        for first in rng.permutation(np.arange(0, len(bucket), BATCH_SIZE)):
            batches.append([bucket[row] for row in order[first : first + BATCH_SIZE]])
    return [batches[start : start + ACCUMULATION] for start in range(0, len(batches), ACCUMULATION)]


def _rates(steps: int, peak: float) -> list[float]:
    """A short warm-up, and then a straight line to zero."""
    return [peak * min((step + 1) / steps / WARM_UP, 1 - step / steps) for step in range(steps)]


def _save_state(path: Path, model: AdaptedClassifier, optimiser: torch.optim.Optimizer) -> None:
    state: dict[str, Tensor] = {}
    for name, value in model.learned().items():
        state |= {f"{name}/{key}": each for key, each in (optimiser.state[value] | {"value": value.data}).items()}
    write_file(path, safetensors.torch.save(state))


def _restore_state(path: Path, model: AdaptedClassifier, optimiser: torch.optim.Optimizer) -> int:
    """The number of updates that are done."""
    if not path.exists():
        return 0
    state = safetensors.torch.load(path.read_bytes())
    for name, value in model.learned().items():
        value.data.copy_(state[f"{name}/value"])
        optimiser.state[value] = {key: state[f"{name}/{key}"].to(value) for key in ("step", "exp_avg", "exp_avg_sq")}
    return int(state["head.bias/step"])


def train_adapter(data: Path, work: Path, progress: Progress) -> bytes:
    """The adapter's file: its factors, its head, and fingerprints of the people's texts that it learned.

    Training goes on from the state in the folder `work`, if there is one. The adapter as it was before it met the late
    language is left there as EARLY.
    """
    torch.manual_seed(0)
    rng, model, state = np.random.default_rng(0), AdaptedClassifier(), work / "state.safetensors"
    early, late = (_updates(stretch, model.encoder, rng) for stretch in curriculum(data, rng))
    last = _updates(polish(data, rng), model.encoder, rng)
    updates, parameters = early + late + last, list(model.learned().values())
    rates = _rates(len(early + late), LEARNING_RATE) + _rates(len(last), POLISH_RATE)
    optimiser = torch.optim.AdamW(parameters, LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True)
    for step in range(_restore_state(state, model, optimiser), len(updates)):
        if step == len(early):
            write_file(work / EARLY, safetensors.torch.save(model.tensors()))
        for batch in updates[step]:
            torch.autograd.backward(model.loss(batch) / (BATCH_SIZE * ACCUMULATION))
        nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.param_groups[0]["lr"] = rates[step]
        optimiser.step()
        optimiser.zero_grad()
        if (step + 1) % SAVE_EVERY == 0:
            _save_state(state, model, optimiser)
        progress(ADAPTING, step + 1, len(updates))
    learned = training_texts(data)["text"]
    prints = np.unique(np.array([text_print(text) for text in learned], dtype=np.uint64))
    return safetensors.torch.save(model.tensors() | {"learned": torch.from_numpy(prints.view(np.int64))})
