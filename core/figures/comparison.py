"""Figures that compare methods, and the curves of one training."""

from collections.abc import Mapping

import numpy as np

from ..evaluation.intervals import Estimate
from ..training.checkpoints import Curve
from .chart import Axis, Chart, Line, Text
from .colours import ACCENT, GREY, faded

CURVES = {"loss": "Training loss", "dev_accuracy": "Dev accuracy", "dev_uce": "Dev UCE of u"}
ROW = 21  # pixels


def _shares(title: str, low: float, high: float, pad: float = 0.02) -> Axis:
    """An axis in percent, with the finest step that gives at most eight ticks."""
    span = high - low + 2 * pad
    step = next((step for step in (1, 2, 5, 10) if span < step * 0.08), 25)
    return Axis.shares(title, low - pad, high + pad, step)


def interval_chart(title: str, scores: Mapping[str, Estimate], published: Mapping[str, float], measure: str) -> Chart:
    """One row per method: its score with the interval, and a diamond at the published one."""
    layers, rows = [], {name: -row for row, name in enumerate(scores)}
    ends = [own.value + side * own.margin for own in scores.values() for side in (-1, 1)]
    for row, span in zip(rows.values(), np.reshape(ends, (-1, 2)), strict=True):
        layers.append(Line(span, [row, row], faded(ACCENT, 0.55)))
    layers.append(Line([own.value for own in scores.values()], list(rows.values()), ACCENT, "circle", None, "here"))
    if paper := {name: value for name, value in published.items() if name in rows}:
        layers.append(Line(list(paper.values()), [rows[name] for name in paper], GREY, "diamond", None, "published"))
    y = Axis(0.4 - len(rows), 0.6, "", {row: name for name, row in rows.items()}, grid=False)
    x = _shares(measure, min([*ends, *paper.values()]), max([*ends, *paper.values()]))
    return Chart(title, x, y, layers, 90 + ROW * max(4, len(rows)), aspect=1.1)


def trade_off_chart(title: str, points: Mapping[str, tuple[float, float]], measure: str) -> Chart:
    """Each method's (UCE, accuracy). Names that would collide move down, and keep a thread to their point."""
    x, y = np.transpose(list(points.values()))
    across = _shares(measure, x.min(), x.max() + 0.25 * np.ptp(x))
    up = _shares("Accuracy", y.min() - 0.01, y.max(), 0.015)
    width, height = across.high - across.low, up.high - up.low
    layers: list[Line | Text] = [Line(x, y, ACCENT, "circle", None)]
    placed: list[tuple[float, float]] = []
    for name, (own_x, own_y) in sorted(points.items(), key=lambda item: -item[1][1]):
        level = own_y
        while any(abs(own_x - a) < 0.15 * width and abs(level - b) < 0.03 * height for a, b in placed):
            level -= 0.008 * height
        placed.append((own_x, level))
        layers += [Line([own_x, own_x + 0.018 * width], [own_y, level], faded(GREY, 0.6), width=1)]
        layers += [Text(own_x + 0.02 * width, level, name, 12, "right")]
    return Chart(title, across, _shares("Accuracy", min(b for _, b in placed), y.max(), 0.015), layers, 470, aspect=1.6)


def curve_chart(curve: Curve, score: str, epochs: int) -> Chart:
    values = np.array([epoch[score] for epoch in curve], dtype=float)
    low, high = (values.min(), values.max()) if len(values) else (0, 1)
    if score == "loss":
        top = max(high * 1.1, 1e-3)
        magnitude = 10 ** np.floor(np.log10(top / 5))
        step = min(unit * magnitude for unit in (1, 2, 5, 10) if unit * magnitude >= top / 5)  # at most five ticks
        y = Axis(0, top, "", {float(tick): f"{tick:g}" for tick in np.arange(0, top, step)})
    else:
        y = _shares("", low, high, 0.03)
    x = Axis(0.5, epochs + 0.5, "Epoch", {n: str(n) for n in range(1, epochs + 1) if n % (1 + epochs // 8) == 0})
    return Chart(CURVES[score], x, y, [Line(np.arange(len(values)) + 1, values, ACCENT, "circle", size=5)], 250)
