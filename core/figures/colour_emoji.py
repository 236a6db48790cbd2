"""Emoji in colour on a matplotlib figure.

A COLR font gives each emoji an empty glyph, and a list of outlines with a colour each. matplotlib sets the empty glyph,
which keeps the emoji's place in the line, and this module paints the outlines there. They stay vectors in SVG and PDF.
"""

import functools
from itertools import cycle
from typing import TYPE_CHECKING, Any, cast

from fontTools.ttLib import TTFont
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.font_manager import findfont, get_font
from matplotlib.ft2font import FT2Font, LoadFlags
from matplotlib.path import Path
from matplotlib.patheffects import AbstractPathEffect
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Transform

from ..storage.paths import ASSETS

if TYPE_CHECKING:
    from matplotlib.ft2font import GlyphIndexType

EMOJI_FONT = ASSETS / "fonts" / "OpenMoji-color-glyf_colr_0.ttf"

Colour = tuple[float, float, float, float]


@functools.cache
def _layers() -> dict[str, list[tuple[int, Colour]]]:
    """Each emoji's outlines, as glyph numbers with their colours, by the name that `text_to_path` gives its glyph."""
    with TTFont(EMOJI_FONT) as font:
        colours = [(c.red / 255, c.green / 255, c.blue / 255, c.alpha / 255) for c in font["CPAL"].palettes[0]]
        font_name = font["name"].getDebugName(6)
        return {
            f"{font_name}-{font.getGlyphID(emoji):x}": [
                (font.getGlyphID(layer.name), colours[layer.colorID]) for layer in layers
            ]
            for emoji, layers in font["COLR"].ColorLayers.items()
        }


def _outline(font: FT2Font, glyph: int) -> Path:
    font.load_glyph(cast("GlyphIndexType", glyph), LoadFlags.NO_HINTING)
    return Path(*font.get_path())


class ColourEmoji(AbstractPathEffect):
    """Paints the emoji of a text. matplotlib calls it for each line in turn, so the text must not wrap by itself."""

    def __init__(self, text: Text) -> None:
        super().__init__()
        self._text = text
        self._lines = cycle(text.get_text().split("\n"))

    def _emoji_of(self, line: str) -> list[tuple[str, float, float]]:
        """The name and position of each emoji in the line, at the scale of `text_to_path`."""
        properties, files = self._text.get_fontproperties().copy(), []
        for family in self._text.get_fontfamily():
            properties.set_family(family)
            files.append(findfont(properties))
        font = get_font(files)
        font.set_size(text_to_path.FONT_SCALE, text_to_path.DPI)
        glyphs, _, _ = text_to_path.get_glyphs_with_font(font, line)
        return [(name, x, y) for name, x, y, _ in glyphs if name in _layers()]

    def draw_path(
        self, renderer: RendererBase, gc: GraphicsContextBase, tpath: Path, affine: Transform, rgbFace: Any = None
    ) -> None:
        font = FT2Font(str(EMOJI_FONT))
        font.set_size(text_to_path.FONT_SCALE, text_to_path.DPI)
        for name, x, y in self._emoji_of(next(self._lines)):
            for glyph, colour in _layers()[name]:
                renderer.draw_path(gc, _outline(font, glyph), Affine2D().translate(x, y) + affine, colour)
