"""Which posts to review, in which order, and what to ask of each."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.labelling import codes_of
from ..data.relabelling import Corrections, modality_roles
from ..inference.prediction import NOT_SURE
from ..words import NEGATIVE, POSITIVE


def doubtful_posts(answers: pd.DataFrame) -> pd.Index:
    """The posts whose answer starts with "not sure", the riskiest first. `answers` is a run's table."""
    risk = answers["risk"]
    return risk[(risk >= NOT_SURE) & ~answers["seen"]].sort_values(ascending=False, kind="stable").index


def conflicting_posts(answers: pd.DataFrame) -> pd.Index:
    """The posts whose text and picture the model reads as opposites. Those where it is surest of both come first."""
    text, image = codes_of(answers["text_label"]), codes_of(answers["image_label"])
    is_opposite = (np.minimum(text, image) == NEGATIVE) & (np.maximum(text, image) == POSITIVE)
    both_right = (1 - answers["text_risk"]) * (1 - answers["image_risk"])
    keys: pd.Index = both_right[is_opposite].sort_values(ascending=False, kind="stable").index
    return keys


@dataclass(frozen=True, eq=False)
class Queue:
    """Posts of `dataset` to label, in order.

    Attributes:
        by_modality: Whether the text and the picture get a label each, instead of the post getting one.
    """

    dataset: Dataset
    keys: pd.Index
    by_modality: bool = False

    def _modality_roles(self, key: str) -> list[str]:
        frame = self.dataset.frame
        return modality_roles(str(frame.at[key, "text"]), str(frame.at[key, "image"]))

    def asks(self, key: str) -> list[str]:
        """The roles that the post is to get a label for, one key each."""
        return (self._modality_roles(key) if self.by_modality else []) or ["label"]

    def _is_answered(self, key: str, roles: Collection[str]) -> bool:
        """Labels on all of a post's modalities also settle its own, by the label rule."""
        return set(self.asks(key)) <= set(roles) or set(self._modality_roles(key) or ["label"]) <= set(roles)

    def labelled(self, corrections: Corrections) -> set[str]:
        """The keys of its posts that need no more labels from the user."""
        return {key for key, labels in corrections.items() if key in self.keys and self._is_answered(key, labels)}

    def upcoming(self, passed: Collection[str], count: int) -> list[str]:
        """The first `count` keys that are not among `passed`."""
        return list(islice((key for key in self.keys[: len(passed) + count] if key not in passed), count))
