"""The posts of a predictions file that comes without other data."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from ...words import LABELS, NONE
from ..columns import LABEL_ROLES, NOTHING, ColumnsUnclear, plain
from ..dataset import CONTENT_COLUMNS, Dataset
from ..files import Tree
from ..opening import Opened
from ..own_columns import OwnColumn, OwnColumns
from ..reading import dataset_of
from .columns import is_export, role_position
from .reading import Predictions

_OUTPUTS = ("label", "risk", "uncertainty")
_EXPORTED = ("label_set", "rule", "truncated", "error", "picture_text", "opposite_chance")


def posts_in(predictions: Predictions, opened: Opened | None = None, pictures: Tree | None = None) -> Dataset:
    """A post for each row, with the row's other cells as its own columns.

    Classes that are not dubio's labels become an own column too, by which posts can be filtered and grouped.

    Args:
        opened: Where the table lies. With it, the posts get the texts and the pictures that it holds or names.
    """
    ids = predictions.ids if predictions.ids is not None else pd.RangeIndex(1, len(predictions) + 1).astype(str)
    read = _with_content(predictions, opened, pictures) if opened else None
    content = read.frame[CONTENT_COLUMNS].reset_index(drop=True) if read else pd.DataFrame()
    files = read.files if read else None
    dataset = Dataset.build(predictions.name, content.assign(id=ids), _votes(predictions), ("1",), files)
    origins = {role: origin for role, origin in (read.origins if read else {}).items() if role in ("text", "image")}
    return replace(
        dataset,
        notes=tuple(dict.fromkeys((*predictions.notes, *(read.notes if read else ())))),
        table_paths=opened.paths if opened else (),
        text_files=read.text_files if read else (),
        origins=origins if predictions.ids is None else {"id": "its column", **origins},
        own=_own_columns(predictions, read),
    )


def _with_content(predictions: Predictions, opened: Opened, pictures: Tree | None) -> Dataset | None:
    layout = replace(predictions.layout, columns={**predictions.layout.columns, "annotator": NOTHING})
    with suppress(ColumnsUnclear):
        dataset = dataset_of(opened, layout, pictures, labels=False, texts=None)
        return dataset if dataset.has_content else None
    return None


def _votes(predictions: Predictions) -> np.ndarray:
    votes = np.full((len(predictions), 1, len(LABEL_ROLES)), NONE, dtype=np.int8)
    if predictions.is_sentiment:
        label_of = np.array([*map(LABELS.index, predictions.classes), NONE])
        for role, codes in predictions.labels.items():
            votes[:, 0, LABEL_ROLES.index(role)] = label_of[codes]
    return votes


def _own_columns(predictions: Predictions, read: Dataset | None) -> OwnColumns:
    table, names = predictions.table, np.array([*predictions.classes, ""], dtype=object)
    used = {role_position(table.header, role, predictions.layout) for role in ("id", *LABEL_ROLES)}
    used |= {each for kinds in predictions.columns.positions.values() for own in kinds.values() for each in own}
    outputs = {plain(source + name) for source in ("", "text", "image") for name in _OUTPUTS}
    outputs |= set(map(plain, _EXPORTED)) if is_export(table.header) else set()
    columns = [
        OwnColumn(role, pd.Series(names[codes], dtype=str), is_label=predictions.is_sentiment)
        for role, codes in predictions.labels.items()
    ]
    for position, header in enumerate(table.header):
        name = header.strip()
        is_content = read is not None and name not in read.own.columns
        if (
            name
            and position not in used
            and position not in table.unread
            and plain(name) not in outputs
            and not is_content
        ):
            columns.append(OwnColumn(name, table.cells[position].series()))
    return OwnColumns.of(columns)
