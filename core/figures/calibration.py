"""Figures of calibration and of robustness to noise."""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from ..data.noise import STRONGEST
from ..evaluation.metrics import QUADRANTS, Floats, Quadrants, selective_errors
from ..evaluation.reliability import Answers, Reliability
from .chart import Area, Axis, Box, Chart, Line, Text, band
from .colours import ACCENT, GREY, SERIES, faded, model_style, model_styles
from .counts import grid_chart

DOUBT_MEASURES = {"risk": "Risk", "uncertainty": "Uncertainty u"}
EPSILON = Axis(-0.3, STRONGEST + 0.3, "Noise strength \u03b5", {step: str(step) for step in range(0, STRONGEST + 1, 2)})
COUNTS = (-0.26, -0.1)  # the strip under a reliability diagram


def reliability_chart(
    title: str, results: Mapping[str, Reliability], edges: Floats, measure: str, prefix: str, chosen: str | None = None
) -> Chart:
    """Error rate against doubt per model, above the first model's bin counts. A click reports "prefix bin N"."""
    layers: list[Line | Area | Box | Text] = [Line([0, 1], [0, 1], dash="dot", width=1.5)]
    for name, result in results.items():
        colour, marker, dash = model_style(name)
        layers.append(band(result.doubt, result.low, result.high, faded(colour, 0.16)))
        layers.append(Line(result.doubt, result.error, colour, marker, dash, name, size=7))
    name, first = next(iter(results.items()))
    spans = list(pairwise(edges.tolist()))
    for i, index in enumerate(first.bins.tolist()):
        low, high = spans[index]
        count, pick = int(first.count[i]), f"{prefix} bin {index + 1}"
        top = COUNTS[0] + (COUNTS[1] - COUNTS[0]) * count / first.count.max()
        margin = (high - low) * 0.06
        hover = f"{name}, {low:.2f} to {high:.2f}\n{count:,} posts, {first.error[i]:.0%} wrong"
        layers.append(Box(low + margin, high - margin, COUNTS[0], top, faded(model_style(name)[0], 0.55)))
        layers.append(Box(low, high, COUNTS[0], 1.02, faded(GREY, 0), hover, pick, pick == chosen))
        if high - low > 0.045:
            layers.append(
                Text((low + high) / 2, top + 0.035, str(count) if count < 1000 else f"{count / 1000:.0f}k", 10)
            )
    y = Axis.shares("Share wrong", COUNTS[0] - 0.01, 1.03)
    reach = math.ceil(4 * max(edges[result.bins[-1] + 1] for result in results.values())) / 4
    return Chart(title, Axis.shares(DOUBT_MEASURES[measure], -0.01, reach + 0.01), y, layers, aspect=1.15)


def quadrant_chart(quadrants: Quadrants, title: str, chosen: str | None = None) -> Chart:
    rows, columns = ("", ["accurate", "inaccurate"]), ("", ["certain", "uncertain"])
    counts = np.array(quadrants.counts).reshape(2, 2)
    return grid_chart(title, counts, rows, columns, QUADRANTS, [ACCENT, GREY, GREY, ACCENT], chosen)


def coverage_chart(title: str, answers: Mapping[str, Answers], share: float) -> Chart:
    """The risk-coverage curve: the error rate when only the surest posts are answered."""
    layers, worst = [], 0.1
    for name, own in answers.items():
        rates = selective_errors(own.doubt, own.wrong)
        at = np.unique(np.linspace(len(rates) // 50, len(rates) - 1, 200).astype(int))
        colour, _, dash = model_style(name)
        layers.append(Line((at + 1) / len(rates), rates[at], colour, None, dash, name))
        worst = max(worst, rates[at].max())
    top = min(1.02, worst * 1.15)
    layers.append(Line([share, share], [0, top], dash="dot", width=1.5))
    y = Axis.shares("Share wrong", -0.005, top, 10 if top < 0.7 else 25)
    return Chart(title, Axis.shares("Share of posts answered, surest first", 0, 1.01, 20), y, layers, aspect=1.7)


def noise_chart(title: str, scores: pd.DataFrame, score: str) -> Chart:
    """The mean over seeds per model, in a band from the lowest seed to the highest."""
    by_strength = scores.dropna(subset=score).groupby(["model", "epsilon"], sort=False)[score]
    return spread_chart(title, by_strength.agg(["min", "mean", "max"]).reset_index(), title, score != "accuracy")


def spread_chart(title: str, scores: pd.DataFrame, measure: str, from_zero: bool = True) -> Chart:
    """Each `model`'s `mean` against `epsilon`, in a band from `min` to `max`."""
    layers: list[Line | Area] = []
    styles = model_styles(scores["model"])
    for name, own in scores.groupby("model", sort=False):
        own = own.sort_values("epsilon")
        colour, marker, dash = styles[str(name)]
        layers.append(band(own["epsilon"], own["min"], own["max"], faded(colour, 0.15)))
        layers.append(Line(own["epsilon"], own["mean"], colour, marker, dash, str(name)))
    low, high = (scores["min"].min() - 0.05, scores["max"].max() + 0.05) if len(scores) else (0, 1)
    low = 0 if from_zero else max(0, low)
    y = Axis.shares(measure, low - 0.005, min(1.01, high), 5 if high - low < 0.3 else 10)
    return Chart(title, EPSILON, y, layers, aspect=1.3)


def sweep_chart(title: str, predictions: pd.DataFrame, epsilon: int) -> Chart:
    """One post's u and risk at each epsilon from 0, with a line at the current one."""
    layers = [Line([epsilon, epsilon], [0, 1], dash="dot", width=1.5)]
    curves = {"risk": "risk", "text_uncertainty": "text u", "image_uncertainty": "picture u"}
    for (column, name), style in zip(curves.items(), SERIES, strict=False):
        values = predictions[column].reset_index(drop=True).dropna()
        if len(values):
            layers.append(Line(values.index, values, *style, name, size=6))
    return Chart(
        title, replace(EPSILON, title=f"{title}, \u03b5"), Axis.shares("", -0.02, 1.02, 50), layers, 230, aspect=1.8
    )
