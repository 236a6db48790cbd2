"""Does an uncertainty match how often the answers are wrong? Views of a run for the Calibration page."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.labelling import Codes, codes_of
from .metrics import Floats, bin_of, selective_errors
from .runs import Run

RESAMPLES = 1_000
BAND = (0.025, 0.975)


@dataclass(frozen=True, eq=False)
class Answers:
    """The answers of one head, or the fused ones, with the measure of doubt under study."""

    keys: pd.Index
    label: Codes
    truth: Codes
    doubt: Floats

    @classmethod
    def of(cls, run: Run, source: str, measure: str, where: dict[str, str] | None = None) -> "Answers":
        """Seen posts never count. A head is judged on its own label, or on the post's where it has none.

        Args:
            source: "text", "image" or "fused".
            measure: "risk" or "uncertainty".
            where: Keep the rows with these values in these columns.
        """
        table = run.table
        prefix = "" if source == "fused" else f"{source}_"
        label, own = codes_of(table[f"{prefix}label"]), codes_of(table[f"true_{prefix}label"])
        truth = np.where(own >= 0, own, codes_of(table["true_label"]))
        keep = (label >= 0) & (truth >= 0) & ~table["seen"].to_numpy()
        for column, value in (where or {}).items():
            keep &= (table[column] == value).to_numpy()
        return cls(table.index[keep], label[keep], truth[keep], table[prefix + measure].to_numpy()[keep])

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def wrong(self) -> NDArray[np.bool_]:
        return np.not_equal(self.label, self.truth)

    def surest(self, share: float) -> tuple[int, float]:
        """How many answers the surest `share` are, and their accuracy."""
        count = max(1, round(share * len(self)))
        return count, float(1 - selective_errors(self.doubt, self.wrong)[count - 1])


@dataclass(frozen=True, eq=False)
class Reliability:
    """Each array has one entry per non-empty bin. `low` and `high` bound its error rate."""

    bins: NDArray[np.intp]
    count: NDArray[np.intp]
    doubt: Floats
    error: Floats
    low: Floats
    high: Floats

    @classmethod
    def of(cls, answers: Answers, edges: Floats, seed: int = 0) -> "Reliability":
        """The band is a 95% bootstrap within each bin.

        Half a right and half a wrong answer join each bin before resampling. Without them a bin of three right
        answers would get a band of no width.
        """
        bin_index = bin_of(answers.doubt, edges)
        counts = np.bincount(bin_index)
        bins = np.flatnonzero(counts)
        count = counts[bins]
        doubt = np.bincount(bin_index, answers.doubt)[bins]
        errors = np.bincount(bin_index, answers.wrong)[bins]
        resampled = np.random.default_rng(seed).binomial(count, (errors + 0.5) / (count + 1), (RESAMPLES, len(bins)))
        low, high = np.quantile(resampled / count, BAND, axis=0)
        return cls(bins, count, doubt / count, errors / count, low, high)

    @property
    def uce(self) -> float | None:
        """The UCE over exactly the bins that are drawn."""
        return float(np.average(np.abs(self.error - self.doubt), weights=self.count)) if len(self.count) else None
