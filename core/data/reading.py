"""From a path to a data set. Pages, commands and the library all read through here."""

import os
import re
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from ..errors import DubioError
from ..limits import TABLE_BYTES
from ..words import NONE
from . import mvsa
from .columns import LABEL_ROLES, ROLES, ColumnsUnclear, LabelsUnclear, Layout, holds_votes
from .dataset import Dataset
from .files import Archive, Files, Folder, user_path
from .labelling import Codes
from .tables import READERS, Table, read_table

MOST_ANNOTATORS = 500


def read_posts(
    path: str | os.PathLike[str],
    layout: Layout | None = None,
    *,
    pictures: str | os.PathLike[str] | None = None,
    labels: bool = True,
    content: bool = True,
    confined: bool = False,
) -> Dataset:
    """Read an MVSA folder, zip or label file, a table, or a folder or zip that holds one table.

    Args:
        layout: Column names and label meanings, for a table that needs them.
        pictures: The folder or zip that picture paths start from. By default, the table's own folder.
        labels: Whether to read labels. Without them, a label column that is not understood is no obstacle.
        content: Whether to read MVSA's text files.
        confined: Whether to refuse pictures outside the folder, as for an upload.
    """
    layout = layout or Layout()
    path = user_path(path)
    table, files, name = open_table(path, layout, confined)
    table_path = files.locate(name) if isinstance(files, Folder) else None
    files = _open_files(user_path(pictures), confined) if pictures else files.beside(name)
    title = path.resolve().parent.name if path.name.casefold() == mvsa.LABEL_FILE else path.resolve().name
    return replace(_dataset(title, table, files, layout, labels, content), table_path=table_path)


def open_table(path: Path, layout: Layout, confined: bool) -> tuple[Table, Files, str]:
    """The table that `path` is or holds, the files that it lies among, and its name there."""
    if _is_container(path):
        files = _open_files(path, confined)
        name = _table_in(files, path)
    else:
        files, name = Folder(path.parent, confined), path.name
    return read_table(files.read(name, TABLE_BYTES), PurePosixPath(name).name, layout), files, name


def _is_container(path: Path) -> bool:
    if not os.path.exists(path):
        raise DubioError(f"{path} does not exist.")
    return path.is_dir() or path.suffix.lower() == ".zip"


def _open_files(path: Path, confined: bool) -> Files:
    if not _is_container(path):
        raise DubioError(f"{path} is not a folder or a zip.")
    return Folder(path, confined) if path.is_dir() else Archive.open(path)


def _table_in(files: Files, path: Path) -> str:
    names = files.names()
    found = [name for name in names if name.rpartition("/")[2].casefold() == mvsa.LABEL_FILE] or [
        name for name in names if os.path.splitext(name)[1].lower() in READERS.keys() - {".txt"}
    ]
    if not found:
        raise DubioError(f"{path.name or path} holds no labelResultAll.txt and no table.")
    if len(found) > 1:
        raise DubioError(f"{path.name or path} holds several data sets, such as {found[0]} and {found[1]}. Name one.")
    return found[0]


def _dataset(name: str, table: Table, files: Files, layout: Layout, labels: bool, content: bool) -> Dataset:
    positions = layout.positions(table.header, [role for role in ROLES if labels or role not in LABEL_ROLES])
    vote_columns = [i for i, header in enumerate(table.header) if holds_votes(header)]
    if not vote_columns and not positions.keys() - {"id", "annotator"}:
        raise ColumnsUnclear(f"{table.name} has no text or image column.", table.header)
    cells = {role: table.column(position) for role, position in positions.items()}
    posts = pd.DataFrame({"id": read_ids(table, positions.get("id"))})
    if "text" in cells:
        posts["text"] = cells["text"]
    if "image" in cells:
        posts["image"] = [cell.strip().strip('"') for cell in cells["image"]]
        files.expect(posts["image"].tolist())
    text_files: list[str] = []
    if vote_columns and content and not cells.keys() & {"text", "image"} and files.has_folder("data"):
        text_files = [mvsa.text_file(id) for id in posts["id"].tolist()]
        posts = posts.join(mvsa.read_content(posts["id"].tolist(), files))

    blank = [""] * len(posts)
    if not labels:
        columns = [[blank] * 3]
    elif vote_columns:
        columns = [[*mvsa.split_votes(table, position), blank] for position in vote_columns]
    else:
        columns = [[cells.get(role, blank) for role in LABEL_ROLES]]
    votes = _codes(columns, table, layout)
    annotators = tuple(str(number + 1) for number in range(len(columns)))
    if "annotator" in cells and not vote_columns and not posts["id"].is_unique:
        posts, votes, annotators = _one_row_per_post(posts, votes[:, 0], cells["annotator"], table)
    return replace(Dataset.build(name, posts, votes, annotators, files, tuple(table.notes)), text_files=text_files)


def read_ids(table: Table, position: int | None) -> list[str]:
    """Each row's id. A row without one gets its position."""
    if position is None:
        return [str(number + 1) for number in range(len(table.rows))]
    ids = [cell.strip() or f"row {number + 1}" for number, cell in enumerate(table.column(position))]
    for index, id in enumerate(ids):
        if "E+" in id and re.fullmatch(r"\d([.,]\d+)?E\+\d\d", id):
            raise DubioError(
                f"The id {id} in {table.place(index)} was rounded by a spreadsheet and has lost digits. "
                "Format the id column as text and export it again."
            )
    return ids


def _codes(columns: list[list[list[str]]], table: Table, layout: Layout) -> Codes:
    """From label cells [annotator][target][row] to codes (rows, annotators, 3)."""
    cells = np.array(columns, dtype=object).transpose(2, 0, 1)
    which, values = pd.factorize(cells.ravel())
    codes = [layout.code(value) for value in values]
    if None in codes:
        row = int(np.argmax(which == codes.index(None))) // cells[0].size
        raise LabelsUnclear(
            [value for value, code in zip(values, codes, strict=True) if code is None], table.place(row)
        )
    return np.array(codes, dtype=np.int8)[which].reshape(cells.shape)


def _one_row_per_post(
    rows: pd.DataFrame, votes: Codes, annotators: list[str], table: Table
) -> tuple[pd.DataFrame, Codes, tuple[str, ...]]:
    """Gather a table that has one row per post and annotator."""
    who = pd.Series(annotators).str.strip()
    if (who == "").any():
        raise DubioError(f"The annotator is missing in {table.place(int((who == '').argmax()))}.")
    annotator, names = pd.factorize(who)
    if len(names) > MOST_ANNOTATORS:
        raise DubioError(f"{table.name} has {len(names):,} annotators, and the limit is {MOST_ANNOTATORS}.")
    if (twice := rows.assign(who=who).duplicated(["id", "who"])).any():
        index = int(twice.argmax())
        raise DubioError(f"{who[index]!r} labels the post {rows['id'][index]!r} a second time in {table.place(index)}.")
    by_id = rows.set_index("id").replace("", None).groupby("id", sort=False)
    if (differs := (by_id.nunique() > 1).any(axis=1)).any():
        raise DubioError(f"The rows with id {differs.idxmax()!r} in {table.name} have different texts or pictures.")
    post, ids = pd.factorize(rows["id"])
    gathered = np.full((len(ids), len(names), 3), NONE, dtype=np.int8)
    gathered[post, annotator] = votes
    return by_id.first().fillna("").reset_index(), gathered, tuple(names)
