"""Which row of a sheet or a text table is its header, if any is."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import dropwhile, islice

from ...errors import DubioError
from ..cells import Kind, cell_kind, column_kind, wordiness
from ..columns import LABEL_ROLES, Layout, holds_votes, plain, role_named
from .grid import Row, check_width, filled

SEARCH_ROWS = 50
# No header is one of these, and a column of them tells its header from its first cell.
VALUES = (Kind.NUMBER, Kind.DATE, Kind.LABEL, Kind.LINK, Kind.PICTURE, Kind.TEXT_FILE, Kind.OTHER_FILE)


def top_rows(rows: Iterable[Row]) -> list[Row]:
    """The rows that may be the header, and some more to judge them by."""
    return list(islice(filled(rows), SEARCH_ROWS + 10))


def width(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def cells_at(rows: Iterable[Row], position: int) -> list[str]:
    return [cells[position] for _, cells in rows if position < len(cells)]


def known_count(cells: Sequence[str], layout: Layout) -> int:
    """How many cells of a row are headers that mean something."""
    named = layout.named()
    known = {plain(cell) for cell in cells if role_named(cell) or (named and plain(cell) in named)}
    return len(known) + sum(map(holds_votes, cells))


def _heads_content(cells: Sequence[str], below: list[Row], is_first: bool) -> bool:
    """Whether a cell names texts or pictures, and those stand under it. A post's type may be "photo" or "text" too."""
    for position, cell in enumerate(cells):
        role, column = role_named(cell), cells_at(below, position)
        if role == "image" and column_kind(column) in (Kind.PICTURE, Kind.LINK):
            return True
        if role == "text" and (is_first or cell not in column):
            others = (cells_at(below, other) for other in range(len(cells)))
            most = max(wordiness(other) for other in others if column_kind(other) is not Kind.DATE or other == column)
            if column_kind(column) is Kind.PROSE or (
                wordiness(column) >= most and (most > 1 or not _has_values(cells))
            ):
                return True
    return False


def _has_values(cells: Sequence[str]) -> bool:
    return any(cell_kind(cell) in VALUES for cell in cells)


def known_header(top: list[Row], layout: Layout) -> int | None:
    """The first row with headers that mean something. A title above it or a post below it may hold such a word too."""
    full = min(2, max((width(cells) for _, cells in top), default=0))
    named = layout.named()
    for index, (number, cells) in enumerate(top[:SEARCH_ROWS]):
        known = known_count(cells, layout)
        if not known or width(cells) < full:
            continue
        if named & set(map(plain, cells)) or any(map(holds_votes, cells)):
            return index
        above = [row for row in top[:index] if width(row[1]) >= width(cells)]
        among_posts = len(above) > 1 and above[-1][0] == number - 1
        if among_posts and known == 1:
            continue
        if _heads_content(cells, top[index + 1 :], is_first=not above):
            return index
        may_be_post = _has_values(cells) or (among_posts and known < width(cells)) or (above and _has_prose(cells))
        if known > 1 and not may_be_post:
            return index
    first = next((index for index, (_, cells) in enumerate(top) if width(cells) >= full), 0)
    for index in range(first, -1, -1) if top else ():
        if known_count(top[index][1], layout) and not _is_post(top[index][1], top[index + 1 :]):
            return index
    return None


def _has_prose(cells: Sequence[str]) -> bool:
    return any(cell_kind(cell) is Kind.PROSE for cell in cells)


def _is_post(cells: Sequence[str], below: list[Row]) -> bool | None:
    """Whether a row is like those below it, or None if nothing tells."""
    numbered = [cell.strip() for cell in cells if cell.strip()]
    if below and numbered == [str(number) for number in range(len(numbered))]:  # pandas' names for unnamed columns
        return False
    kinds = [(cell_kind(cell), column_kind(cells_at(below, position))) for position, cell in enumerate(cells)]
    names = sum(own in (Kind.WORDS, Kind.PROSE) and column in VALUES for own, column in kinds)
    values = sum(own in VALUES and column in (own, Kind.EMPTY) for own, column in kinds)
    if names or values:
        return values > names
    return True if _has_prose(cells) and not any(map(role_named, cells)) else None


def _first_row(top: list[Row]) -> int:
    """Where the table starts: a line of one cell above a wider table is a title."""
    usual = Counter(width(cells) for _, cells in top).most_common(1)[0][0]
    return next(index for index, (_, cells) in enumerate(top) if width(cells) >= min(2, usual))


def _is_a_line_of_text(top: list[Row], index: int, layout: Layout) -> bool:
    """In a list of texts, a post may be the one word "message" or "photo"."""
    number, (cell,) = top[index]
    if plain(cell) in layout.named():
        return False
    follows_a_line = index > 0 and top[index - 1][0] == number - 1
    return follows_a_line or (role_named(cell) != "text" and column_kind(cells_at(top[index + 1 :], 0)) not in VALUES)


