"""The labels that a user gave in the app, as commands and trainings take them."""

from dataclasses import dataclass, field
from pathlib import Path

from ..data.audits import audit_order
from ..data.columns import LABEL_ROLES
from ..data.dataset import Dataset
from ..data.relabelling import relabelled
from .audits import AuditBook
from .notes import Notebook


@dataclass(frozen=True)
class OwnLabels:
    """
    Attributes:
        corrections: By post key, then by role.
        picked: The keys of the posts that have a label only because the user chose them, and not the audit's draw.
    """

    corrections: dict[str, dict[str, str]] = field(default_factory=dict)
    picked: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, notebook: Notebook) -> OwnLabels:
        dataset, notes, book = notebook.dataset, notebook.load()[0], AuditBook.of(notebook)
        corrections = {key: note.corrections for key, note in notes.items() if note.corrections}
        unlabelled = dataset.frame.index[dataset.frame[list(LABEL_ROLES)].isna().all(axis=1)]
        picked = unlabelled[unlabelled.isin(list(corrections))]
        if len(picked) == len(unlabelled):  # no post was passed over
            return cls(corrections)
        if book.size:
            picked = picked.difference(book.state(audit_order(dataset), notes).audit.labels.index, sort=False)
        return cls(corrections, picked.tolist())

    @classmethod
    def saved_in(cls, folder: Path, dataset: Dataset, place: str = "") -> OwnLabels:
        """Those on `dataset`, which lies at `place`, in the workspace `folder`."""
        return cls.of(Notebook.of(folder, dataset.name, dataset, place))

    def over(self, dataset: Dataset) -> Dataset:
        return relabelled(dataset, self.corrections)
