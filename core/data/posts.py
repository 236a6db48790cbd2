"""A post: a text, a picture or both."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

import pandas as pd
from PIL import Image

from ..errors import DubioError
from ..limits import PICTURE_BYTES
from .files import check_size, read_file, user_path
from .pictures import READING_SIDE, WORKING_SIDE, as_seen, decoding, open_picture, picture_bytes
from .texts import check_length, whole


class Edit(Protocol):
    """A change to a picture. Its repr must identify it, because cached features are found by it."""

    def __call__(self, picture: Image.Image) -> Image.Image: ...


@dataclass(frozen=True)
class Picture:
    """A picture that is read only when needed, so that a million posts fit in memory."""

    name: str
    read: Callable[[], bytes] = field(repr=False)
    edit: Edit | None = None

    @classmethod
    def of(cls, source: PictureSource, name: str = "The given file") -> Picture:
        """From a path, a file's bytes or a Pillow image."""
        if isinstance(source, Picture):
            return source
        if isinstance(source, str | os.PathLike):
            return cls(str(source), partial(read_file, user_path(source), PICTURE_BYTES))
        if not isinstance(source, bytes | Image.Image):
            raise DubioError(f"A picture is a path, bytes or a Pillow image, not {type(source).__name__}.")
        data = source if isinstance(source, bytes) else _file_of(source)
        check_size(name, len(data), PICTURE_BYTES)
        return cls(name, lambda: data)

    def digest(self) -> bytes:
        """Identifies what `open` gives, without decoding anything."""
        return hashlib.sha256(self.read()).digest() + (repr(self.edit).encode() if self.edit else b"")

    def open(self, side: int = WORKING_SIDE) -> Image.Image:
        """What a person sees. An edit always works at the model's own size."""
        if self.edit:
            return self.edit(open_picture(self.read(), self.name))
        return open_picture(self.read(), self.name, side)

    def open_for_reading(self) -> Image.Image:
        """Large enough for its small print, unless noise has shrunk it: then it is the very picture that is encoded."""
        return self.open(READING_SIDE)


def _file_of(picture: Image.Image) -> bytes:
    name = str(getattr(picture, "filename", "")) or "that was given"
    if not picture.width or not picture.height:
        raise DubioError(f"The picture {name} has no pixels.")
    with decoding(name):
        try:
            return picture_bytes(as_seen(picture, READING_SIDE))
        except (AssertionError, AttributeError) as error:  # Pillow's way of saying that it has no file to read
            raise DubioError(f"The picture {name} was closed before it was loaded.") from error


PictureSource = Picture | str | os.PathLike[str] | bytes | Image.Image


@dataclass(frozen=True)
class Post:
    """`error` holds the cause when a part of the post could not be read.

    A post takes the cells of a data frame as they are: None and NaN mean that a part is absent, the id may be a
    number, and `image` may be anything that `Picture.of` takes. Any other value becomes the post's `error`.
    """

    id: str = "1"
    text: str = ""
    image: Picture | None = None
    error: str | None = None
    typed_text: str = ""  # as its file holds it, if the reader mended it

    def __post_init__(self) -> None:
        if not (isinstance(self.id, str) and self.id.isascii()):
            object.__setattr__(self, "id", whole(str(self.id)))
        if not isinstance(self.text, str):
            self._convert("text", _text_of, absent="")
        if not (self.image is None or isinstance(self.image, Picture)):
            self._convert("image", _picture_of, absent=None)

    def _convert(self, name: str, convert: Callable[[Any], object], absent: object) -> None:
        given = getattr(self, name)
        object.__setattr__(self, name, absent)
        if pd.api.types.is_scalar(given) and pd.isna(given):
            return
        try:
            object.__setattr__(self, name, convert(given))
        except DubioError as error:
            object.__setattr__(self, "error", self.error or str(error))

    @property
    def has_text(self) -> bool:
        return bool(self.text.strip())

    def check(self) -> None:
        """Refuse a post that no model can answer."""
        if self.error:
            raise DubioError(self.error)
        if not self.has_text and self.image is None:
            raise DubioError("The post has no text and no picture. Give at least one.")
        check_length(self.text)


def _text_of(cell: object) -> str:
    """pandas reads a text such as "100" as a number."""
    if not pd.api.types.is_number(cell):
        raise DubioError(f"A text is a string, not {type(cell).__name__}.")
    return str(cell)


def _picture_of(cell: PictureSource) -> Picture | None:
    if isinstance(cell, str) and not cell.strip():
        return None
    return Picture.of(cell)
