"""A data set: one row per post, with its pictures left on disk until they are needed."""

from __future__ import annotations  # so that inspect.signature need not evaluate them

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import DubioError
from ..limits import PICTURE_BYTES
from ..words import NONE
from .files import Files
from .labelling import Codes, codes_of, label_posts
from .own_columns import OwnColumns
from .text_arrays import BATCH, TextArray, batched, batches_of

if TYPE_CHECKING:
    from .posts import Post

CONTENT_COLUMNS = ["id", "text", "image", "error", "typed_text"]
SHOWN_UNUSED = 6


@dataclass(frozen=True, eq=False)
class Dataset:
    """Posts and their labels.

    Attributes:
        frame: `id`, `text`, `image` and `error` (each "" when there is none), the columns of `label_posts`, and
            `typed_text`: the text as the file holds it, if the reader mended it.
            Its index is each post's key: the id, numbered from its second use if ids repeat.
        votes: Label codes, shape (posts, annotators, 3): for the text, the image and the whole post.
        files: Where the pictures are.
        notes: What a user should know about how the file was read.
        table_paths: The files of the table, unless they lie in a zip.
        text_files: The files that the texts came from, if not the table.
        origins: For each role, the column or the files that it was read from.
        unused: The columns that got no role.
        as_read: The same posts with the file's labels, if the user's own lie over those.
        own: The user's own columns. They are no part of `digest`, since no model reads them.
    """

    name: str
    frame: pd.DataFrame
    votes: Codes
    annotators: tuple[str, ...] = ("1",)
    files: Files | None = None
    notes: tuple[str, ...] = ()
    table_paths: Sequence[Path] = ()
    text_files: Sequence[str] = ()
    origins: Mapping[str, str] = field(default_factory=dict)
    unused: Sequence[str] = ()
    as_read: Dataset | None = None
    own: OwnColumns = field(default_factory=OwnColumns)

    @classmethod
    def build(
        cls,
        name: str,
        content: pd.DataFrame,
        votes: Codes,
        annotators: tuple[str, ...],
        files: Files | None = None,
        notes: tuple[str, ...] = (),
    ) -> Dataset:
        """From `content`, which has an `id` column and perhaps the other `CONTENT_COLUMNS`."""
        blank = TextArray.blank(len(content)).series()
        content = content.astype(str).reset_index(drop=True)
        content = pd.DataFrame({column: content.get(column, blank) for column in CONTENT_COLUMNS})
        frame = pd.concat([content, _labels(content, votes, "majority")], axis=1)
        keys = frame["id"]
        if not TextArray.of(keys).is_unique():
            is_repeat = keys.duplicated()
            example = keys[is_repeat].iloc[0]
            notes += (f"{is_repeat.sum()} row(s) repeat an id, such as {example!r}. Each is its own post.",)
            keys = _numbered_from_second_use(keys)
        return cls(name, frame.set_axis(pd.Index(keys, name="key")), votes, annotators, files, notes)

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def original(self) -> Dataset:
        """Without the user's own labels. Runs and notes are stored under this, so that a label outdates neither."""
        return self if self.as_read is None else self.as_read

    @cached_property
    def has_content(self) -> bool:
        """False for a label file alone."""
        return bool((self.frame["text"] != "").any() or (self.frame["image"] != "").any())

    @cached_property
    def has_labels(self) -> bool:
        return bool(self.frame["label"].notna().any())

    def require_content(self) -> None:
        if not self.has_content:
            raise DubioError(
                f"{self.name} has no texts or pictures. Name a column, as in --column text=NAME. If files are named "
                "after the ids, keep their data folder beside the table, or give it with --pictures."
            )

    def require_labels(self) -> None:
        if not self.has_labels:
            raise DubioError(
                f"{self.name} has no labels. It needs a label column, or text_label and image_label; "
                "name yours as in --column label=NAME."
            )

    def where(self, mask: NDArray[np.bool_] | pd.Series) -> Dataset:
        """The posts for which `mask` is true."""
        mask = np.asarray(mask, dtype=bool)
        own = self.own.take(np.flatnonzero(mask))
        as_read = None if self.as_read is None else self.as_read.where(mask)
        return replace(self, frame=self.frame[mask], votes=self.votes[mask], own=own, as_read=as_read)

    def labelled(self) -> Dataset:
        """The posts that the label rule keeps."""
        return self.where(self.frame["label"].notna())

    def consistent(self) -> Dataset:
        """The posts whose two labels agree. Of MVSA-Single, these are MVSA-Single-Small."""
        return self.where(self.frame["consistency"] == "consistent")

    def without_labels(self) -> Dataset:
        """The same posts, none of them labelled."""
        return replace(self, votes=np.full_like(self.votes, NONE)).revoted("majority")

    def revoted(self, rule: str) -> Dataset:
        """The same posts, labelled by another voting rule."""
        labels = _labels(self.frame, self.votes, rule).set_axis(self.frame.index)
        return replace(self, frame=self.frame.assign(**{str(name): labels[name] for name in labels}))

    def posts(self, keys: pd.Index | list[str] | None = None) -> list[Post]:
        """All posts in order, or those with the given keys."""
        return posts_of(self.frame if keys is None else self.frame.loc[keys], self.files)

    def describe_columns(self) -> str:
        """One line that says which column got which role."""
        by_origin: dict[str, list[str]] = {}
        for role, origin in self.origins.items():
            by_origin.setdefault(origin, []).append(role.replace("_", " "))
        roles = ", ".join(f"{' and '.join(own)} from {origin}" for origin, own in by_origin.items())
        more = f" and {len(self.unused) - SHOWN_UNUSED:,} more" if self.unused[SHOWN_UNUSED:] else ""
        unused = f" Your own columns: {', '.join(self.unused[:SHOWN_UNUSED])}{more}." if self.unused else ""
        return f"Reading {roles}.{unused}"

    def own_cells(self, key: str) -> dict[str, str]:
        """A post's filled cells of the user's own columns, as typed."""
        own = self.own.take(self.frame.index.get_indexer(pd.Index([key])))
        return {name: cell for name in own if (cell := own.cells(name).iloc[0]).strip()}

    def describe_labels(self, key: str) -> str:
        """Such as "positive (text neutral, picture positive)", or "" for a post with no label at all."""
        label, text, image, dropped = (
            self.frame.at[key, name] for name in ("label", "text_label", "image_label", "dropped")
        )
        parts = ", ".join(
            f"{name} {value!s}" for name, value in (("text", text), ("picture", image)) if pd.notna(value)
        )
        whole = str(label) if pd.notna(label) else "" if dropped == "no_label" else str(dropped).replace("_", " ")
        return f"{whole} ({parts})" if whole and parts else whole or parts

    @cached_property
    def digest(self) -> str:
        """Changes when any text, label or picture does, so that a saved run is never shown for other posts."""
        if self.as_read is not None:
            labels = (codes_of(self.frame[role]).tobytes() for role in ("label", "text_label", "image_label"))
            return hashlib.sha256(self.as_read.digest.encode() + b"".join(labels)).hexdigest()[:20]
        content, digest = self.frame.drop(columns="typed_text"), hashlib.sha256()
        for rows in batches_of(len(self)):
            digest.update(pd.util.hash_pandas_object(content.iloc[rows]).to_numpy().tobytes())
        digest.update(self.files_stamp(texts=False))
        return digest.hexdigest()[:20]

    def files_stamp(self, texts: bool = True) -> bytes:
        """Changes when a picture or a text file does."""
        names = filter(None, chain(TextArray.of(self.frame["image"]), self.text_files if texts else ()))
        stamps, digest = map(lru_cache(1_024)(self.files.stamp), names) if self.files else (), hashlib.sha256()
        for number, batch in enumerate(batched(stamps, BATCH)):
            digest.update(((" " if number else "") + " ".join(batch)).encode())
        return digest.digest()


