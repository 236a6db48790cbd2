"""What a table's headers and label cells mean."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..errors import DubioError
from ..words import LABELS, NONE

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
GAPS = ("", "na", "n/a", "#n/a", "nan", "null")  # how programs write an empty label cell


def plain(name: str) -> str:
    """A header without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


_ROLE_OF = {plain(name): role for role, names in NAMES.items() for name in names}
_SHORT_LABELS = {label[:3]: label for label in LABELS}


def holds_votes(header: str) -> bool:
    """Whether this is one annotator's column of an MVSA label file."""
    # pandas saves a repeated header as "text,image.1"
    return re.fullmatch(r"text\s*,\s*image(\.\d+)?", header.strip().casefold()) is not None


@dataclass(frozen=True)
class Layout:
    """What a user has said about a table that does not explain itself.

    Attributes:
        columns: Role -> header, such as {"text": "Beitrag"}. "none" switches a role off.
        labels: Cell value -> label, such as {"0": "negative"}. "none" leaves the post unlabelled.
        sheet: The workbook sheet to read.
        encoding: The encoding of a text table that is not Unicode or Windows-1252.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        for role in self.columns.keys() - set(ROLES):
            raise DubioError(f"There is no column role {role!r}. The roles are {', '.join(ROLES)}.")
        for label in {label for label in self.labels.values() if _label_named(label) is None and label != NOTHING}:
            raise DubioError(f"There is no label {label!r}. The labels are {', '.join(LABELS)}.")

    def known(self, header: Sequence[str]) -> int:
        """How many cells of a row are headers that mean something."""
        named = set(map(plain, self.columns.values()))
        cells = [cell for cell in header if 0 < len(cell) < 100]
        return sum(map(holds_votes, cells)) + len(set(map(plain, cells)) & (_ROLE_OF.keys() | named))

    def names_any(self, header: Sequence[str]) -> bool:
        """Whether the user has named one of these cells."""
        return bool(set(map(plain, header)) & set(map(plain, self.columns.values())) - {NOTHING})

    def has_content(self, header: Sequence[str]) -> bool:
        """Whether one of these cells heads texts, pictures or votes."""
        roles = {_ROLE_OF.get(plain(cell)) for cell in header}
        return bool(roles & {"text", "image"}) or self.names_any(header) or any(map(holds_votes, header))

    def positions(self, header: Sequence[str], roles: Sequence[str] = ROLES) -> dict[str, int]:
        """The column of each of `roles` that the table has."""
        names = [plain(cell) for cell in header]
        taken = set(map(plain, self.columns.values()))
        found = {}
        for role in roles:
            if role in self.columns:
                exact = [i for i, cell in enumerate(header) if cell.strip() == self.columns[role]]
                places = exact or [i for i, name in enumerate(names) if name == plain(self.columns[role])]
                if not places and self.columns[role] != NOTHING:
                    raise ColumnsUnclear(f"There is no column named {self.columns[role]!r}.", header)
            else:
                places = [i for i, name in enumerate(names) if _ROLE_OF.get(name) == role and name not in taken]
                places = [i for i in places if names[i] == plain(role)] or places
            if len(places) > 1:
                first, second = (header[i].strip() for i in places[:2])
                raise ColumnsUnclear(f"Both {first!r} and {second!r} could be the {role} column.", header)
            if places:
                found[role] = places[0]
        return found

    def code(self, cell: str) -> int | None:
        """The label code of a cell: NONE if it is empty, and None if it is not understood."""
        value = _label_key(cell)
        meaning = {_label_key(key): label for key, label in self.labels.items()}.get(value)
        if meaning == NOTHING or (meaning is None and value in GAPS):
            return NONE
        label = _label_named(meaning or value)
        return None if label is None else LABELS.index(label)


def _label_key(cell: str) -> str:
    return re.sub(r"(?<=\d)[.,]0+$", "", unicodedata.normalize("NFKC", cell).strip().casefold()).removesuffix(".")


def _label_named(name: str) -> str | None:
    name = name.strip().casefold()
    return name if name in LABELS else _SHORT_LABELS.get(name)


class ColumnsUnclear(DubioError):
    """The user has to say which column is which."""

    def __init__(self, problem: str, header: Sequence[str]) -> None:
        self.problem = problem
        self.header = [cell.strip() for cell in header if cell.strip()]
        listed = ", ".join(repr(cell[:40]) for cell in self.header[:20])
        super().__init__(f"{problem} The columns are {listed}. Name one with --column, as in --column text=NAME.")


class LabelsUnclear(DubioError):
    """The user has to say what some label cells mean."""

    def __init__(self, values: Sequence[str], place: str) -> None:
        self.values = sorted({_label_key(value) for value in values})
        if all(re.fullmatch(r"[-+]?\d+", value) for value in self.values):
            self.problem = f"The labels are numbers ({', '.join(self.values[:10])}), and files differ on their order."
            example = "0=negative,1=neutral,2=positive"
        else:
            self.problem = f"Unknown label {values[0].strip()[:40]!r} in {place}. The labels are {', '.join(LABELS)}."
            example = "VALUE=negative"
        super().__init__(f"{self.problem} Say what each value means, as in --labels {example}.")


class SheetUnclear(DubioError):
    """The user has to say which sheet holds the posts."""

    def __init__(self, name: str, sheets: Sequence[str]) -> None:
        self.sheets = list(sheets)
        super().__init__(f"{name} has posts on sheets {', '.join(map(repr, sheets))}. Choose one with --sheet.")
