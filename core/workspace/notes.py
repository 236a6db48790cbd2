"""Bookmarks, notes and corrected labels. They live beside dubio's own data, never in the source files."""

import hashlib
import io
import re
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path, PurePath, PureWindowsPath
from typing import Any

import pandas as pd

from ..data.columns import LABEL_ROLES
from ..data.dataset import Dataset, as_typed
from ..data.exports import file_bytes
from ..data.relabelling import relabelled
from ..errors import DamagedFile, DubioError
from ..words import LABELS, NONE
from . import records
from .sketches import Sketch, picture_checksum, post_hashes

SAME_DATA = 0.5  # two files of one name are the same data set if they share more of their posts than this


@dataclass(frozen=True)
class Note:
    """`corrections` maps `label`, `text_label` or `image_label` to the right label."""

    bookmarked: bool = False
    comment: str = ""
    corrections: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not all(role in LABEL_ROLES and label in LABELS for role, label in self.corrections.items()):
            raise ValueError(f"Corrections map {LABEL_ROLES} to {LABELS}, but are {self.corrections}.")

    def with_value(self, name: str, value: Any) -> Note:
        """`name` is a field or a label role. A correction of None withdraws it."""
        if name not in LABEL_ROLES:
            return replace(self, **{name: value})
        return replace(
            self, corrections={role: label for role, label in (self.corrections | {name: value}).items() if label}
        )


Entry = dict[str, Any]  # a stored note: the post's `key`, the `post` as it then was, and the `note`


def _entries(record: dict[str, Any], path: Path) -> list[Entry]:
    try:
        return [
            {
                "key": str(entry["key"]),
                "post": {part: str(entry["post"][part]) for part in ("text", "image", "picture")},
                "note": vars(Note(**entry["note"])),
            }
            for entry in record.get("notes", [])
        ]
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise DamagedFile(f"{path} is damaged: it is not a dubio notes file.") from error


def _content(dataset: Dataset, key: str) -> dict[str, str]:
    post = dataset.posts([key])[0]
    text = post.typed_text or post.text  # so that no change to the mending detaches a note
    return {"text": text, "image": post.image.name if post.image else "", "picture": picture_checksum(post)}


def _is_part_of(noted: dict[str, str], now: dict[str, str]) -> bool:
    """Whether a post has only gained something since the note: its picture, its text, a title or its cut-off end."""
    if not noted["text"]:
        return bool(noted["picture"]) and noted["picture"] == now["picture"]
    text = re.sub(r"^RT @\w+: ", "", noted["text"])
    cut = re.fullmatch(r"(?s)(.{20,}?)(?:\u2026|\.\.\.)(?: http\S+)?", text)
    is_end = now["text"] in (noted["text"], text) or now["text"].endswith(f"\n{text}")
    has_text = is_end or bool(cut and cut[1] in now["text"])
    return has_text and noted["picture"] in ("", now["picture"])


def _key_of(entry: Entry, dataset: Dataset) -> str | None:
    """The same post under its id, else under another id, else under its id with a small edit to its text."""
    frame, key, noted = dataset.frame, entry["key"], entry["post"]
    now = _content(dataset, key) if key in frame.index else None
    if now == noted:
        return str(key)
    alike = frame.index[(as_typed(frame)["text"] == noted["text"]) & (frame["image"] == noted["image"])]
    if len(alike) == 1 and _content(dataset, alike[0]) == noted:
        return str(alike[0])
    if now and _is_part_of(noted, now):
        return str(key)
    if now is None or now["picture"] != noted["picture"]:
        return None
    likeness = SequenceMatcher(None, now["text"][:1000], noted["text"][:1000], False).ratio()
    return str(key) if likeness > 0.85 else None


def _has_exactly(dataset: Dataset, entry: Entry) -> bool:
    key = _key_of(entry, dataset)
    return key is not None and _content(dataset, key) == entry["post"]


def _as_row(entry: Entry) -> dict[str, Any]:
    note = entry["note"]
    written = {"bookmarked": note["bookmarked"], "note": note["comment"], **note["corrections"]}
    return {"id": entry["key"], **entry["post"], **written}


def family_of(name: str) -> str:
    """What the notebooks on data of this file name, in any format, have in common."""
    return hashlib.sha256(PurePath(name).stem.casefold().encode()).hexdigest()[:20]


def has_notes(folder: Path, name: str) -> bool:
    """Whether any data of this file name has notes. Unlike finding its notebook, this does not go through the posts."""
    return any(folder.glob(f"notes/{family_of(name)}*.json"))


