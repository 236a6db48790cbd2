"""A chart as a print-quality file."""

import base64
import io
from collections.abc import Sequence
from typing import Any, cast

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox

from ..data.posts import Post
from ..data.texts import as_displayed
from .chart import Area, Axis, Box, Chart, Line, Text
from .fonts import drawable, font_for, use_fonts
from .wrapping import width_of, wrap

_MARKERS = {"circle": "o", "square": "s", "diamond": "D", "triangle-up": "^", "triangle-down": "v"}
_MARKERS |= {"cross": "P", "x": "X", "star": "*", "pentagon": "p", "hexagon": "h"}
_DASHES = {"solid": "-", "dash": "--", "dot": ":", "dashdot": "-.", None: ""}
_ALIGNMENT = {"center": "center", "left": "right", "right": "left"}
_POINTS_PER_PIXEL = 0.72
_LEGEND_SIZE, _NOTE_SIZE, _TITLE_SIZE = 9, 7.5, 11
_LEGEND_HANDLE = 45  # points that an entry takes besides its name
_LEVEL_LETTERS = 36  # names below an axis that have more than this in all are slanted
_NARROWEST_TEXT = 260  # points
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
            markeredgewidth=0,
        )
    elif isinstance(layer, Area):
        axes.fill(layer.x, layer.y, facecolor=layer.colour, linewidth=0)
    elif isinstance(layer, Box):
        x, y = [layer.left, layer.right, layer.right, layer.left], [layer.bottom, layer.bottom, layer.top, layer.top]
        axes.fill(x, y, facecolor=layer.colour, linewidth=0)  # what was clicked is no part of a printed figure
    else:
        size = layer.size * _POINTS_PER_PIXEL
        axes.text(layer.x, layer.y, layer.text, size=size, ha=_ALIGNMENT[layer.side], va="center", **_PLAIN)


def _set_axis(axes: Axes, name: str, axis: Axis) -> None:
    own, ticks = getattr(axes, f"{name}axis"), axis.ticks or {}
    own.set_ticks(list(ticks), list(ticks.values()), **_PLAIN)
    if name == "x" and axis.has_names and sum(map(len, ticks.values())) > _LEVEL_LETTERS:
        own.set_tick_params(labelrotation=40, labelrotation_mode="xtick")
    own.set_label_text(axis.title, **_PLAIN)
    own.grid(axis.grid and bool(ticks))
    own.set_tick_params(length=0, grid_color="0.9")
    axes.set(**{f"{name}lim": (axis.low, axis.high)})


def _draw_chart(axes: Axes, chart: Chart) -> list[tuple[Line2D, str]]:
    """Its layers and its axes. Returns the entries for a legend."""
    axes.set(frame_on=False, axisbelow=True, aspect="equal" if chart.square else "auto")
    earlier = len(axes.lines)
    for layer in chart.layers:
        draw_layer(axes, layer)
    _set_axis(axes, "x", chart.x)
    _set_axis(axes, "y", chart.y)
    names = [layer.name for layer in chart.layers if isinstance(layer, Line)]
    return [(line, name) for line, name in zip(list(axes.lines)[earlier:], names, strict=True) if name]


def draw_on(axes: Axes, chart: Chart) -> Axes:
    """As one panel of the caller's figure, whose other parts are left alone. The legend lies inside it."""
    if entries := _draw_chart(axes, chart):
        axes.legend(*zip(*entries, strict=True), loc="upper left", fontsize=_LEGEND_SIZE, edgecolor="none")
    if chart.title:
        axes.set_title(chart.title, size=_TITLE_SIZE)
    return use_fonts(axes)


def to_file(chart: Chart, file_format: str) -> bytes:
    """PNG at 300 dots per inch, or SVG or PDF."""
    height = chart.height / 90
    figure = Figure(figsize=(height * chart.aspect, height))
    axes = figure.add_subplot()
    _add_legend(figure, axes, _draw_chart(axes, chart))
    _add_title_and_note(figure, axes, chart)
    return _saved(figure, file_format)


def _add_legend(figure: Figure, axes: Axes, entries: list[tuple[Line2D, str]]) -> None:
    """Above the axes, in as many columns as fit. Left to itself, matplotlib would drop a name like "_mine"."""
    if not entries:
        return
    lines, names = zip(*entries, strict=True)
    widest = max(width_of(drawable(name), font_for(drawable(name), _LEGEND_SIZE)) for name in names)
    columns = max(1, int(72 * figure.get_figwidth() / (widest + _LEGEND_HANDLE)))
    options: dict[str, Any] = {"loc": "lower left", "bbox_to_anchor": (0, 1), "borderaxespad": 0.2, "borderpad": 0}
    axes.legend(lines, names, frameon=False, ncols=columns, fontsize=_LEGEND_SIZE, **options)


def _add_title_and_note(figure: Figure, axes: Axes, chart: Chart) -> None:
    """Above and below everything else, and no wider than that."""
    use_fonts(figure)  # they decide how much room the ticks and the legend take
    extent = cast(Bbox, axes.get_tightbbox()).transformed(figure.transFigure.inverted())
    width = max(_NARROWEST_TEXT, 72 * figure.get_figwidth() * extent.width)
    middle, gap = (extent.x0 + extent.x1) / 2, 0.1 / figure.get_figheight()
    if chart.title:
        title = "\n".join(wrap(chart.title, width, _TITLE_SIZE, most_lines=3))
        figure.text(middle, extent.y1 + gap, title, size=_TITLE_SIZE, ha="center", va="bottom")
    if chart.note:
        note = "\n".join(wrap(chart.note, width, _NOTE_SIZE, most_lines=40))
        left = middle - width / 2 / (72 * figure.get_figwidth())
        figure.text(left, extent.y0 - gap, note, size=_NOTE_SIZE, color="0.25", va="top")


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
