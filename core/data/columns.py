"""What a table's headers and label cells mean."""

import re
import shlex
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..errors import DubioError
from ..words import LABELS, NONE
from .cells import GAPS, LABEL_WORDS
from .decoding import check_encoding

# The first name of each role is its own, and wins over the others.
NAMES = {
    "id": ("id", "post_id", "tweet_id", "id_str", "status_id", "guid"),
    "text": ("text", "tweet", "caption", "tweet_text", "full_text", "post", "content", "body", "message", "sentence"),
    "image": (
        *("image", "img", "photo", "picture", "pic"),
        *("image_path", "img_path", "photo_path", "picture_path", "image_file", "image_name", "filename"),
    ),
    "label": ("label", "sentiment", "polarity", "post_label", "sentiment_label", "emotion_label"),
    "text_label": ("text_label", "text_sentiment"),
    "image_label": ("image_label", "image_sentiment", "img_label", "picture_label", "photo_label"),
    "annotator": ("annotator", "annotator_id", "rater"),
}
ROLES = tuple(NAMES)
LABEL_ROLES = ("text_label", "image_label", "label")
NOTHING = "none"


def plain(name: str) -> str:
    """A header without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


_ROLE_OF = {plain(name): role for role, names in NAMES.items() for name in names}


def role_named(header: str) -> str | None:
    """The role that a header is one of the names of."""
    return _ROLE_OF.get(plain(header)) if len(header) < 100 else None


def holds_votes(header: str) -> bool:
    """Whether this is one annotator's column of an MVSA label file."""
    # pandas saves a repeated header as "text,image.1"
    return re.fullmatch(r"text\s*,\s*image(\.\d+)?", header.strip().casefold()) is not None


@dataclass(frozen=True)
class Layout:
    """What a user has said about a table that does not explain itself.

    Attributes:
        columns: Role -> column, such as {"text": "Beitrag"}. A column is a header, a position from 1 or a dotted
            path into JSON. "none" switches a role off, and the text may join several, as in "title+body".
        labels: Cell value -> label, such as {"0": "negative"}. "none" leaves the post unlabelled.
        sheet: The workbook sheet to read.
        encoding: The encoding of a text file that is not Unicode or Windows-1252.
        header_row: The number of the row that holds the headers, or 0 if none does.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    encoding: str | None = None
    header_row: int | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", {role: str(name) for role, name in self.columns.items()})
        object.__setattr__(self, "labels", {str(value): label for value, label in self.labels.items()})
        for role in self.columns.keys() - set(ROLES):
            raise DubioError(f"There is no column role {role!r}. The roles are {', '.join(ROLES)}.")
        for label in {label for label in self.labels.values() if _label_named(label) is None and label != NOTHING}:
            raise DubioError(f"There is no label {label!r}. The labels are {', '.join(LABELS)}.")
        if self.encoding:
            check_encoding(self.encoding)

    def is_off(self, role: str) -> bool:
        return self.columns.get(role, "").casefold() == NOTHING

    def named(self) -> set[str]:
        """The plain form of every header that the user has named. A number may be a position, and does not count."""
        names = [part for name in self.columns.values() for part in (name, *name.split("+"))]
        return {plain(name) for name in names if not name.strip().isdecimal()} - {NOTHING, ""}

    def maps(self, cell: str) -> bool:
        """Whether the user has said what this label cell means."""
        return label_key(cell) in map(label_key, self.labels)

    def code(self, cell: str) -> int | None:
        """The label code of a cell: NONE if it is empty, and None if it is not understood."""
        value = label_key(cell)
        meaning = {label_key(key): label for key, label in self.labels.items()}.get(value)
        if meaning == NOTHING or (meaning is None and value in GAPS):
            return NONE
        label = _label_named(meaning or value)
        return None if label is None else LABELS.index(label)


def label_key(cell: str) -> str:
    value = " ".join(unicodedata.normalize("NFKC", cell).split()).casefold().replace("\u2212", "-")
    return re.sub(r"^\+(?=\d)|(?<=\d)[.,]0+$", "", value).removesuffix(".")


def _label_named(name: str) -> str | None:
    return LABEL_WORDS.get(name.strip().casefold())


def column_option(role: str, header: Sequence[str], position: int) -> str:
    """What to type to give a column a role. It goes by position where its name would not do."""
    name = header[position].strip()
    usable = 0 < len(name) <= 40 and not re.search(r"[,\n]", name) and header.count(header[position]) == 1
    return f"--column {shlex.quote(f'{role}={name if usable else position + 1}')}"


def labels_option(values: Sequence[str]) -> str:
    """An example of --labels with a file's own values. Numbers rise from negative to positive."""
    keys = sorted({label_key(value) for value in values})
    if all(re.fullmatch(r"-?\d+", key) for key in keys):
        keys.sort(key=int)
        middle = (len(keys) - 1) / 2
        meanings = [LABELS[1 + (rank > middle) - (rank < middle)] for rank in range(len(keys))]
    else:
        meanings = [next((label for label in LABELS if label in key), "LABEL") for key in keys]
    pairs = [f"{key[:40]}={meaning}" for key, meaning in zip(keys, meanings, strict=True)]
    return f"--labels {shlex.quote(','.join(pairs[:10]))}"


class ColumnsUnclear(DubioError):
    """The user has to say which column is which. `advice` says what to type."""

    def __init__(self, problem: str, header: Sequence[str], advice: str) -> None:
        self.problem = problem
        names = [cell.strip() for cell in header if cell.strip()]
        listed = ", ".join(repr(name[:40]) for name in names[:20])
        super().__init__(f"{problem} The columns are {listed}{' and more' if names[20:] else ''}. {advice}")


class LabelsUnclear(DubioError):
    """The user has to say what some label cells mean."""

    def __init__(self, values: Sequence[str], place: str) -> None:
        self.values = sorted({label_key(value) for value in values})
        if all(re.fullmatch(r"-?\d+", value) for value in self.values):
            self.values.sort(key=int)
            self.problem = f"The labels are numbers ({', '.join(self.values[:10])}), and files differ on their order."
        else:
            self.problem = f"Unknown label {values[0].strip()[:40]!r} in {place}. The labels are {', '.join(LABELS)}."
        super().__init__(f"{self.problem} Say what each value means, as in {labels_option(values)}.")


class SheetUnclear(DubioError):
    """The user has to say which sheet holds the posts."""

    def __init__(self, name: str, likely: Sequence[str]) -> None:
        super().__init__(
            f"{name} may have posts on the sheets {', '.join(map(repr, likely))}. "
            f"Choose one, as in --sheet {shlex.quote(likely[-1])}."
        )
