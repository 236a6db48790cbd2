"""An outside model's answer as a figure, for any number of classes."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .chart import Area, Axis, Box, Chart, Line, Text, band
from .colours import GREY, class_colours, faded
from .simplex import CORNERS, X, Y, belief_bar, corner_names, opinion_numbers, ring, simplex_chart, triangle

Floats = NDArray[np.float64]

MOST_BARS = 8
MOST_DOTS = 600
LONGEST_NAME = 18


def _short(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}\u2026"


def answer_chart(
    title: str, classes: Sequence[str], probabilities: Floats, evidence: Floats | None, others: Floats, height: int
) -> Chart:
    """A triangle for three classes, a density for the evidence of two, and otherwise bars.

    Args:
        others: The model's probabilities for all posts, shape (posts, classes).
    """
    names = [_short(name) for name in classes]
    if len(classes) == len(CORNERS) and evidence is None:
        chart = _point_chart(title, names, probabilities, others, height)
    elif len(classes) == len(CORNERS) and evidence is not None:
        chart = simplex_chart(evidence.tolist(), title, height, names)
    elif len(classes) == 2 and evidence is not None:
        chart = _beta_chart(title, names, evidence, height)
    else:
        chart = _bar_chart(title, names, probabilities, height)
    if evidence is None:
        return replace(chart, numbers=pd.DataFrame({"class": classes, "probability": probabilities}))
    return replace(chart, numbers=opinion_numbers(evidence, classes))


def _point_chart(title: str, classes: Sequence[str], probabilities: Floats, others: Floats, height: int) -> Chart:
    """Probabilities are one point of the triangle. The dots around it are the model's answers to other posts."""
    others = others[~np.isnan(others[:, 0])]
    others = others[:: math.ceil(len(others) / MOST_DOTS)]
    layers: list[Line | Area | Box | Text] = [*triangle()]
    for code, colour in enumerate(class_colours(classes)):
        x, y = (others[others.argmax(1) == code] @ CORNERS).T
        layers.append(Line(x, y, faded(colour, 0.35), "circle", None, size=4))
    layers += [*ring(probabilities @ CORNERS), *corner_names(classes)]
    return Chart(title, X, Axis(-0.2, Y.high), layers, height, aspect=1, square=True)


def _beta_chart(title: str, classes: Sequence[str], evidence: Floats, height: int) -> Chart:
    """The Dirichlet of two classes is a density on the line between them. It is drawn to a fixed height."""
    total = evidence.sum()
    mean = (evidence[1] + 1) / (total + 2)
    spread = math.sqrt(mean * (1 - mean) / (total + 3))
    x = np.unique(np.concatenate([np.linspace(0, 1, 101), np.linspace(-6, 6, 121) * spread + mean]).clip(0, 1))
    log_density = np.log(np.stack([1 - x, x], 1).clip(1e-300)) @ evidence
    y = 0.8 * np.exp(log_density - log_density.max())
    colour = GREY if evidence[0] == evidence[1] else class_colours(classes)[int(evidence.argmax())]
    layers: list[Line | Area | Box | Text] = [
        band(x, np.zeros_like(y), y, faded(colour, 0.5)),
        Line([0.5, 0.5], [0, 0.85], faded(GREY, 0.4), width=1),
        Line([0, 1], [0, 0], width=1.5),
        *ring(np.array([mean, 0])),
        Text(0, -0.07, classes[0], 15, "right"),
        Text(1, -0.07, classes[1], 15, "left"),
        *belief_bar(evidence, classes),
    ]
    return Chart(title, X, Y, layers, height, aspect=0.85, square=True)


def _bar_chart(title: str, classes: Sequence[str], probabilities: Floats, height: int) -> Chart:
    """The likeliest classes first, and any beyond MOST_BARS as one."""
    order = np.argsort(-probabilities, kind="stable").tolist()
    shown, rest = (order, []) if len(order) <= MOST_BARS else (order[: MOST_BARS - 1], order[MOST_BARS - 1 :])
    colours = class_colours(classes)
    bars = [(classes[code], probabilities[code], colours[code]) for code in shown]
    if rest:
        bars.append((f"{len(rest):,} others", probabilities[rest].sum(), GREY))
    layers: list[Box | Text] = []
    for row, (name, share, colour) in enumerate(bars):
        layers.append(Box(0, share, -row - 0.35, -row + 0.35, colour, f"{name}: {share:.1%}"))
        layers.append(Text(share + 0.02, -row, f"{share:.0%}", 13, "right"))
    y = Axis(0.4 - len(bars), 0.6, ticks={-row: name for row, (name, _, _) in enumerate(bars)}, grid=False)
    return Chart(title, Axis.shares("Probability", 0, 1.2, 50), y, layers, min(height, 90 + 36 * len(bars)))