def posts_of(rows: pd.DataFrame, files: Files | None) -> list[Post]:
    """From rows of a data set's frame."""
    from .posts import Picture, Post  # Pillow is slow to import, and labels do not need it

    columns = (rows[name].tolist() for name in CONTENT_COLUMNS)
    return [
        Post(id, text, Picture(image, partial(_picture, files, image)) if image else None, error or None, typed)
        for id, text, image, error, typed in zip(*columns, strict=True)
    ]


def as_typed(rows: pd.DataFrame) -> pd.DataFrame:
    """Rows of a data set's frame for an export, with each text as the user's file holds it."""
    return rows.assign(text=rows["typed_text"].where(rows["typed_text"] != "", rows["text"]))


def _picture(files: Files | None, name: str) -> bytes:
    if name.lower().startswith(("http://", "https://")):
        raise DubioError(f"The picture {name} is a link, and dubio downloads none. Save it and give its path.")
    assert files is not None
    return files.read(name, PICTURE_BYTES)


def _numbered_from_second_use(ids: pd.Series[str]) -> pd.Series[str]:
    keys = TextArray.of(ids)
    while not keys.is_unique():  # a numbered id may be another post's own
        codes = pd.Series(keys.codes())
        use = codes.groupby(codes, sort=False).cumcount().to_numpy() + 1
        repeats = zip(keys.take(np.flatnonzero(use > 1)), use[use > 1].tolist(), strict=True)
        keys = keys.replaced(use > 1, (f"{id} ({number})" for id, number in repeats))
    return keys.series()


def _labels(content: pd.DataFrame, votes: Codes, rule: str) -> pd.DataFrame:
    """In batches, because counting the votes takes many times their memory."""
    batches = (label_posts(votes[rows], rule, _lone(content.iloc[rows])) for rows in batches_of(len(votes)))
    return pd.concat(batches, ignore_index=True)


def _lone(content: pd.DataFrame) -> Codes:
    has_text, has_image = (content["text"].str.strip() != "").to_numpy(), (content["image"] != "").to_numpy()
    return np.where(has_text == has_image, NONE, has_image).astype(np.int8)
