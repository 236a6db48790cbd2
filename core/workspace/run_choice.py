"""Which existing run answers for a model on a data set, so that the model need not run again."""

from pathlib import Path

from ..data.dataset import Dataset
from ..evaluation.evaluate import Evaluation
from ..evaluation.runs import Run, RunStore
from ..inference.catalog import RESEEDED, SHIPPED
from . import shipped
from .sources import SHIPPED_COUNTS


def shipped_run(data_name: str, model: str) -> Run | None:
    """The run that ships for the shipped data `data_name`, or None for a user's own model."""
    if model not in (*SHIPPED, RESEEDED):
        return None
    if data_name in SHIPPED_COUNTS:
        return shipped.held_out_run(model)
    return shipped.example_run(model)


def saved_run_path(store: RunStore, dataset: Dataset, model: str, answer_seen: bool) -> Path | None:
    """Where a fitting run is saved. One that also answers the seen posts fits either request."""
    for answers_seen in (True,) if answer_seen else (False, True):
        path = store.path(dataset, Evaluation(model, answer_seen=answers_seen).settings())
        if path.exists():
            return path
    return None
