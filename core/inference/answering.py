"""From features to rows of predictions: the method's answers, with risks and label sets."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from ..evidence.fusion import Answer, opposite_mass
from ..evidence.opinions import Opinion
from ..methods.base.batch import Batch
from ..methods.base.method import Method
from ..words import CONFLICT, LABELS, MODALITIES, POSITIVE, Modality
from .calibration import Answers, Calibration, Floats, Ints, OppositeCalibration
from .prediction import COLUMNS, EVIDENCE, NOT_SURE, PROBABILITIES
from .saved import CASES, Model

CHUNK = 256  # posts whose features and padded tokens are in memory at once
PITFALLS_BESIDE_A_PICTURE = 0.3  # how much of a text's pitfalls a whole post has; more spoils the risk on MVSA
_SET_NAMES = np.array([" ".join(label for i, label in enumerate(LABELS) if bits >> i & 1) for bits in range(8)])
_FROM_THE_POST = {"id", "truncated", "error", "picture_text"}


def _floats(values: Tensor) -> Floats:
    return values.cpu().double().numpy()


def _arrays(answer: Answer) -> Answers:
    """The text's pitfalls count as far as the answer rests on it, and sarcasm makes only a positive answer wrong."""
    pitfalls = torch.zeros_like(answer.uncertainty)
    if answer.sarcasm is not None and answer.mistranslation is not None:
        pitfalls = 1 - (1 - answer.sarcasm * (answer.label == POSITIVE)) * (1 - answer.mistranslation)
        if answer.sources is not None:
            pitfalls = pitfalls * (PITFALLS_BESIDE_A_PICTURE * answer.sources[:, 0] + answer.sources[:, 1])
    probabilities, uncertainty = _floats(answer.probabilities), _floats(answer.uncertainty)
    return Answers(probabilities, answer.label.cpu().numpy(), uncertainty, _floats(pitfalls))


def _alone(method: Method, answer: Answer, modality: Modality, opinion: Opinion) -> Answers:
    """What the answer would be from that modality's `opinion` alone."""
    own = Answer(opinion.label, method.known_labels.probabilities(opinion, modality), opinion.uncertainty)
    if modality == "text":
        own = replace(own, sarcasm=answer.sarcasm, mistranslation=answer.mistranslation)
    return _arrays(own)


def _sources(answer: Answer, batch: Batch) -> Floats:
    """How far each answer rests on each of CASES, shape (posts, cases)."""
    if answer.sources is not None:
        return _floats(answer.sources)
    text, image = batch.modalities.unbind(1)
    return _floats(torch.stack([text & image, text & ~image, image & ~text], 1))


def _pieces(batch: Batch) -> Iterator[Batch]:
    return (batch[rows] for rows in torch.arange(len(batch)).split(CHUNK))


@torch.inference_mode()
def answers(method: Method, batch: Batch) -> Answers:
    """For a batch of any size."""
    pieces = [vars(_arrays(method.answer(piece))) for piece in _pieces(batch)]
    return Answers(**{name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]})


def fit_calibrations(method: Method, dev: Batch) -> dict[str, Calibration]:
    """Calibrate whole posts against the post label, and each modality alone against its own label.

    A method that reads one modality answers for the whole post with it.
    """
    cases = {"both": (dev[dev.modalities.all(1)], "post")}
    fuses = len({view.modality for view in dev.views.values()}) > 1
    for modality in MODALITIES:
        cases[modality] = dev[dev.present[modality]].only(modality), modality if fuses else "post"
    return {
        case: Calibration.fit(answers(method, posts), posts.labels[truth].numpy()) if len(posts) else Calibration()
        for case, (posts, truth) in cases.items()
    }


def _opposite_mass(answer: Answer) -> Floats:
    assert answer.text is not None and answer.image is not None
    return _floats(opposite_mass(answer.text.probabilities, answer.image.probabilities))


@torch.inference_mode()
def fit_opposite(method: Method, labelled: Batch, opposite: Batch, share: float) -> OppositeCalibration | None:
    """From whole posts of both kinds, if there are any. Opposite posts are `share` of all."""
    kinds = [batch[batch.modalities.all(1)] for batch in (labelled, opposite)]
    if not all(map(len, kinds)):
        return None
    masses = [np.concatenate([_opposite_mass(method.answer(piece)) for piece in _pieces(batch)]) for batch in kinds]
    return OppositeCalibration.fit(masses[0], masses[1], share)


@torch.inference_mode()
def answer_table(model: Model, batch: Batch) -> pd.DataFrame:
    """One row per post of `batch`, with the columns that come from the model."""
    if not len(batch):
        return pd.DataFrame({name: pd.Series(dtype=kind) for name, kind in COLUMNS.items()})
    return pd.concat(
        (table_of(model, model.method.answer(piece), piece) for piece in _pieces(batch)), ignore_index=True
    )


def table_of(model: Model, answer: Answer, batch: Batch) -> pd.DataFrame:
    """The rows for an `answer` to the posts of `batch`, with the model's risks and label sets."""
    own, sources = _arrays(answer), _sources(answer, batch)
    rule = np.full(len(batch), -1) if answer.rule is None else answer.rule.numpy()
    calibrations = [model.calibrations[case] for case in CASES]
    risk = (sources * np.stack([calibration.risk(own) for calibration in calibrations], 1)).sum(1)
    sets = np.stack([calibration.label_sets(own) for calibration in calibrations], 1)
    columns: dict[str, Any] = {
        "label": _named(own.label, "label"),
        "risk": risk,
        "uncertainty": own.uncertainty,
        **dict(zip(PROBABILITIES, own.probabilities.T, strict=True)),
        "label_set": _SET_NAMES[sets[np.arange(len(batch)), sources.argmax(1)] @ 2 ** np.arange(len(LABELS))],
        "rule": _named(rule, "rule"),
    }
    if model.opposite:
        chance = sources[:, 0] * model.opposite.chance(_opposite_mass(answer))
        columns |= {"opposite_chance": chance, "risk": risk_with_opposite(risk, chance, rule == CONFLICT)}
    for modality, opinion in zip(MODALITIES, (answer.text, answer.image), strict=True):
        if opinion is not None:
            present, alone = batch.present[modality].numpy(), _alone(model.method, answer, modality, opinion)
            numbers = [model.calibrations[modality].risk(alone), alone.uncertainty, *_floats(opinion.evidence).T]
            names = [f"{modality}_risk", f"{modality}_uncertainty", *EVIDENCE[modality]]
            columns[f"{modality}_label"] = _named(np.where(present, alone.label, -1), "label")
            columns |= {name: np.where(present, values, np.nan) for name, values in zip(names, numbers, strict=True)}
    for name in COLUMNS.keys() - columns.keys() - _FROM_THE_POST:
        columns[name] = pd.Series(np.nan, index=range(len(batch))).astype(COLUMNS[name])
    return pd.DataFrame(columns)


def risk_with_opposite(risk: Floats, chance: Floats, conflict: np.ndarray) -> Floats:
    """`risk` is calibrated on posts that have a label, and an opposite post has none, so any answer to it is wrong.

    No risk is lower than the `chance` of that. Where the opinions `conflict`, the chance is added in full, and the
    answer is never a sure one.
    """
    in_conflict = np.maximum(chance + (1 - chance) * risk, NOT_SURE)
    return np.where(conflict, in_conflict, np.maximum(risk, chance))


def _named(codes: Ints, column: str) -> pd.Categorical[str]:
    return pd.Categorical.from_codes(codes, dtype=COLUMNS[column])
