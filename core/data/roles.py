"""Which column is which: as the user says, else by name where the content agrees, else by content."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from .attachments import TEXT_ENDINGS, Surroundings, by_id
from .cells import GAPS, Kind, is_link, is_picture_name, pictures_in, wordiness
from .column_pool import SAMPLE_ROWS, ColumnPool, header_words
from .columns import (
    LABEL_ROLES,
    ROLES,
    ColumnsUnclear,
    Layout,
    column_option,
    holds_votes,
    labels_option,
    plain,
    role_named,
)
from .platforms import OTHER_TEXTS, PICTURES, REDDIT_COLUMNS, REDDIT_GAPS, WHOLE_TEXTS
from .tables import Table
from .tables.grid import column_name
from .tables.nested import dotted
from .text_arrays import TextArray

MOST_LABEL_VALUES = 12

# Words within a header.
TEXT_WORDS = {"text", "tweet", "caption", "content", "body", "message", "comment", "review", "ocr", "string"}
BETTER_TEXT_WORDS = {"corrected", "original", "raw", "full"}
PICTURE_WORDS = {"image", "img", "photo", "picture", "pic", "media"}
LABEL_HEADER_WORDS = {"label", "sentiment", "polarity", "class", "category", "target", "tag", "rating", "folder"}
NO_TEXT = (Kind.LABEL, Kind.NUMBER, Kind.FLAG, Kind.DATE, Kind.LINK, Kind.PICTURE, Kind.TEXT_FILE, Kind.OTHER_FILE)
LIKELY_KINDS = {"text": Kind.PROSE, "image": Kind.PICTURE, "label": Kind.LABEL}
NO_PICTURE = (Kind.LABEL, Kind.FLAG, Kind.TEXT_FILE, Kind.OTHER_FILE)


@dataclass(frozen=True)
class Column:
    """A role's cells, and what they are called. `is_guess` unless the user or a role's own name chose them."""

    name: str
    cells: TextArray
    is_guess: bool = False


@dataclass
class Roles:
    """The column of each role that has one.

    Attributes:
        votes: For each of MVSA's annotators, the position of a `text,image` column, or of its two halves.
        keys: The columns whose cells may be the names of a post's files, the likeliest first.
        positions: Where each role's columns are.
        unused: The positions of the other columns.
        has_picture_ids: Whether the first of those is called something like `image_id`.
    """

    columns: dict[str, Column] = field(default_factory=dict)
    votes: list[tuple[int, ...]] = field(default_factory=list)
    keys: list[int] = field(default_factory=list)
    positions: dict[str, Sequence[int]] = field(default_factory=dict)
    unused: list[int] = field(default_factory=list)
    has_picture_ids: bool = False
    notes: list[str] = field(default_factory=list)


def _first_filled(columns: Sequence[TextArray]) -> TextArray:
    if len(columns) == 1:
        return columns[0]
    return TextArray.of(
        next((cell for cell in cells if cell.strip().casefold() not in GAPS), cells[-1])
        for cells in zip(*columns, strict=True)
    )


def _joined(columns: Sequence[TextArray]) -> TextArray:
    """As a title and a body. A part that is missing, or that Reddit has removed, is left out."""
    absent = GAPS.union(REDDIT_GAPS)
    return TextArray.of(
        "\n".join(cell for cell in cells if cell.strip().casefold() not in absent)
        for cells in zip(*columns, strict=True)
    )


class _Chooser(ColumnPool):
    def __init__(self, table: Table, layout: Layout, around: Surroundings | None) -> None:
        super().__init__(table, layout)
        self.around = around
        self.roles = Roles()

    def is_open(self, role: str) -> bool:
        return role not in self.roles.columns and role not in self.layout.columns

    def give(self, role: str, positions: Sequence[int], is_guess: bool = False, join: bool = False) -> None:
        """Of several columns, each post takes the first that it has filled, unless they are joined."""
        columns = [self.table.cells[position] for position in positions]
        names = [column_name(self.table, position) for position in positions]
        cells = _joined(columns) if join else _first_filled(columns)
        self.roles.columns[role] = Column((" + " if join else " or ").join(names), cells, is_guess)
        self.roles.positions[role] = positions
        self.taken.update(positions)

    def give_named(self, role: str, name: str) -> None:
        is_joined = role == "text" and "+" in name and not self.positions_named(name)
        positions = []
        for part in name.split("+") if is_joined else [name]:
            found = self.positions_named(part)
            if not found:
                inside = [i for i, header in enumerate(self.header) if header.startswith(f"{dotted(part)}.")]
                inside.sort(key=lambda position: self.kind(position) is not LIKELY_KINDS.get(role))
                raise self.unclear(f"There is no column named {part!r}.", role, next(iter(inside), None))
            if len(found) > 1:
                raise self.unclear(f"Several columns are named {part!r}.", role, found[0])
            positions += found
        self.give(role, positions, join=is_joined)
        if role == "image":  # ids that name the pictures are still the ids
            self.taken -= {position for position in positions if role_named(self.header[position]) == "id"}

    def find_votes(self) -> None:
        """MVSA's label file, as it is or with each pair split into a `text` and an `image` column."""
        self.roles.votes = [(position,) for position in self.free() if holds_votes(self.header[position])]
        halves = [
            [
                i
                for i in self.free()
                if re.fullmatch(rf"{name}(\.?\d+)?", self.header[i].casefold()) and self.holds_labels(i)
            ]
            for name in ("text", "image")
        ]
        if len(halves[0]) == len(halves[1]) > 1:
            self.roles.votes += zip(*halves, strict=True)
        self.taken.update(position for positions in self.roles.votes for position in positions)

    def find_labels_named_image(self) -> None:
        """No picture is called "positive", so a column `image` of such words gives the pictures' labels."""
        found = [position for position in self.with_name_of("image") if self.holds_labels(position)]
        if found and len(self.header) > 1 and self.is_open("image_label"):
            self.give("image_label", found[:1])

    def find_labels_named_text(self) -> None:
        """A text may be the one word "positive", so such a column gives labels only if the texts are elsewhere."""
        named = self.with_name_of("text")
        found = [position for position in named if self.holds_labels(position)][:1]
        role = "text_label" if "image_label" in self.roles.columns else "label"
        if not found or len(self.header) == 1 or not (self.is_open(role) and self.is_open("text_label")):
            return
        name = column_name(self.table, found[0])
        if not self.is_open("text") or self._is_label_file():
            self.give(role, found)
            return
        if others := [i for i in named if self.kind(i) in (Kind.PROSE, Kind.WORDS) and not self.holds_labels(i)]:
            reason = f"{column_name(self.table, others[0])} holds texts"
        elif self._has_text_files():
            reason = "there are .txt files named after the ids"
        else:
            self.roles.notes.append(
                f"{name} holds only label words. They are read as the texts, since no other column or file is named "
                f"as one. If they are labels, give {column_option(role, self.header, found[0])}."
            )
            self.give("text", self.one_of("text", [i for i in named if self.holds_labels(i)]))
            return
        self.give(role, found)
        self.roles.notes.append(
            f"{name} holds only label words and {reason}, so it is read as labels. "
            f"If it holds the texts, give {column_option('text', self.header, found[0])}."
        )

    def _is_label_file(self) -> bool:
        """Whether the pictures' labels stand in place of the pictures, as in MVSA's."""
        positions = self.roles.positions.get("image_label", ())
        return any("image" not in self.roles.columns or role_named(self.header[i]) == "image" for i in positions)

    def _has_text_files(self) -> bool:
        ids, widely = self.roles.columns.get("id"), "image" not in self.roles.columns
        return bool(ids and self.around and by_id({ids.name: ids.cells}, self.around, TEXT_ENDINGS, widely))

    def find_text(self) -> None:
        named = self.with_name_of("text")
        fitting = [position for position in named if self.table.is_listing or self.kind(position) not in NO_TEXT]
        title, whole = self.at_paths(["title"]), self.at_paths(WHOLE_TEXTS)
        bodies = self.at_paths(["selftext", "body"])
        is_reddit = bool(self.at_paths(REDDIT_COLUMNS))
        if title and (is_reddit or (bodies and set(fitting) <= set(bodies))):
            self.give("text", title + (bodies or self.one_of("text", fitting)), join=True)
            return
        chosen = self.one_of("text", [position for position in fitting if position not in whole])
        if others := self.at_paths(OTHER_TEXTS):
            chosen = chosen or title + others  # Instagram has an album's caption outside, and a picture's inside
        if chosen and self.header[chosen[0]].isidentifier():
            whole = [position for position in whole if self._is_whole_of(position, chosen[0])]
        if whole or chosen:
            self.give("text", whole + chosen)
        elif words := [position for position in named if self.kind(position) is Kind.LABEL]:
            self.give("text", self.one_of("text", words))
        elif guess := self.guess_text():
            self.give("text", guess, is_guess=True)
        elif named:
            self.give("text", self.one_of("text", named))

    def note_unused_text(self) -> None:
        """Beside pictures, a column of a few words may be captions, or anything else."""
        likely = [i for i in self.own() if self.kind(i) in (Kind.WORDS, Kind.PROSE)]
        likely = [i for i in likely if self.words(i) & {"title", "description"} or wordiness(self.sample(i)) >= 2]
        if likely and not self.roles.notes:
            name, option = column_name(self.table, likely[0]), column_option("text", self.header, likely[0])
            self.roles.notes.append(f"No text is used. If {name} holds the texts, say so, as in {option}.")

    def _is_whole_of(self, whole: int, cut: int) -> bool:
        """A flat table's `full_text` may be something else, such as the article that a post links to."""
        if not self.header[whole].isidentifier():
            return True
        step = len(self.table) // SAMPLE_ROWS or 1
        pairs = zip(self.table.column(whole, step), self.table.column(cut, step), strict=True)
        return any(long and re.sub(r"^RT @\w+: |(\u2026|\.\.\.).*", "", short)[:15] in long for long, short in pairs)

    def guess_text(self) -> list[int]:
        """The one column that reads as texts, or the one whose header says so too."""
        if len(self.header) == 1 and self.table.header_row == 0:
            return [position for position in self.free() if self.kind(position) is not Kind.PICTURE]
        prose = [position for position in self.own() if self.kind(position) is Kind.PROSE]
        words = {position: header_words(self.header[position].rpartition(".")[2]) for position in self.own()}
        named = [position for position in prose if words[position] & TEXT_WORDS]
        short = [
            i for i in words if self.kind(i) is Kind.WORDS and words[i] and words[i] <= TEXT_WORDS | BETTER_TEXT_WORDS
        ]
        may_be_post = len(self.header) == 1 and self.table.header_row and self.layout.header_row is None
        varied = [position for position in prose if 2 * len(set(self.sample(position))) > len(self.sample(position))]
        if "image" not in self.roles.columns:
            varied = varied or prose
        found = named or short or ([] if may_be_post else varied)
        found = [i for i in found if self.header[i].count(".") == min(self.header[j].count(".") for j in found)]
        if named:
            found = [position for position in found if "ocr" not in words[position]] or found
            found = [position for position in found if words[position] & BETTER_TEXT_WORDS] or found
        found.sort(key=lambda position: -wordiness(self.sample(position)))
        if len(found) > 1 and wordiness(self.sample(found[0])) < 2 * wordiness(self.sample(found[1])):
            names = " and ".join(column_name(self.table, position) for position in found[:2])
            option = column_option("text", self.header, found[0])
            self.roles.notes.append(f"No text is used: both {names} could be it. Name one, as in {option}.")
            return []
        return found[:1] or [position for position in self.own() if self.kind(position) is Kind.TEXT_FILE][:1]

    def find_picture(self) -> None:
        named = [position for position in self.with_name_of("image") if self._may_name_pictures(position)]
        local = [position for position in named if self.kind(position) is Kind.PICTURE]
        if chosen := self.one_of("image", local or named):
            self.give("image", chosen, is_guess=not role_named(self.header[chosen[0]]))
            return
        by_content = [i for i in self.own() if self.kind(i) is Kind.PICTURE and plain(self.header[i]) != "text"]
        by_name = [position for position in self.own() if self.words(position) & PICTURE_WORDS]
        known = self.at_paths(PICTURES)
        by_both = [position for position in by_content if position in by_name and position not in known]
        mixed = [position for position in self.at_paths(["url"]) if any(map(is_picture_name, self.sample(position)))]
        links = [position for position in by_name if self.kind(position) is Kind.LINK]
        if found := by_both[:1] or known or by_content[:1]:
            self.give("image", found, is_guess=True)
        elif mixed:  # Reddit's `url` leads to a picture or to a page
            cells = TextArray.of(cell if is_picture_name(cell) else "" for cell in self.table.cells[mixed[0]])
            self.roles.columns["image"] = Column(column_name(self.table, mixed[0]), cells, is_guess=True)
            self.taken.update(mixed)
        elif links:
            self.give("image", links[:1], is_guess=True)

    def _may_name_pictures(self, position: int) -> bool:
        """A picture's file may have any ending or none, so only what is plainly something else is ruled out."""
        names = [name for cell in self.sample(position) for name in pictures_in(cell)]
        if any(is_picture_name(name) or is_link(name) for name in names):
            return True
        is_flag = {cell.strip() for cell in self.sample(position)} == {"0", "1"} and len(self.sample(position)) > 2
        return not is_flag and self.kind(position) not in (*NO_PICTURE, Kind.PROSE)

    def guess_label(self) -> None:
        found = [position for position in self.own() if self.holds_labels(position)]
        for role, words in (("text_label", TEXT_WORDS), ("image_label", PICTURE_WORDS)):
            own = [position for position in found if self.words(position) & words]
            if len(own) == 1 and len(found) > 1 and self.is_open(role):
                self.give(role, own, is_guess=True)
        if self.roles.columns.keys() & set(LABEL_ROLES):
            return
        named = [position for position in self.own() if self.words(position) & LABEL_HEADER_WORDS]
        found = [position for position in found if position in named] or found
        if len(found) == 1:
            self.give("label", found, is_guess=True)
            return
        for position in found or named or self._numbers_without_header():
            values = set(self.sample(position))
            if (2 if self.table.is_listing else 1) <= len(values) <= MOST_LABEL_VALUES:
                unknown = [value for value in values if self.layout.code(value) is None]
                options = f"{column_option('label', self.header, position)} {labels_option(unknown) if unknown else ''}"
                name = column_name(self.table, position)
                self.roles.notes.append(f"No labels are used. If {name} holds them, say so, as in {options.strip()}.")
                return

    def _numbers_without_header(self) -> list[int]:
        is_unnamed = [self.table.header_row == 0 or not name for name in self.header]
        return [position for position in self.free() if is_unnamed[position] and self.kind(position) is Kind.NUMBER]

    def find_keys(self, ids: set[int]) -> None:
        files = [position for position in range(len(self.header)) if self.kind(position) is Kind.TEXT_FILE]
        named = [position for position in self.own() if self.words(position) & {"id", "guid", "name", "file"}]
        of_pictures = [position for position in named if self.words(position) & PICTURE_WORDS]
        first = [0] if self.table.header_row == 0 and 0 not in self.taken else []
        self.roles.has_picture_ids = any(self.words(position) & {"id", "name"} for position in of_pictures)
        self.roles.keys = [*of_pictures, *files, *(ids or named or first)]

    def choose(self, with_labels: bool) -> Roles:
        for role, name in self.layout.columns.items():
            is_wanted = with_labels or role not in LABEL_ROLES
            if not self.layout.is_off(role) and (is_wanted or self.positions_named(name)):
                self.give_named(role, name)
        self.find_votes()
        for role in (*LABEL_ROLES, "annotator", "id"):
            named = self.with_name_of(role) if self.is_open(role) else []
            if role == "id" and self.is_open(role) and self.at_paths(["cid"]):  # Bluesky
                named = named or self.at_paths(["uri"])
            if chosen := named[:1] if role in LABEL_ROLES and not with_labels else self.one_of(role, named):
                self.give(role, chosen)
        self.find_labels_named_image()
        if self.is_open("image"):
            self.find_picture()
        self.find_labels_named_text()
        if self.is_open("text") and (not self.table.is_listing or "text" in self.header):
            self.find_text()
            if "image" in self.roles.columns and "text" not in self.roles.columns:
                self.note_unused_text()
        has_labels = self.roles.votes or self.roles.columns.keys() & set(LABEL_ROLES)
        if with_labels and not has_labels and self.is_open("label"):
            self.guess_label()
        ids = self.roles.columns.get("id")
        self.find_keys({i for i in self.taken if ids and column_name(self.table, i) == ids.name})
        self.roles.columns = {
            role: self.roles.columns[role]
            for role in ROLES
            if role in self.roles.columns and (with_labels or role not in LABEL_ROLES)
        }
        self.roles.unused = self.free()
        return self.roles


def choose_roles(table: Table, layout: Layout, with_labels: bool = True, around: Surroundings | None = None) -> Roles:
    return _Chooser(table, layout, around).choose(with_labels)


def no_content(table: Table, layout: Layout) -> ColumnsUnclear:
    """The refusal of a table in which no role was found, with its wordiest column as the example."""
    pool = ColumnPool(table, layout)
    likely = [position for position in pool.free() if pool.kind(position) in (Kind.PROSE, Kind.WORDS)]
    wordiest = max(likely, key=lambda position: wordiness(pool.sample(position)), default=None)
    example = "--column text=NAME" if wordiest is None else column_option("text", pool.header, wordiest)
    advice = f"Name one by its header or its position, as in {example}."
    if table.header_row and layout.header_row is None and not any(map(role_named, table.header)):
        advice = f"If row {table.header_row} is a post, give --header-row 0. If not, name a column, as in {example}."
    if "id" in map(role_named, table.header):
        advice += " If files are named after the ids, give their folder with --pictures."
    return ColumnsUnclear(f"{table.name} has no text or image column.", table.header, advice)
