"""Writing a post: a text box, a picture from a file or the camera, and the examples.

The post is a `Draft`, which the URL names. The session holds it too: it goes along to other pages, and a quick second
click may still carry the URL from before the first.
"""

from contextlib import suppress
from dataclasses import asdict, fields, replace

import streamlit as st

from ..data.posts import Picture, Post
from ..errors import DubioError
from ..limits import PICTURE_BYTES
from ..workspace.drafts import KEPT_PICTURE, NO_PICTURE, Deck, Draft, example_post, example_title, example_titles
from ..workspace.post_lists import picture_id
from ..workspace.sources import EXAMPLE_POSTS
from . import url
from .answer import show_picture
from .decks import history, open_deck, own_deck
from .session import upload_megabytes
from .shell import plain

DRAFT = "draft"
HELD_PICTURES = 3  # an uploader forgets its file on a page switch, so the session holds the last few


def picture_uploader(label: str, key: str, **options: object) -> Picture | None:
    """Takes a file of any name, since its content decides whether it is a picture."""
    file = st.file_uploader(label, key=key, max_upload_size=upload_megabytes(PICTURE_BYTES), **options)  # type: ignore[call-overload]
    return Picture.of(file.getvalue(), file.name) if file else None


def current_draft() -> Draft:
    """The one that a link names, else the session's, else the first example."""
    if url.is_from_link():
        linked = Draft(**{field.name: url.get(field.name) for field in fields(Draft)})
        if linked != Draft():
            st.session_state[DRAFT] = _completed(linked)
    draft: Draft = st.session_state.setdefault(DRAFT, Draft(example=example_titles()[0]))
    return draft


def _completed(linked: Draft) -> Draft:
    """A link that names only a deck is to its first post."""
    if linked.deck is not None and linked == Draft(deck=linked.deck):
        with suppress(DubioError):
            return _on_slide(open_deck(linked.deck), 1, linked)
    return linked


def _on_slide(deck: Deck, number: int, draft: Draft) -> Draft:
    if not len(deck.keys):
        return replace(draft, deck=deck.name, slide=None)
    key = str(deck.keys[max(1, min(number, len(deck.keys))) - 1])
    return Draft(example=key, deck=draft.deck) if deck.name == EXAMPLE_POSTS else Draft(deck=deck.name, slide=key)


def _go_to(draft: Draft) -> None:
    st.session_state[DRAFT] = draft
    url.change(**asdict(draft))


def change_draft(**values: str | None) -> None:
    _go_to(replace(current_draft(), **values))


def go_to_slide(deck: Deck, number: int) -> None:
    """`number` counts from 1, and stops at the deck's ends."""
    st.session_state["camera"] = False
    _go_to(_on_slide(deck, number, current_draft()))


def go_to_post(post: Post) -> None:
    """Put any post on the screen. The deck keeps its place."""
    if title := example_title(post):
        _take_example(title)
    else:
        change_draft(text=post.text, picture=_hold(post.image) if post.image else NO_PICTURE)


def _origin(draft: Draft) -> Post | None:
    """The example or the deck's post that the draft comes from, if that is here."""
    if draft.example is not None:
        return example_post(draft.example) if draft.example in example_titles() else None
    if draft.deck is not None and draft.slide is not None:
        with suppress(DubioError):  # the deck's own controls say why
            deck = open_deck(draft.deck)
            return deck.post(draft.slide) if deck.number_of(draft.slide) else None
    return None


def _hold(picture: Picture) -> str:
    """Keep a picture in the session, and return its name for the URL."""
    picture = Picture.of(picture.read(), picture.name)
    name, held = picture_id(picture), st.session_state.get("held pictures", {})
    others = [(other, kept) for other, kept in held.items() if other != name]
    st.session_state["held pictures"] = dict([*others, (name, picture)][-HELD_PICTURES:])
    return name


def _own_picture(name: str) -> Picture | None:
    """Only the user's own session and lists are searched, so a link gives nobody another's picture."""
    if name not in st.session_state.get("held pictures", {}):
        for saved in (history(), own_deck()):
            with suppress(DubioError):
                if picture := saved.picture(name):
                    _hold(picture)
    held: dict[str, Picture] = st.session_state.get("held pictures", {})
    return held.get(name)


