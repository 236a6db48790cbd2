"""The one training loop."""

import math
from collections.abc import Mapping

import torch

from ..evaluation.metrics import uce
from ..models.batch import Batch
from ..models.features import View
from ..models.method import Method, Settings, Step
from ..progress import Progress, silent

FEWEST_STEPS = 8  # per epoch, so that a small table still gets enough updates


def fit(
    recipe: type[Method],
    views: Mapping[str, View],
    settings: Settings,
    train: Batch,
    dev: Batch,
    seed: int,
    progress: Progress = silent,
) -> tuple[Method, list[dict[str, float | None]]]:
    """Train a method, and return it with its loss and dev scores per epoch.

    The last epoch is kept. Choosing one on the dev posts would spend them, and the label sets' guarantee needs
    posts that nothing was chosen on. Heads train on the CPU: they are too small to gain from a GPU.
    """
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        method = recipe(views, settings)
        method.before_training(train)
        optimiser = method.optimiser()
        steps = min(len(train), max(FEWEST_STEPS, math.ceil(len(train) / settings.batch_size)))
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, settings.epochs * steps)
        curve = []
        for epoch in range(settings.epochs):
            step, total = Step(epoch, settings.epochs), 0.0
            method.train()
            for rows in torch.randperm(len(train)).tensor_split(steps):
                loss = method.loss(train[rows], step)
                optimiser.zero_grad()
                torch.autograd.backward(loss)
                optimiser.step()
                schedule.step()
                total += loss.item()
            method.eval()
            with torch.no_grad():
                method.after_epoch(dev, step)
                answer = method(dev)
            wrong = (answer.label != dev.labels["post"]).numpy()
            dev_uce = uce(answer.uncertainty.numpy(), wrong)
            curve.append({"loss": total / steps, "dev_accuracy": float(1 - wrong.mean()), "dev_uce": dev_uce})
            progress("Training", epoch + 1, settings.epochs)
    return method, curve
