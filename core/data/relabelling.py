"""A user's own labels, laid over those of the file."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ..words import LABELS, MODALITIES, NONE
from .columns import LABEL_ROLES
from .dataset import Dataset
from .labelling import codes_of

_DERIVED = (*LABEL_ROLES, "consistency", "dropped")

Corrections = Mapping[str, Mapping[str, str]]  # by post key, then by role: the label that the user gave


def modality_roles(text: str, image: str) -> list[str]:
    """The roles of the modalities that a post with this text and this picture path has."""
    return [f"{modality}_label" for modality, part in zip(MODALITIES, (text.strip(), image), strict=True) if part]


def relabelled(dataset: Dataset, corrections: Corrections) -> Dataset:
    """`dataset`, with each of the user's labels in place of all of the file's votes on the same thing.

    Once the user has labelled every modality of a post, the label rule decides, and not the file's post label.
    """
    keys = pd.Index([key for key, labels in corrections.items() if labels and key in dataset.frame.index])
    if keys.empty:
        return dataset
    rows, votes = dataset.frame.index.get_indexer(keys), dataset.votes.copy()
    posts = dataset.frame.iloc[rows]
    for row, key, text, image in zip(rows.tolist(), keys, posts["text"], posts["image"], strict=True):
        if (roles := modality_roles(text, image)) and corrections[key].keys() >= set(roles):
            votes[row, :, LABEL_ROLES.index("label")] = NONE
        for role, label in corrections[key].items():
            votes[row, :, LABEL_ROLES.index(role)] = LABELS.index(label)
    changed = Dataset(dataset.name, posts, votes[rows]).revoted("majority").frame
    columns = {name: _with_rows(dataset.frame[name], rows, changed[name]) for name in _DERIVED}
    return replace(dataset, frame=dataset.frame.assign(**columns), votes=votes, as_read=dataset.original)


def _with_rows(column: pd.Series, rows: np.ndarray, values: pd.Series) -> pd.Categorical[str]:
    codes = codes_of(column).copy()
    codes[rows] = codes_of(values)
    return pd.Categorical.from_codes(codes, pd.Index(column.cat.categories))
