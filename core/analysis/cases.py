"""Choosing the posts of a run that are worth a look."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.labelling import codes_of
from ..evaluation.runs import Run
from ..inference.prediction import PROBABILITIES
from ..words import LABELS

ORDERS = {
    "riskiest first": (["risk"], False),
    "surest first": (["risk"], True),
    "by label": (["true_label", "risk"], True),
    "by consistency": (["consistency", "risk"], False),
    "by rule": (["rule", "risk"], True),
    "wrong first": (["right", "risk"], True),
    "as in the file": ([], True),
}


def _right(table: pd.DataFrame) -> "pd.Series":
    """True, False, or missing where a post has no answer or no label."""
    return (
        (table["label"] == table["true_label"])
        .astype("boolean")
        .mask(table["label"].isna() | table["true_label"].isna())
    )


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
class Change:
    """What differs between two runs on the same posts."""

    fixed: pd.Index
    broke: pd.Index
    flipped: int
    posts: int

    @classmethod
    def between(cls, before: Run, after: Run, seen: bool = False) -> "Change":
        old, new = _right(before.table), _right(after.table)
        both = (old.notna() & new.notna() & (seen | ~after.table["seen"])).to_numpy()
        was, now = old[both].to_numpy(dtype=bool), new[both].to_numpy(dtype=bool)
        flipped = int((before.table["label"] != after.table["label"])[both].sum())
        return cls(old.index[both][now & ~was], old.index[both][was & ~now], flipped, int(both.sum()))


def likely_label_errors(run: Run) -> pd.DataFrame:
    """Posts whose label the out-of-fold answers contradict, most likely first.

    As in confident learning, an answer counts only if its probability is at least that label's mean over the
    posts that carry it. The rank is the margin between the answer's probability and the given label's.
    """
    rows = run.scored
    probabilities, truth, label = rows[PROBABILITIES].to_numpy(), codes_of(rows["true_label"]), codes_of(rows["label"])
    of_truth, of_answer = (probabilities[np.arange(len(rows)), codes] for codes in (truth, label))
    usual = np.bincount(truth, of_truth, len(LABELS)) / np.bincount(truth, minlength=len(LABELS)).clip(1)
    suspects: pd.DataFrame = rows.assign(margin=of_answer - of_truth)[(label != truth) & (of_answer >= usual[label])]
    return suspects.sort_values("margin", ascending=False, kind="stable")
