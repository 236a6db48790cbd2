"""Choosing the posts of a run that are worth a look."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.labelling import codes_of
from ..evaluation.runs import Run

# The columns to sort by, and whether they ascend.
ORDERS = {
    "riskiest first": (["risk"], False),
    "surest first": (["risk"], True),
    "by label": (["true_label", "risk"], True),
    "by consistency": (["consistency", "risk"], False),
    "by rule": (["rule", "risk"], True),
    "wrong first": (["right", "risk"], True),
    "as in the file": ([], True),
}


def _right(table: pd.DataFrame) -> pd.Series:
    """True, False, or missing where a post has no answer or no label."""
    unknown = table["label"].isna() | table["true_label"].isna()
    return (table["label"] == table["true_label"]).astype("boolean").mask(unknown)


def choose_cases(
    run: Run,
    where: dict[str, object],
    risk: tuple[float, float] = (0, 1),
    seen: bool = False,
    order: str = "riskiest first",
) -> pd.Index:
    """The keys of the answered posts that match. `where` may name any column of the run, or `right`."""
    table = run.table.assign(right=_right(run.table))
    keep = table["risk"].between(*risk) & (seen | ~table["seen"])
    for column, value in where.items():
        keep &= (table[column] == value).fillna(False)
    columns, ascending = ORDERS[order]
    return table[keep].sort_values(columns, ascending=ascending, kind="stable").index


@dataclass(frozen=True, eq=False)
class RunDifference:
    """What differs between two runs on the same posts.

    Attributes:
        fixed: The keys of the posts that only the second run gets right.
        broke: The keys of those that only the first gets right.
        flipped: How many answers differ, of the `posts` that both runs scored.
    """

    fixed: pd.Index
    broke: pd.Index
    flipped: int
    posts: int

    @classmethod
    def between(cls, before: Run, after: Run, seen: bool = False) -> RunDifference:
        old, new = _right(before.table), _right(after.table)
        both = (old.notna() & new.notna() & (seen | ~after.table["seen"])).to_numpy()
        keys = old.index[both]
        was_right, is_right = old[both].to_numpy(dtype=bool), new[both].to_numpy(dtype=bool)
        flipped = int((before.table["label"] != after.table["label"])[both].sum())
        return cls(
            fixed=keys[is_right & ~was_right], broke=keys[was_right & ~is_right], flipped=flipped, posts=len(keys)
        )


def likely_label_errors(run: Run) -> pd.DataFrame:
    """Posts whose label the out-of-fold answers contradict, most likely first.

    As in confident learning, an answer counts only if its probability is at least that label's mean over the
    posts that carry it. The rank is the margin between the answer's probability and the given label's.
    """
    rows = run.scored
    probabilities = rows[run.probability_columns].to_numpy()
    truth, label = codes_of(rows["true_label"]), codes_of(rows["label"])
    p_truth = probabilities[np.arange(len(rows)), truth]
    p_answer = probabilities[np.arange(len(rows)), label]
    count = len(run.classes)
    thresholds = np.bincount(truth, p_truth, count) / np.bincount(truth, minlength=count).clip(1)
    contradicted = (label != truth) & (p_answer >= thresholds[label])
    suspects: pd.DataFrame = rows.assign(margin=p_answer - p_truth)[contradicted]
    return suspects.sort_values("margin", ascending=False, kind="stable")
