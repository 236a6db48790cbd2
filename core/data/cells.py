"""What a cell or a column holds, judged by its content alone."""

import re
import statistics
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum, auto

from ..words import LABELS

PICTURE_ENDINGS = (
    ".jpg",
    ".jpeg",
    ".jfif",
    ".png",
    ".webp",
    ".heic",
    ".heif",
    ".avif",
    ".tif",
    ".tiff",
    ".bmp",
    ".gif",
)
SHEET_ERRORS = ("#N/A", "#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!", "#SPILL!", "#CALC!")
GAPS = frozenset(("", "na", "n/a", "#n/a", "nan", "null", "<na>"))  # how programs write an empty cell
NO_PICTURE = GAPS | {"none", "-", "[]", "false"} | {error.casefold() for error in SHEET_ERRORS}
LABEL_WORDS = {word: label for label in LABELS for word in (label, label[:3])}
PROSE_WORDS = 3
LINK = r"(?i)^https?://"

_PICTURE = "|".join(re.escape(ending) for ending in PICTURE_ENDINGS)
_LINK = re.compile(LINK)
_NEXT_PICTURE = re.compile(rf"(?i)({_PICTURE})\s*[,;|]\s*|(?<![,;|\s])[,;|\s]+(?=https?://)")


class Kind(Enum):
    EMPTY = auto()
    LABEL = auto()
    NUMBER = auto()
    FLAG = auto()
    DATE = auto()
    LINK = auto()
    PICTURE = auto()
    TEXT_FILE = auto()
    OTHER_FILE = auto()
    PROSE = auto()
    WORDS = auto()  # too short to tell a text from a name


_PATTERNS = {
    Kind.NUMBER: re.compile(r"[-+]?\d+([.,]\d+)?(e[-+]?\d+)?"),
    Kind.FLAG: re.compile(r"true|false|yes|no"),
    Kind.DATE: re.compile(
        r"(\d{1,4}[-/.]\d\d?[-/.]\d{2,4}|(\w{3},? ){1,2}\d\d? (\w{3} )?(\d{4} )?\d\d:\d\d)[-+\w:. ]{0,20}"
    ),
    Kind.LINK: re.compile(r"""[\['"]*https?://\S+(\s+['"]?https?://\S+)*"""),
    Kind.PICTURE: re.compile(rf"""(?s)(?!.*\shttps?://).*({_PICTURE})['"\]]*"""),
    Kind.TEXT_FILE: re.compile(r".*\w\.txt"),
    Kind.OTHER_FILE: re.compile(r".*\w\.(json|csv|xml|html?|pdf|docx?|wav|mp3|m4a|mp4|mov|avi|webm|npy)"),
}


def word_count(cell: str) -> int:
    """Scripts without spaces have about two characters to a word."""
    return len(cell.split()) + len(re.findall("[\u0e00-\u0e7f\u3040-\u9fff]", cell)) // 2


def cell_kind(cell: str) -> Kind:
    cell = cell.strip().casefold()
    if cell in GAPS or cell == "[]":
        return Kind.EMPTY
    if cell in LABEL_WORDS:
        return Kind.LABEL
    for kind, pattern in _PATTERNS.items():
        if pattern.fullmatch(cell[:2_000]):
            return kind
    return Kind.PROSE if word_count(cell) >= PROSE_WORDS else Kind.WORDS


def column_kind(cells: Iterable[str]) -> Kind:
    """The kind that four in five filled cells have. A column of labels holds nothing else."""
    counts = Counter(map(cell_kind, cells))
    del counts[Kind.EMPTY]
    if not counts:
        return Kind.EMPTY
    kind, count = counts.most_common(1)[0]
    if count >= counts.total() * (1 if kind is Kind.LABEL else 0.8):
        return kind
    return Kind.PROSE if 2 * counts[Kind.PROSE] >= counts.total() else Kind.WORDS


def wordiness(cells: Iterable[str]) -> float:
    """The mean number of words in the filled cells."""
    return statistics.fmean([word_count(cell) for cell in cells if cell.strip()] or [0])


def is_link(name: str) -> bool:
    return _LINK.match(name) is not None


def is_picture_name(name: str) -> bool:
    return name.casefold().endswith(PICTURE_ENDINGS)


def pictures_in(cell: str) -> Sequence[str]:
    """The paths or links in a cell: none, one, or a list as JSON, Python or a person writes it."""
    cell = cell.strip()
    if cell.casefold() in NO_PICTURE:
        return []
    if re.fullmatch(r"""(?s)\[\s*['"].*['"]\s*\]""", cell):
        return re.split(r"""['"]\s*,\s*['"]""", cell[1:-1].strip()[1:-1])
    lines = _NEXT_PICTURE.sub(lambda gap: f"{gap[1] or ''}\n", cell).split("\n")
    return [name for line in lines if (name := line.strip().strip('"'))]
