"""The audit of a page's data: its state, and the widgets that draw it and move it to and from a file."""

import tempfile
from pathlib import Path, PureWindowsPath

import pandas as pd
import streamlit as st

from ..data.audit_files import audit_table, read_audit
from ..data.audits import DEFAULT_SIZE, Audit, audit_order
from ..data.exports import file_bytes, fits_excel
from ..errors import DubioError
from ..workspace.audits import AuditBook, AuditState
from ..workspace.notes import has_notes
from .data import Data
from .session import remembered, scratch, upload_megabytes, workspace
from .shell import plain

_TAKEN = "audit file taken"


def _order(data: Data) -> pd.Index:
    dataset = data.dataset.original
    return remembered(("audit order", dataset.digest), lambda: audit_order(dataset))


def audit_state(data: Data) -> AuditState | None:
    """None if no audit was drawn."""
    book = AuditBook.of(data.notebook)
    return book.state(_order(data), data.notebook.load()[0]) if book.size else None


def current_audit(data: Data) -> Audit:
    """The labels that correct the shares on every view."""
    state = audit_state(data) if has_notes(workspace(), data.notes_name) else None  # the quick check first
    return state.audit if state else Audit.empty()


def offer_drawing(data: Data, drawn: int, advised: int | None) -> None:
    """The button names the size that it leads to, so a double click draws once."""
    if (left := len(_order(data)) - drawn) <= 0:
        return
    start = min(left, advised or DEFAULT_SIZE)
    with st.container(horizontal=True, vertical_alignment="center"):
        more = st.number_input(
            "Posts to draw",
            1,
            left,
            start,
            50,
            key=f"draw {data.name} {drawn} {start}",
            label_visibility="collapsed",
            width=150,
        )
        label, book = "Draw more posts" if drawn else "Draw an audit", AuditBook.of(data.notebook)
        if st.button(label, f"draw after {drawn}", type="secondary" if drawn else "primary"):
            book.draw(drawn + more)
            st.rerun()


def _take_file(data: Data, key: str) -> None:
    if (upload := st.session_state[key]) is None:
        return
    try:
        with tempfile.TemporaryDirectory(dir=scratch()) as folder:
            (path := Path(folder, f"audit{PureWindowsPath(upload.name).suffix}")).write_bytes(upload.getvalue())
            audit = read_audit(path, data.dataset.original, data.source.layout if data.source else None)
        AuditBook.of(data.notebook).take(audit, _order(data), data.notebook)
        st.session_state[_TAKEN] = (True, f"Saved the labels of {len(audit):,} posts.")
    except DubioError as error:
        st.session_state[_TAKEN] = (False, str(error))


def offer_file(data: Data, state: AuditState) -> None:
    """For labelling in a spreadsheet, or by someone else."""
    table = audit_table(data.dataset.original, state.drawn)
    ending = ".xlsx" if fits_excel(table) else ".csv"  # a workbook keeps long ids whole
    with st.expander("Label in a spreadsheet"):
        st.download_button(
            "Save the audit's posts",
            lambda: file_bytes(table, ending),
            f"audit{ending}",
            on_click="ignore",
            icon=":material/download:",
        )
        key = f"audit file {data.name}"
        st.file_uploader(
            "The filled-in file",
            ["xlsx", "csv", "tsv", "ods"],
            key=key,
            on_change=_take_file,
            args=(data, key),
            max_upload_size=upload_megabytes(),
        )
        if taken := st.session_state.pop(_TAKEN, None):
            (st.success if taken[0] else st.error)(plain(taken[1]))
