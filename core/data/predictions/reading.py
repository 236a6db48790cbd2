"""From a table to an outside model's predictions."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...errors import DubioError
from ...words import LABELS, MODALITIES, NONE
from ..columns import LABEL_ROLES, Layout
from ..exports import unguarded
from ..files import user_path
from ..opening import open_table
from ..tables import Table
from . import numbers
from .columns import POST, ClassColumns, is_export, position_named, role_position
from .labels import ClassCodes, class_codes
from .numbers import Floats

FEWEST_SUSPECT = 50  # rows, of which a good model would get some wrong


@dataclass(frozen=True, eq=False)
class Outputs:
    """What a model says of the whole posts, or of one modality. A row without an answer holds NONE and NaN.

    Attributes:
        probabilities: Shape (rows, classes), as `evidence` has.
        uncertainty: As the file gives it; else M / S from evidence; else the entropy, divided by its largest value.
        risk: One minus the probability of the answer, unless dubio wrote the file and gave its own.
    """

    label: ClassCodes
    probabilities: Floats
    uncertainty: Floats
    risk: Floats
    evidence: Floats | None = None


@dataclass(frozen=True, eq=False)
class Predictions:
    """A predictions file as it was read.

    Attributes:
        ids: Each row's id, or None if the file has none.
        outputs: For POST, and for each modality that has columns.
        labels: The true classes, for each of LABEL_ROLES that has a column.
        notes: What a user should know about how the file was read.
    """

    table: Table
    layout: Layout
    columns: ClassColumns
    ids: pd.Index | None
    outputs: Mapping[str, Outputs]
    labels: Mapping[str, ClassCodes]
    notes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.outputs[POST].label)

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def classes(self) -> tuple[str, ...]:
        return self.columns.classes

    @property
    def is_sentiment(self) -> bool:
        """Whether the classes are dubio's labels, or two of them."""
        return set(self.classes) <= set(LABELS)

    @property
    def has_labels(self) -> bool:
        return "label" in self.labels and bool((self.labels["label"] != NONE).any())

    def read_as(self, layout: Layout) -> Predictions:
        return predictions_in(self.table, layout)

    def cells(self, name: str) -> list[str] | None:
        """The column of that name as typed, if there is one."""
        position = position_named(self.table.header, [name])
        return None if position is None else self.table.column(position)


def read_predictions(path: str | os.PathLike[str], layout: Layout | None = None, confined: bool = False) -> Predictions:
    """Read a predictions file in any format that dubio reads posts in."""
    layout = layout or Layout()
    return predictions_in(open_table(user_path(path), layout, confined).table, layout)


def predictions_in(table: Table, layout: Layout) -> Predictions:
    columns = ClassColumns.of(table, layout)
    outputs = {source: _outputs(table, columns, source, layout) for source in columns.positions}
    if POST not in outputs:
        outputs[POST] = _only_modality(table, columns, outputs)
    if (outputs[POST].label == NONE).all():
        raise DubioError(f"The columns of the classes are empty in every row of {table.name}.")
    labels, notes = {}, list(table.notes)
    for role, source in zip(LABEL_ROLES, (*MODALITIES, POST), strict=True):
        # Beside other classes, a modality's label may be its sentiment, so it is read only if it is needed.
        is_needed = source in outputs or columns.classes == LABELS
        if is_needed and (position := role_position(table.header, role, layout)) is not None:
            answers = outputs.get(source, outputs[POST]).label
            labels[role], said = class_codes(table.column(position), columns, layout, answers, table.place)
            notes += said
    if "label" in labels and len(table) >= FEWEST_SUSPECT and np.array_equal(labels["label"], outputs[POST].label):
        notes.append(
            f"Every label in {table.name} is the model's own answer. If that column holds its predictions, "
            "put the true classes in a column true_label."
        )
    return Predictions(table, layout, columns, _ids(table, layout), outputs, labels, tuple(dict.fromkeys(notes)))


