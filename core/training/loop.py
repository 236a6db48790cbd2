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
from ..encoders.hardware import best_hardware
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
SAVING_SHARE = 0.02  # of the time, for checkpoints within an epoch


def fit(
    recipe: Recipe, train: Examples, dev: Examples, progress: Progress = silent, checkpoint: Checkpoint | None = None
) -> tuple[Method, TrainerState]:
    """Train a method, and return it with the record of its training.

    Every random draw depends only on the seed and the update's number, so training that goes on from `checkpoint`
    ends with the same weights as training that never stopped.
    """
    with torch.random.fork_rng(devices=[]), _accelerator(recipe.settings.fine_tune) as accelerator:
        torch.manual_seed(recipe.seed)
        return _Training(recipe, train, dev, accelerator, checkpoint).run(progress)


@contextmanager
def _accelerator(fine_tune: bool) -> Iterator[Accelerator]:
    """Heads on frozen features train on the CPU: they are too small to gain from a GPU."""
    hardware, precision = best_hardware(), "no"
    if fine_tune and hardware.dtype != torch.float32:
        precision = "bf16" if hardware.device == "cpu" or torch.cuda.is_bf16_supported(False) else "fp16"
    unused = DistributedDataParallelKwargs(find_unused_parameters=True)  # a batch may lack a modality
    try:
        yield Accelerator(
            cpu=not fine_tune or hardware.device == "cpu", mixed_precision=precision, kwargs_handlers=[unused]
        )
    finally:
        AcceleratorState._reset_state(reset_partial_state=True)  # as transformers does: the next may choose otherwise


def _identity(recipe: Recipe, parts: list[Examples], processes: int) -> dict[str, Any]:
    content = hashlib.sha256()
    for part in parts:
        content.update(torch.stack(list(part.batch.labels.values())).numpy().tobytes())
        for post in part.posts:
            content.update(ascii(post.text).encode() + (post.image.digest() if post.image else b""))
    return {
        "method": recipe.method,
        "encoders": recipe.pair,
        "seed": recipe.seed,
        "settings": asdict(recipe.settings),
        "posts": content.hexdigest(),
        "processes": processes,
    }


