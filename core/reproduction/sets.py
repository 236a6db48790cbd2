"""The paper's three data sets, found in what the user has."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from ..data.dataset import Dataset
from ..data.fingerprints import Prints, fingerprints
from ..data.splits import random_parts, read_splits, with_split_texts
from ..errors import DubioError
from ..training.trainer import usable

SMALL_SHARES = (6, 2, 2)  # those of the published split


@dataclass(frozen=True, eq=False)
class PaperSet:
    """`whole` has the dropped posts too. Without `splits`, the split is seeded."""

    name: str
    whole: Dataset
    splits: Path | None

    @cached_property
    def _given_parts(self) -> pd.Series[str] | None:
        return read_splits(self.splits, self.whole) if self.splits else None

    @cached_property
    def posts(self) -> Dataset:
        whole, parts = self.whole, self._given_parts
        whole = whole if parts is None else whole.where(parts != "")
        return usable(whole.consistent() if self.name == "small" else whole)

    @cached_property
    def prints(self) -> Prints:
        return fingerprints(self.posts.posts())

    @cached_property
    def parts(self) -> pd.Series[str]:
        if self._given_parts is not None:
            return self._given_parts[self.posts.frame.index]
        return random_parts(self.posts, self.prints, 0, SMALL_SHARES if self.name == "small" else (8, 1, 1))

    def keys(self, part: str) -> pd.Index:
        return self.parts.index[self.parts == part]

    @cached_property
    def digest(self) -> str:
        """Of the texts, labels and split, but not of where the files lie."""
        rows = pd.util.hash_pandas_object(
            self.posts.frame.drop(columns=["error", "typed_text"]).assign(part=self.parts)
        )
        return hashlib.sha256(rows.to_numpy().tobytes()).hexdigest()[:20]

    @cached_property
    def pictures_digest(self) -> str:
        """Of the contents of those that can be read."""
        content = hashlib.sha256()
        for post in self.posts.posts():
            with suppress(DubioError):
                content.update(post.image.digest() if post.image else b"")
        return content.hexdigest()[:20]

    @property
    def modalities(self) -> set[str]:
        return {name for name in ("text", "image") if (self.whole.frame[name] != "").any()}

    def suits(self, read: set[str]) -> bool:
        """Whether a method that reads these modalities can answer nearly every post, as a fair comparison needs."""
        return read <= self.modalities and bool((self.posts.frame[sorted(read)] != "").any(axis=1).mean() > 0.99)


def find_sets(data: Path, splits: Path | None, read: Callable[[Path], Dataset]) -> list[PaperSet]:
    """The sets in `data`: one archive or table, or a folder of MVSA's archives and perhaps their `splits`.

    Args:
        splits: One set's split files, or a folder with `single`, `small` and `multiple` folders of them.
    """
    inside = sorted(data.iterdir()) if data.is_dir() else []
    archives = {
        path.stem.lower(): path for path in reversed(inside) if path.stem.lower().replace("-", "_") in _ARCHIVES
    }
    splits = splits or (data / "splits" if archives and (data / "splits").is_dir() else None)
    if splits and not splits.is_dir():
        raise DubioError(f"The splits folder {splits} does not exist.")
    found = [(name, dataset) for dataset in map(read, archives.values() or [data]) for name in _names(dataset)]
    by_name = bool(splits) and any((splits / name).is_dir() for name, _ in found if splits)
    if splits and not by_name:  # the files of one set
        if len(archives) > 1:
            raise DubioError(f"{splits} needs a folder of split files for each set: single, small and multiple.")
        whole = found[0][1]
        only_consistent = (whole.frame["consistency"][read_splits(splits, whole) != ""] == "consistent").all()
        found = found[-1:] if only_consistent else found[:1]
    sets = []
    for name, dataset in found:
        own = splits / name if splits and by_name else splits
        own = own if own and own.is_dir() else None
        sets.append(PaperSet(name, with_split_texts(dataset, own), own))
    return sets


_ARCHIVES = ("mvsa_single", "mvsa_multiple", "mvsa")


def _names(dataset: Dataset) -> list[str]:
    if dataset.has_content and not (dataset.text_files and dataset.frame["consistency"].notna().any()):
        return ["own"]
    return ["multiple"] if len(dataset.annotators) > 1 else ["single", "small"]
