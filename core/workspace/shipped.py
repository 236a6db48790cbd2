"""What ships in assets/, so that every page shows something real without any data. `make assets` rebuilds it."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.reading import read_posts
from ..evaluation.runs import Run
from ..inference.catalog import SHIPPED
from ..reproduction.results import Results
from ..storage.paths import ASSETS
from ..storage.records import dump_record, read_record
from .sources import EXAMPLE_POSTS

EXAMPLES = ASSETS / "examples"
RESULTS = ASSETS / "results"


@cache
def examples() -> Dataset:
    """Posts written, drawn and model-labelled for dubio. Their ids are their titles."""
    return replace(read_posts(EXAMPLES / "posts.csv"), name=EXAMPLE_POSTS)


@cache
def example_run(model: str) -> Run:
    return Run.load(RESULTS / f"examples-{model}.parquet")


@cache
def held_out_run(model: str) -> Run:
    """A shipped model's scores on the test part of MVSA-Single, shuffled and without ids."""
    return Run.load(RESULTS / f"held-out-{model}.parquet")


def out_of_fold_path(method: str) -> Path:
    return RESULTS / f"folds-{method}.parquet"


@cache
def out_of_fold_runs() -> list[Run]:
    """The shipped models' methods in the same ten folds of MVSA-Single, shuffled and without ids."""
    return [Run.load(path) for path in map(out_of_fold_path, SHIPPED) if path.exists()]


@cache
def noise_scores() -> pd.DataFrame:
    """The shipped models' scores on the same posts under noise: one row per model, kind, epsilon and seed."""
    return pd.read_csv(RESULTS / "noise.csv")


@cache
def reproduction() -> Results:
    """What `dubio reproduce` found on MVSA, with the posts renumbered."""
    return Results.load(RESULTS / "reproduction.parquet")


def dump_counts(dataset: Dataset) -> bytes:
    """How often each pattern of votes occurs, which is all that the label analyses need."""
    patterns, counts = np.unique(dataset.votes[:, :, :2].reshape(len(dataset), -1), axis=0, return_counts=True)
    spelled = ("".join(map(str, pattern)) for pattern in patterns.tolist())
    return dump_record("counts", {"patterns": dict(zip(spelled, counts.tolist(), strict=True))})


@cache
def counts(name: str) -> Dataset:
    """Anonymous posts with the vote patterns of "single" or "multiple"."""
    patterns: dict[str, int] = read_record("counts", RESULTS / f"counts-{name}.json")["patterns"]
    votes = np.array([list(map(int, pattern)) for pattern in patterns], dtype=np.int8).repeat(
        list(patterns.values()), 0
    )
    votes = np.pad(votes.reshape(len(votes), -1, 2), ((0, 0), (0, 0), (0, 1)), constant_values=-1)
    annotators = tuple(str(number + 1) for number in range(votes.shape[1]))
    return Dataset.build(f"MVSA-{name.capitalize()}", pd.DataFrame({"id": range(len(votes))}), votes, annotators)
