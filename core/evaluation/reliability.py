"""Does an uncertainty match how often the answers are wrong? Views of a run for the Calibration page."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..data.labelling import Codes, codes_of
from ..words import LABELS
from .metrics import BINS, Floats, bin_edges, bin_of, selective_errors
from .runs import Run

RESAMPLES = 1_000
BAND = (0.025, 0.975)
DOUBT_STEPS = 50  # a simulation draws the answers of a bin together whose doubts lie within one step


@dataclass(frozen=True, eq=False)
class Answers:
    """The answers of one head, or the fused ones, with the measure of doubt under study.

    `label` and `truth` are positions in `classes`.
    """

    keys: pd.Index
    label: Codes
    truth: Codes
    doubt: Floats
    classes: tuple[str, ...] = LABELS

    @classmethod
    def of(cls, run: Run, source: str, measure: str, keys: pd.Index | None = None) -> Answers:
        """Only the posts that the run scores count. A head is judged on its own label, or else on the post's.

        Args:
            source: "text", "image" or "fused".
            measure: "risk" or "uncertainty".
            keys: Keep these posts only.
        """
        table = run.table
        prefix = "" if source == "fused" else f"{source}_"
        label, own = codes_of(table[f"{prefix}label"]), codes_of(table[f"true_{prefix}label"])
        truth = np.where(own >= 0, own, codes_of(table["true_label"]))
        doubt = table[prefix + measure].to_numpy(dtype=float)
        keep = run.is_scored & (label >= 0) & ~np.isnan(doubt)
        if keys is not None:
            keep &= table.index.isin(keys)
        return cls(table.index[keep], label[keep], truth[keep], doubt[keep], run.classes)

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def wrong(self) -> NDArray[np.bool_]:
        return np.not_equal(self.label, self.truth)

    def surest(self, share: float) -> tuple[int, float]:
        """How many answers the surest `share` are, and their accuracy."""
        count = max(1, round(share * len(self)))
        return count, float(1 - selective_errors(self.doubt, self.wrong)[count - 1])

    def confusion(self) -> NDArray[np.int64]:
        """The counts of each true label (rows) and answer (columns)."""
        size = len(self.classes)
        return np.bincount(size * self.truth.astype(np.int64) + self.label, minlength=size**2).reshape(size, size)


def answers_on_same_posts(runs: Sequence[Run], source: str, measure: str, keys: pd.Index) -> dict[str, Answers]:
    """By title, for the runs that give such answers, on those of the posts `keys` that they all answer."""
    found = {run.title: own for run in runs if len(own := Answers.of(run, source, measure, keys))}
    if all(len(own) == len(keys) for own in found.values()):
        return found
    for own in found.values():
        keys = keys[keys.isin(own.keys)]
    return {run.title: Answers.of(run, source, measure, keys) for run in runs if run.title in found and len(keys)}


def _calibrated_errors(doubt: Floats, bin_index: NDArray[np.intp], rng: np.random.Generator) -> NDArray[np.int64]:
    """The errors in each non-empty bin if every answer were wrong as often as its doubt says: (RESAMPLES, bins)."""
    steps = DOUBT_STEPS + 1
    cell_index = bin_index * steps + np.rint(DOUBT_STEPS * doubt).astype(np.intp)
    counts = np.bincount(cell_index)
    cells = np.flatnonzero(counts)
    chances = np.bincount(cell_index, doubt)[cells] / counts[cells]
    errors = rng.binomial(counts[cells, None], chances.clip(0, 1)[:, None], (len(cells), RESAMPLES))
    first_cells = np.unique(cells // steps, return_index=True)[1]
    return np.add.reduceat(errors, first_cells).T


@dataclass(frozen=True, eq=False)
class Reliability:
    """One model's reliability diagram. But for `edges`, each array has one entry per non-empty bin.

    Attributes:
        low: With `high`, the 95% interval of a bin's error rate.
        calibrated_low: With `calibrated_high`, where that rate falls 95% of the time under perfect calibration.
        floor: The mean UCE of a perfectly calibrated model that states the same doubts. Chance keeps it above 0.
        floor_high: The UCE that such a model stays under 95% of the time.
    """

    edges: Floats
    bins: NDArray[np.intp]
    count: NDArray[np.intp]
    doubt: Floats
    error: Floats
    low: Floats
    high: Floats
    calibrated_low: Floats
    calibrated_high: Floats
    floor: float
    floor_high: float

    @classmethod
    def of(
        cls, doubt: ArrayLike, wrong: ArrayLike, bins: int = BINS, equal_mass: bool = False, seed: int = 0
    ) -> Reliability:
        """From each answer's risk or uncertainty, and whether it is wrong. The bins depend on these alone.

        The interval is a bootstrap within each bin. Half a right and half a wrong answer join each bin before
        resampling, or a bin of three right answers would get an interval of no width.
        """
        doubt, wrong = np.asarray(doubt, dtype=float), np.asarray(wrong, dtype=bool)
        if doubt.ndim != 1 or doubt.shape != wrong.shape or not len(doubt):
            raise ValueError(f"Need one doubt and one outcome per answer, got shapes {doubt.shape} and {wrong.shape}.")
        if not ((doubt >= -1e-6) & (doubt <= 1 + 1e-6)).all():
            raise ValueError("Every risk or uncertainty must be a number from 0 to 1.")
        edges, rng = bin_edges(doubt, bins, equal_mass), np.random.default_rng(seed)
        bin_index = bin_of(doubt, edges)
        counts = np.bincount(bin_index)
        filled = np.flatnonzero(counts)
        count, stated, errors = counts[filled], *(np.bincount(bin_index, each)[filled] for each in (doubt, wrong))
        resampled = rng.binomial(count, (errors + 0.5) / (count + 1), (RESAMPLES, len(filled)))
        low, high = np.quantile(resampled / count, BAND, axis=0)
        simulated = _calibrated_errors(doubt, bin_index, np.random.default_rng([seed, 1]))
        calibrated_low, calibrated_high = np.quantile(simulated / count, BAND, axis=0)
        simulated_uce = np.abs(simulated - stated).sum(1) / len(doubt)
        return cls(
            edges=edges,
            bins=filled,
            count=count,
            doubt=stated / count,
            error=errors / count,
            low=low,
            high=high,
            calibrated_low=calibrated_low,
            calibrated_high=calibrated_high,
            floor=float(simulated_uce.mean()),
            floor_high=float(np.quantile(simulated_uce, 0.95)),
        )

    @property
    def uce(self) -> float:
        """The UCE over exactly the bins that are drawn."""
        return float(np.average(np.abs(self.error - self.doubt), weights=self.count))

    def summary(self) -> dict[str, float]:
        return {"posts": int(self.count.sum()), "uce": self.uce, "floor": self.floor, "floor_high": self.floor_high}

    def table(self) -> pd.DataFrame:
        """A row for each non-empty bin."""
        return pd.DataFrame(
            {
                "bin": self.bins + 1,
                "from": self.edges[self.bins],
                "to": self.edges[self.bins + 1],
                "posts": self.count,
                "mean_doubt": self.doubt,
                "share_wrong": self.error,
                "low": self.low,
                "high": self.high,
                "calibrated_low": self.calibrated_low,
                "calibrated_high": self.calibrated_high,
                "uce": self.uce,
                "floor": self.floor,
            }
        )
