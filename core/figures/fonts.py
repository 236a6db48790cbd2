"""Text in any script on a matplotlib figure, from fonts that are installed with dubio and never from the system's.

matplotlib shapes and orders each line with libraqm, and takes each letter from the first of a text's fonts that has
it. This module chooses those fonts. It changes none of matplotlib's settings.
"""

import functools
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import matplotlib
import noto_cjk_sans_otc
import regex
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import FontPath, FontProperties, weight_dict
from matplotlib.ft2font import FT2Font
from matplotlib.patheffects import AbstractPathEffect, Normal
from matplotlib.text import Text

from ..storage.paths import ASSETS
from .colour_emoji import EMOJI_FONT, ColourEmoji

FOLDER = ASSETS / "fonts"
REPLACEMENT = "\ufffd"

_MATPLOTLIB_FOLDER = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
_CJK_FILE = Path(str(noto_cjk_sans_otc.FONT_PATH))
_CONTROL = regex.compile(r"[\p{Cc}\p{Zl}\p{Zp}--\n]", regex.VERSION1)
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")  # joiners and the like, which need no glyph
# A character with its marks, which must all come from one font.
_CLUSTER = regex.compile(r".[\p{Mark}\p{Grapheme_Extend}\p{Emoji_Modifier}\u200d]*")
_PICTOGRAPH = regex.compile(r"[\p{Emoji}\p{Emoji_Component}--\p{ASCII}]", regex.VERSION1)
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_HANGUL = regex.compile(r"\p{Hangul}")


@dataclass(frozen=True)
class Face:
    """One font. `index` is its place in a file that holds several."""

    file: Path
    index: int = 0
    bold_file: Path | None = None

    @functools.cached_property
    def characters(self) -> frozenset[str]:
        return frozenset(map(chr, FT2Font(str(self.file), face_index=self.index).get_charmap()))

    def lacks(self, cluster: str) -> bool:
        return not self.characters.issuperset(_INVISIBLE.sub("", cluster))

    @property
    def family(self) -> str:
        return f"{self.file.stem} {self.index}"


_MAIN = Face(FOLDER / "NotoSans-Regular.ttf", bold_file=FOLDER / "NotoSans-Bold.ttf")
_EMOJI = Face(EMOJI_FONT)
_SCRIPTS = [Face(file) for file in sorted(FOLDER.glob("Noto*-Regular.ttf")) if file != _MAIN.file]
_JAPANESE, _KOREAN, _CHINESE = (Face(_CJK_FILE, index) for index in range(3))
_SYMBOLS = [Face(_MATPLOTLIB_FOLDER / name) for name in ("DejaVuSans.ttf", "STIXGeneral.ttf")]
_BY_FAMILY = {face.family: face for face in (_MAIN, _EMOJI, *_SCRIPTS, _JAPANESE, _KOREAN, _CHINESE, *_SYMBOLS)}


class _OwnFonts(FontProperties):
    """matplotlib asks a copy of these properties for the file of each family in turn, and so searches for none."""

    def __copy__(self) -> _OwnFonts:
        """matplotlib's own copy would be of the base class."""
        copied = object.__new__(_OwnFonts)
        vars(copied).update(vars(self))
        return copied

    def get_file(self) -> str | bytes | None:
        face, weight = _BY_FAMILY.get(self.get_family()[0]), self.get_weight()
        if face is None:  # a user has since given the text a font of their own
            return super().get_file()
        is_bold = (weight_dict[weight] if isinstance(weight, str) else weight) >= weight_dict["semibold"]
        return FontPath(str(face.bold_file if is_bold and face.bold_file else face.file), face.index)


def _candidates(text: str) -> list[Face]:
    """Every face, in the order of preference for this text."""
    # The three languages share characters, but draw some of them differently.
    cjk = _JAPANESE if _KANA.search(text) else _KOREAN if _HANGUL.search(text) else _CHINESE
    letters = {character for character in text if character.isalpha()} - _MAIN.characters
    # Some scripts' fonts also hold CJK punctuation, or a few letters of another script.
    scripts = sorted([cjk, *_SCRIPTS], key=lambda face: -len(letters & face.characters))
    emoji = [_EMOJI] if _PICTOGRAPH.search(text) else []  # the font also has icons for plain shapes and private use
    return [_MAIN, *emoji, *scripts, *_SYMBOLS]


def _faces_for(text: str) -> tuple[list[Face], set[str]]:
    """The faces that the text needs, and the clusters that none has."""
    faces, missing = [_MAIN], set(filter(_MAIN.lacks, set(_CLUSTER.findall(text))))
    for face in _candidates(text) if missing else ():
        if (still_missing := set(filter(face.lacks, missing))) != missing:
            faces.append(face)
            missing = still_missing
    return faces, missing


def _stand_in(cluster: str) -> str:
    plainer_forms = unicodedata.normalize("NFKC", cluster), cluster[0]
    return next((form for form in plainer_forms if not _faces_for(form)[1]), REPLACEMENT)


def drawable(text: str) -> str:
    """The text with a space for each control character, and a plainer form or REPLACEMENT for what no font has."""
    text = _CONTROL.sub(" ", text)
    stand_ins = {cluster: _stand_in(cluster) for cluster in _faces_for(text)[1]}
    return str(_CLUSTER.sub(lambda found: stand_ins.get(found[0], found[0]), text))


def font_for(text: str, size: float, bold: bool = False) -> FontProperties:
    """The font in which `use_fonts` draws a `drawable` text, for measuring it."""
    families = [face.family for face in _faces_for(text)[0]]
    return _OwnFonts(family=families, size=size, weight="bold" if bold else "normal")


def use_fonts[Drawing: (Figure, Axes)](figure: Drawing) -> Drawing:
    """Makes every text of a finished figure plain text, never mathtext, in fonts that have all of its letters."""
    for axis in figure.findobj(Axis):
        # Tick labels have no text until they are asked for, and take it from the axis again at each drawing.
        labels = [label.get_text() for label in axis.get_ticklabels()]
        if (cleaned := list(map(drawable, labels))) != labels:
            axis.set_ticks(axis.get_ticklocs(), cleaned)
    for artist in figure.findobj(Text):
        text = drawable(artist.get_text())
        faces, _ = _faces_for(text)
        font = _OwnFonts(
            family=[face.family for face in faces], size=artist.get_fontsize(), weight=artist.get_fontweight()
        )
        artist.set(text=text, fontproperties=font, parse_math=False, usetex=False)
        if _EMOJI in faces:
            letters: list[AbstractPathEffect] = artist.get_path_effects() or [Normal()]
            artist.set(path_effects=[*letters, ColourEmoji(artist)], wrap=False)
    return figure
