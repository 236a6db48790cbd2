"""What improving a model changed, on labels that it did not learn from. Needs no torch."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..words import SPOKEN
from . import metrics

Z_95 = 1.96
FEWEST_TO_CALIBRATE = 50  # with fewer labels, a new calibration would be rougher than the old one
REPRESENTATIVE, PICKED = "From the file or the audit", "Picked by you"
_CASES = {"both": "posts with both modalities", "text": "texts", "image": "pictures"}


@dataclass(frozen=True)
class Gain:
    """Two models' answers to the same labelled posts.

    Attributes:
        accuracy: Before and after, as is `weighted_f1`.
        fixed: How many posts only the second model gets right, and `broke` how many only the first.
    """

    posts: int
    accuracy: list[float | None]
    weighted_f1: list[float | None]
    fixed: int
    broke: int

    @classmethod
    def of(cls, truth: NDArray[np.int64], before: NDArray[np.int64], after: NDArray[np.int64]) -> Gain:
        was_right, is_right = before == truth, after == truth
        return cls(
            len(truth),
            [metrics.accuracy(truth, label) for label in (before, after)],
            [metrics.weighted_f1(truth, label) for label in (before, after)],
            int((is_right & ~was_right).sum()),
            int((was_right & ~is_right).sum()),
        )

    @property
    def change(self) -> float:
        """In accuracy."""
        return (self.fixed - self.broke) / self.posts

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the change in accuracy, for paired proportions (Agresti and Min 2005)."""
        fixed, broke, posts = self.fixed + 0.5, self.broke + 0.5, self.posts + 2
        error = math.sqrt(fixed + broke - (fixed - broke) ** 2 / posts) / posts
        centre = (fixed - broke) / posts
        return max(-1, centre - Z_95 * error), min(1, centre + Z_95 * error)

    @property
    def verdict(self) -> str:
        low, high = self.interval
        if low > 0:
            return "better"
        return "worse" if high < 0 else "within chance"


def gains_table(gains: dict[str, Gain]) -> pd.DataFrame:
    """One row for each kind of labels, as the command prints it and the page shows it."""
    rows = []
    for kind, gain in gains.items():
        low, high = (100 * bound for bound in gain.interval)
        rows.append(
            {
                "Labels": kind,
                "Posts": f"{gain.posts:,}",
                "Accuracy before": metrics.percent(gain.accuracy[0]),
                "Accuracy after": metrics.percent(gain.accuracy[1]),
                "Change in points (95%)": f"{100 * gain.change:+.1f} ({low:+.1f} to {high:+.1f})",
                "Verdict": gain.verdict,
                "Weighted F1": " to ".join(map(metrics.percent, gain.weighted_f1)),
            }
        )
    return pd.DataFrame(rows)


@dataclass(frozen=True)
class Improvement:
    """How a model came from another. The model's history holds this under `improved`.

    Attributes:
        start: The title of the model that it started from.
        labels: How many posts it learned from.
        gains: Out of fold, for the labels that stand for the data and for those that the user picked.
        unchanged: The modalities that no labelled post had.
        recalibrated: The cases whose risks were fitted again.
    """

    start: str
    data: str
    labels: int
    gains: dict[str, Gain]
    unchanged: list[str]
    recalibrated: list[str]

    @classmethod
    def of(cls, history: dict[str, Any]) -> Improvement:
        saved = history["improved"]
        return cls(**saved | {"gains": {kind: Gain(**gain) for kind, gain in saved["gains"].items()}})

    def remarks(self) -> list[str]:
        """What a user should know beside the table."""
        if self.gains:
            remarks = ["Each label was scored by a copy of the model that had not learned it."]
        else:
            remarks = ["There is no before and after, which takes post labels on posts that the model had not seen."]
        if PICKED in self.gains:
            remarks.append("Picked posts are mostly hard ones, so their scores do not hold for the rest.")
        if self.recalibrated:
            cases = " and ".join(_CASES[case] for case in self.recalibrated)
            remarks.append(f"Risks and label sets were recalibrated for {cases}.")
        else:
            remarks.append(
                f"Risks keep their calibration: a new one takes {FEWEST_TO_CALIBRATE} labels on a fair sample of posts."
            )
        for name in self.unchanged:
            remarks.append(f"No labelled post had a {SPOKEN[name]}, so the {SPOKEN[name]} head is as it was.")
        return remarks
