"""dubio: sentiment analysis for posts with a text and a picture, which says how likely it is to be wrong.

Names are imported on first use, because many of them need torch, and labels, metrics and figures must not wait for it.
docs/library.md describes them.
"""

import importlib
from typing import TYPE_CHECKING

_EXPORTS = {
    ".data.audit_files": ["draw_audit", "read_audit"],
    ".data.columns": ["Layout"],
    ".data.dataset": ["Dataset"],
    ".data.noise": ["Noise"],
    ".data.posts": ["Picture", "Post"],
    ".data.reading": ["read_posts"],
    ".encoders.features": ["View"],
    ".errors": ["DubioError", "DubioWarning"],
    ".evaluation.metrics": ["accuracy", "aurc", "brier", "ece", "error_auroc", "nll", "uce", "weighted_f1"],
    ".evaluation.runs": ["Run"],
    ".evidence.fusion": [
        "Answer",
        "belief_fusion",
        "combined",
        "dempster",
        "mean_opinion",
        "soft_fusion",
        "ulf",
        "with_lone_modalities",
    ],
    ".evidence.losses": [
        "avuc_loss",
        "calibration_penalty",
        "degree_of_conflict",
        "edl_loss",
        "expected_cross_entropy",
        "huc_annealing",
        "huc_loss",
        "kl_annealing",
        "misleading_evidence",
    ],
    ".evidence.opinions": ["Opinion", "normalised_entropy"],
    ".inference.prediction": ["ModalityOpinion", "Prediction"],
    ".inference.predictor": ["Predictor"],
    ".library.evaluating": ["cross_validate", "evaluate"],
    ".library.plots": ["plot_reliability", "plot_simplex", "reliability_figure", "simplex_figure"],
    ".library.training": ["train"],
    ".methods.base.batch": ["Batch"],
    ".methods.base.classifier": ["Classifier"],
    ".methods.base.method": ["Method", "Step"],
    ".methods.base.settings": ["Settings"],
    ".methods.base.two_heads": ["TwoHeads"],
    ".methods.layers.heads": ["masked_mean"],
    ".methods.registry": ["get_method"],
    ".methods.ulf": ["Ulf"],
    ".methods.ulf_huc": ["UlfHuc"],
    ".words": ["LABELS", "MODALITIES", "RULES"],
    ".workspace.data_report": ["Report", "make_report"],
}

# Editors and type checkers see the same names as plain imports, and no `__getattr__` that would hide a typo from them.
if TYPE_CHECKING:
    from .data.audit_files import draw_audit as draw_audit
    from .data.audit_files import read_audit as read_audit
    from .data.columns import Layout as Layout
    from .data.dataset import Dataset as Dataset
    from .data.noise import Noise as Noise
    from .data.posts import Picture as Picture
    from .data.posts import Post as Post
    from .data.reading import read_posts as read_posts
    from .encoders.features import View as View
    from .errors import DubioError as DubioError
    from .errors import DubioWarning as DubioWarning
    from .evaluation.metrics import accuracy as accuracy
    from .evaluation.metrics import aurc as aurc
    from .evaluation.metrics import brier as brier
    from .evaluation.metrics import ece as ece
    from .evaluation.metrics import error_auroc as error_auroc
    from .evaluation.metrics import nll as nll
    from .evaluation.metrics import uce as uce
    from .evaluation.metrics import weighted_f1 as weighted_f1
    from .evaluation.runs import Run as Run
    from .evidence.fusion import Answer as Answer
    from .evidence.fusion import belief_fusion as belief_fusion
    from .evidence.fusion import combined as combined
    from .evidence.fusion import dempster as dempster
    from .evidence.fusion import mean_opinion as mean_opinion
    from .evidence.fusion import soft_fusion as soft_fusion
    from .evidence.fusion import ulf as ulf
    from .evidence.fusion import with_lone_modalities as with_lone_modalities
    from .evidence.losses import avuc_loss as avuc_loss
    from .evidence.losses import calibration_penalty as calibration_penalty
    from .evidence.losses import degree_of_conflict as degree_of_conflict
    from .evidence.losses import edl_loss as edl_loss
    from .evidence.losses import expected_cross_entropy as expected_cross_entropy
    from .evidence.losses import huc_annealing as huc_annealing
    from .evidence.losses import huc_loss as huc_loss
    from .evidence.losses import kl_annealing as kl_annealing
    from .evidence.losses import misleading_evidence as misleading_evidence
    from .evidence.opinions import Opinion as Opinion
    from .evidence.opinions import normalised_entropy as normalised_entropy
    from .inference.prediction import ModalityOpinion as ModalityOpinion
    from .inference.prediction import Prediction as Prediction
    from .inference.predictor import Predictor as Predictor
    from .library.evaluating import cross_validate as cross_validate
    from .library.evaluating import evaluate as evaluate
    from .library.plots import plot_reliability as plot_reliability
    from .library.plots import plot_simplex as plot_simplex
    from .library.plots import reliability_figure as reliability_figure
    from .library.plots import simplex_figure as simplex_figure
    from .library.training import train as train
    from .methods.base.batch import Batch as Batch
    from .methods.base.classifier import Classifier as Classifier
    from .methods.base.method import Method as Method
    from .methods.base.method import Step as Step
    from .methods.base.settings import Settings as Settings
    from .methods.base.two_heads import TwoHeads as TwoHeads
    from .methods.layers.heads import masked_mean as masked_mean
    from .methods.registry import get_method as get_method
    from .methods.ulf import Ulf as Ulf
    from .methods.ulf_huc import UlfHuc as UlfHuc
    from .words import LABELS as LABELS
    from .words import MODALITIES as MODALITIES
    from .words import RULES as RULES
    from .workspace.data_report import Report as Report
    from .workspace.data_report import make_report as make_report
else:
    _HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(_HOMES[name], __name__), name)

    def __dir__() -> list[str]:
        return __all__
