"""The lists of the Cases page."""

import pandas as pd
import streamlit as st

from ...analysis.cases import ORDERS, RunDifference, choose_cases, likely_label_errors
from ...evaluation.runs import OUTSIDE, Run
from ...inference.catalog import RESEEDED, read_card
from ...progress import Progress
from ...workspace.fold_process import train_folds
from ...workspace.sources import Source
from ..data import Data, outside_run, runs_on, saved_runs
from ..filters import choose_word
from ..gallery import show_gallery
from ..session import is_visitor, jobs
from ..shell import plain
from ..url import in_url
from ..work import result_of, was_asked_for

FILTERS = {"label": 160, "answer": 145, "consistency": 175, "rule": 145}  # with their widths
OUTCOMES = ("right", "wrong", "HUC fixed it", "HUC broke it")
FOLDS = 5


def _huc_changes(data: Data, outcome: str, seen: bool) -> pd.Index | None:
    if not (runs := runs_on(data, ["ulf", "ulf-huc", RESEEDED], seen)):
        return None
    runs = [data.within(run) for run in runs]
    huc, seed = RunDifference.between(runs[0], runs[1], seen), RunDifference.between(runs[0], runs[2], seen)
    st.info(
        f"Of {huc.posts:,} answers, HUC flips **{huc.flipped:,}**: "
        f"it fixes {len(huc.fixed):,} and breaks {len(huc.broke):,}. "
        f"A mere change of seed flips **{seed.flipped:,}**: it fixes {len(seed.fixed):,} and breaks "
        f"{len(seed.broke):,}. "
        "The cards show the answers of `ulf-huc`, and Open sets those of `ulf` beside them."
    )
    return huc.fixed if outcome == "HUC fixed it" else huc.broke


def _choose_filters(data: Data, outside: Run | None) -> dict[str, object]:
    """Those that apply to the model's answers. Returns what the shared selection cannot hold: a run's own label."""
    fields, where = list(FILTERS), dict[str, object]()
    if outside is not None:
        fields = [field for field in fields if field not in outside.table or outside.table[field].count()]
        if outside.has_own_labels(data.dataset):
            fields.remove("label")
            options = {"placeholder": "All", **in_url("truth")}
            if label := st.selectbox("Label", outside.classes, index=None, width=FILTERS["label"], **options):
                where["true_label"] = label
    for field in fields:
        choose_word(data, field, FILTERS[field])
    return where


def gallery(data: Data, model: str) -> None:
    outside = outside_run(data, model) if model.startswith(OUTSIDE) else None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        where = _choose_filters(data, outside)
        options = {"placeholder": "All", "disabled": not (data.dataset.has_labels or outside), **in_url("outcome")}
        outcome = st.selectbox("Outcome", OUTCOMES[:2] if outside else OUTCOMES, index=None, width=155, **options)
        order = st.selectbox("Order", list(ORDERS), width=150, **in_url("order"))
        low, high = st.slider("Risk", 0, 100, (0, 100), 5, format="%d%%", width=170, **in_url("risk"))
    may_have_seen = bool(data.source) and (outside is None or bool(outside.table["seen"].any()))
    seen = may_have_seen and st.toggle("Also show posts that the model has seen", **in_url("seen"))
    about_huc = outcome in OUTCOMES[2:]
    if not (runs := runs_on(data, ["ulf-huc" if about_huc else model], seen)):
        return
    if outcome in OUTCOMES[:2]:
        where["right"] = outcome == "right"
    runs = [data.within(runs[0])]
    keys = choose_cases(runs[0], where, (low / 100, high / 100), seen, order)
    if outcome and about_huc:
        if (changed := _huc_changes(data, outcome, seen)) is None:
            return
        keys = keys[keys.isin(changed)]
    table = runs[0].table
    hidden = {"seen in training": 0 if seen else table["seen"].sum()}
    if outside:
        hidden["without a prediction"] = (table["label"].isna() & ~table["seen"]).sum()
    else:
        hidden["unreadable (see the Batch page)"] = len(runs[0].failures)
    if parts := [f"{count:,} {reason}" for reason, count in hidden.items() if count]:
        st.caption(f"Not shown: {', '.join(parts)}.")
    show_gallery(data, keys, "gallery", runs[0])


def _make_folds(data: Data, source: Source, model: str) -> None:
    store, method = data.store, read_card(model)["method"]

    def work(progress: Progress) -> bool:
        train_folds(source, method, FOLDS, store, progress)
        return True

    st.info(
        "This list needs an answer for every post from a model that never saw it, "
        "as `dubio evaluate DATA --folds 5` gives."
    )
    key = ("folds", store, data.dataset.digest, method)
    asked = not is_visitor() and (was_asked_for(key) or st.button(f"Train {FOLDS} folds now", type="primary"))
    if asked and result_of(key, work, "Training out of fold"):
        jobs().forget(key)
        st.rerun()


def label_errors(data: Data, model: str) -> None:
    is_outside = model.startswith(OUTSIDE)
    if not data.dataset.has_labels and not is_outside:
        st.info("These posts have no labels to check.")
        return
    # The examples, and posts with only the user's own labels, need no folds.
    if is_outside or data.source is None or not data.dataset.original.has_labels:
        runs = runs_on(data, [model])
    elif not (runs := saved_runs(data, "folds")):
        _make_folds(data, data.source, model)
    if runs:
        suspects = likely_label_errors(runs[0])
        suspects = suspects.loc[data.among(suspects.index)]
        checked = len(data.among(runs[0].scored.index))
        advice = "" if runs[0].has_own_labels(data.dataset) else ": open a post to correct its label"
        st.markdown(
            f"Of {checked:,} labels, {plain(runs[0].title)} firmly contradicts **{len(suspects):,}**, the "
            f"firmest first. Either may be the one that is wrong{advice}."
        )
        show_gallery(
            data,
            suspects.index,
            "errors",
            runs[0],
            lambda key: f"Margin over the label: {suspects['margin'][key]:.2f}",
        )
