"""A post from a phone: what is taken, and what is kept of it."""

import io
import re
from dataclasses import dataclass, field
from datetime import datetime

from PIL import Image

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
_HARMLESS = {"jfif", "jfif_version", "jfif_unit", "jfif_density", "dpi", "icc_profile", "progressive", "progression"}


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


def _kept(picture: Picture) -> bytes:
    """A small JPEG that says nothing of where it was taken. One that is so already stays as the model saw it."""
    data = picture.read()
    header = _opened(data)
    if len(data) <= KEPT_BYTES and header.format == "JPEG" and header.info.keys() <= _HARMLESS and not picture.edit:
        return data
    shown = picture.open(READING_SIDE)
    shown.thumbnail((KEPT_LONG_SIDE, KEPT_LONG_SIDE))
    return picture_bytes(shown, "JPEG")
