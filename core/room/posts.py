"""A post from a phone: what is taken, and what is kept of it."""

import io
import re
from dataclasses import dataclass, field
from datetime import datetime

from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from ..data.pictures import FORMATS, READING_SIDE, decoding, picture_bytes
from ..data.posts import Picture, Post
from ..data.texts import whole
from ..errors import DubioError
from ..inference.prediction import Prediction
from ..limits import MB, PHONE_PHOTO_BYTES, PHONE_PHOTO_PIXELS, PHONE_TEXT_CHARACTERS, size
from .access import new_token

KEPT_BYTES = MB // 2
KEPT_LONG_SIDE = 1_600
_NAME = "from your phone"  # a file's own name is of no use here, and may say too much
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f]")
_HARMLESS_SEGMENTS = (b"JFIF\0", b"ICC_PROFILE\0")
_END_OF_JPEG = b"\xff\xd9"


@dataclass(frozen=True, eq=False)
class Answered:
    """A post with its answer. `photo` is a JPEG, and `id` cannot be guessed."""

    text: str
    photo: bytes | None = field(repr=False)
    prediction: Prediction
    id: str = field(default_factory=new_token)
    time: datetime = field(default_factory=lambda: datetime.now().astimezone())

    @classmethod
    def of(cls, post: Post, prediction: Prediction) -> Answered:
        return cls(post.text, _kept(post.image) if post.image else None, prediction)


def _opened(data: bytes) -> Image.Image:
    """Only the header is read."""
    try:
        with decoding(_NAME):
            return Image.open(io.BytesIO(data), formats=FORMATS)
    except DubioError as error:
        raise DubioError("That file is not a photo that dubio can read. Choose another.") from error


def phone_post(text: str, photo: bytes | None) -> Post:
    """Refuses what is empty or past a phone's limits, before anything is decoded."""
    text = _CONTROL.sub("", whole(text)).strip()  # a form turns each line break into CR LF
    if len(text) > PHONE_TEXT_CHARACTERS:
        raise DubioError(f"The text has {len(text):,} characters, and the limit is {PHONE_TEXT_CHARACTERS:,}.")
    if photo is not None:
        if len(photo) > PHONE_PHOTO_BYTES:
            raise DubioError(f"The photo is above the limit of {size(PHONE_PHOTO_BYTES)}.")
        width, height = _opened(photo).size
        if width * height > PHONE_PHOTO_PIXELS:
            raise DubioError(f"The photo is above the limit of {PHONE_PHOTO_PIXELS // 10**6} megapixels.")
    post = Post(text=text, image=None if photo is None else Picture.of(photo, _NAME))
    post.check()
    return post


def _is_bare_jpeg(data: bytes) -> bool:
    """Whether it has only pixels and colours. Cameras also write segments that Pillow skips, and past the end."""
    header = _opened(data)
    if not isinstance(header, JpegImageFile) or data.find(_END_OF_JPEG) != len(data) - len(_END_OF_JPEG):
        return False
    return all(content.startswith(_HARMLESS_SEGMENTS) for _, content in header.applist)


def _kept(picture: Picture) -> bytes:
    """A small JPEG that says nothing of where it was taken. One that is so already stays as the model saw it."""
    data = picture.read()
    if len(data) <= KEPT_BYTES and not picture.edit and _is_bare_jpeg(data):
        return data
    shown = picture.open(READING_SIDE)
    shown.thumbnail((KEPT_LONG_SIDE, KEPT_LONG_SIDE))
    return picture_bytes(shown, "JPEG")
