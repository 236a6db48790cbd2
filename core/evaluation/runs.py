"""A run is a table: one row per post, with the prediction beside the truth. Every score is a view of it."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.dataset import Dataset
from ..data.failures import any_readable_again
from ..data.files import user_path
from ..data.labelling import codes_of
from ..data.noise import Noise, labels_under
from ..errors import DamagedFile
from ..inference.prediction import COLUMNS, EVIDENCE, PROBABILITIES
from ..storage.parquet import load_table, reading, save_table
from ..words import CONSISTENCIES, LABELS, MODALITIES, Modality
from . import metrics

TRUTH = {"label": "true_label", "text_label": "true_text_label", "image_label": "true_image_label"}
ADDED_IN_VERSION_2 = ("picture_text", "opposite_chance")
OUTSIDE = "outside:"  # in front of its title, this names an outside model wherever a model's name goes


def class_columns(kind: str, classes: Sequence[str], modality: str = "") -> list[str]:
    """The columns of the kind `p` or `evidence`, for the whole post or for one modality."""
    return [f"{modality}_{kind}_{name}" if modality else f"{kind}_{name}" for name in classes]


def column_types(classes: Sequence[str]) -> dict[str, Any]:
    """The columns that every run with these classes has."""
    label = pd.CategoricalDtype(list(classes))
    of_labels = {*PROBABILITIES, *EVIDENCE["text"], *EVIDENCE["image"]}
    types = {name: label if name in TRUTH else kind for name, kind in COLUMNS.items() if name not in of_labels}
    for kind, modality in (("p", ""), ("evidence", "text"), ("evidence", "image")):
        types |= dict.fromkeys(class_columns(kind, classes, modality), "float64")
    return types | dict.fromkeys(TRUTH.values(), label) | {"consistency": pd.CategoricalDtype(list(CONSISTENCIES))}


@dataclass(frozen=True, eq=False)
class Run:
    """A model's answers to some posts. It is one of dubio's, or an outside model whose predictions came as a file.

    Code that is to serve both takes the names of the labels from `classes`, never from LABELS, and asks `scored`
    for labelled posts, never the data set: an outside run may bring labels of its own.

    Attributes:
        table: By post key: the prediction columns, `seen`, the TRUTH columns and `consistency`. The label columns
            are categorical over `classes`. What a model does not give is empty, such as a modality's answer. A
            seen post may have been left unanswered, and so may any post in an outside run.
        settings: What was run, with a `title` for people, the `data` digest and perhaps the `noise`. A model's
            clean and noisy runs have the same `model`.
    """

    table: pd.DataFrame
    settings: dict[str, Any]

    @classmethod
    def of(cls, dataset: Dataset, predictions: pd.DataFrame, settings: dict[str, Any]) -> Run:
        truth = labels_under(noise_in(settings), dataset).rename(columns=TRUTH)
        return cls(predictions.join(truth), settings | {"data": dataset.digest})

    def against(self, dataset: Dataset) -> Run:
        """The same answers beside the labels that `dataset` has now. An outside run gets a row for each post."""
        if self.is_outside:
            return self._outside_against(dataset)
        # Release 0.3 saved the post's label for a post that had lost a modality.
        if self.settings["data"] == dataset.digest and not (self.noise and self.noise.removes):
            return self
        return Run.of(dataset, self.table.drop(columns=[*TRUTH.values(), "consistency"]), self.settings)

    def _outside_against(self, dataset: Dataset) -> Run:
        """The run's own labels count if its classes are not dubio's labels, or if the data's file gives none."""
        table = self.table.reindex(dataset.frame.index)
        flags = {name: table[name].eq(True) for name in ("seen", "truncated")}
        table = table.assign(id=dataset.frame["id"], consistency=dataset.frame["consistency"], **flags)
        if set(self.classes) <= set(LABELS):
            labels = labels_under(self.noise, dataset)
            for role, column in TRUTH.items():
                given = labels[role].cat.set_categories(list(self.classes))
                is_given = labels[role].notna() | dataset.original.has_labels
                table[column] = given.where(is_given, table[column])
            if self.noise and self.noise.removes and labels[["text_label", "image_label"]].isna().all(axis=None):
                # Only the file can know the label of the modality that is left.
                table["true_label"] = self.table["true_label"].reindex(table.index).fillna(table["true_label"])
        return Run(table, self.settings | {"data": dataset.digest})

    @property
    def title(self) -> str:
        return str(self.settings["title"])

    @property
    def classes(self) -> tuple[str, ...]:
        """The names of the labels, in the order of their codes. LABELS, unless an outside model has others."""
        return tuple(self.settings.get("classes", LABELS))

    @property
    def probability_columns(self) -> list[str]:
        return class_columns("p", self.classes)

    @property
    def answer_columns(self) -> list[str]:
        """What an export holds of the model's answers."""
        if not self.is_outside:
            return list(COLUMNS)
        first = ["id", "label", "risk", "uncertainty", *self.probability_columns, "label_set", "rule"]
        others = self.table.drop(columns=[*first, *TRUTH.values(), "consistency", "seen", "truncated"])
        return [*first, *others.dropna(axis=1, how="all").columns]

    @property
    def modalities(self) -> list[Modality]:
        """Those that have answers of their own, in columns such as `text_label` and `text_risk`."""
        return [modality for modality in MODALITIES if self.table[f"{modality}_label"].notna().any()]

    @property
    def is_outside(self) -> bool:
        """Whether the answers came from a predictions file, so that there is no model to ask."""
        return str(self.settings.get("model", "")).startswith(OUTSIDE)

    def has_own_labels(self, dataset: Dataset) -> bool:
        """Whether it is scored against labels that it brought, which `dataset` lacks."""
        return self.is_outside and not (set(self.classes) <= set(LABELS) and dataset.original.has_labels)

    @property
    def noise(self) -> Noise | None:
        return noise_in(self.settings)

    @cached_property
    def scored(self) -> pd.DataFrame:
        """The rows that count: answered, labelled and not seen."""
        return self.table[self.is_scored]

    @property
    def is_scored(self) -> NDArray[np.bool_]:
        table = self.table
        return (table["label"].notna() & table["true_label"].notna() & ~table["seen"]).to_numpy()

    @property
    def failures(self) -> pd.Series[str]:
        return self.table["error"].dropna()

    def scores(self) -> dict[str, Any]:
        """The JSON of `dubio evaluate`. `error_auroc` and `aurc` rank answers by risk."""
        rows = self.scored
        truth, label = codes_of(rows["true_label"]), codes_of(rows["label"])
        wrong, probabilities = truth != label, rows[self.probability_columns].to_numpy()
        return {
            "posts": len(rows),
            "seen_in_training": int(self.table["seen"].sum()),
            "failed": len(self.failures),
            "accuracy": metrics.accuracy(truth, label),
            "weighted_f1": metrics.weighted_f1(truth, label),
            "uce": metrics.uce(rows["uncertainty"], wrong),
            "risk_uce": metrics.uce(rows["risk"], wrong),
            "error_auroc": metrics.error_auroc(rows["risk"], wrong),
            "uncertainty_auroc": metrics.error_auroc(rows["uncertainty"], wrong),
            "aurc": metrics.aurc(rows["risk"], wrong),
            "ece": metrics.ece(probabilities.max(1, initial=0), wrong),
            "brier": metrics.brier(truth, probabilities),
            "nll": metrics.nll(truth, probabilities),
            **self._label_set_scores(),
            "rules": {rule: int(count) for rule, count in rows["rule"].value_counts(sort=False).items() if count},
        }

    def _label_set_scores(self) -> dict[str, float | None]:
        """Undefined for a model that gives no label sets."""
        rows = self.scored
        if not len(rows) or rows["label_set"].isna().any():
            return {"coverage": None, "mean_set_size": None}
        in_set = np.stack([rows["label_set"].str.contains(name, regex=False) for name in self.classes], axis=1)
        holds_truth = in_set[np.arange(len(rows)), codes_of(rows["true_label"])]
        return {"coverage": float(holds_truth.mean()), "mean_set_size": float(in_set.sum(1).mean())}

    def __repr__(self) -> str:
        return f"<Run {self.title!r}: {len(self.scored):,} of {len(self.table):,} posts scored>"

    def _repr_html_(self) -> str:
        """How a notebook shows it."""
        from ..figures.notebook import run_html

        return run_html(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        save_table("run", user_path(path), self.table.rename_axis("key").reset_index(), self.settings)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Run:
        table, settings = load_table("run", path := user_path(path))
        with reading("run", path):
            later = {name: np.nan for name in ADDED_IN_VERSION_2 if name not in table}
            types = column_types(settings.get("classes", LABELS))
            return cls(table.set_index("key").assign(**later).astype(types), settings)


def noise_in(settings: Mapping[str, Any]) -> Noise | None:
    return Noise(**settings["noise"]) if settings.get("noise") else None


@dataclass(frozen=True)
class RunStore:
    """Saved runs, found by their data and settings."""

    folder: Path

    def path(self, dataset: Dataset, settings: dict[str, Any]) -> Path:
        identity = {name: value for name, value in settings.items() if name != "data"}
        name = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:20]
        return self._folder_of(dataset) / f"{'folds' if 'folds' in settings else 'model'}-{name}.parquet"

    def _folder_of(self, dataset: Dataset) -> Path:
        return self.folder / dataset.original.digest

    def save(self, dataset: Dataset, run: Run) -> Path:
        run.against(dataset.original).save(path := self.path(dataset, run.settings))
        return path

    def usable(self, dataset: Dataset, settings: dict[str, Any]) -> Run | None:
        """The saved run, unless there is none, it is damaged, or it lacks posts that can be read by now."""
        try:
            run = Run.load(self.path(dataset, settings))
        except DamagedFile:
            return None
        return None if any_readable_again(dataset, run.failures.to_dict()) else run.against(dataset)

    def paths(self, dataset: Dataset, kind: str = "*") -> list[Path]:
        """The runs of the kind `folds` or `model`, newest first."""
        return sorted(self._folder_of(dataset).glob(f"{kind}-*.parquet"), key=lambda path: -path.stat().st_mtime)
