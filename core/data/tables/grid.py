"""A table as a header and rows of text, and finding that header below any title."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

from ...errors import DubioError
from ...limits import TABLE_COLUMNS
from ..columns import ColumnsUnclear, Layout

HEADER_SEARCH_ROWS = 50

Row = tuple[int, Sequence[str]]  # its number in the file, and its cells


@dataclass(frozen=True)
class Table:
    """`numbers` holds each row's number in the file, and `notes` what was passed over."""

    name: str
    header: Sequence[str]
    rows: list[Sequence[str]]
    numbers: Sequence[int]
    notes: list[str] = field(default_factory=list)

    def column(self, position: int) -> list[str]:
        return [row[position] if position < len(row) else "" for row in self.rows]

    def place(self, index: int) -> str:
        return f"row {self.numbers[index]} of {self.name}"


def cell_text(value: object) -> str:
    """A typed cell as text. A whole number that a float cannot hold keeps its exponent, so that ids can refuse it."""
    if value is None or value != value:
        return ""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 2**53 else repr(value).upper()
    return str(value)


def check_width(name: str, columns: int) -> None:
    if columns > TABLE_COLUMNS:
        raise DubioError(f"{name} has {columns:,} columns, and the limit is {TABLE_COLUMNS:,}.")


def filled(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if "".join(row[1]).strip())


def _width(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def header_score(rows: Iterable[Row], layout: Layout) -> int:
    return max((layout.known(cells) for _, cells in islice(filled(rows), HEADER_SEARCH_ROWS)), default=0)


def _header_position(top: list[Row], layout: Layout) -> int | None:
    """The first row that reads as a header. A title above it, or a post below it, may hold a known word too."""
    full = min(2, max(_width(cells) for _, cells in top))
    for i, (number, cells) in enumerate(top):
        known, wide = layout.known(cells), _width(cells) >= full
        above = [earlier for earlier in top[:i] if _width(earlier[1]) >= _width(cells) > 1]
        among_posts = len(above) > 1 and above[-1][0] == number - 1 and not layout.names_any(cells)
        if known and wide and (known > 1 or layout.has_content(cells)) and not (among_posts and known < _width(cells)):
            return i
    first_wide = next(i for i, (_, cells) in enumerate(top) if _width(cells) >= full)
    return next((i for i in range(first_wide, -1, -1) if layout.known(top[i][1])), None)


def under_header(rows: Iterable[Row], name: str, layout: Layout) -> Table:
    """Find the header among the first rows, and take the rows under it."""
    rows = filled(rows)
    top = list(islice(rows, HEADER_SEARCH_ROWS))
    if not top:
        raise DubioError(f"{name} is empty.")
    if (start := _header_position(top, layout)) is None:
        raise ColumnsUnclear(
            f"{name} has no text, image or label column.", max((cells for _, cells in top), key=_width)
        )
    header = top[start][1]
    notes = [f"The header is row {top[start][0]}; the {start} filled row(s) above it are not posts."] if start else []
    kept, numbers = [], []
    for number, cells in chain(top[start + 1 :], rows):
        if len(cells) > len(header) and "".join(cells[len(header) :]).strip():
            raise DubioError(
                f"Row {number} of {name} has {len(cells)} cells, but the header has {len(header)}. "
                "Put quotes around a text that holds the separator."
            )
        if cells == header and len(header) > 1:
            notes.append(f"Row {number} repeats the header and is not a post.")
        else:
            kept.append(cells)
            numbers.append(number)
    return Table(name, header, kept, numbers, notes)
