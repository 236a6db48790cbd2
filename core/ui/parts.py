"""Which posts a page scores models on: the test part if there are split files, as `dubio evaluate --splits` does."""

from dataclasses import replace
from typing import Any

import streamlit as st

from . import url
from .data import Data

OUT_OF_FOLD, TEST, EVERY_POST = "folds", "test", "all"
TITLES = {OUT_OF_FOLD: "Out of fold", TEST: "Test part", EVERY_POST: "All posts"}


def parts_of(data: Data) -> list[str]:
    """Those on offer, with the default first. A filter on the part of the split has chosen already."""
    if data.is_counts:
        return [TEST]
    has_splits = data.source is not None and data.source.splits is not None
    return [TEST, EVERY_POST] if has_splits and not data.selection.needs_parts(data.dataset) else [EVERY_POST]


def choose_scored_part(parts: list[str], default: str | None = None, **options: Any) -> str:
    """The selector of the URL's `split`, if there is a choice. Folds are other runs, so they get other models."""
    if len(parts) == 1:
        return parts[0]
    part = url.one_of("split", parts, default) or parts[0]
    url.correct("split", part)

    def change(chosen: str) -> None:
        url.change(split=chosen, **({"models": None} if OUT_OF_FOLD in (part, chosen) else {}))

    st.selectbox("Posts", parts, format_func=TITLES.__getitem__, **url.showing("split", part, change), **options)
    return part


def in_part(data: Data, part: str) -> Data:
    """`data`, with only the selected posts of that part."""
    if part != TEST or (parts := data.parts()) is None:
        return data
    is_test = (parts == TEST).to_numpy(dtype=bool)
    scope = repr([data.scope, TEST, data.splits_stamp()])
    return replace(data, mask=is_test if data.mask is None else data.mask & is_test, scope=scope)


def part_in_words(part: str) -> str:
    """To follow "418 scored posts"."""
    if part == OUT_OF_FOLD:
        return ", out of fold"
    return " of the test part" if part == TEST else ""
