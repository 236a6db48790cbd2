"""The text that its writer typed, from the text that an export made of it.

One search over the whole column picks the suspects, so that clean texts cost almost nothing.
"""

import ast
import re
import warnings
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .text_arrays import TextArray

_BYTES_LITERAL = r"""^b(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")$"""

# One character's UTF-8 bytes, as Python writes them (\xf0\x9f...) or R does (<f0><9f>... and <f0><U+009F>...).
_LEADING_BYTE = r"(?:\\x[c-f][0-9a-f]|<[c-f][0-9a-f]>)"
_FURTHER_BYTE = r"(?:\\x[89ab][0-9a-f]|<[89ab][0-9a-f]>|<U\+00[89AB][0-9A-F]>)"
_ESCAPED_BYTES = f"(?:{_LEADING_BYTE}{_FURTHER_BYTE}+)+"
_ESCAPED_CHARACTER = (
    r"<U\+(?:00(?:0[0-9A-F]|10))?[0-9A-F]{4}>|\\U000[01][0-9a-fA-F]{4}|\\u[0-9a-fA-F]{4}|\\x[a-f][0-9a-f]"
)
# People do write about \u00e9, but only a program writes an emoji or a quote mark that way.
_TELLING_ESCAPE = r"<U\+[0-9A-F]{4,8}>|\\U0001|\\u(?i:d83[c-e]|2[067][0-9a-f]{2}|002c)"

_BLOCKS = ("p", "div", "li", "blockquote", "pre", "h1", "h2", "h3", "h4", "tr")
_TAGS = "|".join((*_BLOCKS, "a", "span", "b", "i", "u", "em", "strong", "font", "code"))
# An element that opens and closes, or a line break. "<3", "a < b" and "the <b> tag" are none of these.
_HTML = rf"(?is)<(?:{_TAGS})(?:\s[^<>]*)?>.*</(?:{_TAGS})>|<br ?/?>|<a href="

_MISREAD_AS = ("latin-1", "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1257", "mac_roman", "cp437")


@cache
def _mojibake() -> str:
    """The first two bytes of a UTF-8 character as each single-byte encoding shows them, or a stray control."""

    def shown(first: int, last: int, encoding: str) -> str:
        return bytes(range(first, last + 1)).decode(encoding, errors="ignore")

    pairs = [f"[{shown(0xC2, 0xF4, each)}][{shown(0x80, 0xBF, each)}]" for each in _MISREAD_AS]
    return "|".join([*pairs, "[\x80-\x9f]"])


def _fix_encoding(text: str) -> str:
    import ftfy  # slow to import, and clean files never need it

    return ftfy.fix_encoding(text)


def _from_literal(text: str) -> str:
    with warnings.catch_warnings(action="ignore"):  # of escapes that Python does not know
        try:
            return bytes(ast.literal_eval(text)).decode(errors="ignore")
        except SyntaxError, ValueError:
            return text


def _from_escaped_bytes(text: str) -> str:
    def characters(run: re.Match[str]) -> str:
        data = bytes.fromhex("".join(re.findall(r"(?i)[0-9a-f]{2}(?=>|\\|<|$)", run[0])))
        try:
            return data.decode(errors="surrogatepass")
        except UnicodeDecodeError:
            return run[0]

    return _with_surrogates_joined(re.sub(_ESCAPED_BYTES, characters, text))


def _from_escaped_characters(text: str) -> str:
    unescaped = re.sub(_ESCAPED_CHARACTER, lambda escape: chr(int(escape[0].strip("\\<>Uux+"), 16)), text)
    return _with_surrogates_joined(unescaped)


def _with_surrogates_joined(text: str) -> str:
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _from_html(text: str) -> str:
    from bs4 import BeautifulSoup, ParserRejectedMarkup

    try:
        with warnings.catch_warnings(action="ignore"):  # of markup that looks like a link or XML
            soup = BeautifulSoup(text, "html.parser")
    except ParserRejectedMarkup:
        return text
    for tag in soup.find_all(True):
        if tag.name == "br" or tag.name in _BLOCKS:
            tag.insert_after("\n")
        elif tag.name == "img":  # an emoji that a site drew as a picture
            tag.insert_after(str(tag.get("alt", "")))
    return soup.get_text().strip()


def _repaired(texts: pd.Series[str], suspects: pd.Series[bool], repair: Callable[[str], str]) -> pd.Series[str]:
    if not suspects.any():
        return texts
    repairs = {text: repair(text) for text in texts[suspects].unique().tolist()}
    return texts.mask(suspects, texts[suspects].map(repairs))


def without_mojibake(texts: Sequence[str]) -> list[str]:
    """With UTF-8 that was read in another encoding put right."""
    column = pd.Series(texts, dtype=str)
    return _repaired(column, column.str.contains(_mojibake()), _fix_encoding).tolist()


def suspects_among(texts: TextArray) -> NDArray[np.bool_]:
    """The texts that mending may change."""
    return texts.contains(rf"""^b['"]|\\[xuU]|<\pL|{_mojibake()}""")


def mended(texts: pd.Series[str], total: int | None = None) -> pd.Series[str]:
    """Without Python's and R's escapes, mojibake and HTML tags. Any other text comes back as it is.

    Args:
        total: How many texts there are in all, if these are only the suspects.
    """
    batches = [batch.series() for batch in TextArray.of(texts).batches()]
    literals = sum(batch.str.contains(_BYTES_LITERAL).sum() for batch in batches)
    are_most_literals = 2 * literals > (len(texts) if total is None else total)
    repaired = TextArray.joined(TextArray.of(_mended(batch, are_most_literals)).arrow for batch in batches)
    return repaired.series().set_axis(texts.index)


def _mended(texts: pd.Series[str], are_most_literals: bool) -> pd.Series[str]:
    literals = texts.str.contains(_BYTES_LITERAL)
    if literals.any() and not are_most_literals:  # then one without an escape is chance: b'day with the boys'
        literals &= texts.str.contains(r"\\x[0-9a-f]{2}|^b.RT @")
    texts = _repaired(texts, literals, _from_literal)
    for pattern, repair in (
        (_ESCAPED_BYTES, _from_escaped_bytes),
        (_TELLING_ESCAPE, _from_escaped_characters),
        (_mojibake(), _fix_encoding),
        (_HTML, _from_html),
    ):
        texts = _repaired(texts, texts.str.contains(pattern), repair)
    return texts
