"""Bookmarks, notes and corrected labels on the Cases page."""

import hashlib
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from ...data.dataset import Dataset
from ...errors import DubioError
from ...evaluation.evaluate import Evaluation
from ...evaluation.runs import OUTSIDE, Run
from ...inference.catalog import model_digest
from ...storage.paths import ASSETS
from ...words import LABELS
from ...workspace.notes import Note, corrected, training_zip
from ..data import Data, outside_run
from ..gallery import offer_table, show_gallery
from ..session import is_visitor, workspace
from ..shell import plain, section
from ..work import result_of

CORRECTABLE = {"label": "Post", "text_label": "Text", "image_label": "Picture"}
_AUTOSAVE = f"""<style>[class*="st-key-autosave-"] [data-testid="InputInstructions"] {{ display: none }}</style>
<script>{(ASSETS / "autosave.js").read_text(encoding="utf-8")}</script>"""


@section
def edit_note(data: Data, key: str, with_labels: bool = True) -> None:
    """Every change is saved at once, and a text as it is typed."""
    saved, name = data.notebook.load()[0].get(key, Note()), f"note {data.name} {key}"

    def save(field: str) -> None:
        try:
            data.notebook.put(key, field, st.session_state[f"{name} {field}"])
        except DubioError as error:
            st.session_state["note error"] = str(error)

    error = st.session_state.pop("note error", None)

    def kept(field: str, value: object) -> dict[str, Any]:
        """A value that is set again would undo what was typed since. One that could not be saved stays, too."""
        own = f"{name} {field}"
        if own not in st.session_state or (st.session_state[own] != value and not error):
            st.session_state[own] = value
        return {"key": own, "on_change": save, "args": (field,)}

    with st.container(horizontal=True, vertical_alignment="center"):
        st.toggle("Bookmark", **kept("bookmarked", saved.bookmarked))
        if with_labels:
            with st.popover("Correct labels \u270e" if saved.corrections else "Correct labels"):
                for role, title in CORRECTABLE.items():
                    options = {"placeholder": "As given", **kept(role, saved.corrections.get(role))}
                    st.selectbox(f"{title} label", LABELS, index=None, **options)
    # A visitor's workspace is new after a reload, so nothing that they typed is carried over.
    box = hashlib.sha256(repr([workspace(), name]).encode()).hexdigest()[:20]
    with st.container(key=f"autosave-{box}", gap=None):
        st.text_area(
            "Note",
            placeholder="A note on this post",
            height=68,
            label_visibility="collapsed",
            **kept("comment", saved.comment),
        )
        st.html(_AUTOSAVE, unsafe_allow_javascript=True)
    if error:
        st.error(plain(f"The note was not saved. {error}"))


def _summary(note: Note) -> str:
    lines = ["**\u2605 Bookmarked**"] if note.bookmarked else []
    lines += [f"{CORRECTABLE[role]} label corrected to **{label}**" for role, label in note.corrections.items()]
    if note.comment:
        lines.append(f"Note: {plain(note.comment[:300])}")
    return "  \n".join(lines)


def _answers(noted: Dataset, model: str) -> Run | None:
    """Only the noted posts are answered, and the exports wait for no model."""
    return result_of(
        ("noted", noted.digest, tuple(noted.frame.index), model_digest(model)),
        lambda progress: Evaluation(model, answer_seen=True).run(noted, progress),
        "Answering the noted posts",
        heavy=False,
    )


def show(data: Data, model: str) -> None:
    notes, waiting = data.notebook.load()
    if waiting:
        with st.expander(f"{len(waiting):,} note(s) are on posts that this data no longer has"):
            st.dataframe(waiting, placeholder="")
            offer_table(lambda: pd.DataFrame(waiting), "other-notes")
    if not notes:
        st.info("No notes yet. Open a post to bookmark it, write a note or correct its labels.")
        return
    dataset, keys = data.dataset, data.among(pd.Index(list(notes)))
    if keys.empty:
        st.info(f"None of your {len(notes):,} noted post(s) is among these. Remove a filter above.")
        return
    noted = dataset.where(dataset.frame.index.isin(keys))

    def report() -> bytes:
        from ...workspace.report import notes_report

        answers = None if run is None or run.is_outside else run
        return notes_report(replace(dataset, name=data.name), {key: notes[key] for key in keys}, answers)

    run = outside_run(data, model) if model.startswith(OUTSIDE) else _answers(noted, model)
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
                partial(training_zip, posts, notes),
                name,
                "application/zip",
                help=hint,
                on_click="ignore",
                icon=":material/download:",
            )
        offer_table(lambda: corrected(noted, notes), "notes", "Save notes as CSV")
    if is_visitor():
        st.caption("As a visitor, your notes last until you close or reload this tab. Download what you want to keep.")
    show_gallery(data, keys, "noted", run, lambda key: _summary(notes[key]))
