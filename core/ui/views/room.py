"""The Room page. What changes by the second is drawn by assets/room/screen.js, which asks the server itself."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ...data.posts import Post
from ...inference.catalog import model_title, read_card
from ...inference.prediction import Prediction
from ...room.access import JOIN_PATH, join_link
from ...room.phone_routes import room_asset
from ...room.posts import Answered
from ...room.room import ROOM
from ...room.views import qr_code, shortened, wall_backdrop
from ...room.vote import Vote
from ...workspace.launch import Launch
from .. import url
from ..answer import show_picture
from ..composer import composed_post
from ..live import ready_predictor
from ..session import chosen_model
from ..shell import choose_view, page, plain

WALL, VOTE = "Wall", "Vote"

_SOURCES = {
    "html": room_asset("screen.html"),
    "css": room_asset("shared.css", "screen.css"),
    "js": room_asset("shared.js", "screen.js"),
}


def explain_sharing() -> None:
    st.markdown(
        "This page shows a QR code to an audience. Each phone gets its own verdict, and may send its post to a wall "
        "on this screen. The room can also vote on your post, against the model."
    )
    st.info("The app is not shared now. Stop it, and start it again with `dubio --share`.")


def invite() -> None:
    st.markdown("Try the model on a post of your own, send it to the wall, and take part in the presenter's votes.")
    st.link_button("Join the room", JOIN_PATH, type="primary")
    st.caption("The wall and its controls are the presenter's. If that is you, open the link from the app's terminal.")


def present() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        mode = choose_view([WALL, VOTE], "mode")
        controls = st.container(horizontal=True, vertical_alignment="center")
    vote = ROOM.vote
    if mode == WALL:
        if vote and vote.is_open:
            controls.caption("A vote is still open on the phones.", width="content")
            controls.button("Close the vote", on_click=_set_open, args=(vote, False))
        _show_screen("wall", **wall_backdrop())
        return
    controls.toggle("Hide the results until the vote closes", **url.showing("hide", ROOM.hides_results, _set_hidden))
    if vote is None:
        _offer_vote(composed_post(), controls)
    else:
        _run_vote(vote, controls)


def _show_screen(kind: str, **content: object) -> None:
    link = join_link(Launch.current())
    screen = st.components.v2.component("room", html=_SOURCES["html"], css=_SOURCES["css"], js=_SOURCES["js"])
    screen(key=f"room {kind}", data={"kind": kind, "link": link, "codeMarkup": qr_code(link), **content})


def _start_vote(post: Post, prediction: Prediction, model: str) -> None:
    if ROOM.vote is None:  # or a double click would start two
        ROOM.vote = Vote(Answered.of(post, prediction), read_card(model)["fusion"])


def _set_open(vote: Vote, is_open: bool) -> None:
    vote.is_open = is_open


def _set_hidden(is_hidden: bool) -> None:
    ROOM.hides_results = is_hidden


def _end_vote() -> None:
    ROOM.vote = None


def _offer_vote(post: Post, controls: DeltaGenerator) -> None:
    """Nothing goes to the phones until the presenter has seen which post it is."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("The room will vote on the post from the Predict page.", width="content")
        st.page_link(page("Predict"), label="Choose another", icon=":material/edit:")
    if not post.has_text and post.image is None:
        st.info("That post is empty. Type a sentence there, add a picture or pick an example.")
        return
    with st.container(border=True, width=560):
        if post.image:
            with st.container(key="preview vote"):
                show_picture(post.image)
        if post.has_text:
            st.text(shortened(post.text))
    model = chosen_model()
    if predictor := ready_predictor(model):
        start = partial(_start_vote, post, predictor.predict_post(post), model)
        controls.button("Start the vote", type="primary", on_click=start)
        controls.caption(f"Every phone will show this post. The model is {plain(model_title(model))}.")


def _run_vote(vote: Vote, controls: DeltaGenerator) -> None:
    """No button takes the place of another, where the second click of a double click would press it."""
    with controls:
        st.button("Start the vote", disabled=True)
        st.button("Close the vote", on_click=_set_open, args=(vote, False), disabled=not vote.is_open)
        if not vote.is_open:
            st.button("Open it again", on_click=_set_open, args=(vote, True))
            st.button("Vote on another post", on_click=_end_vote)
    _show_screen("vote")
