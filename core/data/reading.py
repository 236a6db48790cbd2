"""From a path to a data set. Pages, commands and the library all read through here."""

import os
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from ..errors import DubioError
from ..words import NONE
from . import mvsa
from .attachments import Surroundings
from .columns import LABEL_ROLES, ROLES, LabelsUnclear, Layout
from .content import Content, gather_content
from .dataset import Dataset
from .files import Tree, user_path
from .labelling import Codes
from .opening import Opened, open_table, open_tree
from .own_columns import OwnColumn, OwnColumns
from .roles import Column, Roles, choose_roles, no_content
from .tables import Table
from .tables.grid import column_name
from .text_arrays import TextArray, batches_of

MOST_ANNOTATORS = 500

_WITH_EXPONENT = r"\d(?:[.,]\d+)?[eE]\+[1-9]\d"  # R writes 100000 as 1e+05, which has lost nothing
_WITH_ZEROS = r"\d{15}00+(?:\.0+)?"


def read_posts(
    path: str | os.PathLike[str] | pd.DataFrame,
    layout: Layout | None = None,
    *,
    pictures: str | os.PathLike[str] | None = None,
    labels: bool = True,
    content: bool = True,
    confined: bool = False,
) -> Dataset:
    """Read a table, a platform's export, MVSA, a picture, a folder or zip of any of these, or a data frame.

    The result's `notes` say what was assumed or left unused, and `describe_columns()` which column got which role.

    Args:
        layout: Column names and label meanings, for a table that needs them.
        pictures: The folder or zip that holds the pictures. By default, they are looked for beside the table.
        labels: Whether to read labels. Without them, a label column that is not understood is no obstacle.
        content: Whether texts are needed. If not, none is read from a file or mended.
        confined: Whether to refuse files outside the folder, as for an upload.
    """
    layout = layout or Layout()
    given = open_tree(user_path(pictures), confined, layout.encoding) if pictures else None
    return dataset_of(open_data(path, layout, confined), layout, given, labels, None if content else 0)


def open_data(data: str | os.PathLike[str] | pd.DataFrame, layout: Layout, confined: bool = False) -> Opened:
    if not isinstance(data, pd.DataFrame):
        return open_table(user_path(data), layout, confined)
    from .frames import open_frame  # imports Pillow, which labels do not need

    return open_frame(data, layout)


def dataset_of(opened: Opened, layout: Layout, pictures: Tree | None, labels: bool, texts: int | None) -> Dataset:
    """`texts` is how many texts to read from their files and to mend, or None for all."""
    table = opened.table
    around = Surroundings(opened.files, opened.container, pictures)
    roles = choose_roles(table, layout, labels, around)
    has_labels = bool(roles.votes or roles.columns.keys() & set(LABEL_ROLES))
    if texts == 0 and has_labels and not roles.columns.keys() & {"text", "image"}:
        content = Content(pd.DataFrame(index=pd.RangeIndex(len(table))), opened.files)
    else:
        content = gather_content(table, roles, layout, around, len(table) if texts is None else texts)
    if not content.origins and not has_labels and "image" not in roles.columns:
        raise no_content(table, layout)
    table = _without_texts(table, roles)
    opened = replace(opened, table=table)
    ids, id_notes = _ids(table, roles.columns.get("id"))
    posts = content.frame.assign(id=ids.series())
    votes = _codes(_label_cells(table, roles, layout, labels), table, layout)
    annotators = tuple(str(number + 1) for number in range(votes.shape[1]))
    if id_notes:
        del roles.columns["id"]
    own = _own_columns(table, roles)
    if "annotator" in roles.columns and not roles.votes and not ids.is_unique():
        own = own.without_labels().take(np.flatnonzero(~posts["id"].duplicated()))
        posts, votes, annotators = _one_row_per_post(posts, votes[:, 0], roles.columns["annotator"].cells, table)
    unused = [column_name(table, position) for position in roles.unused]
    notes = (*content.notes, *roles.notes, *id_notes, *table.notes)
    return replace(
        Dataset.build(opened.title, posts, votes, annotators, content.files, notes),
        table_paths=opened.paths,
        text_files=content.text_files,
        origins=_origins(table, roles, content, layout, labels),
        unused=[name for name in unused if not any(name in origin for origin in content.origins.values())],
        own=own,
    )


def _without_texts(table: Table, roles: Roles) -> Table:
    """Let go of the texts as read, in `roles` too. They are most of a table, and mending may have copied them."""
    if "text" not in roles.columns:
        return table
    blank = TextArray.blank(len(table))
    roles.columns["text"] = replace(roles.columns["text"], cells=blank)
    others = {position for role, positions in roles.positions.items() if role != "text" for position in positions}
    spent = set(roles.positions["text"]) - others
    return replace(table, cells=[blank if position in spent else cells for position, cells in enumerate(table.cells)])


