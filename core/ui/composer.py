"""Writing a post: a text box, a picture from a file or the camera, and the examples."""

import streamlit as st

from ..data.posts import Picture, Post
from ..limits import MB, PICTURE_BYTES
from ..workspace import shipped
from .answer import show_picture
from .shell import in_url

OWN_PICTURE = "own picture"  # an uploader forgets its file on a page switch, so the picture is kept here


def picture_uploader(label: str, key: str, **options: object) -> Picture | None:
    """Takes a file of any name, since its content decides whether it is a picture."""
    file = st.file_uploader(label, key=key, max_upload_size=PICTURE_BYTES // MB, **options)  # type: ignore[call-overload]
    return Picture.of(file.getvalue(), file.name) if file else None


def _set_picture(picture: Picture | None) -> None:
    st.session_state[OWN_PICTURE] = picture
    st.session_state["picture inputs"] = st.session_state.get("picture inputs", 0) + 1  # new keys empty them
    st.session_state["camera"] = False


def _take_example() -> None:
    _set_picture(None)
    if title := st.session_state["example"]:
        st.session_state["text"] = shipped.examples().posts([title])[0].text


def _take_file(key: str) -> None:
    if file := st.session_state[key]:
        _set_picture(Picture.of(file.getvalue(), file.name))
        st.session_state["example"] = None


def _drop_picture() -> None:
    _set_picture(None)
    st.session_state["example"] = None


def _preset() -> None:
    """The first screen shows the first example, or the one that the link names."""
    titles, link = shipped.examples().frame.index, st.query_params
    if "text" not in st.session_state and "text" not in link:
        st.session_state["example"] = link["example"] if link.get("example") in titles else titles[0]
        _take_example()


def choose_example(as_buttons: bool = True) -> None:
    _preset()
    titles = list(shipped.examples().frame.index)
    options = {"on_change": _take_example, "persist_state": "session", **in_url("example")}
    if as_buttons:
        st.pills("Examples", titles, label_visibility="collapsed", wrap=True, **options)
    else:
        st.selectbox("Example", titles, index=None, placeholder="Your own post", **options)


def write_text(height: int = 96) -> None:
    st.text_area(
        "Text",
        placeholder="Type a post",
        height=height,
        label_visibility="collapsed",
        persist_state="session",
        **in_url("text"),
    )


def composed_post() -> Post:
    title = st.session_state.get("example")
    picture = shipped.examples().posts([title])[0].image if title else st.session_state.get(OWN_PICTURE)
    return Post(title or "1", st.session_state.get("text") or "", picture)


def choose_picture() -> None:
    """The controls come first, so that they are still there when the picture is refused."""
    picture, key = composed_post().image, f"picture {st.session_state.get('picture inputs', 0)}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Predict", type="primary")
        camera = st.toggle("Camera", key="camera")
        st.button(
            "No picture", on_click=_drop_picture, disabled=picture is None, type="tertiary", icon=":material/close:"
        )
    if camera:
        st.camera_input(
            "Photo", key=f"{key} camera", on_change=_take_file, args=(f"{key} camera",), label_visibility="collapsed"
        )
    else:
        picture_uploader("Picture", key, on_change=_take_file, args=(key,), label_visibility="collapsed")


def preview(post: Post, key: str = "") -> None:
    if post.image:
        with st.container(key=f"preview{key}", horizontal_alignment="center"):
            show_picture(post.image)