def _has_own_picture(draft: Draft) -> bool:
    return draft.picture not in (None, NO_PICTURE, KEPT_PICTURE)


def composed_post() -> Post:
    """The post that is on this user's Predict page now. Any page may ask."""
    draft = current_draft()
    origin = _origin(draft) or Post()
    if draft.text is None and draft.picture is None:
        return origin
    picture = origin.image
    if _has_own_picture(draft):
        picture = _own_picture(str(draft.picture))
    elif draft.picture == NO_PICTURE or draft.drops_picture_of(origin):
        picture = None
    return Post(text=origin.text if draft.text is None else draft.text, image=picture)


def _take_example(title: str | None) -> None:
    if title is not None:
        st.session_state["camera"] = False
        change_draft(example=title, text=None, picture=None)


def _take_text(typed: str) -> None:
    origin = _origin(current_draft())
    change_draft(text=None if origin and typed == origin.text else typed)


def _take_file(key: str) -> None:
    if file := st.session_state[key]:
        st.session_state["picture inputs"] = st.session_state.get("picture inputs", 0) + 1  # new keys empty them
        st.session_state["camera"] = False
        change_draft(picture=_hold(Picture.of(file.getvalue(), file.name)))


def choose_example(as_buttons: bool = True) -> None:
    """An example is lit only while the post is exactly that example."""
    titles, lit = example_titles(), None
    with suppress(DubioError):  # the verdict says why the picture cannot be read
        lit = example_title(composed_post())
    with st.container(key="examples"), url.showing_without_echo("example", lit, _take_example) as options:
        if as_buttons:
            st.pills("Examples", titles, label_visibility="collapsed", wrap=True, **options)
        else:
            st.selectbox("Example", titles, index=None, placeholder="Your own post", **options)


def name_post_in_url() -> None:
    for name, value in asdict(current_draft()).items():
        url.correct(name, value)


def write_text(height: int = 96) -> None:
    with url.showing_without_echo("text", composed_post().text, _take_text) as options:
        st.text_area("Text", placeholder="Type a post", height=height, label_visibility="collapsed", **options)


def choose_picture() -> None:
    """The controls come first, so that they are still there when the picture is refused."""
    key = f"picture {st.session_state.get('picture inputs', 0)}"
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.button("Predict", type="primary")
        camera = st.toggle("Camera", key="camera")
        if composed_post().image:
            st.button("Remove picture", on_click=change_draft, kwargs={"picture": NO_PICTURE})
    with st.container(key="picture-source"):
        if camera:
            key += " camera"
            st.camera_input("Photo", key=key, on_change=_take_file, args=(key,), label_visibility="collapsed")
        else:
            picture_uploader("Picture", key, on_change=_take_file, args=(key,), label_visibility="collapsed")


def say_where_the_picture_is_from() -> None:
    """Nobody should take an answer for the text's own when a picture has a part in it, or the reverse."""
    draft, post = current_draft(), composed_post()
    origin = _origin(draft)
    source = f"the example {plain(draft.example[:80])}" if draft.example else "the deck's post"
    if origin is None and draft.text is None and (draft.example or draft.slide):
        st.warning(f"This link is to {source}, which is not here.")
    elif post.image is None and _has_own_picture(draft):
        st.warning("This link's picture is not here. A picture stays with the person who added it.")
    elif origin and draft.drops_picture_of(origin):
        st.info(f"A new sentence, so the picture of {source} is left out.")
        st.button("Put the picture back", on_click=change_draft, kwargs={"picture": KEPT_PICTURE})
    elif post.image is None:
        st.caption("This post has no picture.", text_alignment="center")
    elif draft.text is not None and not _has_own_picture(draft):
        st.caption(f"Judged with the picture of {source}.", text_alignment="center")


def preview(post: Post, key: str = "") -> None:
    if post.image:
        with st.container(key=f"preview{key}", horizontal_alignment="center"):
            show_picture(post.image, 640)