def _own_columns(table: Table, roles: Roles) -> OwnColumns:
    """Every column that is not the post itself: its id, text or picture."""
    if table.is_listing:
        return OwnColumns()
    labels = {position for role in LABEL_ROLES for position in roles.positions.get(role, ())}
    unread_ids = () if "id" in roles.columns else roles.positions.get("id", ())
    columns = []
    for position in sorted({*roles.unused, *labels, *unread_ids}):
        name, cells = table.header[position].strip() if table.header_row != 0 else "", table.cells[position]
        if name or cells.is_filled().any():
            columns.append(OwnColumn(name or f"column {position + 1}", cells.series(), position in labels))
    return OwnColumns.of(columns)


def _origins(table: Table, roles: Roles, content: Content, layout: Layout, labels: bool) -> dict[str, str]:
    origins = {role: column.name for role, column in roles.columns.items() if role not in ("text", "image")}
    origins |= content.origins
    if table.is_listing:
        told = {"id": "the file names", "text": "the .txt files", "image": "the files"}
        origins = {role: told.get(role, "the folder names") for role in origins}
    if roles.votes and labels:
        origins["text_label"] = origins["image_label"] = column_name(table, roles.votes[0][0])
    return {role: origins[role] for role in ROLES if role in origins and not layout.is_off(role)}


def _ids(table: Table, column: Column | None) -> tuple[TextArray, list[str]]:
    """Each row's id, and what to tell the user. A row without one gets its position."""
    if column is None:
        return TextArray.numbered(len(table)), []
    ids = column.cells.stripped()
    is_missing = ~ids.is_filled()
    ids = ids.replaced(is_missing, (f"row {row + 1}" for row in np.flatnonzero(is_missing)))
    if (index := _first_rounded(ids.series())) is None:
        return ids, []
    return TextArray.numbered(len(table)), [
        f"Ids such as {ids[index]} in {table.place(index)} were rounded by a spreadsheet and have lost digits, "
        "so the posts are numbered from 1."
    ]


def _first_rounded(ids: pd.Series[str]) -> int | None:
    """A spreadsheet keeps 15 digits, and writes an exponent or zeros for the rest. A true id may end in zeros too."""
    rounded = ids[ids.str.fullmatch(f"{_WITH_EXPONENT}|{_WITH_ZEROS}")]
    with_exponent = rounded[rounded.str.contains("+", regex=False)]
    if len(with_exponent):
        return int(with_exponent.index[0])
    return int(rounded.index[0]) if 2 * len(rounded) > (ids.str.len() >= 17).sum() else None


def _label_cells(table: Table, roles: Roles, layout: Layout, labels: bool) -> list[list[TextArray]]:
    """By annotator, then for the text, the image and the whole post, then by row."""
    blank = TextArray.blank(len(table))
    if labels and roles.votes:
        pairs = [mvsa.split_votes(table, positions) for positions in roles.votes]
        no_text, no_image = layout.is_off("text_label"), layout.is_off("image_label")
        return [[blank if no_text else texts, blank if no_image else images, blank] for texts, images in pairs]
    return [[roles.columns[role].cells if role in roles.columns else blank for role in LABEL_ROLES]]


def _codes(columns: list[list[TextArray]], table: Table, layout: Layout) -> Codes:
    """From label cells [annotator][target][row] to codes (rows, annotators, 3)."""
    votes = np.empty((len(table), len(columns), len(LABEL_ROLES)), np.int8)
    unknown: list[tuple[int, str]] = []  # each value, after the row where a batch first has it
    code_of = cache(layout.code)
    for annotator, targets in enumerate(columns):
        for target, cells in enumerate(targets):
            for rows in batches_of(len(table)):
                values, which = cells[rows].distinct(), cells[rows].codes()
                codes = list(map(code_of, values))
                if None in codes:
                    first_rows = (rows.start + np.unique(which, return_index=True)[1]).tolist()
                    unknown += [(first_rows[index], values[index]) for index, code in enumerate(codes) if code is None]
                else:
                    votes[rows, annotator, target] = np.array(codes, np.int8)[which]
    if unknown:
        unknown.sort(key=lambda each: each[0])
        raise LabelsUnclear([value for _, value in unknown], table.place(unknown[0][0]))
    return votes


def _one_row_per_post(
    rows: pd.DataFrame, votes: Codes, annotators: TextArray, table: Table
) -> tuple[pd.DataFrame, Codes, tuple[str, ...]]:
    """Gather a table that has one row per post and annotator."""
    who = annotators.series().str.strip()
    is_skipped = (who == "") & (votes == NONE).all(1) & ~rows["id"].duplicated(keep=False)  # by every annotator
    who = who.mask(is_skipped, next(filter(None, who), ""))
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
