"""Bookmarks, notes and corrected labels. They live beside dubio's own data, never in the source files."""

import hashlib
import io
import zipfile
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from difflib import SequenceMatcher
from pathlib import Path, PurePath, PureWindowsPath
from typing import Any

import pandas as pd

from ..data.columns import LABEL_ROLES
from ..data.dataset import Dataset
from ..data.exports import file_bytes
from ..errors import DubioError
from ..words import NONE
from . import records


@dataclass(frozen=True)
class Note:
    """`corrections` maps `label`, `text_label` or `image_label` to the right label."""

    bookmarked: bool = False
    comment: str = ""
    corrections: dict[str, str] = field(default_factory=dict)

    def with_value(self, name: str, value: Any) -> "Note":
        """`name` is a field or a label role. A correction of None withdraws it."""
        if name not in LABEL_ROLES:
            return replace(self, **{name: value})
        return replace(
            self, corrections={role: label for role, label in (self.corrections | {name: value}).items() if label}
        )


@dataclass(frozen=True)
class Notebook:
    """The notes on one data set. A note follows its post when rows move, and waits if the post is gone."""

    path: Path
    dataset: Dataset

    @classmethod
    def of(cls, folder: Path, name: str, dataset: Dataset) -> "Notebook":
        """Found by the data's file name, so that notes survive a move, a new upload or another file format."""
        stem = PurePath(name).stem.casefold()
        return cls(folder / "notes" / f"{hashlib.sha256(stem.encode()).hexdigest()[:20]}.json", dataset)

    def _key_of(self, entry: dict[str, Any]) -> str | None:
        """The same post under its id, else under another id, else under its id with a small edit to its text."""
        frame, key, noted = self.dataset.frame, str(entry["key"]), entry["post"]
        now = self._content(key) if key in frame.index else None
        if now == noted:
            return key
        alike = frame.index[(frame["text"] == noted["text"]) & (frame["image"] == noted["image"])]
        if len(alike) == 1 and self._content(alike[0]) == noted:
            return str(alike[0])
        if now is None or now["picture"] != noted["picture"]:
            return None
        return key if SequenceMatcher(None, now["text"][:1000], noted["text"][:1000], False).ratio() > 0.85 else None

    def _content(self, key: str) -> dict[str, str]:
        """With the picture's checksum: two tables of one name may both have a post 1 with a 1.jpg."""
        post, checksum = self.dataset.posts([key])[0], ""
        with suppress(DubioError):
            checksum = post.image.digest().hex()[:16] if post.image else ""
        return {"text": post.text, "image": post.image.name if post.image else "", "picture": checksum}

    def load(self) -> tuple[dict[str, Note], list[dict[str, Any]]]:
        """The notes by post key, and as plain rows those on posts that the data no longer has."""
        notes, waiting = {}, []
        for entry in records.load("notes", self.path).get("notes", []):
            if (key := self._key_of(entry)) is None or key in notes:
                note = entry["note"]
                waiting.append(
                    {
                        "id": entry["key"],
                        **entry["post"],
                        "bookmarked": note["bookmarked"],
                        "note": note["comment"],
                        **note["corrections"],
                    }
                )
            else:
                notes[key] = Note(**entry["note"])
        return notes, waiting

    def put(self, key: str, name: str, value: Any) -> None:
        """Change one value of a post's note, so that another tab's changes to the rest survive."""
        with records.changing("notes", self.path) as record:
            entries = record.get("notes", [])
            own = [entry for entry in entries if self._key_of(entry) == key][:1]
            note = Note(**own[0]["note"] if own else {}).with_value(name, value)
            record["notes"] = [entry for entry in entries if entry not in own]
            if note != Note():
                place = entries.index(own[0]) if own else len(entries)
                record["notes"].insert(place, {"key": key, "post": self._content(key), "note": asdict(note)})


def corrected(dataset: Dataset, notes: dict[str, Note]) -> pd.DataFrame:
    """The posts with their corrections and notes.

    `label` is filled only where the source or a correction gives it; elsewhere the label rule will derive it
    from the corrected text and image labels.
    """
    table = dataset.frame[["id", "text", "image", *LABEL_ROLES]].assign(bookmarked=False, note="")
    table["label"] = table["label"].where((dataset.votes[:, :, 2] != NONE).any(1))
    for key in notes.keys() & set(table.index):
        values: dict[str, Any] = {"bookmarked": notes[key].bookmarked, "note": notes[key].comment}
        for column, value in (values | notes[key].corrections).items():
            table.at[key, column] = value
    return table


def training_zip(dataset: Dataset, notes: dict[str, Note]) -> bytes:
    """A zip of posts.jsonl and the pictures, which `dubio train` reads as it is."""
    dataset = dataset.where(dataset.frame["error"] == "")  # without its text, such a post would pass for whole
    table, names = corrected(dataset, notes), []
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for number, post in enumerate(dataset.posts(), 1):
            names.append(f"pictures/{number}{PureWindowsPath(post.image.name).suffix[:6]}" if post.image else "")
            try:
                if post.image:
                    archive.writestr(names[-1], post.image.read())
            except DubioError:
                pass  # the row still names the picture, so that training reports it
        archive.writestr("posts.jsonl", file_bytes(table.assign(image=names), ".jsonl"))
    return buffer.getvalue()
