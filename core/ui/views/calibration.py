"""The views of the Calibration page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from ...analysis.group_shares import accuracy_by_group
from ...analysis.groups import ways_to_group
from ...analysis.polarity import crosstab
from ...evaluation import metrics
from ...evaluation.metrics import QUADRANTS, Quadrants, decimal, percent
from ...evaluation.reliability import Answers, Reliability
from ...evaluation.runs import Run
from ...figures.calibration import DOUBT_MEASURES, coverage_chart, quadrant_chart, reliability_chart
from ...figures.chart import Chart
from ...figures.counts import CONFUSION_CELLS, confusion_matrix
from ...inference.catalog import SHIPPED
from ...words import LABELS, RULES
from ...workspace.sources import SHIPPED_COUNTS
from .. import url
from ..charts import offer_figures, show_chart
from ..data import Data, open_data, runs_on, saved_runs, show_left_out, show_origin
from ..gallery import choose_part, figure_and_posts, offer_table, picked, picker, show_gallery
from ..groupings import grouping_of, title_of_way
from ..session import choose_models, models, remembered
from ..shell import choose_view, plain, section
from ..url import in_url

SOURCES = {"Text": "text", "Picture": "image", "Fused": "fused"}
READING = (
    "Above the dotted line, a model is wrong more often than it says. Bands are 95% bootstrap intervals. "
    "Counts and posts are the first model's."
)
SLICES = {
    "consistency": ("Consistency", ("consistent", "inconsistent")),
    "true_label": ("Class", LABELS),
    "rule": ("Rule", RULES),
}


@dataclass(frozen=True, eq=False)
class ChosenRuns:
    """The runs that the page shows, with its measure of doubt and its slice. A click opens the first run's posts."""

    data: Data
    runs: list[Run]
    measure: str
    where: dict[str, str]

    def answers(self, source: str = "fused") -> dict[str, Answers]:
        """By model, leaving out any that has no answer in the slice."""
        found = {run.title: Answers.of(run, source, self.measure, self.where) for run in self.runs}
        return {title: answers for title, answers in found.items() if len(answers)}

    def show_posts(self, answers: dict[str, Answers], chosen: "np.ndarray", key: str, across: int = 4) -> None:
        """`chosen` selects among the answers of the first model."""
        title, first = next(iter(answers.items()))
        show_gallery(
            self.data, first.keys[chosen], key, next(run for run in self.runs if run.title == title), across=across
        )


def choose_runs(data: Data) -> ChosenRuns | None:
    if data.is_counts:
        data = open_data(next(iter(SHIPPED_COUNTS)))
    elif not data.dataset.has_labels or not data.dataset.has_content:
        st.info(
            "Calibration compares answers with labels, so it needs posts that have both content and labels. "
            "Choose other data above."
        )
        return None
    offered = {title: model for title, model in models().items() if model in SHIPPED or not data.is_counts}
    folds = {run.title: run for run in reversed(saved_runs(data, "folds"))}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        titles = choose_models([*offered, *folds], list(offered)[:3], width=390)
        measure = st.radio(
            "Doubt", list(DOUBT_MEASURES), format_func=DOUBT_MEASURES.__getitem__, horizontal=True, **in_url("doubt")
        )
        chosen = {
            column: st.selectbox(label, values, index=None, placeholder="All", width=165, **in_url(label.lower()))
            for column, (label, values) in SLICES.items()
        }
    if not titles:
        st.info("Choose at least one model.")
        return None
    if (made := runs_on(data, [offered[title] for title in titles if title in offered])) is None:
        return None
    by_title = folds | {run.title: run for run in made}
    chosen_runs = ChosenRuns(
        data,
        [data.within(by_title[title]) for title in titles],
        measure,
        {column: value for column, value in chosen.items() if value},
    )
    show_origin(data, "the models' scores on the test part of MVSA-Single")
    if not data.is_counts:
        show_left_out(chosen_runs.runs[0])
    if not chosen_runs.answers():
        st.info("No scored post is in this slice. Widen it, or choose data that the model has not seen.")
        return None
    counts = {title: len(answers) for title, answers in chosen_runs.answers().items()}
    if len(set(counts.values())) == 1:
        st.caption(f"The figures rest on {max(counts.values()):,} scored posts.")
    else:
        st.caption(
            "Scored posts: " + ", ".join(f"{count:,} for {plain(title)}" for title, count in counts.items()) + "."
        )
    return chosen_runs


