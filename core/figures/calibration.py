"""Figures of accuracy against doubt, and of robustness to noise."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ..data.noise import STRONGEST
from ..evaluation.metrics import QUADRANTS, Quadrants, selective_errors
from ..evaluation.reliability import Answers
from .chart import Area, Axis, Chart, Line, band
from .colours import ACCENT, GREY, SERIES, faded, model_styles
from .counts import grid_chart

EPSILON = Axis(-0.3, STRONGEST + 0.3, "Noise strength \u03b5", {step: str(step) for step in range(0, STRONGEST + 1, 2)})


def quadrant_chart(quadrants: Quadrants, title: str, chosen: str | None = None) -> Chart:
    rows, columns = ("Answer", ["accurate", "inaccurate"]), ("Doubt", ["certain", "uncertain"])
    counts = np.array(quadrants.counts).reshape(2, 2)
    return grid_chart(title, counts, rows, columns, QUADRANTS, [ACCENT, GREY, GREY, ACCENT], chosen)


def coverage_chart(title: str, answers: Mapping[str, Answers], share: float) -> Chart:
    """The risk-coverage curve: the error rate when only the surest posts are answered."""
    layers, curves, worst, styles = [], [], 0.1, model_styles(answers)
    for name, own in answers.items():
        rates = selective_errors(own.doubt, own.wrong)
        at = np.union1d(np.linspace(len(rates) // 50, len(rates) - 1, 200).astype(int), own.surest(share)[0] - 1)
        colour, _, dash = styles[name]
        layers.append(Line((at + 1) / len(rates), rates[at], colour, None, dash, name))
        curve = {"model": name, "answered": at + 1, "coverage": (at + 1) / len(rates), "share_wrong": rates[at]}
        curves.append(pd.DataFrame(curve))
        worst = max(worst, rates[at].max())
    top = min(1.02, worst * 1.15)
    layers.append(Line([share, share], [0, top], dash="dot", width=1.5))
    y = Axis.shares("Share wrong", -0.005, top, 10 if top < 0.7 else 25)
    x = Axis.shares("Share of posts answered, surest first", 0, 1.01, 20)
    note = f"The dotted line marks the surest {share:.0%}."
    return Chart(title, x, y, layers, aspect=1.7, note=note, numbers=pd.concat(curves))


def noise_chart(title: str, scores: pd.DataFrame, score: str) -> Chart:
    """The mean over seeds per model, in a band from the lowest seed to the highest."""
    by_strength = scores.dropna(subset=score).groupby(["model", "epsilon"], sort=False)[score]
    chart = spread_chart(title, by_strength.agg(["min", "mean", "max"]).reset_index(), title, score != "accuracy")
    return replace(chart, note="A line is the mean over the seeds of noise, and its band spans them.")


def spread_chart(
    title: str,
    scores: pd.DataFrame,
    measure: str,
    from_zero: bool = True,
    published: Mapping[str, Mapping[int, float]] | None = None,
) -> Chart:
    """Each `model`'s `mean` against `epsilon`, in a band from `min` to `max`. `published` is by model and epsilon."""
    layers: list[Line | Area] = []
    published = published or {}
    styles, values = model_styles([*scores["model"], *published]), [*scores["min"], *scores["max"]]
    for name, own in scores.groupby("model", sort=False):
        own = own.sort_values("epsilon")
        colour, marker, dash = styles[str(name)]
        layers.append(band(own["epsilon"], own["min"], own["max"], faded(colour, 0.15)))
        layers.append(Line(own["epsilon"], own["mean"], colour, marker, "solid" if published else dash, str(name)))
    for name, figures in published.items():
        colour, marker, _ = styles[name]
        values += figures.values()
        layers.append(
            Line(list(figures), list(figures.values()), faded(colour, 0.7), marker, "dot", f"{name}, published", 1.5, 6)
        )
    low, high = (min(values) - 0.05, max(values) + 0.05) if values else (0, 1)
    low = 0 if from_zero else max(0, low)
    y = Axis.shares(measure, low - 0.005, min(1.01, high), 5 if high - low < 0.3 else 10)
    return Chart(title, EPSILON, y, layers, aspect=1.3, numbers=scores)


def sweep_chart(title: str, predictions: pd.DataFrame, epsilon: int) -> Chart:
    """One post's u and risk at each epsilon from 0, with a line at the current one."""
    layers = [Line([epsilon, epsilon], [0, 1], dash="dot", width=1.5)]
    curves = {"risk": "risk", "text_uncertainty": "text u", "image_uncertainty": "picture u"}
    for (column, name), style in zip(curves.items(), SERIES, strict=False):
        values = predictions[column].reset_index(drop=True).dropna()
        if len(values):
            layers.append(Line(values.index, values, *style, name, size=6))
    x, y = replace(EPSILON, title=f"{title}, \u03b5"), Axis.shares("", -0.02, 1.02, 50)
    numbers = predictions[list(curves)].reset_index(drop=True).reset_index(names="epsilon")
    return Chart(title, x, y, layers, 230, aspect=1.8, numbers=numbers)
