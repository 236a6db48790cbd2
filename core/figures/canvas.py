"""A picture of a fixed size, on which texts, panels, pictures and charts are placed by pixel from its top left."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch
from matplotlib.patheffects import Normal
from PIL import Image

from .chart import Chart
from .fonts import use_fonts
from .printed import draw_layer
from .wrapping import wrap

DPI = 180  # at which a chart's lines and labels come out 1.8 times as large as on a page
LINE_HEIGHT = 1.362  # Noto Sans's own, as a multiple of the size of the letters
_POINTS_PER_PIXEL = 72 / DPI


@dataclass(frozen=True)
class Frame:
    left: float
    top: float
    width: float
    height: float

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def inset(self, margin: float) -> Frame:
        return Frame(self.left + margin, self.top + margin, self.width - 2 * margin, self.height - 2 * margin)

    def first(self, height: float) -> Frame:
        """The top of it."""
        return replace(self, height=height)

    def after(self, height: float) -> Frame:
        """What is left below `first(height)`."""
        return replace(self, top=self.top + height, height=self.height - height)

    def centred(self, width: float, height: float) -> Frame:
        return Frame(self.left + (self.width - width) / 2, self.top + (self.height - height) / 2, width, height)


@dataclass(frozen=True)
class Paragraph:
    """A text broken into lines. `size` is that of its letters, in pixels."""

    lines: list[str]
    size: int
    bold: bool = False

    @property
    def height(self) -> float:
        return len(self.lines) * self.size * LINE_HEIGHT

    @classmethod
    def fitted(cls, text: str, frame: Frame, sizes: Sequence[int], bold: bool = False) -> Paragraph:
        """In the first of `sizes` at which the frame holds the whole text, or else cut short in the last."""
        for size in sizes:
            most_lines = max(1, int(frame.height / (size * LINE_HEIGHT)))
            lines = wrap(text, frame.width, size, most_lines + 1, bold)
            if len(lines) <= most_lines:
                return cls(lines, size, bold)
        return cls(wrap(text, frame.width, size, most_lines, bold), size, bold)


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        self._figure = Figure(figsize=(width / DPI, height / DPI), dpi=DPI, facecolor="white")
        self._figure.set_layout_engine("none")
        self._size = width, height
        self._axes = self._figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0), autoscale_on=False)
        self._axes.set_axis_off()

    def panel(self, frame: Frame, colour: str, radius: float = 0) -> None:
        style = f"round,pad=0,rounding_size={min(radius, frame.width / 2, frame.height / 2)}"
        corner = frame.left, frame.top
        self._axes.add_patch(FancyBboxPatch(corner, frame.width, frame.height, style, facecolor=colour, linewidth=0))

    def text(self, paragraph: Paragraph, frame: Frame, colour: str, align: str = "left") -> None:
        """Halfway down the frame. `align` is "left", "center" or "right"."""
        self._axes.text(
            frame.left + frame.width * {"left": 0, "center": 0.5, "right": 1}[align],
            frame.top + frame.height / 2,
            "\n".join(paragraph.lines),
            size=paragraph.size * _POINTS_PER_PIXEL,
            weight="bold" if paragraph.bold else "normal",
            color=colour,
            horizontalalignment=align,
            verticalalignment="center",
            path_effects=[Normal()],  # as outlines, because hinting would make the lines wider than they were measured
        )

    def picture(self, picture: Image.Image, frame: Frame) -> None:
        """Whole, and as large as the frame allows."""
        scale = min(frame.width / picture.width, frame.height / picture.height)
        width, height = (max(2, round(side * scale)) for side in picture.size)
        place = frame.centred(width, height)
        left, top = round(place.left), round(place.top)
        pixels = np.asarray(picture.resize((width, height), Image.Resampling.LANCZOS))
        extent = left, left + width, top + height, top
        self._axes.imshow(pixels, extent=extent, origin="upper", aspect="auto", interpolation="none", zorder=2)

    def chart(self, chart: Chart, frame: Frame, colour: str) -> None:
        """A square chart's shapes and texts, without its title or axes. `colour` is that of the texts."""
        width, height = self._size
        place = frame.left / width, 1 - frame.bottom / height, frame.width / width, frame.height / height
        axes = self._figure.add_axes(place, aspect="equal")
        for layer in chart.layers:
            draw_layer(axes, layer)
        for text in axes.texts:
            text.set_color(colour)
        axes.set(xlim=(chart.x.low, chart.x.high), ylim=(chart.y.low, chart.y.high))
        axes.set_axis_off()

    def to_png(self) -> bytes:
        # Not `savefig`, where a user's matplotlibrc could crop the picture or make it transparent.
        canvas = FigureCanvasAgg(use_fonts(self._figure))
        canvas.draw()
        Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB").save(buffer := io.BytesIO(), "PNG")
        return buffer.getvalue()
