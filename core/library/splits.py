"""The forms in which a program may give its splits."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from ..data.dataset import Dataset
from ..data.files import user_path
from ..data.splits import OTHER_NAMES, PARTS, parts_by_id
from ..data.tables.grid import cell_text
from ..errors import DubioError
from .reading import Data, PathLike

# A folder of split files, a column of the data, the ids of each part, or each post's part.
Splits = PathLike | Mapping[str, Iterable[object]] | Iterable[str]


def splits_of(splits: Splits | None, dataset: Dataset, data: Data | None) -> Path | pd.Series[str] | None:
    """What a program gave as `splits`, in the form that `Choice` takes. `dataset` was read from `data`."""
    if splits is None:
        return None
    if isinstance(splits, str) and (column := dataset.own.named(splits)):
        return _parts_by_post(dataset.own.cells(column).tolist(), dataset)
    if isinstance(splits, str | os.PathLike):
        if not user_path(splits).is_dir():
            raise DubioError(f"splits={os.fspath(splits)!r} is neither a folder nor a column of {dataset.name}.")
        return user_path(splits)
    if isinstance(splits, Mapping):
        return _parts_by_id(splits, dataset)
    if not isinstance(splits, Iterable):
        raise DubioError(f"splits is a folder, a column, each post's part or each part's ids, not {splits!r}.")
    if isinstance(splits, pd.Series):
        splits = _in_order_of(data.index if isinstance(data, pd.DataFrame) else dataset.frame.index, splits)
    return _parts_by_post(list(splits), dataset)


def _in_order_of(index: pd.Index, parts: pd.Series[str]) -> pd.Series[str]:
    """A series with the same index in another order is aligned, as pandas would. Any other goes by position."""
    is_shuffled = len(parts) == len(index) and index.is_unique and set(index) == set(parts.index)
    return parts.reindex(index) if is_shuffled else parts


def _part_named(name: object) -> str:
    """An empty name, for a post that is in no part, stays empty."""
    typed = "" if name is pd.NA else cell_text(name).strip().casefold()
    part = OTHER_NAMES.get(typed, typed)
    if part and part not in PARTS:
        raise DubioError(f"There is no part {typed[:40]!r}. The parts are {', '.join(PARTS)}.")
    return part


def _parts_by_post(names: Sequence[object], dataset: Dataset) -> pd.Series[str]:
    if len(names) != len(dataset):
        raise DubioError(f"splits has {len(names):,} entries, and {dataset.name} has {len(dataset):,} posts.")
    return pd.Series([_part_named(name) for name in names], dataset.frame.index, dtype=str)


def _parts_by_id(ids_by_part: Mapping[str, Iterable[object]], dataset: Dataset) -> pd.Series[str]:
    if "id" not in dataset.origins:  # or row positions, which count from 0, would pass for ids, which count from 1
        raise DubioError(f"{dataset.name} has no id column for the splits to name. Give each post's part instead.")
    lists = [
        (_part_named(name), f"splits[{name!r}]", [cell_text(id).strip() for id in ids])
        for name, ids in ids_by_part.items()
    ]
    return parts_by_id(lists, dataset, "list of splits")
