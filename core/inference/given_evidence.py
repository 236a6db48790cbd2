"""What a shipped model answers to evidence that is set by hand, in place of its heads'."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import torch

from ..evidence.fusion import Answer, soft_fusion, ulf, without_mute_modalities
from ..evidence.opinions import Opinion
from ..methods.base.batch import Batch
from ..methods.belief import Belief
from ..words import LABELS, MODALITIES, Fusion
from .answering import table_of
from .calibration import Calibration
from .prediction import ModalityOpinion, Prediction, predictions_in
from .saved import CASES, Model


@cache
def _model(fusion: Fusion) -> Model:
    """No shipped model has soft fusion, so its risk is uncalibrated."""
    model = Model.load("dubio" if fusion == "belief" else "ulf-huc")
    return replace(model, calibrations=dict.fromkeys(CASES, Calibration())) if fusion == "soft" else model


def _opinion(evidence: Sequence[float]) -> Opinion:
    label = LABELS.index(ModalityOpinion.of(evidence).label)
    return Opinion(torch.tensor([evidence], dtype=torch.float32), torch.tensor([label]))


@torch.inference_mode()
def predict_from_evidence(text: Sequence[float], image: Sequence[float], fusion: Fusion) -> Prediction:
    """With "belief", as the default model would answer; with "ulf", as `ulf-huc` would; or with "soft" fusion."""
    model, opinions, present = _model(fusion), (_opinion(text), _opinion(image)), torch.tensor([True])
    answer: Answer
    if isinstance(model.method, Belief):
        answer = without_mute_modalities(model.method.fuse(*opinions), present, present)
    else:
        answer = soft_fusion(*opinions) if fusion == "soft" else ulf(*opinions)
    table = table_of(model, answer, Batch({}, {}, dict.fromkeys(MODALITIES, present), torch.arange(1)))
    return next(predictions_in(table.assign(id="1", truncated=False, picture_text=None)))
