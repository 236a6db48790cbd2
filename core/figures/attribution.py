"""The words and regions that mattered, as HTML and as a picture. Whatever a user wrote is escaped here."""

import html

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter, ImageOps

from ..analysis.occlusion import Attribution, RegionAttribution, WordAttribution
from .colours import GREY, LABEL_COLOURS, faded

SMALLEST_SCALE = 0.06  # losses of probability below this stay pale
STRONG = 0.5  # regions with this share of the largest loss are outlined


def _strengths(attribution: Attribution) -> NDArray[np.float64]:
    scale = max(SMALLEST_SCALE, float(np.abs(attribution.support).max(initial=0)))
    return (attribution.support / scale).clip(-1, 1)


def highlighted_words(attribution: WordAttribution) -> str:
    """Words for the label are shaded in its colour, and words against it are underlined."""
    spans = []
    for piece, strength, support in zip(attribution.pieces, _strengths(attribution), attribution.support, strict=True):
        shade = faded(LABEL_COLOURS[attribution.label], 0.65 * max(0, strength))
        style = f"background:{shade};padding:2px;border-radius:4px"
        if strength < -0.25:
            style += f";border-bottom:3px dotted {GREY}"
        word = f'<span style="{style}" title="{100 * support:+.1f} points">{html.escape(piece.rstrip())}</span>'
        spans.append(word + " " if piece[-1].isspace() else word)
    if attribution.rest:
        spans.append("\u2026")
    return f'<p dir="auto" style="font-size:1.3em;line-height:1.9;overflow-wrap:anywhere">{"".join(spans)}</p>'


def spotlit_picture(picture: Image.Image, attribution: RegionAttribution) -> Image.Image:
    """The regions that carried the evidence stay clear and the rest turns grey. The strongest are also outlined."""

    def mask(by_region: NDArray[np.float64], blur: float) -> Image.Image:
        small = Image.fromarray((255 * by_region).astype(np.uint8)[attribution.regions])
        return small.resize(picture.size, Image.Resampling.BILINEAR).filter(ImageFilter.GaussianBlur(blur))

    strengths = _strengths(attribution).clip(0)
    dimmed = Image.blend(ImageOps.grayscale(picture).convert("RGB"), Image.new("RGB", picture.size, GREY), 0.55)
    lit = Image.composite(picture, dimmed, mask(strengths, 1))
    strong = mask((strengths >= STRONG).astype(np.float64), 3)
    for colour, half_width in (("white", 100), (LABEL_COLOURS[attribution.label], 64)):  # in shades of the blurred edge
        lit.paste(
            colour,
            mask=strong.point([int(np.clip(8 * (half_width - abs(shade - 128)), 0, 255)) for shade in range(256)]),
        )
    return lit
