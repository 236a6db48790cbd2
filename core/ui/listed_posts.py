"""A post as one row of the deck or the history."""

import functools
from collections.abc import Callable
from contextlib import suppress
from typing import ParamSpec

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ..data.posts import Post
from ..data.texts import as_displayed
from ..errors import DubioError
from .answer import show_picture
from .shell import plain

P = ParamSpec("P")

SHOWN_CHARACTERS = 70
THUMBNAIL = 112


def refusal_as_toast[**P](action: Callable[P, None]) -> Callable[P, None]:
    """For a widget's callback, which runs before the page and outside its sections."""

    @functools.wraps(action)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> None:
        try:
            action(*args, **kwargs)
        except DubioError as error:
            st.session_state["refusal"] = str(error)

    return guarded


def show_refusal() -> None:
    if refusal := st.session_state.pop("refusal", None):
        st.toast(plain(refusal), duration="long")


def listed_post(post: Post, key: str, heading: str, on_show: Callable[[], None]) -> DeltaGenerator:
    """Returns the row, for more buttons. `heading` goes before the post's text."""
    text = " ".join(as_displayed(post.text[: 4 * SHOWN_CHARACTERS]).split()) or "(a picture alone)"
    if len(text) > SHOWN_CHARACTERS:
        text = text[:SHOWN_CHARACTERS] + "\u2026"
    row = st.container(horizontal=True, wrap=False, vertical_alignment="center", key=f"listed {key}")
    with row:
        with st.container(width=56), suppress(DubioError):  # showing the post says why its picture cannot be read
            if post.image:
                show_picture(post.image, THUMBNAIL)
            else:
                st.space(1)
        st.text(heading + text, width="stretch")
        st.button("Show", f"show {key}", on_click=refusal_as_toast(on_show), type="tertiary")
    return row
