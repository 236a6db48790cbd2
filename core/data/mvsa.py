"""MVSA's label file, which has a `text,image` column for each annotator."""

from ..errors import DubioError
from .tables import Table

LABEL_FILE = "labelresultall.txt"


def split_votes(table: Table, positions: tuple[int, ...]) -> list[list[str]]:
    """One annotator's votes as a text column and an image column, from one column of pairs or from two."""
    if len(positions) == 2:
        return [table.column(position) for position in positions]
    cells = table.column(positions[0])
    pairs = {cell: cell.split(",") if cell.strip() else ["", ""] for cell in set(cells)}
    for cell, pair in pairs.items():
        if len(pair) != 2:
            raise DubioError(f"{cell[:40]!r} in {table.place(cells.index(cell))} is not a pair like neutral,positive.")
    return [[pairs[cell][0] for cell in cells], [pairs[cell][1] for cell in cells]]
