"""Colours that mean the same on every page, read on light and dark, and stay apart for colour-blind viewers.

The labels take vermilion, yellow and blue after Okabe and Ito. Nothing else uses those three.
"""

import colorsys
import zlib
from collections.abc import Iterable, Iterator
from itertools import cycle

from ..words import LABELS

LABEL_COLOURS = dict(zip(LABELS, ("#D55E00", "#E0C12F", "#1F86C9"), strict=True))
GREY = "#8C8C94"  # uncertainty, guides, and what was dropped
ACCENT = "#8E6FDB"  # counts, and the chosen part of a figure
CONSISTENCY_COLOURS = {"consistent": "#009E73", "inconsistent": "#CC79A7", "opposite": GREY}

# Series differ in marker and dash too.
SERIES = (
    (ACCENT, "circle", "solid"),
    ("#009E73", "square", "dash"),
    ("#CC79A7", "diamond", "dot"),
    (GREY, "triangle-up", "dashdot"),
)
_SHIPPED_STYLES = dict(zip(("dubio", "ulf-huc", "ulf"), SERIES, strict=False))
_OWN_STYLES = (
    ("#00A6B8", "triangle-up", "solid"),
    ("#A67C3D", "triangle-down", "dash"),
    ("#D12FA6", "cross", "dashdot"),
    ("#7FA31B", "x", "solid"),
    ("#E8606E", "star", "dash"),
    ("#4F63E0", "pentagon", "dashdot"),
    ("#5F8C8C", "hexagon", "dot"),
)

Style = tuple[str, str, str]  # a colour, a marker and a dash


def _styles_to_try(title: str) -> Iterator[Style]:
    """Never ends. "dubio, 5 folds" asks for the style of dubio first, and a title always starts at the same one."""
    if (method := title.partition(",")[0]) in _SHIPPED_STYLES:
        yield _SHIPPED_STYLES[method]
    start = zlib.crc32(title.encode()) % len(_OWN_STYLES)
    yield from _OWN_STYLES[start:] + _OWN_STYLES[:start]
    for number, (_, marker, dash) in enumerate(cycle(_OWN_STYLES)):
        red, green, blue = (round(255 * part) for part in colorsys.hls_to_rgb(0.618 * number % 1, 0.5, 0.45))
        yield f"#{red:02X}{green:02X}{blue:02X}", marker, dash


def model_styles(titles: Iterable[str]) -> dict[str, Style]:
    """A style of its own for each model. It follows from the title, unless a model beside it has taken that one."""
    styles: dict[str, Style] = {}
    for title in sorted(set(titles), key=lambda title: (title not in _SHIPPED_STYLES, title)):
        styles[title] = next(style for style in _styles_to_try(title) if style not in styles.values())
    return styles


def faded(colour: str, opacity: float) -> str:
    """`colour` with this opacity, as #RRGGBBAA."""
    return f"{colour[:7]}{round(255 * opacity):02X}"


def class_colours(classes: Iterable[str]) -> list[str]:
    """dubio's labels keep theirs. Other classes get one each if they are few, and otherwise all the same."""
    names = list(classes)
    others = [colour for colour, _, _ in SERIES[:3]] if len(names) <= 3 else [ACCENT] * len(names)
    return [LABEL_COLOURS.get(name, other) for name, other in zip(names, others, strict=False)]
