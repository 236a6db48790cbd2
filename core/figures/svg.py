"""A square chart as SVG, for pages too light to load plotly. Its text takes the colour of the page around it."""

import html

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .chart import Area, Box, Chart, Line, Text

_ANCHORS = {"center": "middle", "right": "start", "left": "end"}
_DASHES = {"dot": "2 3", "dash": "7 4", "dashdot": "7 3 2 3"}


def in_pixels(chart: Chart, x: ArrayLike, y: ArrayLike) -> NDArray[np.float64]:
    """Where points of `chart` lie in its SVG, shape (points, 2)."""
    from_corner = np.column_stack([np.asarray(x, float) - chart.x.low, chart.y.high - np.asarray(y, float)])
    pixels: NDArray[np.float64] = from_corner * chart.height / (chart.y.high - chart.y.low)
    return pixels.round(1)


def _points(chart: Chart, layer: Line | Area) -> str:
    return " ".join(f"{x:g},{y:g}" for x, y in in_pixels(chart, layer.x, layer.y).tolist())


def _line(chart: Chart, line: Line) -> str:
    """Every marker is drawn as a circle."""
    parts = []
    if line.dash:
        style = f'stroke="{line.colour}" stroke-width="{line.width}" stroke-dasharray="{_DASHES.get(line.dash, 0)}"'
        parts.append(f'<polyline points="{_points(chart, line)}" fill="none" {style}/>')
    if line.marker:
        centres = in_pixels(chart, line.x, line.y).tolist()
        parts += [f'<circle cx="{x:g}" cy="{y:g}" r="{line.size / 2:g}" fill="{line.colour}"/>' for x, y in centres]
    return "".join(parts)


def _shape(chart: Chart, layer: Line | Area | Box | Text) -> str:
    if isinstance(layer, Line):
        return _line(chart, layer)
    if isinstance(layer, Box):
        x, y = [layer.left, layer.right, layer.right, layer.left], [layer.bottom, layer.bottom, layer.top, layer.top]
        return _shape(chart, Area(x, y, layer.colour))
    if isinstance(layer, Area):
        return f'<polygon points="{_points(chart, layer)}" fill="{layer.colour}"/>'
    left, top = in_pixels(chart, [layer.x], [layer.y])[0]
    style = f'font-size="{layer.size}" text-anchor="{_ANCHORS[layer.side]}" dominant-baseline="central"'
    return f'<text x="{left:g}" y="{top:g}" fill="currentColor" {style}>{html.escape(layer.text)}</text>'


def to_svg(chart: Chart) -> str:
    """It has no size of its own, and draws no axes."""
    width, height = in_pixels(chart, [chart.x.high], [chart.y.low])[0]
    shapes = "".join(_shape(chart, layer) for layer in chart.layers)
    return f'<svg viewBox="0 0 {width:g} {height:g}" role="img" aria-label="{html.escape(chart.title)}">{shapes}</svg>'
