"""Bookmarks, notes and corrected labels on the Cases page."""

from typing import Any

import pandas as pd
import streamlit as st

from ...errors import DubioError
from ...words import LABELS
from ...workspace.notes import Note, corrected, training_zip
from ..data import Data, runs_on
from ..gallery import offer_table, show_gallery
from ..session import is_visitor
from ..shell import plain

CORRECTABLE = {"label": "Post", "text_label": "Text", "image_label": "Picture"}


def edit_note(data: Data, key: str) -> None:
    """Every change is saved at once."""
    notebook = data.notebook
    saved, name = notebook.load()[0].get(key, Note()), f"note {data.name} {key}"

    def save(field: str) -> None:
        try:
            notebook.put(key, field, st.session_state[f"{name} {field}"])
        except DubioError as error:
            st.session_state["note error"] = str(error)

    if error := st.session_state.pop("note error", None):
        st.error(plain(f"The note was not saved. {error}"))

    def kept(field: str, value: object) -> dict[str, Any]:
        st.session_state[f"{name} {field}"] = value
        return {"key": f"{name} {field}", "on_change": save, "args": (field,)}

    with st.container(horizontal=True, vertical_alignment="center"):
        st.toggle("Bookmark", **kept("bookmarked", saved.bookmarked))
        with st.popover("Correct labels" + " \u270e" * bool(saved.corrections)):
            for role, title in CORRECTABLE.items():
                st.selectbox(
                    f"{title} label",
                    LABELS,
                    index=None,
                    placeholder="As given",
                    **kept(role, saved.corrections.get(role)),
                )
    st.text_area(
        "Note",
        placeholder="A note on this post",
        height=68,
        label_visibility="collapsed",
        **kept("comment", saved.comment),
    )


def _summary(note: Note) -> str:
    lines = ["**\u2605 Bookmarked**"] * note.bookmarked
    lines += [f"{CORRECTABLE[role]} label corrected to **{label}**" for role, label in note.corrections.items()]
    return "  \n".join([*lines, f"Note: {plain(note.comment[:300])}"] if note.comment else lines)


def show(data: Data, model: str) -> None:
    notes, waiting = data.notebook.load()
    if waiting:
        st.warning(f"{waiting:,} note(s) are on posts that this data no longer has. They return if their posts do.")
    if not notes:
        st.info("No notes yet. Open a post to bookmark it, write a note or correct its labels.")
        return
    if not (runs := runs_on(data, [model])):
        return
    dataset, keys = data.dataset, pd.Index(list(notes))
    noted = dataset.where(dataset.frame.index.isin(keys))

    def report() -> bytes:
        from ...figures.report import notes_report

        return notes_report(dataset, notes, runs[0])

    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            "HTML report", report, "case-notes.html", "text/html", on_click="ignore", icon=":material/download:"
        )
        for label, posts in (("these posts", noted), ("all posts", dataset)):
            name, hint = (
                f"corrected-{label.replace(' ', '-')}.zip",
                "A table with the corrections, and its pictures. `dubio train` reads the zip as it is.",
            )
            st.download_button(
                f"For training: {label}",
                lambda posts=posts: training_zip(posts, notes),
                name,
                "application/zip",
                help=hint,
                on_click="ignore",
                icon=":material/download:",
            )  # type: ignore[misc]
        offer_table(lambda: corrected(noted, notes), "notes", "Save notes as CSV")
    if is_visitor():
        st.caption("As a visitor, your notes last until you close or reload this tab. Download what you want to keep.")
    show_gallery(data, keys, "noted", runs[0], lambda key: _summary(notes[key]))
