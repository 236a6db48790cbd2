"""The audit that the app keeps for a data set. Its labels are the corrections in the data set's notes."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..data.audits import Audit
from ..data.columns import LABEL_ROLES
from ..data.dataset import Dataset
from ..errors import DamagedFile, DubioError
from ..words import LABEL_RULE, LABELS, NONE
from . import records
from .notes import Note, Notebook

LEAST_STRETCH = 10  # audited posts in a row with both modalities' labels, which no other queue gives by chance


def _without_stray_consistencies(labels: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    """Modality labels count where the user gave them post after post, from the start or for a long stretch.

    Single ones come from a queue such as the conflicts, and would make most posts look opposite.
    """
    posts = dataset.frame.loc[labels.index]
    is_given = labels["consistency"].notna()[(posts["text"].str.strip() != "") & (posts["image"] != "")]
    stretch = (~is_given).cumsum()
    counts = (stretch == 0) | (is_given.groupby(stretch).transform("sum") >= LEAST_STRETCH)
    return labels.assign(consistency=labels["consistency"].where(counts.reindex(labels.index, fill_value=False)))


def _as_corrections(labels: Mapping[Any, Any]) -> dict[str, str | None]:
    """With both modalities' labels, the post's own is replaced too, so that an earlier one cannot outrank the rule."""
    given: dict[str, str | None] = {role: label for role, label in labels.items() if pd.notna(label)}
    if given.keys() >= {"text_label", "image_label"}:
        by_rule = LABEL_RULE[LABELS.index(labels["text_label"])][LABELS.index(labels["image_label"])]
        if "label" not in given or LABELS.index(labels["label"]) == by_rule:
            given["label"] = None
    return given


@dataclass(frozen=True, eq=False)
class AuditState:
    """How far the user has come.

    Attributes:
        drawn: The keys of the drawn posts, in the order in which to label them.
        waiting: Those of them that are neither labelled nor skipped, in the same order.
        skipped: Those of them that were skipped, and still have no label.
        audit: The labels that count, which are those before the first waiting post. A later post may have a label
            from a queue such as the doubtful one, and counting those alone would not be a random draw.
    """

    drawn: pd.Index
    waiting: pd.Index
    skipped: pd.Index
    audit: Audit


@dataclass(frozen=True)
class AuditBook:
    """Stores how many posts of `audit_order` were drawn, and which were skipped. It is found as the notes are."""

    path: Path
    dataset: Dataset

    @classmethod
    def of(cls, notebook: Notebook) -> AuditBook:
        return cls(notebook.path.parent.parent / "audits" / notebook.path.name, notebook.dataset)

    def _load(self) -> tuple[int, list[str]]:
        record = records.load("audit", self.path)
        try:
            return int(record.get("size", 0)), [str(key) for key in record.get("skipped", [])]
        except (TypeError, ValueError) as error:
            raise DamagedFile(f"{self.path} is damaged: it is not a dubio audit file.") from error

    @property
    def size(self) -> int:
        """How many posts were drawn: 0 without an audit."""
        return self._load()[0]

    def draw(self, size: int) -> None:
        """Make the audit at least `size` posts large. Those drawn before stay in it."""
        with records.changing("audit", self.path) as record:
            record["size"] = max(self.size, min(size, len(self.dataset)))

    def skip(self, key: str, skipped: bool = True) -> None:
        """Go on past a post that cannot be labelled or, to undo that, have it wait again."""
        with records.changing("audit", self.path) as record:
            others = [each for each in self._load()[1] if each != key]
            record["skipped"] = [*others, key] if skipped else others

    def take(self, audit: Audit, order: pd.Index, notebook: Notebook) -> None:
        """Save the labels of a filled-in file of this audit. Its empty rows above the last label were skipped."""
        places, rows = order.get_indexer(audit.labels.index), len(audit) + audit.unlabelled
        if not len(audit):
            raise DubioError("The file has no label yet. Fill in negative, neutral or positive.")
        if places.min() < 0 or places.max() >= max(self.size, rows):
            raise DubioError(
                "The file holds other posts than this audit, such as those of another seed. "
                "Give it to `dubio report` as --audit."
            )
        given = audit.labels[list(LABEL_ROLES)].to_dict("index")
        notebook.put_many([(str(key), _as_corrections(labels)) for key, labels in given.items()])
        self.draw(rows)
        passed_over = order[: places.max()].difference(audit.labels.index, sort=False)
        with records.changing("audit", self.path) as record:
            record["skipped"] = list(dict.fromkeys([*self._load()[1], *passed_over]))

    def state(self, order: pd.Index, notes: Mapping[str, Note]) -> AuditState:
        """`order` is `audit_order(dataset)`, which is worth keeping between calls on large data."""
        size, skipped = self._load()
        drawn = order[:size]
        votes = np.full((len(drawn), 1, len(LABEL_ROLES)), NONE, dtype=np.int8)
        for row, key in enumerate(drawn):
            for role, label in notes.get(key, Note()).corrections.items():
                votes[row, 0, LABEL_ROLES.index(role)] = LABELS.index(label)
        labels = Audit.of(self.dataset, drawn, votes).labels
        is_labelled, is_skipped = drawn.isin(labels.index), drawn.isin(skipped)
        is_waiting = ~is_labelled & ~is_skipped
        counted = drawn[is_labelled & (is_waiting.cumsum() == 0)]
        labels, passed_over = _without_stray_consistencies(labels.loc[counted], self.dataset), is_skipped & ~is_labelled
        audit = Audit(labels, len(drawn) - len(counted), int(passed_over.sum()))
        return AuditState(drawn, drawn[is_waiting], drawn[passed_over], audit)