def _find_header(top: list[Row], layout: Layout, bare_lines: bool) -> tuple[int, bool]:
    """The index of the table's first row, and whether that is a header."""
    if layout.header_row is not None:
        return 0, layout.header_row > 0
    index = known_header(top, layout)
    if index is not None and not (bare_lines and _is_a_line_of_text(top, index, layout)):
        return index, True
    start = _first_row(top)
    is_post = bare_lines or _is_post(top[start][1], top[start + 1 :])
    if is_post is None:  # whoever counts columns has seen no names, and a header read as a post loses nothing
        is_post = any(name.isdecimal() for name in layout.columns.values())
    if is_post and top[start][0] == top[0][0] + start and column_kind(cells_at(top[start:], 0)) is Kind.PROSE:
        start = 0  # posts that lack their other cells
    return start, not is_post


def _lacks_a_cell(header: Sequence[str], below: list[Row]) -> bool:
    """Whether every row is one cell longer than the header, and not because of a comma in its text."""
    rows = [cells for _, cells in below if width(cells) > 1]
    if len(rows) < 2 or any(len(cells) != len(header) + 1 for cells in rows):
        return False
    split_texts = sum(any(cell.startswith(" ") for cell in cells[1:]) for cells in rows)
    return 2 * split_texts < len(rows) and any(cells[-1].strip() for cells in rows)


def _widened(header: Sequence[str], below: list[Row]) -> list[str]:
    """With an unnamed column where the names fit their columns best. R and pandas leave out the first name."""
    kinds = [column_kind(cells_at(below, position)) for position in range(len(header) + 1)]
    fitting = {"text": [Kind.PROSE], "image": [Kind.PICTURE, Kind.LINK], "id": [Kind.NUMBER, Kind.WORDS]}
    fitting |= {role: [Kind.LABEL, Kind.NUMBER] for role in LABEL_ROLES}

    def fit(names: list[str]) -> int:
        return sum(kind in fitting.get(role_named(name) or "", []) for name, kind in zip(names, kinds, strict=True))

    gaps = range(1 if plain(header[0]) == "index" else 0, len(header) + 1)
    return max(([*header[:gap], "", *header[gap:]] for gap in gaps), key=fit)


@dataclass(frozen=True)
class Heading:
    """How a table starts.

    Attributes:
        header_row: The header's number in the file, or 0 if there is none.
        typed: The cells of that row.
        start: The number from which rows are posts.
        below: The first of those rows.
    """

    header: Sequence[str]
    header_row: int
    typed: Sequence[str]
    start: int
    below: list[Row]
    notes: list[str]


def find_heading(rows: Iterable[Row], name: str, layout: Layout, bare_lines: bool = False) -> Heading:
    """Find the header among the first rows. No further rows are taken from `rows`.

    Args:
        bare_lines: Whether the file is a list of texts, whose first line is a post unless it is a known header.
    """
    rows = dropwhile(lambda row: row[0] < (layout.header_row or 0), filled(rows))
    top = top_rows(rows)
    if layout.header_row and (not top or top[0][0] != layout.header_row):
        raise DubioError(f"Row {layout.header_row} of {name} is empty, and cannot be the header.")
    if not top:
        raise DubioError(f"{name} is empty.")
    check_width(name, max(len(cells) for _, cells in top))
    start, has_header = _find_header(top, layout, bare_lines)
    number, first = top[start]
    notes, below = [], top[start + has_header :]
    if start:
        subject = "header" if has_header else "first post"
        notes.append(f"The {subject} is row {number}; the {start} filled row(s) above it are not posts.")
    if not has_header:
        usual = Counter(len(cells) for _, cells in below).most_common(1)[0][0]
        header: Sequence[str] = [str(position + 1) for position in range(usual)]
        if layout.header_row is None and not bare_lines:
            notes.append(
                f"{name} seems to have no header, so row {number} is a post. If not, give --header-row {number}."
            )
    elif _lacks_a_cell(first, below):
        header = _widened(first, below)
        notes.append(f"The header is one cell short, so column {header.index('') + 1} has no name.")
    else:
        header = first
        if layout.header_row is None and layout.named() & set(map(plain, first)) and _is_post(first, below):
            notes.append(
                f"Row {number} holds the name that you gave, so it is the header and not a post. "
                "If it is one, give --header-row 0 and name columns by position, as in --column text=1."
            )
    if has_header:
        return Heading(header, number, first, number + 1, below, notes)
    return Heading(header, 0, (), number, below, notes)