class _Training:
    def __init__(
        self, recipe: Recipe, train: Examples, dev: Examples, accelerator: Accelerator, checkpoint: Checkpoint | None
    ) -> None:
        self.settings, self.seed = recipe.settings, recipe.seed
        self.accelerator, self.checkpoint = accelerator, checkpoint
        self.train, self.dev = (
            part if self.settings.own_labels else replace(part, batch=with_post_labels(part.batch))
            for part in (train, dev)
        )
        method = recipe.build()
        method.before_training(self.train.batch)
        self.learner = Learner(method, recipe.tunable if self.settings.fine_tune else set(), accelerator.autocast)
        self.wrapped, self.optimiser = accelerator.prepare(self.learner, self.learner.optimiser())
        self.rates = [group["lr"] for group in self.optimiser.param_groups]
        wanted = max(FEWEST_BATCHES, math.ceil(len(train) / self.settings.batch_size))
        self.batches = max(1, min(wanted, len(train) // accelerator.num_processes))
        self.per_epoch = math.ceil(self.batches / self.settings.accumulation)
        self.trainer_state = TrainerState(
            _identity(recipe, [train, dev] if checkpoint else [], accelerator.num_processes)
        )
        self.best: dict[str, Tensor] = {}
        self.next_save = 0.0
        if checkpoint and (saved := checkpoint.trainer_state()):
            self._resume(checkpoint, saved)

    def run(self, progress: Progress) -> tuple[Method, TrainerState]:
        trainer_state, patience, total = (
            self.trainer_state,
            self.settings.patience,
            self.settings.epochs * self.per_epoch,
        )
        while trainer_state.updates < total:
            if patience and trainer_state.curve and len(trainer_state.curve) - trainer_state.best_epoch > patience:
                break
            step = Step(trainer_state.updates // self.per_epoch, self.settings.epochs)
            self._update(step, total)
            if ended := trainer_state.updates % self.per_epoch == 0:
                self._end_epoch(step)
            if ended or time.monotonic() > self.next_save:
                self._save()
            progress(TRAINING, trainer_state.updates, total)
        if self.best:
            self.learner.restore(self.best)
        self.accelerator.wait_for_everyone()
        return self.learner.finished(), trainer_state

    def _update(self, step: Step, total: int) -> None:
        accelerator, number = self.accelerator, self.trainer_state.updates
        order = torch.from_numpy(generator(self.seed, step.epoch).permutation(len(self.train)))
        group = order.tensor_split(self.batches)[number % self.per_epoch * self.settings.accumulation :]
        group = group[: self.settings.accumulation]
        seed = int(generator(self.seed, number, accelerator.process_index).integers(2**63))
        (torch.default_generator if accelerator.device.type == "cpu" else torch).manual_seed(seed)  # the second is slow
        self.learner.train()
        for i, rows in enumerate(group, 1):
            own = self.train.batch[rows[accelerator.process_index :: accelerator.num_processes]].to(accelerator.device)
            with nullcontext() if i == len(group) else accelerator.no_sync(self.wrapped):
                loss = self.wrapped(own, self.train.posts, step)
                accelerator.backward(loss / len(group))
            self.trainer_state.epoch_loss += loss.item()
        if not math.isfinite(self.trainer_state.epoch_loss):
            raise DubioError(f"Training diverged in epoch {step.epoch + 1}. Lower the learning rate.")
        share = (1 + math.cos(math.pi * number / total)) / 2 if self.settings.decay else 1
        for parameters, rate in zip(self.optimiser.param_groups, self.rates, strict=True):
            parameters["lr"] = rate * share
        self.optimiser.step()
        self.optimiser.zero_grad()
        self.trainer_state.updates += 1

    @torch.no_grad()
    def _end_epoch(self, step: Step) -> None:
        trainer_state, method, dev = (
            self.trainer_state,
            self.learner.eval().method,
            self.dev.batch.to(self.accelerator.device),
        )
        if self.settings.fine_tune:
            pieces = torch.arange(len(dev)).split(self.settings.batch_size)
            dev = Batch.joined([self.learner.encoded(dev[rows], self.dev.posts) for rows in pieces])
        method.after_epoch(dev, step)
        _, label, uncertainty = answers(method, dev)
        wrong = label != self.dev.batch.labels["post"].numpy()
        scores = torch.tensor([trainer_state.epoch_loss / self.batches, 1 - wrong.mean(), uce(uncertainty, wrong)])
        shared = self.accelerator.reduce(
            scores.float().to(self.accelerator.device), "mean"
        )  # so that all stop together
        trainer_state.curve.append(dict(zip(("loss", "dev_accuracy", "dev_uce"), shared.tolist(), strict=True)))
        trainer_state.epoch_loss = 0.0
        if self.settings.patience and trainer_state.best_epoch == step.epoch:
            self.best = contiguous(self.learner.tensors())

    def _save(self) -> None:
        start = time.monotonic()
        if self.checkpoint and self.accelerator.is_main_process:
            states = self.optimiser.state_dict()["state"].items()
            moments = {f"{number}/{name}": value for number, state in states for name, value in state.items()}
            self.trainer_state.scaler = self.accelerator.scaler.state_dict() if self.accelerator.scaler else {}
            groups = {"now": contiguous(self.learner.tensors()), "best": self.best, "optimiser": contiguous(moments)}
            self.checkpoint.save(self.trainer_state, groups)
        self.next_save = start + (time.monotonic() - start) / SAVING_SHARE

    def _resume(self, checkpoint: Checkpoint, saved: TrainerState) -> None:
        if other := [name for name, value in self.trainer_state.identity.items() if saved.identity.get(name) != value]:
            raise DubioError(
                f"The checkpoint {checkpoint.path} was made with other {' and '.join(other)}. "
                "Give the same data and options as before, or delete it to start again."
            )
        self.trainer_state, self.best = saved, checkpoint.tensors("best")
        self.learner.restore(checkpoint.tensors("now"))
        states: dict[int, dict[str, Tensor]] = {}
        for key, value in checkpoint.tensors("optimiser").items():
            number, name = key.split("/")
            states.setdefault(int(number), {})[name] = value
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": states})
        if self.accelerator.scaler:
            self.accelerator.scaler.load_state_dict(saved.scaler)
