"""The history of the posts that were tried on the Predict page."""

from functools import partial

import streamlit as st

from ..data.posts import Post
from ..errors import DubioError
from ..workspace.post_lists import content_id
from .composer import current_draft, go_to_post
from .decks import history
from .listed_posts import listed_post, refusal_as_toast
from .shell import plain


def remember(post: Post, answer: str) -> None:
    """Once while it is on the screen. A deck's own posts are left out, or a talk would push out all that was tried."""
    draft, tried = current_draft(), (content_id(post), answer)
    is_from_deck = draft.example is None and draft.text is None and draft.picture is None
    if is_from_deck or st.session_state.get("last tried") == tried:
        return
    st.session_state["last tried"] = tried
    try:
        history().add(post, answer)
    except DubioError as error:
        st.session_state["history problem"] = f"The last post is not in the history. {error}"
    else:
        st.session_state.pop("history problem", None)


def _show(post: Post) -> None:
    st.session_state["history menu"] = False
    go_to_post(post)


def offer_history() -> None:
    menu = st.popover("History", type="tertiary", icon=":material/history:", key="history menu", on_change="rerun")
    if not menu.open:
        return
    saved, problem = history(), st.session_state.get("history problem")
    try:
        entries = saved.entries()
    except DubioError as error:
        entries, problem = [], str(error)
    with menu.container(width=460, gap="xsmall"):
        if problem:
            st.warning(plain(problem))
        elif not entries:
            st.markdown("The posts that you try will be listed here.")
        for entry in entries:
            post = saved.post(entry)
            listed_post(post, f"history {entry.id}", f"{entry.answer}\n", partial(_show, post))
        if entries or problem:
            st.button("Clear history", icon=":material/delete:", on_click=refusal_as_toast(saved.clear))
