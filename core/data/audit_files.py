"""An audit as a table that the user fills in, most often in a spreadsheet."""

import os
from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import DubioError
from ..words import NONE
from .audits import DEFAULT_SIZE, Audit, audit_order
from .columns import LABEL_ROLES, Layout
from .dataset import Dataset, as_typed
from .files import user_path
from .opening import open_table
from .reading import dataset_of

COMPARED_CHARACTERS = 200


def audit_table(dataset: Dataset, keys: pd.Index) -> pd.DataFrame:
    """The posts to label, with empty label columns. An answer or an earlier label would sway the user."""
    posts = as_typed(dataset.frame.loc[keys])
    parts = [part for part in ("text", "image") if (dataset.frame[part] != "").any()]
    roles = ("label", "text_label", "image_label") if len(parts) == 2 else ("label",)
    table = pd.DataFrame({"id": keys, **{part: posts[part].to_numpy() for part in parts}})
    return table.assign(**dict.fromkeys(roles, ""))


def draw_audit(dataset: Dataset, size: int = DEFAULT_SIZE, seed: int = 0) -> pd.DataFrame:
    """An audit file's table for `size` posts drawn at random, or for all if there are fewer.

    With the same seed, a larger audit starts with the posts of a smaller one.
    """
    if size < 1:
        raise DubioError(f"An audit needs at least one post, not {size}.")
    return audit_table(dataset, audit_order(dataset, seed)[:size])


def read_audit_rows(path: str | os.PathLike[str], layout: Layout | None = None) -> Dataset:
    """An audit file's own rows. Of `layout`, only the meanings of label cells are used: the rest is about the data."""
    layout = Layout({"image": "none"}, layout.labels if layout else {})
    opened = open_table(user_path(path), layout, confined=False)
    rows = dataset_of(opened, layout, pictures=None, labels=True, texts=None)
    if not rows.origins.keys() & set(LABEL_ROLES):
        raise DubioError(f"{rows.name} is no audit: it has no label column. `dubio sample` writes one.")
    header = [name.strip().casefold() for name in opened.table.header]
    if "image" in header and len(rows) == len(opened.table):  # as names only: the pictures lie with the data
        rows = replace(rows, frame=rows.frame.assign(image=opened.table.column(header.index("image"))))
    return rows


def read_audit(path: str | os.PathLike[str], dataset: Dataset, layout: Layout | None = None) -> Audit:
    """The labels in an audit file of `dataset`. Rows that are still empty count as `unlabelled`."""
    rows = read_audit_rows(path, layout)
    is_filled = (rows.votes != NONE).any(axis=(1, 2))
    filled = rows.where(is_filled)
    keys = _keys_of(filled, dataset)
    _refuse_contradictions(filled, keys)
    is_first = ~keys.duplicated()
    audit = Audit.of(dataset, keys[is_first], filled.votes[is_first])
    gaps = int((~np.trim_zeros(is_filled, "b")).sum())
    return Audit(audit.labels, audit.unlabelled + int((~is_filled).sum()), audit.unlabelled + gaps)


def _content(posts: pd.DataFrame, parts: list[str]) -> pd.Series[str]:
    """Letters and digits, which a trip through a spreadsheet leaves as they are."""
    content = pd.Series("", posts.index, dtype=str)
    for part in parts:
        content += posts[part].str[:COMPARED_CHARACTERS].str.replace(r"[^\pL\pN]", "", regex=True)
    return content


def _keys_of(rows: Dataset, dataset: Dataset) -> pd.Index:
    """Each row's post: the one with its id, unless the row plainly shows another post.

    A spreadsheet rounds long ids and drops leading zeros, and row numbers move when the data is sorted.
    """
    posts = dataset.frame
    ids = rows.frame["id"].where(rows.frame["id"].isin(posts.index), rows.frame["id"].str.removeprefix("'"))
    ids = ids.where(~ids.duplicated() | ~rows.frame.index.isin(posts.index), rows.frame.index.to_series())
    has_id = ids.isin(posts.index).to_numpy() & ("id" in rows.origins)
    parts = [part for part in ("text", "image") if (rows.frame[part] != "").any()]
    shown, keys = _content(rows.frame, parts).to_numpy(), np.where(has_id, ids, None)  # type: ignore[call-overload]
    fits = has_id.copy()
    fits[has_id] = _content(posts.loc[ids[has_id]], parts).to_numpy() == shown[has_id]
    if parts and not fits.all():
        # Of equal posts, any that is drawn at random will do.
        content = _content(posts, parts).reindex(audit_order(dataset))
        content = content[content.isin(shown[~fits]) & ~content.index.isin(keys[fits])]
        free = {same: list(copies.index) for same, copies in content.groupby(content)}
        for row in np.flatnonzero(~fits):
            if free.get(shown[row]):
                keys[row], fits[row] = free[shown[row]].pop(0), True
    if pd.isna(keys).any():
        raise _unknown_post(rows, int(pd.isna(keys).argmax()), dataset)
    if 2 * fits.sum() < len(fits):  # a few texts may have been edited, but not most
        raise DubioError(f"{rows.name} is an audit of other data: its texts are not those of {dataset.name}.")
    found: pd.Index = pd.Index(keys, dtype=str, name="key")
    return found


def _unknown_post(rows: Dataset, row: int, dataset: Dataset) -> DubioError:
    if "id" in rows.origins:
        return DubioError(
            f"{rows.name} labels the id {rows.frame['id'].iloc[row]!r}, which no post of {dataset.name} has. "
            "Give the data that the audit was drawn from."
        )
    cause = next((note for note in rows.notes if "rounded" in note), "It has no id column.")
    return DubioError(f"{rows.name} does not say which posts of {dataset.name} it labels. {cause}")


def _refuse_contradictions(rows: Dataset, keys: pd.Index) -> None:
    votes = pd.DataFrame(rows.votes.reshape(len(keys), rows.votes.shape[1] * len(LABEL_ROLES))).assign(key=keys)
    distinct = votes.drop_duplicates()["key"]
    if distinct.duplicated().any():
        key = distinct[distinct.duplicated()].iloc[0]
        raise DubioError(f"{rows.name} gives the post {key!r} two different labels. Keep one of its rows.")
