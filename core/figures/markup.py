"""Small figures as HTML or pictures. Whatever a user wrote is escaped here."""

import html
from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageDraw

from ..analysis.occlusion import GRID, Attribution
from .colours import GREY, LABEL_COLOURS, faded

SMALLEST_SCALE = 0.03  # losses of probability below this stay pale


def probability_bars(probabilities: Mapping[str, float]) -> str:
    rows = "".join(
        f'<span>{label}</span><span style="background:{faded(GREY, 0.18)};border-radius:3px">'
        "<span "
        f'style="display:block;height:14px;border-radius:3px;width:{share:.1%};background:{LABEL_COLOURS[label]}">'
        f'</span></span><span style="text-align:right">{share:.0%}</span>'
        for label, share in probabilities.items()
    )
    return (
        f'<div style="display:grid;grid-template-columns:auto 1fr 2.6em;gap:2px 10px;align-items:center">{rows}</div>'
    )


def _strengths(attribution: Attribution) -> "np.ndarray":
    return (attribution.support / max(SMALLEST_SCALE, np.abs(attribution.support).max(initial=0))).clip(-1, 1)


def highlighted_words(attribution: Attribution) -> str:
    """Words for the label are shaded in its colour, and words against it are underlined."""
    spans = []
    for piece, strength, support in zip(attribution.pieces, _strengths(attribution), attribution.support, strict=True):
        shade = faded(LABEL_COLOURS[attribution.label], 0.65 * max(0, strength))
        style = f"background:{shade};padding:2px 3px;border-radius:4px"
        if strength < -0.25:
            style += f";border-bottom:3px dotted {GREY}"
        spans.append(f'<span style="{style}" title="{100 * support:+.1f} points">{html.escape(piece)}</span>')
    return f'<p dir="auto" style="font-size:1.15em;line-height:2;overflow-wrap:anywhere">{" ".join(spans)}</p>'


def spotlit_picture(picture: Image.Image, attribution: Attribution) -> Image.Image:
    """The regions that carried the evidence stay clear and the rest fades. The strongest are also framed."""
    strengths = _strengths(attribution).clip(0).reshape(GRID, GRID)
    mask = Image.fromarray((90 + 165 * strengths).astype(np.uint8)).resize(picture.size, Image.Resampling.NEAREST)
    lit = Image.composite(picture, Image.new("RGB", picture.size, GREY), mask)
    width, height = lit.width / GRID, lit.height / GRID
    for row, column in np.argwhere(strengths >= 0.5).tolist():
        cell = (column * width, row * height, (column + 1) * width, (row + 1) * height)
        ImageDraw.Draw(lit).rectangle(cell, outline=LABEL_COLOURS[attribution.label], width=4)
    return lit
