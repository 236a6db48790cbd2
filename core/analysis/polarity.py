"""How the text labels and the picture labels of a data set relate."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.columns import LABEL_ROLES
from ..data.dataset import Dataset
from ..data.labelling import codes_of
from ..words import LABELS, NONE


def crosstab(rows: NDArray[np.integer], columns: NDArray[np.integer]) -> NDArray[np.int64]:
    """The 3 x 3 counts of two label codes, over the posts that have both."""
    both = (rows != NONE) & (columns != NONE)
    return np.bincount(len(LABELS) * rows[both] + columns[both], minlength=len(LABELS) ** 2).reshape(len(LABELS), -1)


def _counts(column: pd.Series, rows: NDArray[np.bool_] | slice = slice(None)) -> dict[str, int]:
    """How many of `rows` are in each category."""
    names = column.cat.categories.tolist()
    counts = np.bincount(codes_of(column)[rows] + 1, minlength=len(names) + 1)[1:]  # a missing value's code is -1
    return dict(zip(names, counts.tolist(), strict=True))


@dataclass(frozen=True, eq=False)
class Polarity:
    """
    Attributes:
        dropped: Reason -> posts.
        labels: Label -> kept posts.
        consistency: Consistency -> kept posts that have both labels.
        matrix: Posts by text label (rows) and image label (columns), dropped ones too.
    """

    posts: int
    dropped: dict[str, int]
    labels: dict[str, int]
    consistency: dict[str, int]
    matrix: NDArray[np.int64]

    @classmethod
    def of(cls, dataset: Dataset) -> Polarity:
        frame = dataset.frame
        return cls(
            posts=len(frame),
            dropped=_counts(frame["dropped"]),
            labels=_counts(frame["label"]),
            consistency=_counts(frame["consistency"], codes_of(frame["label"]) != NONE),
            matrix=crosstab(codes_of(frame["text_label"]), codes_of(frame["image_label"])),
        )

    @property
    def kept(self) -> int:
        return sum(self.labels.values())

    @property
    def inconsistent_share(self) -> float | None:
        """Among the kept posts that have both labels."""
        compared = sum(self.consistency.values())
        return self.consistency["inconsistent"] / compared if compared else None

    def to_dict(self) -> dict[str, Any]:
        return {
            "posts": self.posts,
            "kept": self.kept,
            "dropped": {reason: count for reason, count in self.dropped.items() if count or reason != "no_label"},
            "labels": self.labels,
            "consistent": self.consistency["consistent"],
            "inconsistent_share": self.inconsistent_share,
            "matrix": {
                text: dict(zip(LABELS, row, strict=True))
                for text, row in zip(LABELS, self.matrix.tolist(), strict=True)
            },
        }


def with_predicted_labels(dataset: Dataset, predictions: pd.DataFrame) -> Dataset:
    """The same posts with a model's labels, as the file of `dubio predict` holds them. Labels from a review stand."""
    predicted = np.stack([codes_of(predictions[role]) for role in LABEL_ROLES], axis=1)
    now, before = (
        np.stack([codes_of(each.frame[role]) for role in LABEL_ROLES], axis=1) for each in (dataset, dataset.original)
    )
    votes = np.where((now != before) & (now != NONE), now, predicted)[:, None]
    return replace(dataset, votes=votes, annotators=("model",), as_read=None).revoted("majority")


def why_no_pairs(dataset: Dataset, predicted: bool) -> str:
    """The cause, for posts of which none has both a text label and a picture label."""
    has_text, has_image = dataset.frame["text"] != "", dataset.frame["image"] != ""
    if dataset.has_content and not (has_text & has_image).any():
        lacking = (
            "a picture" if not has_image.any() else "a text" if not has_text.any() else "both a text and a picture"
        )
        return f"None of these posts has {lacking}."
    if predicted:
        return "This model does not judge text and picture apart, or could read no post that has both."
    return "No post has both a text label and a picture label."
