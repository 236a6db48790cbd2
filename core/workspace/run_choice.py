"""Which of the runs that exist a page shows, so that no model need run again."""

from pathlib import Path

import pandas as pd

from ..data.dataset import Dataset
from ..data.noise import Noise
from ..encoders.precision import last_backend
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


def noisy_counterparts(clean: list[Run], saved: list[Run], keys: pd.Index) -> list[Run]:
    """Those of `saved` that are a `clean` run's model under noise, each on the posts `keys` and under that title.

    Of several under one noise, the one that scores the most posts is taken, and the first of those.
    """
    titles = {run.settings["model"]: run.title for run in clean if "model" in run.settings}
    found: dict[tuple[str, Noise], Run] = {}
    for run in saved:
        title = titles.get(run.settings.get("model"))
        if title is None or run.noise is None or run.settings.get("backend") not in (None, last_backend()):
            continue
        narrowed = Run(run.table[run.table.index.isin(keys)], run.settings | {"title": title})
        best = found.get((title, run.noise))
        if len(narrowed.scored) > (len(best.scored) if best else 0):
            found[title, run.noise] = narrowed
    return list(found.values())
