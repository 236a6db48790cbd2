"""Which of the runs that exist a page shows, so that no model need run again."""

from pathlib import Path

from ..data.dataset import Dataset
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


def comparable_runs(clean: list[Run], saved: list[Run]) -> list[Run]:
    """The `clean` runs, their noisy counterparts among `saved`, and the out-of-fold runs there.

    `saved` is newest first, and the newest of a kind is taken. A run that scored no post is left out.
    """
    scored_posts = {run.settings["model"]: len(run.scored) for run in clean}
    companions = {}
    for run in reversed(saved):
        if "folds" in run.settings or _continues_a_clean_run(run, scored_posts):
            companions[run.title, str(run.settings.get("noise"))] = run
    return [run for run in (*clean, *companions.values()) if len(run.scored)]


def _continues_a_clean_run(run: Run, scored_posts: dict[str, int]) -> bool:
    """Whether `run` is a chosen model's, on the same posts and backend, under the first seed of clipped noise."""
    noise = run.settings.get("noise")
    if not noise or noise["seed"] != 0 or noise["wrap"]:
        return False
    same_backend = run.settings.get("backend") in (None, last_backend())
    return same_backend and scored_posts.get(run.settings["model"]) == len(run.scored)
