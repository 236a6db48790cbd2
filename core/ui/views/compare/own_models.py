"""A user's models on their data, with their noisy runs and, on MVSA's posts, the shipped baselines."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from ....data.dataset import Dataset
from ....data.mvsa import LABEL_FILE
from ....errors import DubioError
from ....evaluation.runs import Run
from ....evaluation.shared_posts import SharedPosts
from ....reproduction import paper_tables
from ....reproduction.linking import linked_keys
from ....reproduction.pairing import Baselines, may_be_mvsa
from ....reproduction.results import OWN, Results
from ....workspace import shipped
from ....workspace.run_choice import noisy_counterparts
from ... import url
from ...data import Data, outside_runs, own_sources, saved_runs, show_origin
from ...filters import choose_posts
from ...origins import describe_data
from ...parts import EVERY_POST, choose_scored_part, in_part, part_in_words, parts_of
from ...run_picker import NEEDS_CONTENT_AND_LABELS, RunPicker
from ...session import remembered
from ...shell import plain
from .comparison import Comparison

NO_BASELINES = "none"


def _label_files(data: Data) -> Iterator[tuple[object, Dataset]]:
    """What may be MVSA, each with a stamp: the data itself, and then the user's other archives and label files."""
    yield data.stamp, data.dataset
    for source in own_sources()[0].values():
        path = Path(source.path)
        if source != data.source and (path.name.casefold() == LABEL_FILE or path.suffix.lower() in ("", ".zip")):
            with suppress(DubioError):  # choosing that data names the cause
                stamp = (source, source.stamp())
                yield stamp, remembered(("labels of", stamp), partial(source.read, content=False))


def _baselines(data: Data, first: Run, keys: pd.Index, identity: object) -> list[Baselines] | None:
    """None if the posts may be MVSA's, but nothing at hand tells."""
    if not may_be_mvsa(first):
        return []
    truth, results, is_known = first.table["true_label"].loc[keys], shipped.reproduction(), False
    for stamp, dataset in _label_files(data):
        linked = remembered(("linked keys", stamp), partial(linked_keys, dataset))
        if linked.isin(results.answers["key"].cat.categories).any():
            is_known = True
            if found := remembered(("baselines", identity, stamp), partial(Baselines.find, results, truth, linked)):
                return list(found)
    return [] if is_known else None


def _choose_baselines(offered: list[Baselines], posts: int) -> Baselines | None:
    """They are there from the start if that costs none of the `posts`, so that the models keep their scores."""
    by_title = {each.title: each for each in offered}
    titles = {title: f"{title} ({each.posts:,} posts)" for title, each in by_title.items()}
    titles[NO_BASELINES] = "No baselines. Choose shipped ones to test against"
    default = offered[0].title if offered[0].posts == posts else NO_BASELINES
    options = [NO_BASELINES, *by_title]
    named = url.named_in_url("baselines", url.one_of("baselines", options, default))
    named |= {"format_func": titles.__getitem__, "width": 390, "label_visibility": "collapsed"}
    return by_title.get(st.selectbox("Shipped baselines", options, **named))


def _noisy_runs(data: Data) -> list[Run]:
    """A run on some posts alone, such as the test part, is saved under those."""
    saved = [*outside_runs(data), *saved_runs(data, "model")]
    if data.mask is not None:
        selected = remembered(("selected posts", data.identity), lambda: data.selected)
        saved += saved_runs(replace(data, dataset=selected), "model")
    return [run for run in saved if run.noise]


def _results(runs: list[Run], noisy: list[Run], keys: pd.Index) -> Results:
    clean = [Run(run.table.loc[keys], run.settings) for run in runs]
    truths = [run.table["true_label"].astype(str) for run in clean]
    if not all(truth.equals(truths[0]) for truth in truths):
        raise DubioError("These models are scored against different labels, so they cannot be compared. Remove one.")
    return Results.of_runs([*clean, *noisy_counterparts(runs, noisy, keys)])


def _describe(data: Data, part: str, baselines: Baselines | None, posts: int) -> str:
    words = f"{describe_data(data)} {posts:,} posts{part_in_words(part)} that none of the models has seen."
    if baselines is None:
        return words
    shipped_ones = paper_tables.describe(baselines.shipped, *baselines.setup)
    return f"{words} The baselines ship with dubio, from {shipped_ones}"


def compare_own_models(data: Data) -> Comparison | None:
    picker = RunPicker.of(data)
    if data.is_counts or not picker.titles:
        st.info(f"This compares answers with labels. {NEEDS_CONTENT_AND_LABELS}")
        return None
    with (controls := st.container(horizontal=True, vertical_alignment="center")):
        outside = [title for title in picker.own_titles if title in picker.outside]
        titles = picker.choose(outside or [*list(picker.models)[-3:], *picker.folds], width=420)
    if (selected := choose_posts(data, controls)) is None:
        return None
    with controls:
        parts = parts_of(selected)
        only_folds = all(title in picker.folds for title in titles)
        part = choose_scored_part(parts, EVERY_POST if only_folds else None, width=130, label_visibility="collapsed")
    if not titles:
        st.info("Choose at least one model.")
        return None
    if (runs := picker.runs(titles)) is None:
        return None
    data = in_part(selected, part)
    identity = (data.identity, [run.settings for run in runs])
    shared = remembered(("shared posts", identity), lambda: SharedPosts.of(runs, data.is_labelled))
    if not len(shared.keys):
        st.info(plain(f"No post is left to compare these models on. {shared.left_out_in_words()}"))
        return None
    noisy = _noisy_runs(data)
    compared = (identity, [run.settings for run in noisy])
    own = results = remembered(("compared", compared), lambda: _results(runs, noisy, shared.keys))
    offered, baselines = _baselines(data, runs[0], shared.keys, identity), None
    if offered:
        with controls:
            baselines = _choose_baselines(offered, len(shared.keys))
    if baselines:
        results = remembered(("compared", compared, baselines.setup), partial(baselines.beside, own))
    comparison = Comparison(results, (OWN, OWN), False, data, titles, partial(_describe, data, part, baselines))
    unpaired = len(shared.keys) - len(results.keys(OWN, OWN))
    more = f"{unpaired:,} more have no answer from the baselines." if unpaired else ""
    st.caption(plain(f"{comparison.about()} {shared.left_out_in_words()} {more}"))
    show_origin(data, "")
    if offered is None and runs[0].is_outside:
        st.caption(
            "If these ids are MVSA-Single's, add its `labelResultAll.txt` with **Add data**, and come back to this "
            "data: the shipped baselines can then join, with paired tests."
        )
    return comparison
