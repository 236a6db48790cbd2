"""A run is a table: one row per post, with the prediction beside the truth. Every score is a view of it."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.failures import any_readable_again
from ..data.labelling import codes_of
from ..errors import DamagedFile
from ..inference.prediction import COLUMNS, PROBABILITIES
from ..storage.parquet import load_table, reading, save_table
from ..words import CONSISTENCIES, LABELS
from . import metrics

TRUTH = {"label": "true_label", "text_label": "true_text_label", "image_label": "true_image_label"}
_TYPES = COLUMNS | dict.fromkeys(TRUTH.values(), COLUMNS["label"])
_TYPES["consistency"] = pd.CategoricalDtype(list(CONSISTENCIES))
ADDED_IN_VERSION_2 = ("picture_text", "opposite_chance")


@dataclass(frozen=True, eq=False)
class Run:
    """
    Attributes:
        table: By post key: the prediction columns, `seen`, the TRUTH columns and `consistency`. A seen post may
            have been left unanswered.
        settings: What was run, with a `title` for people and the `data` digest.
    """

    table: pd.DataFrame
    settings: dict[str, Any]

    @classmethod
    def of(cls, dataset: Dataset, predictions: pd.DataFrame, settings: dict[str, Any]) -> "Run":
        truth = dataset.frame[[*TRUTH, "consistency"]].rename(columns=TRUTH)
        return cls(predictions.join(truth), settings | {"data": dataset.digest})

    def against(self, dataset: Dataset) -> "Run":
        """The same answers beside the labels that `dataset` has now."""
        if self.settings["data"] == dataset.digest:
            return self
        return Run.of(dataset, self.table.drop(columns=[*TRUTH.values(), "consistency"]), self.settings)

    @property
    def title(self) -> str:
        return str(self.settings["title"])

    @cached_property
    def scored(self) -> pd.DataFrame:
        """The rows that count: answered, labelled and not seen."""
        table = self.table
        return table[table["label"].notna() & table["true_label"].notna() & ~table["seen"]]

    @property
    def failures(self) -> "pd.Series[str]":
        return self.table["error"].dropna()

    def scores(self) -> dict[str, Any]:
        """The JSON of `dubio evaluate`. `error_auroc` and `aurc` rank answers by risk."""
        rows = self.scored
        truth, label = codes_of(rows["true_label"]), codes_of(rows["label"])
        wrong, probabilities = truth != label, rows[PROBABILITIES].to_numpy()
        in_set = np.stack([rows["label_set"].str.contains(name).to_numpy(dtype=bool) for name in LABELS], axis=1)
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
            "coverage": float(in_set[np.arange(len(rows)), truth].mean()) if len(rows) else None,
            "mean_set_size": float(in_set.sum(1).mean()) if len(rows) else None,
            "rules": {rule: int(count) for rule, count in rows["rule"].value_counts(sort=False).items() if count},
        }

    def save(self, path: Path) -> None:
        save_table("run", path, self.table.rename_axis("key").reset_index(), self.settings)

    @classmethod
    def load(cls, path: Path) -> "Run":
        table, settings = load_table("run", path)
        with reading("run", path):
            later = {name: np.nan for name in ADDED_IN_VERSION_2 if name not in table}
            return cls(table.set_index("key").assign(**later).astype(_TYPES), settings)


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