@section
def reliability(chosen_runs: ChosenRuns) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        shown = choose_view([*reversed(SOURCES), "All three"], "diagram")
        bins = st.slider(
            "Bins", 2, 30, metrics.BINS, width=170, label_visibility="collapsed", format="%d bins", **in_url("bins")
        )
        binning = st.radio(
            "Bins of", ["equal width", "equal mass"], horizontal=True, label_visibility="collapsed", **in_url("binning")
        )
    names = [shown] if shown in SOURCES else list(SOURCES)
    columns = figure_and_posts() if len(names) == 1 else st.columns(3)
    charts = {}
    behind: dict[str, tuple[dict[str, Answers], metrics.Floats, int]] = {}
    for column, name in zip(columns, names, strict=False):
        if not (answers := chosen_runs.answers(SOURCES[name])):
            column.info(f"There is no {name.lower()} opinion to judge.")
            continue
        pooled = np.concatenate([own.doubt for own in answers.values()])
        edges = metrics.bin_edges(pooled, bins, equal_mass=binning == "equal mass")
        results = {title: Reliability.of(own, edges) for title, own in answers.items()}
        charts[name] = reliability_chart(
            f"Reliability: {name.lower()}", results, edges, chosen_runs.measure, name, picked("bin")
        )
        behind |= {f"{name} bin {index + 1}": (answers, edges, index) for index in next(iter(results.values())).bins}
        with column:
            errors = ", ".join(f"{plain(title)} **{percent(result.uce)}**" for title, result in results.items())
            st.markdown(f"**{name}.** UCE: {errors}")
            show_chart(charts[name], name, picker("bin"))
    with columns[1] if len(names) == 1 else st.container():
        st.caption(READING)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            choice = choose_part(list(behind), "bin", "Click a bin, or choose here")
            offer_figures(charts, "reliability")
        if choice:
            answers, edges, index = behind[choice]
            chosen = metrics.bin_of(next(iter(answers.values())).doubt, edges) == index
            chosen_runs.show_posts(answers, chosen, "bin", across=3 if len(names) == 1 else 4)


def quadrants(chosen_runs: ChosenRuns) -> None:
    answers = chosen_runs.answers()
    left, right = figure_and_posts()
    with right:
        threshold = st.slider("An answer is certain up to", 0.0, 1.0, 0.3, 0.01, **in_url("threshold"))
        split = {title: Quadrants.split(own.doubt, own.wrong, threshold) for title, own in answers.items()}
        shares = ", ".join(f"{plain(title)} **{percent(own.avu)}**" for title, own in split.items())
        st.markdown(f"AvU, the share that is accurate and certain or inaccurate and uncertain: {shares}")
    title, first = next(iter(split.items()))
    chart = quadrant_chart(first, f"Accuracy versus uncertainty: {title}", picked("quadrant"))
    with left:
        choice = _clickable(chart, f"**{plain(title)}**", QUADRANTS, "quadrant")
    if choice:
        with right:
            chosen_runs.show_posts(answers, first.of == QUADRANTS.index(choice), "quadrant", across=3)


def _clickable(chart: Chart, heading: str, cells: Sequence[str], key: str) -> str | None:
    st.markdown(heading)
    show_chart(chart, key, picker(key))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        choice = choose_part(cells, key, "Click a cell, or choose here")
        offer_figures({chart.title: chart}, key)
    return choice


