"""An opinion as a figure: its Dirichlet density on a triangle, above one bar of belief and uncertainty."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..inference.prediction import ModalityOpinion
from ..words import LABELS
from .chart import Area, Axis, Box, Chart, Line, Text
from .colours import GREY, class_colours, faded

Floats = NDArray[np.float64]

CORNERS = np.array([[0, 0], [0.5, math.sqrt(3) / 2], [1, 0]])
LEVELS = np.array([0.04, 0.18, 0.38, 0.6, 0.8, 0.94])  # shares of the peak density
RAYS = 120
NEEDLE = 0.07  # a density narrower than this is also shown magnified
LENS, LENS_RADIUS = np.array([0.9, 0.66]), 0.15
BAR = (-0.27, -0.17)
X, Y = Axis(-0.06, 1.06), Axis(-0.4, 0.99)

_TO_WEIGHTS = np.linalg.inv(np.column_stack([CORNERS, np.ones(3)]))


def _mode(evidence: Floats) -> Floats:
    mode: Floats = (evidence + 1e-12) / (evidence + 1e-12).sum()
    return mode


def contours(evidence: Floats) -> Floats:
    """Where the density falls to each of LEVELS: shape (levels, rays, 2).

    With alpha >= 1 the density is log-concave, so it only falls along any ray from its mode. Bisection on rays
    then gives exact outlines at any sharpness, where a grid would miss a needle.
    """
    mode = _mode(evidence)
    towards_corners = np.arctan2(*(CORNERS - mode @ CORNERS).T[::-1])
    angles = np.sort(np.concatenate([np.linspace(-np.pi, np.pi, RAYS, endpoint=False), towards_corners]))
    steps = np.column_stack([np.cos(angles), np.sin(angles), np.zeros_like(angles)]) @ _TO_WEIGHTS
    to_edge = np.where(steps < -1e-9, mode / -steps.clip(None, -1e-9), np.inf).min(1)
    inside, outside = np.zeros((len(LEVELS), len(angles))), np.tile(to_edge, (len(LEVELS), 1))
    for _ in range(26):
        middle = (inside + outside) / 2
        fall = np.log((mode + middle[..., None] * steps).clip(1e-300) / mode) @ evidence
        above = fall >= np.log(LEVELS)[:, None]
        inside, outside = np.where(above, middle, inside), np.where(above, outside, middle)
    outlines: Floats = (mode + inside[..., None] * steps) @ CORNERS
    return outlines


def _peak(evidence: Floats) -> float:
    """The density at the mode, as a multiple of the flat density."""
    log_normaliser = math.lgamma(evidence.sum() + 3) - sum(math.lgamma(value + 1) for value in evidence)
    return math.exp(log_normaliser + evidence @ np.log(_mode(evidence))) / 2


def _lens(outlines: Floats, mean: Floats, colour: str) -> list[Line | Area | Text]:
    centre = (outlines[0].max(0) + outlines[0].min(0)) / 2
    zoom = 0.8 * LENS_RADIUS / np.linalg.norm(outlines[0] - centre, axis=1).max()
    turn = np.linspace(0, 2 * np.pi, 49)
    rim = LENS + LENS_RADIUS * np.column_stack([np.cos(turn), np.sin(turn)])
    nearest = rim[np.linalg.norm(rim - mean, axis=1).argmin()]
    return [
        *(Area.within(LENS + zoom * (outline - centre), colour) for outline in outlines),
        Line.through(rim),
        Line.through(np.stack([mean, nearest]), dash="dot"),
        Text(LENS[0], LENS[1] + LENS_RADIUS + 0.05, f"\u00d7{float(f'{zoom:.2g}'):,.0f}", 13),
    ]


def belief_bar(evidence: Floats, classes: Sequence[str], text_size: int = 15) -> list[Box | Text]:
    masses = np.append(evidence, len(classes)) / (evidence.sum() + len(classes))
    names = [f"belief in {label}" for label in classes] + ["doubt, or uncertainty u"]
    colours = [*class_colours(classes), faded(GREY, 0.45)]
    boxes = [
        Box(end - mass, end, *BAR, colour, f"{name}: {mass:.2f}")
        for end, mass, name, colour in zip(masses.cumsum(), masses, names, colours, strict=True)
        if mass > 0  # or plotly draws a hairline
    ]
    below, doubt = BAR[0] - 0.07, masses[-1]
    return [
        *boxes,
        Text(0, below, f"belief {1 - doubt:.0%}", text_size, "right"),
        Text(1, below, f"doubt {doubt:.0%} (u)" if doubt >= 0.01 else f"doubt {doubt:.2%} (u)", text_size, "left"),
    ]


def triangle() -> list[Line]:
    """Its sides, and the borders where two classes are equally likely."""
    borders, centre = [(CORNERS[i] + CORNERS[i - 1]) / 2 for i in range(3)], CORNERS.mean(0)
    return [
        Line.through(np.stack([borders[0], centre, borders[1], centre, borders[2]]), faded(GREY, 0.4)),
        Line.through(CORNERS[[0, 1, 2, 0]], width=1.5),
    ]


def ring(point: Floats) -> list[Line]:
    return [
        Line([point[0]], [point[1]], "#FFFFFF", "circle", None, size=13),
        Line([point[0]], [point[1]], "#1B1B22", "circle", None, size=8),
    ]


def corner_names(classes: Sequence[str], text_size: int = 15) -> list[Text]:
    return [
        Text(0, -0.07, classes[0], text_size, "right"),
        Text(0.5, CORNERS[1, 1] + 0.06, classes[1], text_size),
        Text(1, -0.07, classes[2], text_size, "left"),
    ]


def opinion_numbers(evidence: Floats, classes: Sequence[str]) -> pd.DataFrame:
    strength = evidence.sum() + len(evidence)
    shares: dict[str, Floats | int] = {"belief": evidence, "probability": evidence + 1, "uncertainty": len(evidence)}
    return pd.DataFrame(
        {"class": classes, "evidence": evidence, **{name: own / strength for name, own in shares.items()}}
    )


def simplex_chart(
    evidence: Sequence[float], title: str, height: int = 330, classes: Sequence[str] = LABELS, text_size: int = 15
) -> Chart:
    """The shading is paler the flatter the density is. A ring marks the mean."""
    amounts = np.array(evidence, dtype=float)
    outlines, mean = contours(amounts), (amounts + 1) / (amounts + 1).sum() @ CORNERS
    lean = ModalityOpinion.of(amounts.tolist()).lean
    hue = class_colours(classes)[LABELS.index(lean)] if lean else GREY
    darkest = 0.95 - 0.77 / _peak(amounts) ** 0.8
    colour = faded(hue, 1 - (1 - darkest) ** (1 / len(LEVELS)))
    layers: list[Line | Area | Box | Text] = [Area.within(outline, colour) for outline in outlines]
    layers += triangle()
    if lean:  # from afar, a sharp opinion is a speck in an empty triangle
        layers.append(Line.through(CORNERS[[0, 1, 2, 0, 1]], hue, width=3))
    if np.ptp(outlines[0], axis=0).max() < NEEDLE:
        layers += _lens(outlines, mean, colour)
    layers += [*ring(mean), *corner_names(classes, text_size), *belief_bar(amounts, classes, text_size)]
    return Chart(title, X, Y, layers, height, aspect=0.85, square=True, numbers=opinion_numbers(amounts, classes))
