"""Figures that compare methods, and the curves of one training."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from ..evaluation.intervals import Estimate
from ..training.checkpoints import Curve
from .chart import Axis, Chart, Line, Text
from .colours import ACCENT, GREY, SERIES, faded, model_styles

CURVES = {"loss": "Training loss", "dev_accuracy": "Dev accuracy", "dev_uce": "Dev UCE of u"}
LONGEST_NAME = 28
ROW = 17  # pixels


def _shares(title: str, low: float, high: float, pad: float = 0.02) -> Axis:
    return Axis.fitting_shares(title, low - pad, high + pad)


def _colours(names: Collection[str], own: Collection[str]) -> dict[str, str]:
    """Beside models in their `own` colours, the rest are grey."""
    styles = model_styles(own)
    return {name: styles[name][0] if name in own else GREY if own else ACCENT for name in names}


def _markers(points: Mapping[str, tuple[float, float]], own: Collection[str], rest: str | None) -> list[Line]:
    """Each of the `own` models in its style, and the others together under the name `rest`."""
    styles = model_styles(own)
    lines = [Line([x], [y], *styles[name][:2], None, name, size=11) for name, (x, y) in points.items() if name in own]
    if others := [point for name, point in points.items() if name not in own]:
        x, y = np.transpose(others)
        lines.append(Line(x, y, GREY if own else ACCENT, "circle", None, rest))
    return lines


def interval_chart(
    measure: str,
    scores: Mapping[str, Estimate],
    published: Mapping[str, float],
    marks: Mapping[str, str],
    own: Collection[str] = (),
) -> Chart:
    """One row per method, in the order given: its score with the interval, and a diamond at the published one.

    Args:
        marks: What follows a method's name.
    """
    rows, colours = {name: -row for row, name in enumerate(scores)}, _colours(scores, own)
    spans = {name: np.clip([each.value - each.margin, each.value + each.margin], 0, 1) for name, each in scores.items()}
    layers: list[Line | Text] = [
        Line(spans[name], [row, row], faded(colours[name], 0.55)) for name, row in rows.items()
    ]
    points = {name: (scores[name].value, float(row)) for name, row in rows.items()}
    layers += _markers(points, own, "baselines" if own else "here, with its 95% interval")
    if published:
        layers.append(
            Line(list(published.values()), [rows[name] for name in published], GREY, "diamond", None, "published")
        )
    ends = [*np.concatenate(list(spans.values())), *published.values()]
    low, high = min(ends) - 0.01, max(ends) + 0.01
    edge = high + 0.09 * (high - low)  # of a column for the values
    layers += [Text(edge, row, f"{100 * scores[name].value:.1f}", 12, "left") for name, row in rows.items()]
    ticks = {float(row): _cut(name) + marks.get(name, "") for name, row in rows.items()}
    y = Axis(0.4 - len(rows), 0.6, "", ticks, grid=False, has_names=bool(own))
    x = replace(Axis.fitting_shares(measure, low, high), high=edge + 0.001)
    height = 90 + max(ROW * len(rows), min(240, 2 * ROW * len(rows)), 80)
    return Chart(measure, x, y, layers, height, aspect=480 / height)


def _cut(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 9]}\u2026{name[-8:]}"


def trade_off_chart(
    title: str, points: Mapping[str, tuple[float, float]], measure: str, own: Collection[str] = ()
) -> Chart:
    """Each method's (UCE, accuracy). Names that would collide move down, and keep a thread to their point."""
    x, y = np.transpose(list(points.values()))
    across = _shares(measure, x.min(), x.max() + 0.25 * np.ptp(x))
    up = _shares("Accuracy", y.min() - 0.01, y.max(), 0.015)
    width, height = across.high - across.low, up.high - up.low
    layers: list[Line | Text] = [*_markers(points, own, "other methods" if own else None)]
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
    return curves_chart({"": curve}, score, epochs)


def curves_chart(curves: Mapping[str, Curve], score: str, epochs: int) -> Chart:
    """One of CURVES after each epoch, by method."""
    layers, styles = [], model_styles(curves) | {"": SERIES[0]}
    for name, curve in curves.items():
        own = np.array([epoch[score] for epoch in curve], dtype=float)
        layers.append(Line(np.arange(len(own)) + 1, own, *styles[name], name or None, size=5))
    values = np.concatenate([line.y for line in layers])
    values = values[~np.isnan(values)]
    low, high = (values.min(), values.max()) if len(values) else (0, 1)
    if score == "loss":
        top = max(high * 1.1, 1e-3)
        magnitude = 10 ** np.floor(np.log10(top / 5))
        step = min(unit * magnitude for unit in (1, 2, 5, 10) if unit * magnitude >= top / 5)  # at most five ticks
        y = Axis(0, top, "", {float(tick): f"{tick:g}" for tick in np.arange(0, top, step)})
    else:
        y = _shares("", low, high, 0.03)
    x = Axis(0.5, epochs + 0.5, "Epoch", {n: str(n) for n in range(1, epochs + 1) if n % (1 + epochs // 8) == 0})
    return Chart(CURVES[score], x, y, layers, 250)