@dataclass(frozen=True)
class Notebook:
    """The notes on one data set. A note follows its post when rows move, and waits if the post is gone.

    Attributes:
        place: Where the data lies.
        unsorted: The version 1 file for all data of this name. A note leaves it when its own data set gets a change.
        namesakes: Reads the other data sets of this name, to which a note in `unsorted` may belong.
    """

    path: Path
    dataset: Dataset
    place: str = ""
    unsorted: Path | None = None
    namesakes: Callable[[], Sequence[Dataset]] = tuple

    @classmethod
    def of(
        cls,
        folder: Path,
        name: str,
        dataset: Dataset,
        place: str = "",
        namesakes: Callable[[], Sequence[Dataset]] = tuple,
    ) -> Notebook:
        """Found by the data's file name and its posts, so notes survive a move, a new upload or another format."""
        dataset = dataset.original
        family, place = family_of(name), place or str(next(iter(dataset.table_paths), ""))
        notes = folder / "notes"
        fresh = cls(notes / f"{family}-{dataset.digest}.json", dataset, place, notes / f"{family}.json", namesakes)
        fits = {path: fresh._fit(path) for path in sorted(notes.glob(f"{family}-*.json"))}
        best = max(fits, key=fits.__getitem__, default=None)
        return replace(fresh, path=best) if best and fits[best] > SAME_DATA else fresh

    @cached_property
    def _hashes(self) -> pd.Series[str]:
        return post_hashes(self.dataset)

    @cached_property
    def _about_data(self) -> dict[str, Any]:
        return {"place": self.place, "sketch": asdict(Sketch.of(self.dataset, self._hashes))}

    @cached_property
    def _found_keys(self) -> dict[tuple[str, ...], str | None]:
        return {}

    def _key_of(self, entry: Entry) -> str | None:
        """Looked up once, because that reads the post's picture, and every label that is given loads all entries."""
        noted = (entry["key"], *entry["post"].values())
        if noted not in self._found_keys:
            self._found_keys[noted] = _key_of(entry, self.dataset)
        return self._found_keys[noted]

    def _fit(self, path: Path) -> float:
        """How much of this data the notebook at `path` was kept on. In the same place, any one post is enough."""
        record = records.load("notes", path)
        try:
            place, sketch = record["data"]["place"], Sketch(**record["data"]["sketch"])
        except (KeyError, TypeError) as error:
            raise DamagedFile(f"{path} is damaged: it does not say which data it is on.") from error
        overlap = sketch.overlap(self.dataset, self._hashes)
        if place and place == self.place:
            noted = map(self._is_on_a_post, _entries(record, path))
            if sketch.found_in(self._hashes) or any(noted):
                return 1 + overlap
        return overlap

    def _unsorted_entries(self) -> list[Entry]:
        """Those that are not plainly on another data set."""
        if self.unsorted is None:
            return []
        entries = _entries(records.load("notes", self.unsorted), self.unsorted)
        doubtful = [entry for entry in entries if not _has_exactly(self.dataset, entry)]
        others = self.namesakes() if doubtful else ()
        foreign = [entry for entry in doubtful if any(_has_exactly(other, entry) for other in others)]
        return [entry for entry in entries if entry not in foreign]

    def load(self) -> tuple[dict[str, Note], list[dict[str, Any]]]:
        """The notes by post key, and as plain rows those on posts that the data no longer has."""
        entries = _entries(records.load("notes", self.path), self.path)
        entries += [entry for entry in self._unsorted_entries() if entry not in entries]
        notes, waiting = {}, []
        for entry in entries:
            if (key := self._key_of(entry)) is None or key in notes:
                waiting.append(_as_row(entry))
            else:
                notes[key] = Note(**entry["note"])
        return notes, waiting

    def corrections(self) -> dict[str, dict[str, str]]:
        """The labels that the user gave, by post key and role."""
        return {key: note.corrections for key, note in self.load()[0].items() if note.corrections}

    def stamp(self) -> tuple[object, ...]:
        """Changes with every note that is saved."""
        saved = [path.stat() for path in (self.path, self.unsorted) if path and path.exists()]
        return (self.path, *((each.st_ino, each.st_mtime_ns, each.st_size) for each in saved))

    def put(self, key: str, name: str, value: Any) -> None:
        """Change one value of a post's note, so that another tab's changes to the rest survive."""
        self.put_many([(key, {name: value})])

    def put_many(self, changes: Sequence[tuple[str, Mapping[str, Any]]]) -> None:
        """As `put`, for the values of several posts in one write. Each change is a post's key and values by name."""
        self._adopt_unsorted()
        with self._changing() as entries:
            for key, values in changes:
                position = next((i for i, entry in enumerate(entries) if self._key_of(entry) == key), len(entries))
                note = Note(**entries.pop(position)["note"]) if position < len(entries) else Note()
                for name, value in values.items():
                    note = note.with_value(name, value)
                if note != Note():
                    entries.insert(position, {"key": key, "post": _content(self.dataset, key), "note": asdict(note)})

    @contextmanager
    def _changing(self) -> Iterator[list[Entry]]:
        with records.changing("notes", self.path) as record:
            record.update(data=self._about_data, notes=_entries(record, self.path))
            yield record["notes"]

    def _adopt_unsorted(self) -> None:
        """The notes are saved here before they go there, so that a kill between the two loses none."""
        if self.unsorted is None or not any(map(self._is_on_a_post, self._unsorted_entries())):
            return
        with records.changing("notes", self.unsorted) as old:
            adopted = list(filter(self._is_on_a_post, self._unsorted_entries()))
            with self._changing() as entries:
                entries += [entry for entry in adopted if entry not in entries]
            old["notes"] = [entry for entry in _entries(old, self.unsorted) if entry not in adopted]

    def _is_on_a_post(self, entry: Entry) -> bool:
        return self._key_of(entry) is not None


def corrected(dataset: Dataset, notes: dict[str, Note]) -> pd.DataFrame:
    """The posts with their corrections and notes.

    `label` is filled only where the source or a correction gives it; elsewhere the label rule will derive it
    from the corrected text and image labels.
    """
    dataset = relabelled(dataset, {key: note.corrections for key, note in notes.items()})
    table = as_typed(dataset.frame)[["id", "text", "image", *LABEL_ROLES]].assign(bookmarked=False, note="")
    table["label"] = table["label"].where((dataset.votes[:, :, 2] != NONE).any(1))
    for key in notes.keys() & set(table.index):
        table.at[key, "bookmarked"], table.at[key, "note"] = notes[key].bookmarked, notes[key].comment
    return dataset.own.without_labels().after(table)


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
