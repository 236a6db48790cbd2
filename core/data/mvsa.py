"""MVSA's official layout: a label file, and beside it data/<id>.txt and data/<id>.jpg."""

from collections.abc import Sequence

import pandas as pd

from ..errors import DubioError
from ..limits import MB
from .files import Files
from .tables import Table
from .texts import decode

LABEL_FILE = "labelresultall.txt"


def split_votes(table: Table, position: int) -> tuple[list[str], list[str]]:
    """One annotator's `text,image` column as a text column and an image column."""
    cells = table.column(position)
    pairs = {cell: cell.split(",") if cell.strip() else ["", ""] for cell in set(cells)}
    for cell, pair in pairs.items():
        if len(pair) != 2:
            raise DubioError(f"{cell[:40]!r} in {table.place(cells.index(cell))} is not a pair like neutral,positive.")
    return [pairs[cell][0] for cell in cells], [pairs[cell][1] for cell in cells]


def text_file(id: str) -> str:
    return f"data/{id}.txt"


def read_content(ids: Sequence[str], files: Files) -> pd.DataFrame:
    """The columns `text`, `image` and `error`."""
    rows = []
    for id in ids:
        try:
            text, error = decode(files.read(text_file(id), MB), "gb18030")[0].strip(), ""
        except DubioError as problem:
            text, error = "", str(problem)
        rows.append((text, f"data/{id}.jpg", error))
    return pd.DataFrame(rows, columns=["text", "image", "error"])
