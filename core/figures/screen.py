"""A chart as a plotly figure."""

import html
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from .chart import Area, Axis, Box, Chart, Line, Text
from .colours import ACCENT, rgb

_POSITIONS = {"center": "middle center", "left": "middle left", "right": "middle right"}
_UNDIMMED = {"marker": {"opacity": 1}}


def _colour(colour: str) -> str:
    return colour if len(colour) == 7 else "rgba({},{},{},{:.3f})".format(*rgb(colour), int(colour[7:], 16) / 255)


def _plain(text: str) -> str:
    """Plotly reads some HTML in labels, links included."""
    return html.escape(text, quote=False).replace("\n", "<br>")


def _points(x: ArrayLike, y: ArrayLike) -> dict[str, Any]:
    x, y = (np.asarray(values, dtype=float).round(5).tolist() for values in (x, y))
    return {"type": "scatter", "x": x, "y": y, "hoverinfo": "skip", "showlegend": False}


def _line(line: Line) -> dict[str, Any]:
    return _points(line.x, line.y) | {
        "mode": "+".join(["lines"] * bool(line.dash) + ["markers"] * bool(line.marker)),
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
            "line": {"color": ACCENT, "width": [3 * box.chosen for box in boxes]},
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
        "automargin": False,
    }


def to_plotly(chart: Chart, ink: str | None = None) -> go.Figure:
    """`ink` is the colour of text. Margins are fixed, because fitting them makes plotly draw twice."""
    boxes = [layer for layer in chart.layers if isinstance(layer, Box)]
    texts = [layer for layer in chart.layers if isinstance(layer, Text)]
    traces = [_boxes(group) for hovers in (False, True) if (group := [b for b in boxes if bool(b.hover) == hovers])]
    traces += [
        _line(each) if isinstance(each, Line) else _area(each) for each in chart.layers if isinstance(each, Line | Area)
    ]
    traces += [_texts(texts)] if texts else []
    legend = any(trace["showlegend"] for trace in traces)
    longest_tick = max(map(len, (chart.y.ticks or {}).values()), default=0)
    left = 0 if chart.y.ticks is None else 14 + 7 * longest_tick + 20 * bool(chart.y.title)
    layout = {
        "height": chart.height,
        "template": {},
        "margin": {"l": left, "r": 14 * bool(left), "t": 30 * legend + 4, "b": 4 if chart.x.ticks is None else 46},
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
            "yanchor": "bottom",
            "itemclick": False,
            "font": {"size": 11},
            "itemdoubleclick": False,
        },
        "font": {"color": ink} if ink else {},
    }
    return go.Figure(traces, layout, _validate=False)  # validation would take longer than the rest of a redraw
