"""The posts that a user keeps from the Predict page: their own deck, and the history of what they tried.

Each list is a folder with a JSON record and its pictures. dubio also reads that record as an ordinary table.
"""

import hashlib
import io
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd
from PIL import Image

from ..data.exports import file_bytes, fits_excel
from ..data.pictures import decoding
from ..data.posts import Picture, Post
from ..errors import DamagedFile, DubioError
from ..limits import MB, size
from ..storage.atomic import refusing_failure, write_file
from . import records

PICTURES = "pictures"


def picture_id(picture: Picture) -> str:
    """Names a picture by its content, in a link and on disk."""
    return picture.digest().hex()[:20]


def content_id(post: Post) -> str:
    """The same for any two posts with one text and one picture."""
    content = f"{picture_id(post.image) if post.image else ''} {post.text}"
    return hashlib.sha256(content.encode(errors="replace")).hexdigest()[:12]


@dataclass(frozen=True)
class Entry:
    """
    Attributes:
        image: The picture's path from the list's folder, or an empty string.
        answer: In the history, what the model said.
    """

    id: str
    text: str
    image: str
    answer: str = ""


@dataclass(frozen=True)
class PostList:
    """Posts in an order, each at most once. `home` is the user's workspace."""

    kind: ClassVar[str]
    most_posts: ClassVar[int]
    most_bytes: ClassVar[int]  # of pictures

    home: Path

    @property
    def path(self) -> Path:
        return self.home / self.kind / f"{self.kind}.json"

    def entries(self) -> list[Entry]:
        return self._entries_in(records.load(self.kind, self.path))

    def post(self, entry: Entry) -> Post:
        return Post(entry.id, entry.text, Picture.of(self.path.parent / entry.image) if entry.image else None)

    def picture(self, name: str) -> Picture | None:
        """The picture whose `picture_id` this is, if a post of the list has it."""
        found = (self.post(entry).image for entry in self.entries() if Path(entry.image).stem == name)
        return next(found, None)

    def _entries_in(self, record: dict[str, Any]) -> list[Entry]:
        try:
            entries = [Entry(**saved) for saved in record.get("posts", [])]
            if not all(isinstance(value, str) for entry in entries for value in vars(entry).values()):
                raise TypeError
        except TypeError as error:
            raise DamagedFile(f"{self.path} is damaged: it is not a dubio {self.kind} file.") from error
        return entries

    @contextmanager
    def _changing(self) -> Iterator[list[Entry]]:
        """Yield the entries under a lock, then save them."""
        try:
            with records.changing(self.kind, self.path) as record:
                entries = self._entries_in(record)
                yield entries
                record["posts"] = [asdict(entry) for entry in entries]
        finally:
            self._delete_unused_pictures()

    def _delete_unused_pictures(self) -> None:
        """The saved record decides, so a change that failed neither loses pictures nor leaves any behind."""
        with records.locked(self.path):
            needed = {self.path.parent / entry.image for entry in self.entries()}
            for file in self.path.parent.glob(f"{PICTURES}/[0-9a-f]*.*"):
                if file not in needed:
                    file.unlink(missing_ok=True)

    def _stored(self, post: Post) -> Entry:
        """The picture is kept as it came, so that the post keeps its answer."""
        post.check()
        name = ""
        if post.image:
            data = post.image.read()
            with decoding(post.image.name), Image.open(io.BytesIO(data)) as opened:
                ending = {"JPEG": "jpg", "MPO": "jpg"}.get(str(opened.format), str(opened.format).lower())
            name = f"{PICTURES}/{picture_id(post.image)}.{ending}"
            if not (self.path.parent / name).exists():
                write_file(self.path.parent / name, data)
        return Entry(content_id(post), post.text, name)

    def _fits(self, entries: list[Entry]) -> bool:
        files = {self.path.parent / entry.image for entry in entries if entry.image}
        stored = sum(file.stat().st_size for file in files if file.exists())
        return len(entries) <= self.most_posts and stored <= self.most_bytes


class OwnDeck(PostList):
    kind = "deck"
    most_posts = 200
    most_bytes = 400 * MB  # so that its zip can be uploaded again

    def add(self, posts: Sequence[Post]) -> None:
        """At the end, but for those that it has. If one cannot be read or does not fit, none is added."""
        with self._changing() as entries:
            for post in posts:
                entry = self._stored(post)
                if all(entry.id != other.id for other in entries):
                    entries.append(entry)
                if not self._fits(entries):
                    raise DubioError(
                        f"Your deck holds {self.most_posts} posts and {size(self.most_bytes)} of pictures. "
                        "Remove some, or add a longer table as data and choose it as the deck."
                    )

    def move(self, key: str, steps: int) -> None:
        """Towards the end, or with negative `steps` towards the start."""
        with self._changing() as entries:
            keys = [entry.id for entry in entries]
            if key in keys:
                entries.insert(max(0, keys.index(key) + steps), entries.pop(keys.index(key)))

    def remove(self, key: str) -> None:
        with self._changing() as entries:
            entries[:] = [entry for entry in entries if entry.id != key]

    def as_zip(self) -> bytes:
        """A table and the pictures, which any command and Add data read. CSV would change a text such as "@sam"."""
        entries = self.entries()
        table = pd.DataFrame([(entry.text, entry.image) for entry in entries], columns=["text", "image"])
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            ending = ".xlsx" if fits_excel(table) else ".jsonl"
            archive.writestr(f"posts{ending}", file_bytes(table, ending))
            for name in sorted({entry.image for entry in entries if entry.image}):
                archive.writestr(name, Picture.of(self.path.parent / name).read())
        return buffer.getvalue()


class History(PostList):
    kind = "history"
    most_posts = 50
    most_bytes = 200 * MB

    def add(self, post: Post, answer: str = "") -> None:
        """At the start, also if it was tried before. The oldest posts make room."""
        with self._changing() as entries:
            entry = replace(self._stored(post), answer=answer)
            entries[:] = [entry, *(other for other in entries if other.id != entry.id)]
            while len(entries) > 1 and not self._fits(entries):
                entries.pop()

    def clear(self) -> None:
        """Also a history that is damaged."""
        with refusing_failure(self.path):
            self.path.unlink(missing_ok=True)
        with self._changing() as entries:
            entries.clear()
