"""Adapting a trained method to a few labels, while it stays close to where it started.

The weights are the most probable ones under a Gaussian prior that is centred on the starting weights (L2-SP; Li et
al. 2018). The labels' likelihood is a sum, so the more of them there are, the further the weights may move. Only a
method's `forward` is used, which makes this the same for every method.
"""

import copy
import math

import torch
from torch import Tensor
from torch.func import functional_call
from torch.nn.functional import nll_loss

from ..evidence.fusion import Answer
from ..evidence.known_labels import KnownLabels
from ..inference.answering import CHUNK
from ..methods.base.batch import Batch, gathered
from ..methods.base.method import Method
from ..words import MODALITIES, NONE, Modality

# The prior's standard deviations: of a layer's output for an input of unit variance, and of a bias or a gain.
LAYER_SPREAD, SCALAR_SPREAD = 2.0, 0.2
ITERATIONS = 30
PROBES = 16


def _nll(probabilities: Tensor, labels: Tensor) -> Tensor:
    return nll_loss(probabilities.clamp(min=1e-6).log(), labels, ignore_index=NONE, reduction="sum")


def _misfit(answer: Answer, batch: Batch, known: KnownLabels) -> Tensor:
    """The NLL of the post labels and of the modalities' own. A lone modality's label is the post's, and counts once."""
    answer = known.answer(answer, batch.modalities)
    misfit = _nll(answer.probabilities, batch.labels["post"])
    for modality, opinion in zip(MODALITIES, (answer.text, answer.image), strict=True):
        if opinion is not None:
            own = torch.where(batch.modalities.all(1), batch.labels[modality], NONE)
            misfit = misfit + _nll(known.probabilities(opinion, modality), own)
    return misfit


def _probe(method: Method, modality: Modality) -> Batch:
    """Made-up posts that have only this modality."""
    generator = torch.Generator().manual_seed(0)
    stored = {}
    for name, view in method.views.items():
        shape = (PROBES, 3, view.width) if view.tokens else (PROBES, view.width)
        stored[name] = gathered(list(torch.rand(shape, generator=generator)), view)
    present = {str(name): torch.ones(PROBES, dtype=torch.bool) for name in MODALITIES}
    return Batch(method.views, stored, present, torch.arange(PROBES)).only(modality)


def _weights_behind(method: Method, modality: Modality) -> dict[str, Tensor]:
    """By parameter, a mask of the weights that the answer to a post with only this modality depends on.

    A unit that happens to be off for the made-up posts has no gradient. So a whole vector counts once any of its
    values does, and so does a whole column of a matrix: a layer on both modalities has columns for each.
    """
    parameters = dict(method.named_parameters())
    answer: Answer = method(_probe(method, modality))
    outcome = answer.probabilities.square().sum() + answer.uncertainty.sum()
    gradients = torch.autograd.grad(outcome, list(parameters.values()), materialize_grads=True)
    return {
        name: (gradient != 0).any(0) if gradient.dim() else gradient != 0
        for name, gradient in zip(parameters, gradients, strict=True)
    }


def prior_spreads(method: Method, labelled: Batch) -> dict[str, Tensor]:
    """By parameter, the prior's standard deviation. It is 0 for all that answers a modality which no post has."""
    spreads = {}
    for name, parameter in method.named_parameters():
        is_layer = "weight" in name and parameter.dim() > 1
        spread = LAYER_SPREAD / math.sqrt(parameter[0].numel()) if is_layer else SCALAR_SPREAD
        spreads[name] = torch.full_like(parameter, spread)
    for modality in {view.modality for view in method.views.values()}:
        if not labelled.present[modality].any():
            kept = _weights_behind(method, modality)
            spreads = {name: spread.masked_fill(kept[name], 0) for name, spread in spreads.items()}
    return spreads


def adapted(method: Method, labelled: Batch) -> Method:
    """A copy of `method` that has learned from `labelled`, whose labels are NONE wherever nobody gave one."""
    method = copy.deepcopy(method).eval()
    taught = [modality for modality in MODALITIES if labelled.present[modality].any()]
    method.known_labels = method.known_labels.extended(method.labels_in(labelled), taught)
    start = {name: parameter.detach().clone() for name, parameter in method.named_parameters()}
    spreads = prior_spreads(method, labelled)
    shifts = {name: torch.zeros_like(value, requires_grad=True) for name, value in start.items()}  # in deviations
    optimiser = torch.optim.LBFGS(
        list(shifts.values()), max_iter=ITERATIONS, history_size=10, line_search_fn="strong_wolfe"
    )

    def weights() -> dict[str, Tensor]:
        return {name: start[name] + spreads[name] * shifts[name] for name in start}

    def objective() -> float:
        optimiser.zero_grad()
        penalty = torch.stack([shift.square().sum() for shift in shifts.values()]).sum() / 2
        torch.autograd.backward(penalty)
        total = penalty.item()
        for rows in torch.arange(len(labelled)).split(CHUNK):
            piece = labelled[rows]
            misfit = _misfit(functional_call(method, weights(), (piece,)), piece, method.known_labels)
            torch.autograd.backward(misfit)
            total += misfit.item()
        return total

    optimiser.step(objective)
    with torch.no_grad():
        for name, value in weights().items():
            method.get_parameter(name).copy_(value)
    return method
