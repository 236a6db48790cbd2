"""Breaks a text in any script into lines, by the width that each will have when it is drawn."""

import regex
from icu4py.breakers import CharacterBreaker, LineBreaker
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from .fonts import drawable, font_for

ELLIPSIS = "\u2026"
LEFT_TO_RIGHT_MARK, RIGHT_TO_LEFT_MARK = "\u200e", "\u200f"

_STRONG = regex.compile(r"(?<rightwards>\p{Bidi_Class=L})|[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_LEFTWARDS = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_EXCESS_ACCENTS = regex.compile(r"(?<=[\u0300-\u036f]{2})[\u0300-\u036f]+")  # a tower of them would cover other lines
_NARROWEST_LETTER = 0.25  # as a share of its size
_LONGEST_LETTER = 16  # in code points, which holds every emoji


def reads_right_to_left(text: str) -> bool:
    """By its first letter, as `dir="auto"` decides on a page."""
    first = _STRONG.search(text)
    return bool(first and not first["rightwards"])


def width_of(line: str, font: FontProperties) -> float:
    """In points."""
    return float(text_to_path.get_text_width_height_descent(line, font, ismath=False)[0])


def _letters(text: str) -> list[str]:
    return [letter[:_LONGEST_LETTER] for letter in CharacterBreaker(text, "en")]


def _how_many_fit(pieces: list[str], font: FontProperties, width: float, ending: str = "") -> int:
    """How many of the first pieces fit in a line. Doubling and then halving measures few lines, and no long one."""

    def fits(count: int) -> bool:
        return count <= len(pieces) and width_of("".join(pieces[:count]).rstrip() + ending, font) <= width

    enough, too_many = 0, 1
    while fits(too_many):
        enough, too_many = too_many, 2 * too_many
    while too_many - enough > 1:
        middle = (enough + too_many) // 2
        enough, too_many = (middle, too_many) if fits(middle) else (enough, middle)
    return enough


def wrap(text: str, width: float, size: float, most_lines: int, bold: bool = False) -> list[str]:
    """The text as one paragraph, in lines of at most `width` points. What does not fit gives way to ELLIPSIS."""
    text = " ".join(_EXCESS_ACCENTS.sub("", drawable(text)).split())
    text = "".join(_letters(text))
    font = font_for(text, size, bold)
    words, lines = list[str](), list[str]()
    for word in LineBreaker(text, "en"):  # one that can never fit would be measured again for each line
        words += _letters(word) if len(word) * size * _NARROWEST_LETTER > width else [word]
    while words and len(lines) < most_lines:
        ending = ""
        if len(lines) == most_lines - 1 and _how_many_fit(words, font, width) < len(words):
            ending = ELLIPSIS
        count = _how_many_fit(words, font, width, ending)
        if count == 0:  # one word is wider than the line
            letters = _letters(words[0])
            fitting = max(1, _how_many_fit(letters, font, width, ending))
            words[:1] = filter(None, ("".join(letters[:fitting]), "".join(letters[fitting:])))
            count = 1
        lines.append("".join(words[:count]).rstrip() + ending)
        del words[:count]
    if not _LEFTWARDS.search(text):
        return lines
    mark = RIGHT_TO_LEFT_MARK if reads_right_to_left(text) else LEFT_TO_RIGHT_MARK
    return [mark + line for line in lines]  # or each line would take the direction of its own first letter
