"""Many methods' answers in one long table, and their scores with intervals. Needs no torch."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..data.labelling import codes_of
from ..errors import DubioError
from ..evaluation import intervals
from ..evaluation.intervals import Estimate
from ..evaluation.runs import Run
from ..inference.prediction import COLUMNS
from ..storage.parquet import load_about, load_table, save_table
from ..words import LABELS

NOISES = ("gaussian", "salt-pepper")
CLEAN = ("", 0)
POST_LABELS = " (post labels)"
WRAPPED = ", wrapped"  # after the name of a run's Gaussian noise, if that is as published
OWN = "own"
FILE = "results.parquet"
GROUP = ["set", "encoders", "method"]
MEASURES = {"accuracy": "Accuracy", "weighted_f1": "Weighted F1", "uce": "UCE of u", "risk_uce": "UCE of risk"}

_ANSWER = {name: COLUMNS[name] for name in ("label", "rule", "text_label", "image_label")}
_ANSWER |= {"true_label": COLUMNS["label"], "uncertainty": "float32", "risk": "float32", "epsilon": "float64"}
_TYPES = _ANSWER | dict.fromkeys([*GROUP, "noise", "key"], "category") | {"seed": "int64"}
_LABEL_COLUMNS = ("label", "true_label", "text_label", "image_label")


def save_answers(path: Path, table: pd.DataFrame, about: dict[str, Any]) -> None:
    """One model's answers to the test posts, under each noise."""
    save_table("results", path, table.rename_axis("key").reset_index()[["key", "noise", *_ANSWER]], about)


def _rounded(answers: pd.DataFrame) -> pd.DataFrame:
    """With doubts that pack well."""
    return answers.assign(**{name: answers[name].astype("float32").round(3) for name in ("uncertainty", "risk")})


def _among(labels: pd.Series, classes: pd.CategoricalDtype) -> pd.Series:
    return labels.astype("category").cat.set_categories(classes.categories)


def about_file(path: Path) -> dict[str, Any]:
    return load_about("results", path)


