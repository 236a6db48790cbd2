"""Adding data: an upload or a path, and the questions that an unclear table raises."""

from dataclasses import replace
from pathlib import Path

import streamlit as st

from ..data.columns import NOTHING, ROLES, ColumnsUnclear, LabelsUnclear, Layout, SheetUnclear
from ..errors import DubioError
from ..words import LABELS
from ..workspace.sources import Source, Sources, Upload
from .forgetting import offer_forgetting
from .session import is_visitor, scratch, workspace
from .shell import plain

MOST_LABEL_VALUES = 12
ENCODINGS = ("utf-8", "windows-1252", "windows-1250", "windows-1251", "gb18030", "shift_jis", "mac_roman")


def _given_source(key: str) -> tuple[Source | None, list[Upload]]:
    """An upload stays in the session's scratch folder until it is added."""
    left, right = st.columns(2)
    table = left.file_uploader("A table, an MVSA label file, or a zip with everything", key=f"{key} table")
    pictures = right.file_uploader("A zip of the table's pictures, if it has any", type="zip", key=f"{key} pictures")
    if table:
        files = [(file.name, file.getvalue()) for file in (table, pictures) if file]
        return Sources(scratch()).store(*files), files
    if is_visitor():
        return None, []
    path = left.text_input("Or a path on this computer", key=f"{key} path").strip().strip('"')
    splits = right.text_input("A folder of split files (optional)", key=f"{key} splits").strip().strip('"')
    if path and pictures:
        raise DubioError("A zip of pictures goes with an uploaded table. Upload the table too, or remove the zip.")
    return Source.at(Path(path), Layout(), splits=Path(splits) if splits else None) if path else None, []


def _ask_sheet(source: Source, problem: SheetUnclear, key: str) -> Source | None:
    sheet = st.selectbox("Which sheet holds the posts?", problem.sheets, index=None, key=f"{key} sheet")
    return replace(source, layout=replace(source.layout, sheet=sheet)) if sheet else None


def _ask_columns(source: Source, header: list[str], key: str) -> Source:
    with st.container(horizontal=True):
        chosen = {
            role: st.selectbox(
                role.replace("_", " ").capitalize(),
                [*header, NOTHING],
                index=None,
                placeholder="Automatic",
                width=150,
                key=f"{key} column {role}",
            )
            for role in ROLES
        }
    return replace(source, layout=replace(source.layout, columns={role: name for role, name in chosen.items() if name}))


def _ask_labels(source: Source, problem: LabelsUnclear, key: str) -> Source | None:
    st.warning(plain(problem.problem))
    if st.checkbox("Ignore the labels", key=f"{key} ignore"):
        return replace(source, labels=False)
    if len(problem.values) > MOST_LABEL_VALUES:
        return None
    with st.container(horizontal=True):
        chosen = {
            value: st.selectbox(
                f"What is {plain(value[:30])}?", [*LABELS, NOTHING], index=None, width=170, key=f"{key} label {value}"
            )
            for value in problem.values
        }
    labels = {value: label for value, label in chosen.items() if label}
    return replace(source, layout=replace(source.layout, labels=labels)) if len(labels) == len(chosen) else None


def _clarified(source: Source, key: str) -> Source | None:
    """Ask until the table can be read. None means that an answer is still missing."""
    current: Source | None = source
    asked_columns = False
    while current:
        try:
            header = current.header()
            if not asked_columns:
                with st.expander("Columns", expanded=current.layout.known(header) < len(header)):
                    current, asked_columns = _ask_columns(current, header, key), True
            current.check()
            return current
        except SheetUnclear as problem:
            current = _ask_sheet(current, problem, key)
        except LabelsUnclear as problem:
            current = _ask_labels(current, problem, key)
        except ColumnsUnclear as problem:
            st.warning(plain(f"{problem.problem} Say which column is which, under Columns."))
            return None
    return None


def data_form(key: str, action: str) -> None:
    """Ends by choosing the new data on every page."""
    try:
        source, files = _given_source(key)
        if source:
            encoding = st.selectbox(
                "Encoding", ENCODINGS, index=None, placeholder="Automatic", width=200, key=f"{key} encoding"
            )
            source = _clarified(replace(source, layout=Layout(encoding=encoding)), key)
        if st.button(action, type="primary", disabled=source is None, key=f"{key} add") and source:
            if files:
                source = replace(Sources(workspace()).store(*files), layout=source.layout, labels=source.labels)
            st.session_state["added data"] = Sources(workspace()).add(source)
            st.rerun()
    except DubioError as error:
        st.error(plain(str(error)))


@st.dialog("Add data", width="large")
def data_dialog() -> None:
    data_form("dialog", "Add")
    offer_forgetting()
