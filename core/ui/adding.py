"""Adding data: an upload or a path, how it is to be read, and a preview of its first posts."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import streamlit as st

from ..data.columns import Layout
from ..data.predictions import has_class_columns
from ..errors import DubioError, refusing_out_of_memory
from ..workspace.sources import Source, Sources, Upload
from .forgetting import offer_forgetting
from .preview import open_as_asked, review
from .session import is_visitor, scratch, upload_megabytes, workspace
from .shell import plain


def _typed_path(label: str, key: str) -> Path | None:
    path = st.text_input(label, key=key).strip().strip('"')
    return Path(path) if path else None


def _given_source(key: str) -> tuple[Source | None, list[Upload]]:
    """An upload stays in the session's scratch folder until it is added."""
    left, right = st.columns(2)
    limit = upload_megabytes()
    table = left.file_uploader(
        "A table, an export, predictions, a picture, or a zip with everything",
        key=f"{key} table",
        max_upload_size=limit,
    )
    pictures = right.file_uploader(
        "A zip of the table's pictures, if it has any", type="zip", key=f"{key} pictures", max_upload_size=limit
    )
    files = [(file.name, file.getvalue()) for file in (table, pictures) if file]
    if table:
        return Sources(scratch()).store(*files), files
    path = folder = splits = None
    if not is_visitor():
        with st.container(horizontal=True):
            path = _typed_path("Or a path on this computer", f"{key} path")
            folder = _typed_path("A folder of pictures (optional)", f"{key} folder")
            splits = _typed_path("A folder of split files (optional)", f"{key} splits")
    if path and pictures:
        raise DubioError("A zip of pictures goes with an uploaded table. Upload the table too, or remove the zip.")
    if path:
        return Source.at(path, Layout(), folder, splits), []
    if pictures:  # on their own, the pictures are the posts
        return Sources(scratch()).store(*files), files
    return None, []


def _start_afresh(form: str) -> None:
    """Widgets with new keys are empty, and nothing else empties an uploader."""
    st.session_state[f"{form} round"] = st.session_state.get(f"{form} round", 0) + 1


def _kept(source: Source, given: Source, files: list[Upload]) -> Source:
    """`source` with its upload, if it is one, moved from the scratch folder to the workspace."""
    if not files:
        return source
    stored = Sources(workspace()).store(*files)
    path = Path(stored.path) / Path(source.path).relative_to(given.path)
    return replace(source, path=str(path), pictures=stored.pictures)


def _offer_adding(source: Source | None, key: str, action: str, keep: Callable[[Source], Source]) -> bool:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = ""
        if source:
            name = st.text_input("Name", source.title(), max_chars=80, width=320, key=f"{key} {source.path} name")
        is_pressed = st.button(action, type="primary", disabled=source is None, key=f"{key} add")
    if not is_pressed or source is None:
        return False
    title = "" if name.strip() == source.title() else name.strip()  # known data keeps its own name
    st.session_state["added data"] = Sources(workspace()).add(keep(source), title)
    return True


def _ask(key: str, action: str) -> bool:
    """Returns whether something was added."""
    from . import adding_predictions  # it opens the user's data, whose picker opens this form

    given, files = _given_source(key)
    # What was said about one file does not hold for the next.
    if given is None or (found := open_as_asked(given, f"{key} {given.path}")) is None:
        return _offer_adding(None, key, action, lambda source: source)
    (source, opened), keep = found, partial(_kept, given=given, files=files)
    of_table = f"{key} {given.path} {source.path} {source.layout.sheet} {source.layout.header_row}"
    if has_class_columns(opened.table) and adding_predictions.is_wanted(opened.table, of_table):
        return adding_predictions.predictions_form(source, opened, of_table, keep)
    return _offer_adding(review(source, opened, of_table), key, action, keep)


def data_form(form: str, action: str) -> None:
    """Ends by choosing the new data on every page."""
    try:
        with refusing_out_of_memory():
            if _ask(f"{form} {st.session_state.get(f'{form} round', 0)}", action):
                _start_afresh(form)
                st.rerun()
    except DubioError as error:
        st.error(plain(str(error)))


def open_data_dialog() -> None:
    _start_afresh("dialog")
    _data_dialog()


@st.dialog("Add data", width="large")
def _data_dialog() -> None:
    data_form("dialog", "Add")
    offer_forgetting()
