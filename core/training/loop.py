"""The one training loop."""

import hashlib
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, replace
from typing import Any

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.state import AcceleratorState
from torch import Tensor

from ..data.noise import generator
from ..encoders.hardware import Hardware, best_hardware
from ..errors import DubioError
from ..evaluation.metrics import uce
from ..inference.answering import answers
from ..methods.base.batch import Batch
from ..methods.base.method import Method, Step
from ..progress import TRAINING, Progress, silent
from .checkpoints import Checkpoint, TrainerState
from .examples import Examples, with_post_labels
from .learner import Learner, contiguous
from .recipe import Recipe

FEWEST_BATCHES = 8  # per epoch, so that a small table still gets enough updates
WARM_UP_SHARE = 0.08  # of the updates
SAVING_SHARE = 0.02  # of the time, for checkpoints within an epoch


def fit(
    recipe: Recipe, train: Examples, dev: Examples, progress: Progress = silent, checkpoint: Checkpoint | None = None
) -> tuple[Method, TrainerState]:
    """Train a method, and return it with the record of its training.

    A process can run only one training at a time, because Accelerate and torch's random generator are global.
    Every random draw depends only on the seed and the update's number, so training that goes on from `checkpoint`
    ends with the same weights as training that never stopped.
    """
    with torch.random.fork_rng(devices=[]), _accelerator(recipe.settings.fine_tune) as accelerator:
        torch.manual_seed(recipe.seed)
        return _Training(recipe, train, dev, accelerator, checkpoint).run(progress)


@contextmanager
def _accelerator(fine_tune: bool) -> Iterator[Accelerator]:
    """Heads on frozen features train on the CPU: they are too small to gain from a GPU."""
    hardware = best_hardware() if fine_tune else Hardware("cpu")
    if hardware.dtype == torch.float32:
        precision = "no"
    elif hardware.device == "cpu" or torch.cuda.is_bf16_supported(including_emulation=False):
        precision = "bf16"
    else:
        precision = "fp16"
    unused = DistributedDataParallelKwargs(find_unused_parameters=True)  # a batch may lack a modality
    try:
        with hardware.in_use():
            yield Accelerator(cpu=hardware.device == "cpu", mixed_precision=precision, kwargs_handlers=[unused])
    finally:
        AcceleratorState._reset_state(reset_partial_state=True)  # as transformers does: the next may choose otherwise


def posts_digest(parts: list[Examples]) -> str:
    content = hashlib.sha256()
    for part in parts:
        content.update(torch.stack(list(part.batch.labels.values())).numpy().tobytes())
        for post in part.posts:
            content.update(ascii(post.text).encode() + (post.image.digest() if post.image else b""))
    return content.hexdigest()


def _identity(recipe: Recipe, parts: list[Examples], processes: int) -> dict[str, Any]:
    """What a checkpoint must have been made with, to be resumed from."""
    return {
        "method": recipe.method,
        "encoders": recipe.pair,
        "seed": recipe.seed,
        "settings": asdict(recipe.settings),
        "posts": posts_digest(parts),
        "processes": processes,
    }


