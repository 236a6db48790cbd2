"""The reliability diagram, and each model's UCE beside the least that as many posts can show."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..evaluation.metrics import percent
from ..evaluation.reliability import Reliability
from .chart import Area, Axis, Box, Chart, Line, Text, band, swatch
from .colours import GREY, Style, faded, model_styles

DOUBT_MEASURES = {"risk": "Risk", "uncertainty": "Uncertainty u"}
COUNTS = (-0.2, -0.08)  # the strip under a reliability diagram
FEWEST_JOINED = 5  # posts in a bin whose point the curve goes through
CHANCE = faded(GREY, 0.22)


def reading(models: int) -> str:
    """How to read a diagram of so many models."""
    whose = " The band and the counts are the first model's." if models > 1 else ""
    return (
        "Above the dotted line, a model is wrong more often than it says. Whiskers are 95% bootstrap intervals, and "
        f"the bars below count the posts. A bin of fewer than {FEWEST_JOINED} is a pale point. "
        "The floor is the UCE that a perfectly calibrated model would get by chance "
        f"on as many posts, and the grey band is where its points would fall 95% of the time.{whose}"
    )


def _is_joined(result: Reliability) -> NDArray[np.bool_]:
    """A bin of one post is 0% or 100% wrong, and would make the curve lurch."""
    return np.asarray(result.count >= min(FEWEST_JOINED, int(result.count.max())))


def _curve(name: str, result: Reliability, style: Style) -> list[Line]:
    (colour, marker, dash), joined = style, _is_joined(result)
    doubt, gaps = result.doubt[joined], np.full(joined.sum(), np.nan)
    x, y = np.stack([doubt, doubt, gaps], 1), np.stack([result.low[joined], result.high[joined], gaps], 1)
    legend = f"{name}: UCE {percent(result.uce)}, floor {percent(result.floor)}"
    return [
        Line(x.ravel(), y.ravel(), faded(colour, 0.5), width=1.2),
        Line(result.doubt[~joined], result.error[~joined], faded(colour, 0.5), marker, None, size=6),
        Line(doubt, result.error[joined], colour, marker, dash, legend),
    ]


def _counts(
    name: str, result: Reliability, colour: str, reach: float, prefix: str, chosen: str | None
) -> list[Box | Text]:
    """A bar for each bin's posts, and over each bin a clear box to click on."""
    layers: list[Box | Text] = []
    for index, count, error in zip(result.bins.tolist(), result.count.tolist(), result.error, strict=True):
        low, high = result.edges[index], min(result.edges[index + 1], reach)
        top = COUNTS[0] + (COUNTS[1] - COUNTS[0]) * count / result.count.max()
        margin, pick = (high - low) * 0.06, f"{prefix} bin {index + 1}"
        hover = f"{name}, {low:.2f} to {result.edges[index + 1]:.2f}\n{count:,} posts, {error:.0%} wrong"
        layers.append(Box(low + margin, high - margin, COUNTS[0], top, faded(colour, 0.55)))
        layers.append(Box(low, high, COUNTS[0], 1.02, faded(GREY, 0), hover, pick, pick == chosen))
        if high - low > 0.045 * reach:
            layers.append(
                Text((low + high) / 2, top + 0.028, f"{count / 1000:.0f}k" if count > 9999 else str(count), 11)
            )
    return layers


def reliability_chart(
    title: str, results: Mapping[str, Reliability], measure: str = "risk", prefix: str = "", chosen: str | None = None
) -> Chart:
    """Error rate against doubt per model, above the first model's bin counts. A click reports "prefix bin N"."""
    styles, (first_name, first) = model_styles(results), next(iter(results.items()))
    reach = min(1, math.ceil(10 * max(result.doubt[-1] for result in results.values()) + 0.4) / 10)
    joined = _is_joined(first)
    layers: list[Line | Area | Box | Text] = [
        band(first.doubt[joined], first.calibrated_low[joined], first.calibrated_high[joined], CHANCE),
        Line([0, 1], [0, 1], dash="dot", width=1.5),
    ]
    for name, result in results.items():
        layers += _curve(name, result, styles[name])
    layers.append(swatch("perfectly calibrated, 95%", faded(GREY, 0.35)))
    layers += _counts(first_name, first, styles[first_name][0], reach, prefix, chosen)
    x = Axis.shares(DOUBT_MEASURES[measure], -0.01 * reach, 1.01 * reach, 10 if reach < 0.8 else 20)
    y = Axis.shares("Share wrong", COUNTS[0] - 0.01, 1.03)
    numbers = pd.concat({name: result.table() for name, result in results.items()}, names=["model"])
    return Chart(title, x, y, layers, 440, 1.25, note=reading(len(results)), numbers=numbers.reset_index("model"))


def floor_chart(title: str, results: Mapping[str, Reliability]) -> Chart:
    """A row per model: its UCE as a marker, over a bar as long as its floor that fades out where chance ends."""
    styles = model_styles(results)
    layers: list[Line | Box | Text] = [swatch("floor", faded(GREY, 0.6)), swatch("within chance, 95%", CHANCE)]
    for row, (name, result) in enumerate(results.items()):
        colour, marker, _ = styles[name]
        hover = f"floor {percent(result.floor)}, and under {percent(result.floor_high)} 95% of the time"
        layers += [
            Box(0, result.floor, -row - 0.32, -row, faded(GREY, 0.6), hover),
            Box(result.floor, result.floor_high, -row - 0.32, -row, CHANCE, hover),
            Line([result.uce], [-row - 0.16], colour, marker, None, size=12),
            Text(0, 0.28 - row, f"{name}: {percent(result.uce)}", 13, "right"),
        ]
    reach = 1.08 * max(0.02, *(max(result.uce, result.floor_high) for result in results.values()))
    x = Axis.fitting_shares("", 0, reach, most_ticks=6)
    numbers = pd.DataFrame([{"model": name, **result.summary()} for name, result in results.items()])
    note = "A marker is a model's UCE. The floor is what a perfectly calibrated model would get on as many posts."
    height = 84 + 36 * len(results)
    y = Axis(0.55 - len(results), 0.55)
    return Chart(title, x, y, layers, height, 440 / height, note=note, numbers=numbers)