@dataclass(frozen=True, eq=False)
class Results:
    """
    Attributes:
        answers: One row per set, pair of encoders, method, seed, noise and post.
        entries: One record per set, pair and method, with the first seed's settings and its `caveat`. One that
            was fine-tuned has its `curve` too.
    """

    answers: pd.DataFrame
    entries: list[dict[str, Any]]
    _scores: dict[tuple[object, ...], dict[str, Estimate]] = field(default_factory=dict)

    @classmethod
    def of(cls, parts: Iterable[tuple[pd.DataFrame, dict[str, Any]]]) -> Results:
        tables = []
        entries: dict[tuple[str, ...], dict[str, Any]] = {}
        for table, about in parts:
            tables.append(table.assign(**{name: about[name] for name in (*GROUP, "seed")}))
            entry = {name: value for name, value in about.items() if name != "failures"}  # these name posts
            entries.setdefault(tuple(about[name] for name in GROUP), entry)
        return cls.joined(tables, list(entries.values()))

    @classmethod
    def joined(cls, tables: Sequence[pd.DataFrame], entries: list[dict[str, Any]]) -> Results:
        """The labels are dubio's, and any further classes that the tables have."""
        found = {name for table in tables for column in ("label", "true_label") for name in table[column].unique()}
        classes = pd.CategoricalDtype([*LABELS, *sorted(found - set(LABELS))])
        types = _TYPES | dict.fromkeys(_LABEL_COLUMNS, classes)
        tables = [table.assign(**{name: _among(table[name], classes) for name in _LABEL_COLUMNS}) for table in tables]
        return cls(pd.concat(tables, ignore_index=True).astype(types), entries)

    @classmethod
    def gather(cls, folder: Path) -> Results:
        """Collect every seed that the study in `folder` has finished, as `save` would keep it."""
        if not (paths := sorted(folder.glob("answers/*/*/*/*.parquet"))):
            raise DubioError(f"{folder} holds no results. No chosen method can read these posts.")
        return cls.of((_rounded(table), about) for table, about in (load_table("results", path) for path in paths))

    @classmethod
    def of_runs(cls, runs: Iterable[Run]) -> Results:
        """Runs on one data set, each as a method of the set `own`. The seeds of a noise are that method's seeds."""
        parts = []
        for run in runs:
            kind, epsilon, seed = "", 0.0, 0
            if noise := run.noise:
                kind, epsilon, seed = noise.kind + (WRAPPED if noise.wrap else ""), noise.epsilon, noise.seed
            table = run.table.loc[run.is_scored, [name for name in _ANSWER if name != "epsilon"]]
            table = table.rename_axis("key").reset_index().assign(noise=kind, epsilon=epsilon)
            about = {"set": OWN, "encoders": OWN, "method": run.title, "seed": seed, "caveat": ""}
            parts.append((table, about))
        return cls.of(parts)

    @classmethod
    def load(cls, path: Path) -> Results:
        table, about = load_table("results", path)
        return cls(table.astype(_TYPES), about["entries"])

    def save(self, path: Path) -> None:
        save_table("results", path, _rounded(self.answers), {"entries": self.entries})

    @cached_property
    def _rows(self) -> dict[Any, Any]:
        return dict(self.answers.groupby([*GROUP, "noise", "epsilon"], observed=True).indices)

    @cached_property
    def _shared_keys(self) -> dict[Any, pd.Index]:
        """The posts that every model answered, so that all comparisons are paired: by set, encoders and noise.

        A noise has those of the clean posts that were answered at all of its strengths, so that a curve is on one set
        of posts, and a noisy run that lacks some leaves the clean scores as they are.
        """
        answered = {}
        for condition, rows in self.answers.groupby(["set", "encoders", "noise"], observed=True):
            passes = rows.groupby(["method", "seed", "epsilon"], observed=True).ngroups
            counts = rows["key"].value_counts()
            answered[condition] = counts.index[counts == passes]
        return {
            (data, encoders, noise): keys[keys.isin(answered.get((data, encoders, ""), keys))]
            for (data, encoders, noise), keys in answered.items()
        }

    def keys(self, data: str, encoders: str, noise: str = "") -> pd.Index:
        """The posts that are scored."""
        return self._shared_keys.get((data, encoders, noise), pd.Index([]))

    @cached_property
    def epsilons(self) -> list[float]:
        """The strengths of noise that there are."""
        return sorted({float(epsilon) for *_, epsilon in self._rows})

    def names(self, column: str, **where: str) -> list[str]:
        """The sets, encoders or methods that there are."""
        return list(dict.fromkeys(each[column] for each in self.entries if where.items() <= each.items()))

    def noises(self, data: str, encoders: str) -> dict[str, list[str]]:
        """The methods that were scored under each kind of noise."""
        found: dict[str, dict[str, None]] = {}
        for *setup, method, noise, epsilon in self._rows:
            if setup == [data, encoders] and epsilon:
                found.setdefault(noise, {})[method] = None
        return {noise: list(methods) for noise, methods in found.items()}

    def _entries(self, data: str, encoders: str) -> dict[str, dict[str, Any]]:
        return {each["method"]: each for each in self.entries if (each["set"], each["encoders"]) == (data, encoders)}

    def caveat(self, data: str, encoders: str, method: str) -> str:
        return str(self._entries(data, encoders)[method]["caveat"])

    def curves(self, data: str, encoders: str) -> dict[str, list[dict[str, Any]]]:
        """By method, where it was kept: the `loss`, `dev_accuracy` and `dev_uce` after each epoch."""
        return {name: each["curve"] for name, each in self._entries(data, encoders).items() if each.get("curve")}

    def seeds(self, data: str, encoders: str, method: str) -> int:
        positions = self._rows.get((data, encoders, method, "", 0), [])
        return int(self.answers["seed"].iloc[positions].nunique())

    def rows(self, data: str, encoders: str, method: str, noise: str = "", epsilon: float = 0) -> pd.DataFrame:
        """The answers in order of seed and post, or none if that was not run. At epsilon 0, a noise is clean."""
        positions = self._rows.get((data, encoders, method, noise if epsilon else "", epsilon), [])
        rows: pd.DataFrame = self.answers.iloc[positions]
        return rows[rows["key"].isin(self.keys(data, encoders, noise))].sort_values(["seed", "key"])

    def first_seed(self, data: str, encoders: str, method: str) -> pd.DataFrame:
        """The answers of a method's first seed to the clean posts, by key."""
        return self.rows(data, encoders, method).drop_duplicates("key").set_index("key")

    def scores(self, data: str, encoders: str, method: str, noise: str = "", epsilon: float = 0) -> dict[str, Estimate]:
        """An estimate for each of MEASURES, or none if that was not run."""
        key = (data, encoders, method, noise, epsilon)
        if key not in self._scores:
            rows = self.rows(*key)
            self._scores[key] = _estimates(rows) if len(rows) else {}
        return self._scores[key]


def _estimates(rows: pd.DataFrame) -> dict[str, Estimate]:
    shape = (rows["seed"].nunique(), -1)
    truth, label = (codes_of(rows[name]).reshape(shape) for name in ("true_label", "label"))
    uncertainty, risk = (np.asarray(rows[name], dtype=float).reshape(shape) for name in ("uncertainty", "risk"))
    accuracy, weighted_f1 = intervals.accuracy_and_f1(truth, label)
    return {
        "accuracy": accuracy,
        "weighted_f1": weighted_f1,
        "uce": intervals.calibration_error(uncertainty, truth != label),
        "risk_uce": intervals.calibration_error(risk, truth != label),
    }