def _only_modality(table: Table, columns: ClassColumns, outputs: Mapping[str, Outputs]) -> Outputs:
    """A model that reads one modality answers for the whole post with it."""
    if len(outputs) > 1:
        raise DubioError(
            f"{table.name} has outputs for the text and for the image, but none for the whole post. Add your "
            f"model's fused answer, in columns such as p_{columns.typed[0]}."
        )
    (only,) = outputs.values()
    return _with_given(only, table, columns, POST, "uncertainty")


def _outputs(table: Table, columns: ClassColumns, source: str, layout: Layout) -> Outputs:
    """Probabilities go before logits, and those before evidence, which still gives the uncertainty."""
    positions, count = columns.positions[source], len(columns.classes)
    evidence = numbers.read_evidence(table, positions["evidence"]) if "evidence" in positions else None
    if "p" in positions:
        probabilities = numbers.read_probabilities(table, positions["p"])
    elif "logit" in positions:
        logits = numbers.read_logits(table, positions["logit"])
        probabilities = _normalised(np.exp(logits - logits.max(1, keepdims=True)))
    else:
        assert evidence is not None
        probabilities = _normalised(evidence + 1)
    uncertainty = -(probabilities * np.log(probabilities.clip(1e-300))).sum(1) / np.log(count)
    if evidence is not None:
        uncertainty = np.where(np.isnan(evidence[:, 0]), uncertainty, count / (evidence + 1).sum(1))
    in_file = np.array(columns.file_order)  # so that a tie goes to the first column, as with the user's own argmax
    label = np.where(np.isnan(probabilities[:, 0]), NONE, in_file[probabilities[:, in_file].argmax(1)])
    outputs = Outputs(label, probabilities, uncertainty.clip(0, 1), 1 - probabilities.max(1), evidence)
    outputs = _with_given(outputs, table, columns, source, "uncertainty")
    return _as_exported(outputs, table, columns, source, layout) if is_export(table.header) else outputs


def _normalised(weights: Floats) -> Floats:
    shares: Floats = weights / weights.sum(1, keepdims=True)
    return shares


def _with_given(outputs: Outputs, table: Table, columns: ClassColumns, source: str, measure: str) -> Outputs:
    """With the file's own column for `measure`, if it has one."""
    if (position := position_named(table.header, [f"{source} {measure}"])) is None:
        return outputs
    shares = columns.positions.get(source, {}).get("p")
    in_percent = shares is not None and numbers.is_in_percent(table, shares)
    given = numbers.read_share(table, position, outputs.label != NONE, in_percent)
    if given is None:
        return outputs
    return replace(outputs, risk=given) if measure == "risk" else replace(outputs, uncertainty=given)


def _as_exported(outputs: Outputs, table: Table, columns: ClassColumns, source: str, layout: Layout) -> Outputs:
    """dubio's answer is not always the likeliest label, and its risk is calibrated."""
    position = position_named(table.header, [f"predicted {source} label", f"{source} label"])
    if position is not None and layout.columns.get("label") != table.header[position]:
        label = class_codes(table.column(position), columns, Layout(), outputs.label, table.place)[0]
        outputs = replace(outputs, label=np.where((label == NONE) | (outputs.label == NONE), outputs.label, label))
    return _with_given(outputs, table, columns, source, "risk")


def _ids(table: Table, layout: Layout) -> pd.Index | None:
    if (position := role_position(table.header, "id", layout)) is None:
        return None
    cells = map(unguarded, table.cells[position]) if is_export(table.header) else table.cells[position]
    ids = pd.Index([cell.strip() for cell in cells], dtype=str)
    if (ids == "").any():
        raise DubioError(f"The id is missing in {table.place(int((ids == '').argmax()))}.")
    if not ids.is_unique:
        row = int(ids.duplicated().argmax())
        raise DubioError(
            f"The id {ids[row][:40]!r} comes a second time in {table.place(row)}, and {ids.duplicated().sum():,} "
            "row(s) repeat an id. Give each post one row, and each model, seed or noise a file of its own."
        )
    return ids
