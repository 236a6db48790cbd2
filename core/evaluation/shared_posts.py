"""The posts on which several runs can be compared, and what became of the others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .runs import Run


def _holds(run: Run, condition: pd.Series[bool] | NDArray[np.bool_], keys: pd.Index) -> NDArray[np.bool_]:
    """For each of `keys`, the `condition` on its row of the run. It is false where the run has no such row."""
    return np.append(np.asarray(condition, dtype=bool), False)[run.table.index.get_indexer(keys)]


@dataclass(frozen=True, eq=False)
class SharedPosts:
    """
    Attributes:
        keys: The posts that every run scores.
        left_out: How many others there are, by the first reason that applies. A reason follows "12 that".
    """

    keys: pd.Index
    left_out: dict[str, int]

    @classmethod
    def of(cls, runs: Sequence[Run], is_labelled: pd.Series[bool]) -> SharedPosts:
        """`is_labelled` has an entry for each post that is asked about, by key. A run may bring labels too."""
        keys = is_labelled.index
        has_label = np.any([_holds(run, run.table["true_label"].notna(), keys) for run in runs], axis=0)
        is_shared = np.all([_holds(run, run.is_scored, keys) for run in runs], axis=0)
        seen = {run.title: _holds(run, run.table["seen"], keys) for run in runs}
        seers = [title for title, has_seen in seen.items() if has_seen.any()]
        is_unread = np.zeros(len(keys), dtype=bool)
        for run in runs:
            if not run.is_outside:
                is_unread |= _holds(run, run.table["error"].notna(), keys)
        who = "the model" if len(runs) == 1 else "a model" if len(seers) > 2 else " or ".join(seers)
        reasons = {
            f"{who} has seen": np.any([*seen.values()], axis=0),
            "have no post label": ~(is_labelled.to_numpy() | has_label),
            "could not be read (the Batch page names them)": is_unread,
            "have no prediction": ~is_shared,
        }
        left_out, is_unexplained = {}, ~is_shared
        for reason, applies in reasons.items():
            if count := int((is_unexplained & applies).sum()):
                left_out[reason] = count
            is_unexplained = is_unexplained & ~applies
        return cls(keys[is_shared], left_out)

    def where(self, run: Run, values: Mapping[str, str]) -> pd.Index:
        """Those whose rows in `run` have these values, by column."""
        fits = np.all([run.table[column] == value for column, value in values.items()], axis=0)
        return self.keys[_holds(run, fits, self.keys)]

    def left_out_in_words(self) -> str:
        parts = [f"{count:,} that {reason}" for reason, count in self.left_out.items()]
        return f"Left out: {', '.join(parts)}." if parts else ""