class _Training:
    def __init__(
        self, recipe: Recipe, train: Examples, dev: Examples, accelerator: Accelerator, checkpoint: Checkpoint | None
    ) -> None:
        self.settings, self.seed = recipe.settings, recipe.seed
        self.accelerator, self.checkpoint = accelerator, checkpoint
        self.train, self.dev = train, dev
        if not self.settings.own_labels:
            self.train = replace(train, batch=with_post_labels(train.batch))
            self.dev = replace(dev, batch=with_post_labels(dev.batch))

        method = recipe.build(train.batch.views)
        method.known_labels = method.labels_in(self.train.batch)
        method.before_training(self.train.batch)
        saved = checkpoint.trainer_state() if checkpoint else None
        if self.settings.fine_tune and self.settings.probe_first and not saved:
            probe, _ = _Training(recipe.frozen(), train, dev, accelerator, None).run(silent)
            method.load_state_dict(probe.state_dict())
        self.learner = Learner(method, recipe.tunable if self.settings.fine_tune else set(), accelerator.autocast)
        self.wrapped, self.optimiser = accelerator.prepare(self.learner, self.learner.optimiser())
        self.initial_rates = [group["lr"] for group in self.optimiser.param_groups]

        wanted_batches = max(FEWEST_BATCHES, math.ceil(len(train) / self.settings.batch_size))
        self.batches_per_epoch = max(1, min(wanted_batches, len(train) // accelerator.num_processes))
        self.updates_per_epoch = math.ceil(self.batches_per_epoch / self.settings.accumulation)
        self.total_updates = self.settings.epochs * self.updates_per_epoch

        hashed_parts = [train, dev] if checkpoint else []  # hashing reads every picture
        self.state = TrainerState(_identity(recipe, hashed_parts, accelerator.num_processes))
        self.best_tensors: dict[str, Tensor] = {}
        self.epoch_batches: tuple[Tensor, ...] = ()
        self.next_save = 0.0
        if checkpoint and saved:
            self._resume(checkpoint, saved)

    def run(self, progress: Progress) -> tuple[Method, TrainerState]:
        while self.state.updates < self.total_updates and not self._should_stop_early():
            step = Step(self.state.updates // self.updates_per_epoch, self.settings.epochs)
            self._update(step)
            epoch_ended = self.state.updates % self.updates_per_epoch == 0
            if epoch_ended:
                self._end_epoch(step)
            if epoch_ended or time.monotonic() > self.next_save:
                self._save()
            progress(TRAINING, self.state.updates, self.total_updates)
        if self.best_tensors:
            self.learner.restore(self.best_tensors)
        self.accelerator.wait_for_everyone()
        return self.learner.finished(), self.state

    def _should_stop_early(self) -> bool:
        if not self.settings.patience or not self.state.curve:
            return False
        return len(self.state.curve) - self.state.best_epoch > self.settings.patience

    def _next_batches(self, epoch: int) -> tuple[Tensor, ...]:
        """The rows of each batch whose gradients the next update accumulates."""
        first = self.state.updates % self.updates_per_epoch * self.settings.accumulation
        if not first or not self.epoch_batches:
            order = torch.from_numpy(generator(self.seed, epoch).permutation(len(self.train)))
            self.epoch_batches = order.tensor_split(self.batches_per_epoch)
        return self.epoch_batches[first : first + self.settings.accumulation]

    def _seed_update(self) -> None:
        seed = int(generator(self.seed, self.state.updates, self.accelerator.process_index).integers(2**63))
        if self.accelerator.device.type == "cpu":
            torch.default_generator.manual_seed(seed)  # much quicker than seeding every kind of device
        else:
            torch.manual_seed(seed)

    def _set_learning_rates(self) -> None:
        factor = 1.0
        if self.settings.decay:
            factor = (1 + math.cos(math.pi * self.state.updates / self.total_updates)) / 2
        if self.settings.decay and self.settings.fine_tune:
            factor *= min(1.0, (self.state.updates + 1) / (WARM_UP_SHARE * self.total_updates))
        for group, initial_rate in zip(self.optimiser.param_groups, self.initial_rates, strict=True):
            group["lr"] = initial_rate * factor

    def _update(self, step: Step) -> None:
        accelerator, batches = self.accelerator, self._next_batches(step.epoch)
        self._seed_update()
        self.learner.train()
        for number, rows in enumerate(batches, 1):
            own_rows = rows[accelerator.process_index :: accelerator.num_processes]
            batch = self.train.batch[own_rows].to(accelerator.device)
            with nullcontext() if number == len(batches) else accelerator.no_sync(self.wrapped):
                loss = self.wrapped(batch, self.train.posts, step)
                accelerator.backward(loss / len(batches))
            self.state.epoch_loss += loss.item()
        if not math.isfinite(self.state.epoch_loss):
            raise DubioError(f"Training diverged in epoch {step.epoch + 1}. Lower the learning rate.")
        self._set_learning_rates()
        self.optimiser.step()
        self.optimiser.zero_grad()
        self.state.updates += 1

    @torch.no_grad()
    def _end_epoch(self, step: Step) -> None:
        """Score the dev posts, and remember the weights if they are the best so far."""
        device = self.accelerator.device
        method = self.learner.eval().method
        dev = self.dev.batch.to(device)
        if self.settings.fine_tune:
            pieces = torch.arange(len(dev)).split(self.settings.batch_size)
            dev = Batch.joined([self.learner.encoded(dev[rows], self.dev.posts) for rows in pieces])
        method.after_epoch(dev, step)
        found = answers(method, dev)
        wrong = found.label != self.dev.batch.labels["post"].numpy()
        scores = torch.tensor(
            [self.state.epoch_loss / self.batches_per_epoch, 1 - wrong.mean(), uce(found.uncertainty, wrong)]
        )
        # All processes take the same scores, so that they stop early together.
        loss, accuracy, dev_uce = self.accelerator.reduce(scores.float().to(device), "mean").tolist()
        self.state.curve.append({"loss": loss, "dev_accuracy": accuracy, "dev_uce": dev_uce})
        self.state.epoch_loss = 0.0
        if self.settings.patience and self.state.best_epoch == step.epoch:
            self.best_tensors = contiguous(self.learner.tensors())

    def _save(self) -> None:
        start = time.monotonic()
        if self.checkpoint and self.accelerator.is_main_process:
            states = self.optimiser.state_dict()["state"].items()
            moments = {f"{number}/{name}": value for number, state in states for name, value in state.items()}
            self.state.scaler = self.accelerator.scaler.state_dict() if self.accelerator.scaler else {}
            groups = {
                "now": contiguous(self.learner.tensors()),
                "best": self.best_tensors,
                "optimiser": contiguous(moments),
            }
            self.checkpoint.save(self.state, groups)
        self.next_save = start + (time.monotonic() - start) / SAVING_SHARE

    def _resume(self, checkpoint: Checkpoint, saved: TrainerState) -> None:
        differing = [name for name, value in self.state.identity.items() if saved.identity.get(name) != value]
        if differing:
            raise DubioError(
                f"The checkpoint {checkpoint.path} was made with other {' and '.join(differing)}. "
                "Give the same data and options as before, or delete it to start again."
            )
        self.state = saved
        self.best_tensors = checkpoint.tensors("best")
        self.learner.restore(checkpoint.tensors("now"))
        states: dict[int, dict[str, Tensor]] = {}
        for key, value in checkpoint.tensors("optimiser").items():
            number, name = key.split("/")
            states.setdefault(int(number), {})[name] = value
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": states})
        if self.accelerator.scaler:
            self.accelerator.scaler.load_state_dict(saved.scaler)
