"""A table as a header and columns of text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ...errors import DubioError
from ...limits import TABLE_COLUMNS
from ..text_arrays import TextArray

Row = tuple[int, Sequence[str]]  # its number in the file, and its cells


@dataclass(frozen=True)
class Table:
    """What every format is read into.

    Attributes:
        header: The columns' names. Without a header row, they are "1", "2" and so on.
        cells: The cells of each column.
        numbers: Each row's number in the file.
        notes: What was passed over, or assumed.
        header_row: The header's number in the file; 0 if it has none, and None for a format that names its fields.
        pictures: The pictures that the file holds itself, by the name that stands in their cell.
        is_listing: Whether it lists a folder's files, so that its text and image cells are their exact names.
        unread: The positions of the columns that were not read, and whose cells are empty.
        unit: What its format calls a row.
    """

    name: str
    header: Sequence[str]
    cells: Sequence[TextArray]
    numbers: Sequence[int]
    notes: list[str] = field(default_factory=list)
    header_row: int | None = None
    pictures: Mapping[str, bytes] = field(default_factory=dict)
    is_listing: bool = False
    unread: Sequence[int] = ()
    unit: str = "row"

    def __len__(self) -> int:
        return len(self.numbers)

    def column(self, position: int, step: int = 1) -> list[str]:
        """The cells of every `step`th row, as Python strings. `cells` takes far less memory."""
        return self.cells[position][::step].tolist()

    def head(self, count: int) -> Table:
        return replace(self, cells=[column[:count] for column in self.cells], numbers=self.numbers[:count])

    def place(self, index: int) -> str:
        return f"{self.unit} {self.numbers[index]} of {self.name}"


def column_name(table: Table, position: int) -> str:
    name = table.header[position].strip()
    return f"column {position + 1}" if table.header_row == 0 or not name else repr(name[:60])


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