def coverage(chosen_runs: ChosenRuns) -> None:
    answers = chosen_runs.answers()
    left, right = st.columns([3, 2], gap="large")
    with right:
        share = st.slider("Answer only the surest", 5, 100, 60, 5, format="%d%%", **in_url("coverage")) / 100
        for title, own in answers.items():
            st.markdown(
                f"{plain(title)}: answer the surest {share:.0%} and **{own.surest(share)[1]:.0%} are right**, "
                f"against {1 - own.wrong.mean():.0%} of all."
            )
        choice = choose_part(["answered", "held back"], "side", "Choose the answered or the held-back posts")
        chart = coverage_chart("Risk and coverage", answers, share)
        offer_figures({chart.title: chart}, "coverage")
    with left:
        show_chart(chart, "coverage")
    if choice:
        first = next(iter(answers.values()))
        order, count = first.doubt.argsort(kind="stable"), first.surest(share)[0]
        chosen_runs.show_posts(answers, order[:count] if choice == "answered" else order[count:], "side")


def confusion(chosen_runs: ChosenRuns) -> None:
    left, right = figure_and_posts()
    name = right.radio("Answers of", list(SOURCES), index=2, horizontal=True, **in_url("head"))
    if not (answers := chosen_runs.answers(SOURCES[name])):
        left.info(f"There is no {name.lower()} opinion to judge.")
        return
    title, first = next(iter(answers.items()))
    chart = confusion_matrix(
        crosstab(first.truth, first.label), f"Confusion: {title}, {name.lower()}", picked("confused")
    )
    heading = f"**{plain(title)}**: {1 - first.wrong.mean():.1%} of {len(first):,} answers are right"
    with left:
        choice = _clickable(chart, heading, CONFUSION_CELLS, "confused")
    if choice:
        chosen = len(LABELS) * first.truth + first.label == CONFUSION_CELLS.index(choice)
        with right:
            chosen_runs.show_posts(answers, chosen, "confused", across=3)


def _scores(run: Run, where: dict[str, str]) -> dict[str, Any]:
    return replace(run, table=run.table.loc[Answers.of(run, "fused", "risk", where).keys]).scores()


def scores(chosen_runs: ChosenRuns) -> None:
    shares = {
        "accuracy": "accuracy",
        "weighted_f1": "weighted F1",
        "risk_uce": "UCE of risk",
        "uce": "UCE of u",
        "coverage": "label set holds the truth",
    }
    numbers = {
        "mean_set_size": "mean set size",
        "error_auroc": "error AUROC",
        "aurc": "AURC",
        "ece": "ECE",
        "brier": "Brier",
        "nll": "NLL",
    }
    columns = {}
    for run in chosen_runs.runs:
        own = remembered(
            ("scores", repr(run.settings), repr(chosen_runs.where)), partial(_scores, run, chosen_runs.where)
        )
        columns[run.title] = [
            f"{own['posts']:,}",
            *(percent(own[name]) for name in shares),
            *(decimal(own[name], 3) for name in numbers),
        ]
    table = pd.DataFrame({"score": ["posts", *shares.values(), *numbers.values()], **columns})
    st.dataframe(table, hide_index=True, height="content", width=220 + 130 * len(columns))
    offer_table(lambda: table, "scores")
    _scores_by_group(chosen_runs)


def _scores_by_group(chosen_runs: ChosenRuns) -> None:
    data = chosen_runs.data
    by = url.one_of("by", ways_to_group(data.dataset), None)
    if by is None or (grouping := grouping_of(data, by, data.mask)) is None:
        return
    tables = {
        title: accuracy_by_group(answers, grouping, data.dataset.frame.index)
        for title, answers in chosen_runs.answers().items()
    }
    table = pd.concat(tables, names=["model", "group"]).reset_index()
    st.markdown(f"**By {plain(title_of_way(data.dataset, by))}**")
    formats = {name: st.column_config.NumberColumn(format="percent") for name in ("accuracy", "mean doubt")}
    st.dataframe(table.head(5_000), hide_index=True, column_config=formats, width=760)
    offer_table(lambda: table, "scores-by-group")
