"""The runs that every view of Calibration shows, and the posts that they share."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ....evaluation.reliability import Answers, answers_on_same_posts
from ....evaluation.runs import Run
from ....evaluation.shared_posts import SharedPosts
from ....figures.reliability import DOUBT_MEASURES
from ....words import RULES
from ....workspace.sources import SHIPPED_COUNTS
from ... import url
from ...data import Data, open_data, show_origin
from ...origins import describe_data
from ...parts import OUT_OF_FOLD, choose_scored_part, in_part, part_in_words, parts_of
from ...run_picker import NEEDS_CONTENT_AND_LABELS, RunPicker
from ...session import remembered
from ...shell import plain
from ...url import in_url

SLICE_TITLES = {"consistency": "Consistency", "true_label": "Class", "rule": "Rule"}


@dataclass(frozen=True, eq=False)
class ChosenRuns:
    """
    Attributes:
        runs: A click opens the posts of the first.
        keys: The posts that all of them score, in the chosen part and slice.
        identity: Tells these runs on these posts from any others.
        main: Where the figure goes.
        panel: Where a view's own controls go, beside it.
    """

    data: Data
    runs: list[Run]
    keys: pd.Index
    measure: str
    part: str
    identity: object
    slice_in_words: str
    main: DeltaGenerator
    panel: DeltaGenerator

    def kept[T](self, name: object, compute: Callable[[], T]) -> T:
        """`compute()`, once for these runs, posts and measure of doubt."""
        return remembered((name, self.identity, self.measure), compute)

    def answers(self, source: str = "fused") -> dict[str, Answers]:
        """By model, leaving out any that gives no such answers."""
        return self.kept(("answers", source), lambda: answers_on_same_posts(self.runs, source, self.measure, self.keys))

    def run_of(self, title: str) -> Run:
        return next(run for run in self.runs if run.title == title)

    def about(self, posts: int) -> str:
        """For a saved figure that rests on so many posts."""
        return f"{describe_data(self.data)} {_rests_on(posts, self.part, len(self.runs))} {self.slice_in_words}".strip()


def _rests_on(posts: int, part: str, models: int) -> str:
    folds = " Each was answered by a model that was trained without it." if part == OUT_OF_FOLD else ""
    same = " All models are scored on the same posts." if models > 1 else ""
    return f"The figures rest on {posts:,} scored posts{part_in_words(part)}.{folds}{same}"


def _choose_slice(first: Run) -> dict[str, str]:
    """By column of the run. A slice that it has no values for is not offered."""
    values = {"consistency": ("consistent", "inconsistent"), "true_label": first.classes, "rule": RULES}
    offered = [column for column in values if first.table[column].notna().any()]
    where = {}
    with st.container(horizontal=True, gap="xsmall", key="slices"):
        for column in offered:
            title = SLICE_TITLES[column]
            value = st.selectbox(title, values[column], index=None, placeholder="All", **in_url(title.lower()))
            if value is not None:
                where[column] = value
    return where


def _slice_in_words(runs: list[Run], where: dict[str, str]) -> str:
    parts = [f"{SLICE_TITLES[column].lower()} {value}" for column, value in where.items()]
    whose = f" The rule is that of {runs[0].title}." if "rule" in where and len(runs) > 1 else ""
    return f"Slice: {', '.join(parts)}.{whose}" if parts else ""


def _is_labelled(data: Data, first: Run) -> pd.Series[bool]:
    """For each selected post. The shipped counts have no posts, so there the run lists them."""
    return first.table["true_label"].notna() if data.is_counts else data.is_labelled


def _opens_on_folds(picker: RunPicker) -> bool:
    """A test part is too small to show a low UCE. But a link's models and the user's own come first."""
    if asked := [title for title in url.get_all("models") if title in picker.titles or title in picker.folds]:
        return all(title in picker.folds for title in asked)
    return bool(picker.folds) and not picker.own_titles


def choose_runs(data: Data) -> ChosenRuns | None:
    """Lays the page out, with the choices in a panel beside the figure."""
    if data.is_counts:
        data = open_data(next(iter(SHIPPED_COUNTS)))
    picker = RunPicker.of(data)
    if not picker.titles:
        st.info(f"Calibration compares answers with labels. {NEEDS_CONTENT_AND_LABELS}")
        return None
    main, side = st.columns([11, 4], gap="medium")
    side = side.container(gap="xsmall")
    model_place, row = side.container(), side.container(horizontal=True, gap="xsmall")
    with row:
        parts = [*parts_of(data), OUT_OF_FOLD] if picker.folds else parts_of(data)
        part = choose_scored_part(parts, OUT_OF_FOLD if _opens_on_folds(picker) else None, label_visibility="collapsed")
        options = {"format_func": DOUBT_MEASURES.__getitem__, "label_visibility": "collapsed", **in_url("doubt")}
        measure = st.selectbox("Doubt", list(DOUBT_MEASURES), **options)
    with model_place:
        titles = picker.choose_folds() if part == OUT_OF_FOLD else picker.choose(picker.own_titles or picker.titles[:3])
    with main:
        if not titles:
            st.info("Choose at least one model.")
            return None
        if (runs := picker.runs(titles)) is None:
            return None
    data, panel = in_part(data, part), side.container(gap="xsmall")
    with side:
        where = _choose_slice(runs[0])
    # A run that is made again, once its missing pictures are back, has the same settings.
    identity = (data.identity, [(run.settings, run.table["error"].count()) for run in runs])
    shared = remembered(("shared posts", identity), lambda: SharedPosts.of(runs, _is_labelled(data, runs[0])))
    keys = remembered(("slice", identity, where), lambda: shared.where(runs[0], where)) if where else shared.keys
    figure_place, sliced = main.container(), _slice_in_words(runs, where)
    with main:
        if not len(keys):
            st.info("No scored post is in this slice. Widen it, choose another part or other data, or remove a model.")
        st.caption(plain(f"{_rests_on(len(keys), part, len(runs))} {sliced} {shared.left_out_in_words()}"))
        shipped_scores = "out-of-fold scores on" if part == OUT_OF_FOLD else "scores on the test part of"
        show_origin(data, f"the models' {shipped_scores} MVSA-Single")
    if not len(keys):
        return None
    return ChosenRuns(data, runs, keys, measure, part, (identity, where), sliced, figure_place, panel)
