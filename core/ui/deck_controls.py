"""Stepping through a deck, and making one's own. assets/deck_keys.js listens for the keys."""

from contextlib import suppress
from functools import partial

import streamlit as st

from ..data.posts import Post
from ..errors import DubioError
from ..storage.paths import ASSETS
from ..workspace.drafts import Deck, Draft
from ..workspace.post_lists import Entry, OwnDeck, content_id
from ..workspace.sources import EXAMPLE_POSTS, OWN_DECK
from . import url
from .adding import open_data_dialog
from .composer import change_draft, composed_post, current_draft, go_to_post, go_to_slide
from .decks import deck_names, history, open_deck, own_deck
from .listed_posts import listed_post, refusal_as_toast
from .shell import plain

KEYS = "deck-keys"
_SCRIPT = (ASSETS / "deck_keys.js").read_text(encoding="utf-8")


def _own_keys() -> list[str]:
    """There are none if the deck cannot be read, which choosing it reports."""
    try:
        return [entry.id for entry in own_deck().entries()]
    except DubioError:
        return []


def _deck_name(draft: Draft) -> str:
    return draft.deck or (OWN_DECK if _own_keys() else EXAMPLE_POSTS)


def _place(deck: Deck, draft: Draft) -> int:
    """The number of the deck's post that was shown last, or 0."""
    return deck.number_of(draft.example if deck.name == EXAMPLE_POSTS else draft.slide)


def _detach_post_on_screen() -> None:
    """Keep it there when its deck or its slide goes, unless its picture cannot be read."""
    with suppress(DubioError):
        go_to_post(composed_post())


@refusal_as_toast
def _choose(name: str | None) -> None:
    if name is not None:
        if current_draft().example is None:
            _detach_post_on_screen()
        change_draft(deck=name, slide=None)
        with suppress(DubioError):  # `show_deck_controls` says why
            go_to_slide(open_deck(name), 1)


@refusal_as_toast
def _step(steps: int) -> None:
    deck = open_deck(_deck_name(draft := current_draft()))
    go_to_slide(deck, _place(deck, draft) + steps)


@refusal_as_toast
def _follow_key() -> None:
    request = st.session_state[KEYS].get("request")
    if request and request["id"] != st.session_state.get("answered key"):
        st.session_state["answered key"] = request["id"]
        go_to_slide(open_deck(_deck_name(current_draft())), int(request["number"]))


def _listen_for_keys(deck: Deck, number: int, is_on_screen: bool) -> None:
    content = {"deck": deck.name, "number": number, "total": len(deck.keys), "isOnScreen": is_on_screen}
    content["answered"] = st.session_state.get("answered key")
    st.components.v2.component("deck_keys", js=_SCRIPT)(key=KEYS, data=content, on_request_change=_follow_key)


def _show_steps(deck: Deck, draft: Draft) -> None:
    number, total = _place(deck, draft), len(deck.keys)
    is_on_screen = number > 0 and (deck.name == EXAMPLE_POSTS or draft.example is None)
    is_on_screen = is_on_screen and draft.text is None and draft.picture is None
    is_first, is_last = (not total or (is_on_screen and number == end) for end in (1, total))
    st.button("\u2190", key="previous", help="Previous post", on_click=_step, args=(-1,), disabled=is_first)
    position = f"{number:,} of {total:,}" if number else f"{total:,} post{'' if total == 1 else 's'}"
    st.container(key="position", width="content").markdown(position if is_on_screen else f":gray[{position}]")
    st.button("\u2192", key="next", help="Next post", on_click=_step, args=(1,), disabled=is_last)
    _listen_for_keys(deck, number, is_on_screen)


def show_deck_controls() -> None:
    """The deck's picker and its buttons. Call it inside a horizontal container, before the post is drawn."""
    if added := st.session_state.pop("added data", None):
        _choose(added)
    draft, names = current_draft(), deck_names()
    name, deck, problem = _deck_name(draft), None, None
    with url.showing_without_echo("deck", name if name in names else None, _choose) as options:
        index = 0 if name in names else None  # with None it could also be emptied
        st.selectbox(
            "Deck", names, index, placeholder="Choose a deck", width=165, label_visibility="collapsed", **options
        )
    try:
        deck = open_deck(name)
        _show_steps(deck, draft)
    except DubioError as error:
        problem = str(error)
    _offer_adding(composed_post())
    _offer_editing(deck)
    if problem:
        st.warning(plain(problem), width=2_000)  # wider than the row, so that it takes a line of its own


