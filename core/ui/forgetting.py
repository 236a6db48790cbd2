"""Forgetting a data set, once the user has said so twice."""

import streamlit as st

from ..errors import DubioError
from ..workspace.sources import Source, Sources
from .session import workspace
from .shell import plain

ASKED = "data to forget"


def _ask(name: str | None) -> None:
    st.session_state[ASKED] = name


def _question(name: str, source: Source) -> str:
    if source.uploaded:
        lost = "dubio's copy of the upload is deleted, with what you said of its columns and labels."
    else:
        lost = "What you said of its columns and labels is deleted."
    return f"Forget **{plain(name)}**? {lost} Your own files and your notes stay."


def offer_forgetting() -> None:
    """The question comes below the button that raises it, so that a double click cannot answer it."""
    sources = Sources(workspace())
    try:
        known = sources.load()[0]
    except DubioError:  # the page says so
        return
    if not known:
        return
    st.divider()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Forget a data set", list(known), index=None, on_change=_ask, args=(None,))
        st.button("Forget", disabled=name is None, on_click=_ask, args=(name,))
    if name is None or st.session_state.get(ASKED) != name:
        return
    st.warning(_question(name, known[name]))
    with st.container(horizontal=True):
        st.button("Keep it", on_click=_ask, args=(None,))
        if st.button("Yes, forget it", type="primary", key=f"forget {name}"):
            _ask(None)
            try:
                sources.forget(name)
            except DubioError as error:
                st.error(plain(str(error)))
            else:
                st.session_state["forgotten data"] = name
                st.rerun()
