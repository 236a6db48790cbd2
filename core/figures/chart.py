"""A figure as plain shapes, described once and drawn twice: by plotly on a page, and by matplotlib for print."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .colours import GREY


@dataclass(frozen=True, eq=False)
class Line:
    """A curve, a set of markers, or both. With a `name` it enters the legend."""

    x: ArrayLike
    y: ArrayLike
    colour: str = GREY
    marker: str | None = None
    dash: str | None = "solid"  # None draws markers alone
    name: str | None = None
    width: float = 2
    size: float = 8

    @classmethod
    def through(cls, points: ArrayLike, colour: str = GREY, dash: str = "solid", width: float = 1) -> Line:
        x, y = np.transpose(points)
        return cls(x, y, colour, dash=dash, width=width)


@dataclass(frozen=True, eq=False)
class Area:
    """A filled polygon."""

    x: ArrayLike
    y: ArrayLike
    colour: str

    @classmethod
    def within(cls, points: ArrayLike, colour: str) -> Area:
        x, y = np.transpose(points)
        return cls(x, y, colour)


@dataclass(frozen=True)
class Box:
    """A rectangle. A click on it reports `pick`."""

    left: float
    right: float
    bottom: float
    top: float
    colour: str
    hover: str = ""
    pick: str | None = None
    chosen: bool = False


@dataclass(frozen=True)
class Text:
    """Plain text, in the theme's own colour. `side` is the direction in which it runs from its point."""

    x: float
    y: float
    text: str
    size: int = 14
    side: str = "center"


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    title: str = ""
    ticks: dict[float, str] | None = None  # None hides the axis
    grid: bool = True
    has_names: bool = False  # whether the ticks are a user's, so that the room for them must be measured

    @classmethod
    def shares(cls, title: str, low: float = 0, high: float = 1, step: int = 25) -> Axis:
        ticks = {value / 100: f"{value}%" for value in range(0, 101, step) if low <= value / 100 <= high}
        return cls(low, high, title, ticks)

    @classmethod
    def fitting_shares(cls, title: str, low: float, high: float, most_ticks: int = 8) -> Axis:
        """In percent, with the finest step that gives at most `most_ticks`."""
        step = next((step for step in (1, 2, 5, 10) if 100 * (high - low) < step * most_ticks), 25)
        return cls.shares(title, low, high, step)


@dataclass(frozen=True, eq=False)
class Chart:
    """
    Attributes:
        title: Names the figure in print and to screen readers.
        square: Whether both axes have one scale.
        note: What it rests on, how to read it and any caveat. It is printed below, where a page has its captions.
        numbers: What is drawn, to be saved as a table.
    """

    title: str
    x: Axis
    y: Axis
    layers: Sequence[Line | Area | Box | Text] = field(default_factory=list)
    height: int = 340
    aspect: float = 1.5  # width over height, in print
    square: bool = False
    note: str = ""
    numbers: pd.DataFrame | None = None

    def about(self, data: str) -> Chart:
        """With a note that begins by naming the `data`."""
        return replace(self, note=f"{data} {self.note}".strip())


def swatch(name: str, colour: str) -> Line:
    """Draws nothing, and gives the areas or boxes of this colour an entry in the legend."""
    return Line([np.nan], [np.nan], colour, "square", None, name, size=11)


def band(x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str) -> Area:
    return Area(np.concatenate([x, np.flip(x)]), np.concatenate([low, np.flip(high)]), colour)