@refusal_as_toast
def _add_post_on_screen() -> None:
    """Whoever is picking posts from another deck stays in that one."""
    own_deck().add([post := composed_post()])
    if current_draft().deck in (None, OWN_DECK):
        deck = open_deck(OWN_DECK)
        go_to_slide(deck, deck.number_of(content_id(post)))


def _offer_adding(post: Post) -> None:
    try:
        post.check()
        is_in_deck = content_id(post) in _own_keys()
    except DubioError:
        is_in_deck = False
    # It stays enabled: a click on it may be what sends a text that was just typed.
    icon = ":material/check:" if is_in_deck else ":material/add:"
    label = "In my deck" if is_in_deck else "Add to deck"
    st.button(label, key="add to deck", icon=icon, on_click=_add_post_on_screen, width=135)


@refusal_as_toast
def _copy(deck: Deck) -> None:
    own_deck().add([deck.post(key) for key in deck.keys])
    _choose(OWN_DECK)


def _readable_part(post: Post) -> Post:
    try:
        if post.image:
            post.image.open()
    except DubioError:
        return Post(text=post.text)
    return post


@refusal_as_toast
def _remove(entry: Entry) -> None:
    """The post goes to the history first, so that a slip can be undone."""
    saved, draft = own_deck(), current_draft()
    post = _readable_part(saved.post(entry))
    try:
        if post.has_text or post.image:
            history().add(post, "Removed from the deck")
    except DubioError as error:
        raise DubioError(f"The post stays in the deck, because the history cannot take it. {error}") from error
    if draft.deck == OWN_DECK and draft.slide == entry.id:
        _detach_post_on_screen()
        change_draft(slide=None)
    saved.remove(entry.id)


def _offer_editing(deck: Deck | None) -> None:
    menu = st.popover("Edit deck", type="tertiary", icon=":material/reorder:", key="deck menu", on_change="rerun")
    if not menu.open:
        return
    with menu.container(width=520, gap="xsmall"):
        if deck is not None and deck.name == OWN_DECK:
            _show_own_deck(deck)
        elif deck is not None:
            st.markdown(f"{plain(deck.name)} plays in the order of its rows. To reorder its posts, copy them.")
            is_too_long = len(deck.keys) > OwnDeck.most_posts
            st.button("Copy to my deck", on_click=_copy, args=(deck,), disabled=is_too_long)
            if is_too_long:
                st.caption(f"Your deck holds {OwnDeck.most_posts} posts, so add these one at a time.")
        st.button("Open a table as a deck", icon=":material/folder_open:", on_click=_ask_for_a_table)


def _ask_for_a_table() -> None:
    st.session_state.update({"deck menu": False, "asks for a table": True})


def open_dialog_if_asked() -> bool:
    """Returns whether it opened. Background work would then close it, by redrawing the page when it ends."""
    if is_asked := bool(st.session_state.pop("asks for a table", False)):
        open_data_dialog()
    return is_asked


def _show_own_deck(deck: Deck) -> None:
    saved = own_deck()
    entries, move = saved.entries(), refusal_as_toast(saved.move)
    if not entries:
        st.markdown("Your deck is empty. **Add to deck** puts the post on the screen at its end.")
        return
    for number, entry in enumerate(entries, 1):
        with listed_post(saved.post(entry), f"deck {entry.id}", f"{number}. ", partial(go_to_slide, deck, number)):
            st.button("Up", f"up {entry.id}", on_click=move, args=(entry.id, -1), disabled=number == 1, type="tertiary")
            is_last = number == len(entries)
            st.button("Down", f"down {entry.id}", on_click=move, args=(entry.id, 1), disabled=is_last, type="tertiary")
            st.button("Remove", f"remove {entry.id}", on_click=_remove, args=(entry,), type="tertiary")
    st.caption("The arrow keys and a clicker step through the deck. A removed post stays in the history.")
    st.download_button("Save deck", saved.as_zip, "deck.zip", icon=":material/download:", on_click="ignore")
