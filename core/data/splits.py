"""Which posts train, which calibrate and which test."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import DubioError
from ..limits import TABLE_BYTES
from .columns import NOTHING, Layout
from .dataset import Dataset
from .duplicates import Groups, joined, picture_groups, text_groups
from .files import stored_file
from .fingerprints import Prints
from .roles import choose_roles
from .tables import ENDINGS, ending_of, read_table

PARTS = ("train", "dev", "test")
OTHER_NAMES = {"val": "dev", "valid": "dev", "validation": "dev"}
FEWEST_POSTS = 10  # that a model can be trained or calibrated on


def _records_in(path: Path) -> tuple[list[str], list[str]]:
    """The ids, and the texts if there are any."""
    table = read_table(stored_file(path, TABLE_BYTES), path.name, Layout())
    ids_alone = Layout(dict.fromkeys(("text", "image", "annotator"), NOTHING))
    ids = choose_roles(table, ids_alone, with_labels=False).columns.get("id")
    if ids is None:
        raise DubioError(f"The records of {path} have no id.")
    names = [name.strip().casefold() for name in table.header]
    return [id.strip() for id in ids.cells], table.column(names.index("text")) if "text" in names else []


def _split_files(folder: Path) -> Iterator[tuple[str, Path]]:
    if not folder.is_dir():
        raise DubioError(f"The splits folder {folder} does not exist.")
    tables = [path for path in sorted(folder.iterdir()) if ending_of(path.name) in ENDINGS]
    for part in PARTS:
        paths = [
            path
            for path in tables
            if OTHER_NAMES.get(stem := path.name.lower().removesuffix(".gz").rpartition(".")[0], stem) == part
        ]
        if len(paths) != 1:
            raise DubioError(f"{folder} needs one {part} file (.json, .jsonl or .csv), and has {len(paths)}.")
        yield part, paths[0]


def with_split_texts(dataset: Dataset, folder: Path | None) -> Dataset:
    """A label file alone takes its texts from the split files, if they have any."""
    if dataset.has_content or folder is None:
        return dataset
    texts = {id: text for _, path in _split_files(folder) for id, text in zip(*_records_in(path), strict=False)}
    return replace(dataset, frame=dataset.frame.assign(text=dataset.frame["id"].map(texts).fillna("").astype(str)))


def read_splits(folder: Path, dataset: Dataset) -> pd.Series[str]:
    """The part of each post of `dataset`, or "" where the files name none."""
    lists = ((part, str(path), _records_in(path)[0]) for part, path in _split_files(folder))
    return parts_by_id(lists, dataset, f"file of {folder}")


def parts_by_id(lists: Iterable[tuple[str, str, list[str]]], dataset: Dataset, kind: str) -> pd.Series[str]:
    """From each list's part, its name and its ids. `kind` is what a refusal calls such a list."""
    part_of: dict[str, str] = {}
    known = set(dataset.frame["id"].tolist())
    for part, name, ids in lists:
        if unknown := [id for id in ids if id not in known]:
            raise DubioError(f"{name} names {len(unknown):,} id(s) that {dataset.name} lacks, such as {unknown[0]!r}.")
        for id in ids:
            if part_of.setdefault(id, part) != part:
                raise DubioError(f"The id {id!r} is in both the {part_of[id]} and the {part} {kind}.")
    return dataset.frame["id"].map(part_of).fillna("").astype(str)


def group_split(groups: NDArray[np.int64], shares: Sequence[float], seed: int) -> NDArray[np.int64]:
    """The part of each post. Whole groups go, in seeded order, to the part that is furthest below its share."""
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    wanted = [share / sum(shares) * len(groups) for share in shares]
    order = np.random.default_rng(seed).permutation(len(sizes))
    large = sizes[order] > max(1, min(wanted) / 2)  # these go first, or one of them would swamp a small part
    filled = [0] * len(shares)
    part_of_group = np.empty(len(sizes), dtype=np.int64)
    for index in np.concatenate([order[large], order[~large]]).tolist():
        size = int(sizes[index])
        part = min(range(len(shares)), key=lambda i: (filled[i] + size / 2) / wanted[i])
        part_of_group[index] = part
        filled[part] += size
    return part_of_group[group]


def duplicate_groups(dataset: Dataset, prints: Prints) -> Groups:
    return duplicates_among(dataset.frame["text"].tolist(), prints)


def duplicates_among(texts: Sequence[str], prints: Prints) -> Groups:
    """Posts that share a text or a picture, nearly or exactly.

    A logo or a stock phrase can chain a whole table together, and then nothing could be split off. In that case the
    commonest texts and pictures stop joining posts, as few of them as it takes. Copies of a whole post always join.
    """
    groupings = text_groups(texts), picture_groups(prints[:, 1])
    groups, largest = joined(*groupings), len(texts)
    while largest > 1 and not _can_be_split(groups):
        largest //= 2
        copies = np.unique(prints, axis=0, return_inverse=True)[1].ravel()
        groups = joined(copies, *(_dissolved_above(largest, each) for each in groupings))
    return groups


def _can_be_split(groups: Groups) -> bool:
    sizes = np.unique(groups, return_counts=True)[1]
    return bool(len(sizes) >= FEWEST_POSTS and sizes.max() <= len(groups) / 2)


def _dissolved_above(largest: int, groups: Groups) -> Groups:
    """The posts of a group of more than `largest` each stand alone."""
    return np.where(np.bincount(groups)[groups] > largest, -1 - np.arange(len(groups)), groups)


def random_parts(dataset: Dataset, prints: Prints, seed: int, shares: Sequence[float] = (8, 1, 1)) -> pd.Series[str]:
    """A seeded split that keeps duplicates on one side."""
    return pd.Series(np.array(PARTS)[group_split(duplicate_groups(dataset, prints), shares, seed)], dataset.frame.index)
