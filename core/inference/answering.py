"""From features to rows of predictions: the method's answers, with risks and label sets."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray

from ..evidence.fusion import Answer
from ..methods.base.batch import Batch
from ..methods.base.method import Method
from ..words import LABELS, MODALITIES
from .calibration import Calibration, Floats, Ints
from .prediction import COLUMNS, EVIDENCE, PROBABILITIES
from .saved import Model

CHUNK = 256  # posts whose features and padded tokens are in memory at once
_SET_NAMES = np.array([" ".join(label for i, label in enumerate(LABELS) if bits >> i & 1) for bits in range(8)])


def _arrays(answer: Answer) -> tuple[Floats, Ints, Floats]:
    return (
        answer.probabilities.cpu().double().numpy(),
        answer.label.cpu().numpy(),
        answer.uncertainty.cpu().double().numpy(),
    )


def _cases(batch: Batch) -> dict[str, NDArray[np.bool_]]:
    text, image = (batch.present[modality].numpy() for modality in MODALITIES)
    return {"both": text & image, "text": text & ~image, "image": image & ~text}


def _pieces(batch: Batch) -> Iterator[Batch]:
    return (batch[rows] for rows in torch.arange(len(batch)).split(CHUNK))


@torch.inference_mode()
def answers(method: Method, batch: Batch) -> tuple[Floats, Ints, Floats]:
    """The probabilities, the label and the uncertainty of each post, for a batch of any size."""
    pieces = [_arrays(method(piece)) for piece in _pieces(batch)]
    probabilities, label, uncertainty = map(np.concatenate, zip(*pieces, strict=True))
    return probabilities, label, uncertainty


def fit_calibrations(method: Method, dev: Batch) -> dict[str, Calibration]:
    """Calibrate whole posts against the post label, and each modality alone against its own label.

    A method that reads one modality answers for the whole post with it.
    """
    cases = {"both": (dev[dev.modalities.all(1)], "post")}
    fuses = len({view.modality for view in dev.views.values()}) > 1
    for modality in MODALITIES:
        cases[modality] = dev[dev.present[modality]].only(modality), modality if fuses else "post"
    return {
        case: Calibration.fit(*answers(method, posts), posts.labels[truth].numpy()) if len(posts) else Calibration()
        for case, (posts, truth) in cases.items()
    }


@torch.inference_mode()
def answer_table(model: Model, batch: Batch) -> pd.DataFrame:
    """One row per post of `batch`, with the columns that come from the model."""
    if not len(batch):
        return pd.DataFrame({name: pd.Series(dtype=kind) for name, kind in COLUMNS.items()})
    return pd.concat((_table(model, piece) for piece in _pieces(batch)), ignore_index=True)


def _table(model: Model, batch: Batch) -> pd.DataFrame:
    answer: Answer = model.method(batch)
    probabilities, label, uncertainty = _arrays(answer)
    risk, sets = np.ones(len(batch)), np.ones(probabilities.shape, dtype=bool)
    for case, rows in _cases(batch).items():
        risk[rows] = model.calibrations[case].risk(probabilities[rows], label[rows], uncertainty[rows])
        sets[rows] = model.calibrations[case].label_sets(probabilities[rows], label[rows])
    columns: dict[str, Any] = {
        "label": _named(label, "label"),
        "risk": risk,
        "uncertainty": uncertainty,
        **dict(zip(PROBABILITIES, probabilities.T, strict=True)),
        "label_set": _SET_NAMES[sets @ 2 ** np.arange(len(LABELS))],
        "rule": _named(np.full(len(batch), -1) if answer.rule is None else answer.rule.numpy(), "rule"),
    }
    for modality, opinion in zip(MODALITIES, (answer.text, answer.image), strict=True):
        if opinion is not None:
            present = batch.present[modality].numpy()
            own = _arrays(Answer(opinion.label, opinion.probabilities, opinion.uncertainty))
            numbers = [model.calibrations[modality].risk(*own), own[2], *opinion.evidence.double().numpy().T]
            names = [f"{modality}_risk", f"{modality}_uncertainty", *EVIDENCE[modality]]
            columns[f"{modality}_label"] = _named(np.where(present, own[1], -1), "label")
            columns |= {name: np.where(present, values, np.nan) for name, values in zip(names, numbers, strict=True)}
    for name in COLUMNS.keys() - columns.keys() - {"id", "truncated", "error"}:
        columns[name] = pd.Series(np.nan, index=range(len(batch))).astype(COLUMNS[name])
    return pd.DataFrame(columns)


def _named(codes: Ints, column: str) -> "pd.Categorical[str]":
    return pd.Categorical.from_codes(codes, dtype=COLUMNS[column])
