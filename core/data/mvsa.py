"""MVSA's label file, which has a `text,image` column for each annotator."""

from ..errors import DubioError
from .tables import Table
from .text_arrays import TextArray

LABEL_FILE = "labelresultall.txt"


def split_votes(table: Table, positions: tuple[int, ...]) -> list[TextArray]:
    """One annotator's votes as a text column and an image column, from one column of pairs or from two."""
    if len(positions) == 2:
        return [table.cells[position] for position in positions]
    cells = table.cells[positions[0]]
    pairs = {cell: cell.split(",") if cell.strip() else ["", ""] for cell in cells.distinct()}
    for cell, pair in pairs.items():
        if len(pair) != 2:
            raise DubioError(
                f"{cell[:40]!r} in {table.place(cells.tolist().index(cell))} is not a pair like neutral,positive."
            )
    which = cells.codes()
    return [TextArray.of(pair[half] for pair in pairs.values()).take(which) for half in (0, 1)]
