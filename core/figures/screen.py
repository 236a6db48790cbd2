"""A chart as a plotly figure."""

import html
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike
from PIL import ImageColor

from .chart import Area, Axis, Box, Chart, Line, Text
from .colours import ACCENT

_POSITIONS = {"center": "middle center", "left": "middle left", "right": "middle right"}
_UNDIMMED = {"marker": {"opacity": 1}}


def _colour(colour: str) -> str:
    """Plotly does not read #RRGGBBAA."""
    red, green, blue, *alpha = ImageColor.getrgb(colour)
    return f"rgba({red},{green},{blue},{alpha[0] / 255:.3f})" if alpha else colour


def _plain(text: str) -> str:
    """Plotly reads some HTML in labels, links included."""
    return html.escape(text, quote=False).replace("\n", "<br>")


def _points(x: ArrayLike, y: ArrayLike) -> dict[str, Any]:
    x, y = (np.asarray(values, dtype=float).round(5).tolist() for values in (x, y))
    return {"type": "scatter", "x": x, "y": y, "hoverinfo": "skip", "showlegend": False}


def _line(line: Line) -> dict[str, Any]:
    parts = [name for name, style in (("lines", line.dash), ("markers", line.marker)) if style]
    return _points(line.x, line.y) | {
        "mode": "+".join(parts),
        "line": {"color": _colour(line.colour), "dash": line.dash or "solid", "width": line.width},
        "marker": {"color": _colour(line.colour), "symbol": line.marker or "circle", "size": line.size},
        "unselected": _UNDIMMED,
        "name": _plain(line.name or ""),
        "showlegend": line.name is not None,
    }


def _area(area: Area) -> dict[str, Any]:
    return _points(area.x, area.y) | {"mode": "none", "fill": "toself", "fillcolor": _colour(area.colour)}


def _boxes(boxes: list[Box]) -> dict[str, Any]:
    """As bars, which unlike shapes and heatmaps can be clicked anywhere."""
    return {
        "type": "bar",
        "x": [(box.left + box.right) / 2 for box in boxes],
        "width": [box.right - box.left for box in boxes],
        "base": [box.bottom for box in boxes],
        "y": [box.top - box.bottom for box in boxes],
        "marker": {
            "color": [_colour(box.colour) for box in boxes],
            "line": {"color": ACCENT, "width": [3 if box.chosen else 0 for box in boxes]},
        },
        "unselected": _UNDIMMED,
        "customdata": [[box.pick or ""] for box in boxes],
        "hovertext": [_plain(box.hover) for box in boxes],
        "hoverinfo": "text" if boxes[0].hover else "skip",
        "showlegend": False,
    }


def _texts(texts: list[Text]) -> dict[str, Any]:
    return _points([text.x for text in texts], [text.y for text in texts]) | {
        "mode": "text",
        "text": [_plain(text.text) for text in texts],
        "textposition": [_POSITIONS[text.side] for text in texts],
        "textfont": {"size": [text.size for text in texts]},
        "cliponaxis": False,
    }


def _axis(axis: Axis) -> dict[str, Any]:
    ticks = axis.ticks or {}
    return {
        "range": [axis.low, axis.high],
        "fixedrange": True,
        "visible": axis.ticks is not None,
        "title": {"text": _plain(axis.title), "standoff": 6},
        "tickvals": list(ticks),
        "ticktext": [_plain(text) for text in ticks.values()],
        "showgrid": axis.grid,
        "zeroline": False,
        "automargin": axis.has_names,
        "ticklabeloverflow": "allow" if axis.has_names else "hide past div",
    }


def _margins(chart: Chart, legend: bool) -> dict[str, int]:
    """In pixels. They are fixed, because fitting them makes plotly draw twice."""
    left, right = 0, 0
    if chart.y.ticks is not None:
        longest_tick = max(map(len, chart.y.ticks.values()), default=0)
        left, right = 14 + 7 * longest_tick + (20 if chart.y.title else 0), 14
    return {"l": left, "r": right, "t": 34 if legend else 4, "b": 4 if chart.x.ticks is None else 46}


def to_plotly(chart: Chart, ink: str | None = None) -> go.Figure:
    """`ink` is the colour of text."""
    boxes = [layer for layer in chart.layers if isinstance(layer, Box)]
    texts = [layer for layer in chart.layers if isinstance(layer, Text)]
    box_groups = [box for box in boxes if not box.hover], [box for box in boxes if box.hover]
    traces = [_boxes(group) for group in box_groups if group]
    for layer in chart.layers:
        if isinstance(layer, Line):
            traces.append(_line(layer))
        elif isinstance(layer, Area):
            traces.append(_area(layer))
    if texts:
        traces.append(_texts(texts))
    legend = any(trace["showlegend"] for trace in traces)
    layout = {
        "height": chart.height,
        "template": {},
        "margin": _margins(chart, legend),
        "xaxis": _axis(chart.x),
        "yaxis": _axis(chart.y) | ({"scaleanchor": "x"} if chart.square else {}),
        "barmode": "overlay",
        "dragmode": "pan",  # as Streamlit would set them, with a second draw
        "clickmode": "event+select" if any(box.pick for box in boxes) else "none",
        "hovermode": "closest",
        "showlegend": legend,
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yref": "container",  # anchored to the plot, it stays behind when a resize changes its rows
            "yanchor": "top",
            "itemclick": False,
            "font": {"size": 11},
            "itemdoubleclick": False,
        },
        "font": {"color": ink} if ink else {},
    }
    return go.Figure(traces, layout, _validate=False)  # validation would take longer than the rest of a redraw
