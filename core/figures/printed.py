"""A chart as a print-quality file."""

import base64
import io
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..data.posts import Post
from ..data.texts import as_displayed
from .chart import Area, Axis, Box, Chart, Line, Text
from .colours import ACCENT
from .fonts import use_fonts
from .wrapping import wrap

_MARKERS = {"circle": "o", "square": "s", "diamond": "D", "triangle-up": "^"}
_DASHES = {"solid": "-", "dash": "--", "dot": ":", "dashdot": "-.", None: ""}
_ALIGNMENT = {"center": "center", "left": "right", "right": "left"}
_POINTS_PER_PIXEL = 0.72
_PLAIN: dict[str, Any] = {"parse_math": False}


def draw_layer(axes: Axes, layer: Line | Area | Box | Text) -> None:
    if isinstance(layer, Line):
        axes.plot(
            layer.x,
            layer.y,
            color=layer.colour,
            linestyle=_DASHES[layer.dash],
            linewidth=layer.width * _POINTS_PER_PIXEL,
            marker=_MARKERS.get(layer.marker or "", ""),
            markersize=layer.size * _POINTS_PER_PIXEL,
            label=layer.name,
        )
    elif isinstance(layer, Area):
        axes.fill(layer.x, layer.y, facecolor=layer.colour, linewidth=0)
    elif isinstance(layer, Box):
        x, y = [layer.left, layer.right, layer.right, layer.left], [layer.bottom, layer.bottom, layer.top, layer.top]
        axes.fill(x, y, facecolor=layer.colour, edgecolor=ACCENT, linewidth=2 if layer.chosen else 0)
    else:
        size = layer.size * _POINTS_PER_PIXEL
        axes.text(layer.x, layer.y, layer.text, size=size, ha=_ALIGNMENT[layer.side], va="center", **_PLAIN)


def _set_axis(axes: Axes, name: str, axis: Axis) -> None:
    own, ticks = getattr(axes, f"{name}axis"), axis.ticks or {}
    own.set_ticks(list(ticks), list(ticks.values()), **_PLAIN)
    own.set_label_text(axis.title, **_PLAIN)
    own.grid(axis.grid and bool(ticks))
    own.set_tick_params(length=0, grid_color="0.9")
    axes.set(**{f"{name}lim": (axis.low, axis.high)})


def to_file(chart: Chart, file_format: str) -> bytes:
    """PNG at 300 dots per inch, or SVG or PDF."""
    height = chart.height / 90
    figure = Figure(figsize=(height * chart.aspect, height))
    axes = figure.add_subplot(frame_on=False, axisbelow=True, aspect="equal" if chart.square else "auto")
    for layer in chart.layers:
        draw_layer(axes, layer)
    _set_axis(axes, "x", chart.x)
    _set_axis(axes, "y", chart.y)
    named = bool(axes.get_legend_handles_labels()[1])
    axes.set_title(chart.title, size=11, pad=26 if named else 10, **_PLAIN)
    if named:
        for text in axes.legend(frameon=False, ncols=4, loc="lower left", bbox_to_anchor=(0, 0.98)).get_texts():
            text.set_parse_math(False)
    return _saved(figure, file_format)


def cases_to_file(title: str, cases: Sequence[tuple[Post, str]], file_format: str) -> bytes:
    """One row per post: its picture, its text and a remark."""
    figure = Figure(figsize=(7, 1.5 * max(1, len(cases))))
    figure.suptitle(title, size=11, **_PLAIN)
    for row, (post, remark) in enumerate(cases):
        picture = figure.add_subplot(len(cases), 3, 3 * row + 1)
        words = figure.add_subplot(len(cases), 3, (3 * row + 2, 3 * row + 3))
        if post.image:
            picture.imshow(post.image.open())
        text = "\n".join(wrap(as_displayed(post.text), width=280, size=9, most_lines=3))
        words.text(0, 0.5, f"{text}\n\n{remark}", size=9, va="center", **_PLAIN)
        picture.set_axis_off()
        words.set_axis_off()
    return _saved(figure, file_format)


def _saved(figure: Figure, file_format: str) -> bytes:
    use_fonts(figure).savefig(buffer := io.BytesIO(), format=file_format, dpi=300, bbox_inches="tight")
    return buffer.getvalue()


def data_uri(data: bytes, kind: str) -> str:
    """A picture of the MIME subtype `kind` as a URI, for HTML that needs no other file."""
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
