"""A post: a text, a picture or both."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

from PIL import Image

from ..errors import DubioError
from ..limits import PICTURE_BYTES
from .files import check_size, read_file, user_path
from .pictures import WORKING_SIDE, as_seen, open_picture, picture_bytes
from .texts import check_length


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
    def of(cls, source: "PictureSource", name: str = "The given file") -> "Picture":
        """From a path, a file's bytes or a Pillow image."""
        if isinstance(source, Picture):
            return source
        if isinstance(source, str | os.PathLike):
            return cls(str(source), partial(read_file, user_path(source), PICTURE_BYTES))
        if not isinstance(source, bytes | Image.Image):
            raise DubioError(f"A picture is a path, bytes or a Pillow image, not {type(source).__name__}.")
        data = source if isinstance(source, bytes) else picture_bytes(as_seen(source))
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


PictureSource = Picture | str | os.PathLike[str] | bytes | Image.Image


@dataclass(frozen=True)
class Post:
    """`error` holds the cause when a part of the post could not be read."""

    id: str = "1"
    text: str = ""
    image: Picture | None = None
    error: str | None = None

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
