"""Colours that mean the same on every page, read on light and dark, and stay apart for colour-blind viewers.

The labels take vermilion, yellow and blue after Okabe and Ito. Nothing else uses those three.
"""

from collections.abc import Iterable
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
_SHIPPED_STYLES = {"dubio": 0, "ulf-huc": 1, "ulf": 2}


def model_style(title: str) -> tuple[str, str, str]:
    """A model's colour, marker and dash, which never depend on the models beside it."""
    return SERIES[_SHIPPED_STYLES.get(title, 3)]


def model_styles(titles: Iterable[str]) -> dict[str, tuple[str, str, str]]:
    """As `model_style`, but the models that do not ship share out the styles that are free."""
    names = list(dict.fromkeys(titles))
    taken = [model_style(name) for name in names if name in _SHIPPED_STYLES]
    free = cycle([style for style in reversed(SERIES) if style not in taken])
    return {name: model_style(name) if name in _SHIPPED_STYLES else next(free) for name in names}


def faded(colour: str, opacity: float) -> str:
    """`colour` with this opacity, as #RRGGBBAA."""
    return f"{colour[:7]}{round(255 * opacity):02X}"
