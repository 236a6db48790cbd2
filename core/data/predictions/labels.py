"""From the label cells of a predictions file to its classes."""

import math
import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import DubioError
from ...words import LABELS, NONE
from ..columns import LabelsUnclear, Layout, label_key
from ..roles import MOST_LABEL_VALUES
from ..tables import Table
from .columns import ClassColumns, class_key, listed, role_position

ClassCodes = NDArray[np.intp]

SHOWN_MEANINGS = 6


def class_codes(
    cells: Sequence[str], columns: ClassColumns, layout: Layout, answers: ClassCodes, place: Callable[[int], str]
) -> tuple[ClassCodes, list[str]]:
    """Each cell's class, or NONE where it is empty, and what to tell the user.

    Args:
        answers: The model's answers, by which numbers that could mean several things are checked.
        place: Where a row is, for a refusal.
    """
    which, values = pd.factorize(np.asarray(cells, dtype=object))
    named = {class_key(name): code for names in (columns.typed, columns.classes) for code, name in enumerate(names)}
    codes = [_code(value, named, columns, layout) for value in values]
    if None not in codes:
        return np.array(codes, dtype=np.intp)[which], []
    unknown = [value for value, code in zip(values, codes, strict=True) if code is None]
    at = place(int(np.argmax(which == codes.index(None))))
    keys = [class_key(value) if code != NONE else "" for value, code in zip(values, codes, strict=True)]
    numberings = [each for each in _numberings(columns) if set(keys) - {""} <= each.keys()]
    if len(unknown) < sum(map(bool, keys)) or any(re.fullmatch(r"-?\d+", name) for name in named):
        numberings = []  # some cells, or the classes themselves, go by name
    if not numberings:
        raise _unknown(unknown, columns, at)
    readings = [np.array([each.get(key, NONE) for key in keys], dtype=np.intp)[which] for each in numberings]
    meanings = [
        ", ".join(f"{key}={columns.classes[each[key]]}" for key in list(each)[:SHOWN_MEANINGS]) for each in numberings
    ]
    best = int(np.argmax([(reading == answers).sum() for reading in readings]))
    if _is_clearly_better(readings[best] == answers, readings[0] == answers):
        remedy = "Write the classes' names in their place"
        if set(columns.classes) <= set(LABELS):
            remedy += f", or say what they mean. That is written as in --labels {meanings[best].replace(' ', '')}"
        raise DubioError(
            f"The labels are numbers, as in {at}. The order of the columns gives {meanings[0]}, but the model's "
            f"answers fit {meanings[best]} better. {remedy}."
        )
    more = " and so on" if columns.classes[SHOWN_MEANINGS:] else ""
    return readings[0], [f"The labels are numbers, and are read as {meanings[0]}{more}."]


def _is_clearly_better(right: NDArray[np.bool_], usually_right: NDArray[np.bool_]) -> bool:
    """By McNemar's test, since a weak model fits some other order by chance. In a tiny file, by being always right."""
    gained, lost = int((right & ~usually_right).sum()), int((usually_right & ~right).sum())
    return gained - lost > 3 * math.sqrt(gained + lost) or (gained > 1 and bool(right.all()))


def unnamed_labels(table: Table, layout: Layout) -> list[str]:
    """The classes, or else the label cells, that may be dubio's labels under other names."""
    columns = ClassColumns.of(table, Layout())
    if len(columns.classes) > len(LABELS):
        return []
    if not set(columns.classes) <= set(LABELS):
        return list(columns.typed)
    position = role_position(table.header, "label", layout)
    cells = set() if position is None else set(table.column(position))
    values = sorted({label_key(cell) for cell in cells if Layout().code(cell) is None})
    return values if len(values) <= MOST_LABEL_VALUES else []


def _code(cell: str, named: dict[str, int], columns: ClassColumns, layout: Layout) -> int | None:
    """A class may be called `none` or `NA`, so its name goes before the ways to write an empty cell.

    A mapping that left the columns' classes as they are, as one of five onto three does, leaves their cells too.
    """
    label = layout.code(cell)
    is_mapped = layout.maps(cell) and (label == NONE or set(columns.classes) <= set(LABELS))
    if class_key(cell) in named and not is_mapped:
        return named[class_key(cell)]
    return label if label is None or label == NONE else named.get(LABELS[label])


def _numberings(columns: ClassColumns) -> list[dict[str, int]]:
    """What numbers may mean, the usual first: columns counted from 0 or from 1, sorted names likewise, and signs."""
    by_name = sorted(columns.file_order, key=lambda code: columns.classes[code].casefold())
    numberings = [
        {str(number): code for number, code in enumerate(order, first)}
        for order in (columns.file_order, by_name)
        for first in (0, 1)
    ]
    if set(columns.classes) <= set(LABELS):
        numberings.append({str(LABELS.index(name) - 1): code for code, name in enumerate(columns.classes)})
    return numberings


def _unknown(values: Sequence[str], columns: ClassColumns, place: str) -> DubioError:
    if columns.classes == LABELS:
        return LabelsUnclear(values, place)
    return DubioError(
        f"Unknown label {values[0].strip()[:40]!r} in {place}. The columns give the classes "
        f"{listed(columns.classes)}. Correct the label, or add a column for its class."
    )
