"""From features to rows of predictions: the method's answers, with risks and label sets."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray

from ..evidence.fusion import Answer
from ..words import LABELS, MODALITIES, RULES
from .batch import Batch
from .calibration import Calibration, Floats, Ints
from .method import Method
from .prediction import COLUMNS, EVIDENCE, PROBABILITIES
from .saved import Model

_SET_NAMES = np.array([" ".join(label for i, label in enumerate(LABELS) if bits >> i & 1) for bits in range(8)])


def _arrays(answer: Answer) -> tuple[Floats, Ints, Floats]:
    return answer.probabilities.double().numpy(), answer.label.numpy(), answer.uncertainty.double().numpy()


def _cases(batch: Batch) -> dict[str, NDArray[np.bool_]]:
    text, image = (batch.present[modality].numpy() for modality in MODALITIES)
    return {"both": text & image, "text": text & ~image, "image": image & ~text}


@torch.inference_mode()
def fit_calibrations(method: Method, dev: Batch) -> dict[str, Calibration]:
    """Calibrate whole posts against the post label, and each modality alone against its own label."""
    both = dev[torch.from_numpy(_cases(dev)["both"])]
    fitted = {
        "both": Calibration.fit(*_arrays(method(both)), both.labels["post"].numpy()) if len(both) else Calibration()
    }
    for modality in MODALITIES:
        alone = dev[dev.present[modality]].only(modality, method.views)
        truth = alone.labels[modality].numpy()
        fitted[modality] = Calibration.fit(*_arrays(method(alone)), truth) if len(alone) else Calibration()
    return fitted


@torch.inference_mode()
def answer_table(model: Model, batch: Batch) -> pd.DataFrame:
    """One row per post of `batch`, with the columns that come from the model."""
    answer: Answer = model.method(batch)
    probabilities, label, uncertainty = _arrays(answer)
    risk, sets = np.ones(len(batch)), np.ones(probabilities.shape, dtype=bool)
    for case, rows in _cases(batch).items():
        risk[rows] = model.calibrations[case].risk(probabilities[rows], label[rows], uncertainty[rows])
        sets[rows] = model.calibrations[case].label_sets(probabilities[rows], label[rows])
    columns: dict[str, Any] = {
        "label": _named(label, LABELS),
        "risk": risk,
        "uncertainty": uncertainty,
        **dict(zip(PROBABILITIES, probabilities.T, strict=True)),
        "label_set": _SET_NAMES[sets @ 2 ** np.arange(len(LABELS))],
        "rule": _named(np.full(len(batch), -1) if answer.rule is None else answer.rule.numpy(), RULES),
    }
    for modality, opinion in zip(MODALITIES, (answer.text, answer.image), strict=True):
        if opinion is not None:
            present = batch.present[modality].numpy()
            own = _arrays(Answer(opinion.label, opinion.probabilities, opinion.uncertainty))
            numbers = [model.calibrations[modality].risk(*own), own[2], *opinion.evidence.double().numpy().T]
            names = [f"{modality}_risk", f"{modality}_uncertainty", *EVIDENCE[modality]]
            columns[f"{modality}_label"] = _named(np.where(present, own[1], -1), LABELS)
            columns |= {name: np.where(present, values, np.nan) for name, values in zip(names, numbers, strict=True)}
    for name in COLUMNS.keys() - columns.keys() - {"id", "truncated", "error"}:
        columns[name] = pd.Series(np.nan, index=range(len(batch))).astype(COLUMNS[name])
    return pd.DataFrame(columns)


def _named(codes: Ints, names: Sequence[str]) -> "pd.Categorical[str]":
    return pd.Categorical.from_codes(codes, pd.Index(names))
