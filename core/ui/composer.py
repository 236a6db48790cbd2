"""Writing a post: a text box, a picture from a file or the camera, and the examples."""

import streamlit as st

from ..data.posts import Picture, Post
from ..limits import MB, PICTURE_BYTES
from ..workspace import shipped
from . import url
from .answer import show_picture

OWN_PICTURE = "own picture"  # an uploader forgets its file on a page switch, so the picture is kept here
COMPOSED = "composed post"


def picture_uploader(label: str, key: str, **options: object) -> Picture | None:
    """Takes a file of any name, since its content decides whether it is a picture."""
    file = st.file_uploader(label, key=key, max_upload_size=PICTURE_BYTES // MB, **options)  # type: ignore[call-overload]
    return Picture.of(file.getvalue(), file.name) if file else None


def _set_picture(picture: Picture | None) -> None:
    st.session_state[OWN_PICTURE] = picture
    st.session_state["picture inputs"] = st.session_state.get("picture inputs", 0) + 1  # new keys empty them
    st.session_state["camera"] = False


def _example(title: str) -> tuple[str, str]:
    return title, shipped.examples().posts([title])[0].text


def _composed() -> tuple[str | None, str]:
    """The example and the text that the link names, else those from the last page, else the first example."""
    titles = list(shipped.examples().frame.index)
    title, text = url.one_of("example", titles, None), url.get("text")
    if text is None:
        title, text = _example(title) if title else st.session_state.get(COMPOSED) or _example(titles[0])
    st.session_state[COMPOSED] = title, text
    return title, text


def _take_example(title: str | None) -> None:
    _set_picture(None)
    url.change(example=title, text=_example(title)[1] if title else _composed()[1])


def _take_picture(picture: Picture | None) -> None:
    _set_picture(picture)
    url.change(example=None, text=_composed()[1])


def _take_file(key: str) -> None:
    if file := st.session_state[key]:
        _take_picture(Picture.of(file.getvalue(), file.name))


def _drop_picture() -> None:
    _take_picture(None)


def choose_example(as_buttons: bool = True) -> None:
    titles, title = list(shipped.examples().frame.index), _composed()[0]
    url.correct("example", title)
    options = url.showing("example", title, _take_example)
    if as_buttons:
        st.pills("Examples", titles, label_visibility="collapsed", wrap=True, **options)
    else:
        st.selectbox("Example", titles, index=None, placeholder="Your own post", **options)


def write_text(height: int = 96) -> None:
    title, text = _composed()
    url.correct("text", text)
    options = url.showing("text", text, lambda typed: url.change(example=title, text=typed), is_typed=True)
    st.text_area("Text", placeholder="Type a post", height=height, label_visibility="collapsed", **options)


def composed_post() -> Post:
    title, text = _composed()
    picture = shipped.examples().posts([title])[0].image if title else st.session_state.get(OWN_PICTURE)
    return Post(title or "1", text, picture)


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
