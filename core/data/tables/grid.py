"""A table as a header and columns of text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...errors import DubioError
from ...limits import TABLE_COLUMNS

Row = tuple[int, Sequence[str]]  # its number in the file, and its cells


@dataclass(frozen=True)
class Table:
    """What every format is read into.

    Attributes:
        header: The columns' names. Without a header row, they are "1", "2" and so on.
        numbers: Each row's number in the file.
        notes: What was passed over, or assumed.
        header_row: The header's number in the file; 0 if it has none, and None for a format that names its fields.
        pictures: The pictures that the file holds itself, by the name that stands in their cell.
        is_listing: Whether it lists a folder's files, so that its text and image cells are their exact names.
    """

    name: str
    header: Sequence[str]
    rows: Sequence[Any]
    numbers: Sequence[int]
    notes: list[str] = field(default_factory=list)
    header_row: int | None = None
    pictures: Mapping[str, bytes] = field(default_factory=dict)
    is_listing: bool = False

    def column(self, position: int, step: int = 1) -> list[str]:
        """The cells of every `step`th row."""
        return [row[position] if position < len(row) else "" for row in self.rows[::step]]

    def place(self, index: int) -> str:
        return f"row {self.numbers[index]} of {self.name}"


def cell_text(value: object) -> str:
    """A typed cell as text. A whole number that a float cannot hold keeps its exponent, and shows as rounded."""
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
