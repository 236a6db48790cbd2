"""The first posts of new data as they will be read, with the controls that correct the reading."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd
import streamlit as st

from ..data.columns import NOTHING, ROLES, ColumnsUnclear, LabelsUnclear, SheetUnclear
from ..data.dataset import Dataset
from ..data.opening import Opened
from ..data.roles import MOST_LABEL_VALUES
from ..data.tables import GRID_READERS, WORKBOOKS, Table, ending_of
from ..errors import DubioError
from ..words import LABELS
from ..workspace.sources import Source
from .answer import show_picture
from .shell import plain

SHOWN_POSTS, SHOWN_CHARACTERS, SHOWN_COLUMNS = 4, 160, 30
ENCODINGS = ("utf-8", "windows-1252", "windows-1250", "windows-1251", "gb18030", "shift_jis", "mac_roman")
ROLE_TITLES = {"image": "Picture", "image_label": "Picture label"}


def for_pages(note: str) -> str:
    """A reader's note as Markdown, without the sentences that say what to type in a command."""
    return plain(" ".join(sentence for sentence in re.split(r"(?<=\.) (?=[A-Z])", note) if " --" not in sentence))


def _ask_table(source: Source, key: str) -> Source | None:
    """Which table of several, and its sheet, encoding and header row. None while an answer is missing."""
    tables = source.tables()
    if len(tables) > 1:
        table = st.selectbox("Table", tables, index=None, placeholder="Choose one", width=260, key=f"{key} table")
        if table is None:
            return None
        source, key = replace(source, path=str(Path(source.path) / table)), f"{key} {table}"
    else:
        table = next(iter(tables), "")
    sheet = None
    if ending_of(table) in WORKBOOKS and len(sheets := source.sheets()) > 1:
        sheet = st.selectbox("Sheet", sheets, index=None, placeholder="Automatic", width=200, key=f"{key} sheet")
    row = None
    if ending_of(table) in GRID_READERS:
        hint = "The number of the row that names the columns, or 0 if none does."
        row = st.number_input(
            "Header row", 0, value=None, placeholder="Automatic", help=hint, width=170, key=f"{key} {sheet} header"
        )
    encoding = st.selectbox(
        "Encoding", ENCODINGS, index=None, placeholder="Automatic", width=170, key=f"{key} encoding"
    )
    return replace(source, layout=replace(source.layout, sheet=sheet, header_row=row, encoding=encoding))


def _column_titles(table: Table) -> dict[str, str]:
    """By what a layout calls each column: its header if that is its own, and else its position."""
    names, titles = [name.strip() for name in table.header], {}
    for position, name in enumerate(names):
        if name and name != NOTHING and table.header_row != 0 and names.count(name) == 1:
            titles[name] = name
        else:
            first = table.cells[position][0]
            titles[str(position + 1)] = f"Column {position + 1}: {first[:30]}"
    return titles


def ask_columns(source: Source, table: Table, key: str, roles: Sequence[str] = ROLES) -> Source:
    titles = _column_titles(table) | {NOTHING: "None"}
    with st.container(horizontal=True, width="content"):
        chosen = {
            role: st.selectbox(
                ROLE_TITLES.get(role, role.replace("_", " ").capitalize()),
                list(titles),
                format_func=titles.__getitem__,
                index=None,
                placeholder="Automatic",
                width=140,
                key=f"{key} column {role}",
            )
            for role in roles
        }
    return replace(source, layout=replace(source.layout, columns={role: name for role, name in chosen.items() if name}))


def _ask_labels(source: Source, problem: LabelsUnclear, key: str) -> Source | None:
    st.markdown(plain(problem.problem))
    values = problem.values if len(problem.values) <= MOST_LABEL_VALUES else []
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = {
            value: st.selectbox(
                f"What is {plain(value[:30])}?", [*LABELS, NOTHING], index=None, width=170, key=f"{key} label {value}"
            )
            for value in values
        }
        if st.checkbox("Ignore the labels", key=f"{key} ignore"):
            return replace(source, labels=False)
    labels = {value: label for value, label in chosen.items() if label}
    return replace(source, layout=replace(source.layout, labels=labels)) if len(labels) == len(problem.values) else None


def show_rows(table: Table) -> None:
    """The cells themselves, for a table whose posts cannot be told yet."""
    top = table.head(SHOWN_POSTS)
    titles = list(_column_titles(table))[:SHOWN_COLUMNS]
    cells = {title: top.column(position) for position, title in enumerate(titles)}
    st.dataframe(pd.DataFrame(cells, index=pd.Index(list(top.numbers), name="Row")))


def _show_posts(dataset: Dataset, form: str) -> None:
    st.caption(plain(re.sub(r"'([^'`]+)'", r"`\1`", dataset.describe_columns())))
    keys = dataset.frame.index[:SHOWN_POSTS]
    columns = st.columns(SHOWN_POSTS)
    for place, (key, post) in enumerate(zip(keys, dataset.posts(keys), strict=True)):
        with columns[place].container(border=True, height="stretch", gap="xsmall", key=f"card {form} {place}"):
            try:
                if post.image:
                    show_picture(post.image, width="stretch")
                if dataset.has_content:
                    post.check()
            except DubioError as error:
                st.caption(f":red[No answer:] {plain(str(error))}")
            if post.has_text:
                st.text(post.text if len(post.text) <= SHOWN_CHARACTERS else f"{post.text[:SHOWN_CHARACTERS]}\u2026")
            st.caption(" \u00b7 ".join(filter(None, [plain(f"Post {post.id[:40]}"), dataset.describe_labels(key)])))
    if dataset.notes:
        st.warning("  \n".join(map(for_pages, dataset.notes[:5])))


def open_as_asked(source: Source, key: str) -> tuple[Source, Opened] | None:
    """The table that the user means, or None while that is not known."""
    with st.container(horizontal=True):
        chosen = _ask_table(source, key)
    if chosen is None:
        return None
    try:
        return chosen, chosen.open()
    except SheetUnclear:
        st.warning("Several sheets may hold the posts. Choose one above.")
        return None


def review(source: Source, opened: Opened, key: str) -> Source | None:
    """`source` as the user has corrected it, or None while it cannot be read."""
    source = ask_columns(source, opened.table, key)
    answered: Source | None = source
    try:
        try:
            dataset = source.preview(opened, SHOWN_POSTS)
        except LabelsUnclear as problem:
            answered = _ask_labels(source, problem, key)
            dataset = (answered or replace(source, labels=False)).preview(opened, SHOWN_POSTS)
    except ColumnsUnclear as problem:
        st.warning(plain(f"{problem.problem} Say above which column is which."))
        show_rows(opened.table)
        return None
    _show_posts(dataset, key)
    return answered
