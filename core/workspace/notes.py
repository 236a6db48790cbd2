"""Bookmarks, notes and corrected labels. They live beside dubio's own data, never in the source files."""

import hashlib
import io
import zipfile
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path, PureWindowsPath
from typing import Any

import pandas as pd

from ..data.columns import LABEL_ROLES
from ..data.dataset import Dataset
from ..data.exports import WRITERS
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
    def of(cls, folder: Path, origin: str, dataset: Dataset) -> "Notebook":
        """`origin` identifies the data set across restarts."""
        return cls(folder / "notes" / f"{hashlib.sha256(origin.encode()).hexdigest()[:20]}.json", dataset)

    def _key_of(self, entry: dict[str, Any]) -> str | None:
        frame = self.dataset.frame
        if entry["key"] in frame.index and self._content(entry["key"]) == entry["post"]:
            return str(entry["key"])
        same = frame.index[(frame["text"] == entry["post"]["text"]) & (frame["image"] == entry["post"]["image"])]
        return str(same[0]) if len(same) == 1 else None

    def _content(self, key: str) -> dict[str, str]:
        return {name: str(self.dataset.frame.at[key, name]) for name in ("text", "image")}

    def load(self) -> tuple[dict[str, Note], int]:
        """The notes by post key, and how many others are on posts that the data no longer has."""
        found = [(self._key_of(entry), entry) for entry in records.load("notes", self.path).get("notes", [])]
        notes = {key: Note(**entry["note"]) for key, entry in found if key is not None}
        return notes, len(found) - len(notes)

    def put(self, key: str, name: str, value: Any) -> None:
        """Change one value of a post's note, so that another tab's changes to the rest survive."""
        with records.changing("notes", self.path) as record:
            entries = record.get("notes", [])
            own = [entry for entry in entries if self._key_of(entry) == key][-1:]
            note = Note(**own[0]["note"] if own else {}).with_value(name, value)
            record["notes"] = [entry for entry in entries if entry not in own]
            if note != Note():
                record["notes"].append({"key": key, "post": self._content(key), "note": asdict(note)})


def corrected(dataset: Dataset, notes: dict[str, Note]) -> pd.DataFrame:
    """The posts with their corrections and notes.

    `label` is filled only where the source or a correction gives it; elsewhere the label rule will derive it
    from the corrected text and image labels.
    """
    table = dataset.frame[["id", "text", "image", *LABEL_ROLES]].assign(bookmarked=False, note="")
    table["label"] = table["label"].where((dataset.votes[:, :, 2] != NONE).any(1))
    for key in notes.keys() & set(table.index):
        for column, value in {
            **notes[key].corrections,
            "bookmarked": notes[key].bookmarked,
            "note": notes[key].comment,
        }.items():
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
        archive.writestr("posts.jsonl", WRITERS[".jsonl"](table.assign(image=names)))
    return buffer.getvalue()
