"""The audit that the app keeps for a data set. Its labels are the corrections in the data set's notes."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ..data.audits import Audit
from ..data.columns import LABEL_ROLES
from ..data.dataset import Dataset
from ..errors import DamagedFile
from ..words import LABELS, NONE
from . import records
from .notes import Note, Notebook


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
    def of(cls, notebook: Notebook) -> "AuditBook":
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
        audit = Audit(labels.loc[counted], len(drawn) - len(counted))
        return AuditState(drawn, drawn[is_waiting], drawn[is_skipped & ~is_labelled], audit)
