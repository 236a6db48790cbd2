"""The reliability diagrams, with each UCE beside its floor."""

from dataclasses import dataclass, replace

import pandas as pd
import streamlit as st

from ....evaluation.metrics import BINS, bin_of, percent
from ....evaluation.reliability import Answers, Reliability
from ....figures.chart import Chart, Text
from ....figures.reliability import floor_chart, reading, reliability_chart
from ...charts import offer_figures, show_chart
from ...gallery import choose_part, offer_table, picked, picker
from ...parts import part_in_words
from ...shell import choose_view, plain
from ...url import in_url
from .choice import ChosenRuns
from .posts import SOURCES, head_in_words, places, show_posts

ALL_THREE = "All three"


@dataclass(frozen=True, eq=False)
class _Diagram:
    """Of one of SOURCES, by model."""

    name: str
    answers: dict[str, Answers]
    results: dict[str, Reliability]

    @property
    def first(self) -> Reliability:
        return next(iter(self.results.values()))

    @property
    def posts(self) -> int:
        return int(self.first.count.sum())

    def heading(self, part: str) -> str:
        errors = ", ".join(f"{plain(title)} **{percent(result.uce)}**" for title, result in self.results.items())
        return f"**{self.name}**, {self.posts:,} posts{part}. UCE: {errors}"


def _choose_diagrams(chosen_runs: ChosenRuns) -> tuple[list[str], int, str]:
    has_heads = any(chosen_runs.answers(source) for source in ("text", "image"))
    shown = choose_view([*reversed(SOURCES), ALL_THREE], "diagram") if has_heads else "Fused"
    with st.container(horizontal=True, vertical_alignment="center"):
        bins = st.slider("Bins", 2, 30, BINS, label_visibility="collapsed", format="%d bins", **in_url("bins"))
        options = {"label_visibility": "collapsed", "width": 140, **in_url("binning")}
        binning = st.selectbox("Bins of", ["equal width", "equal mass"], **options)
    return list(SOURCES) if shown == ALL_THREE else [shown], bins, binning


def _show_diagram(chosen_runs: ChosenRuns, diagram: _Diagram, binned: str, is_alone: bool) -> dict[str, Chart]:
    """Returns it and the chart of its floors, to be saved."""
    name, head = diagram.name, head_in_words(chosen_runs, diagram.name, diagram.answers)
    chart = reliability_chart(f"Reliability: {name.lower()}", diagram.results, chosen_runs.measure, name, picked("bin"))
    floors = floor_chart(f"UCE of {chosen_runs.measure} and its floor: {name.lower()}", diagram.results)
    st.markdown(diagram.heading(part_in_words(chosen_runs.part) if is_alone else ""))
    without_counts = replace(chart, layers=[layer for layer in chart.layers if not isinstance(layer, Text)])
    show_chart(chart if is_alone else without_counts, name, picker("bin"), fills_screen=is_alone)
    with chosen_runs.panel if is_alone else st.container():
        show_chart(floors, f"floor {name}")
    if head:
        st.caption(plain(head))
    about = f"{chosen_runs.about(diagram.posts)} {binned} {head}".strip()
    return {name: chart.about(about), f"{name}, floor": floors.about(about)}


def show(chosen_runs: ChosenRuns) -> None:
    with chosen_runs.panel:
        names, bins, binning = _choose_diagrams(chosen_runs)
    diagrams = {}
    for name in names:
        if answers := chosen_runs.answers(SOURCES[name]):
            results = {
                title: Reliability.of(own.doubt, own.wrong, bins, equal_mass=binning == "equal mass")
                for title, own in answers.items()
            }
            diagrams[name] = _Diagram(name, answers, results)
        else:
            chosen_runs.main.info(f"There is no {name.lower()} opinion to judge.")
    if not diagrams:
        return
    behind = {f"{name} bin {index + 1}": (own, index) for name, own in diagrams.items() for index in own.first.bins}
    is_alone = len(diagrams) == 1
    figure_place, posts_place = places(chosen_runs, is_alone and picked("bin") in behind)
    charts: dict[str, Chart] = {}
    for column, diagram in zip(figure_place.columns(len(diagrams)), diagrams.values(), strict=True):
        with column.container(gap="xsmall"):
            charts |= _show_diagram(chosen_runs, diagram, f"{bins} bins of {binning}.", is_alone)
    with chosen_runs.panel:
        with st.container(horizontal=True):
            offer_figures(charts, "reliability")
            offer_table(lambda: _numbers(diagrams), "reliability", "Save numbers")
        choice = choose_part(list(behind), "bin", "Click a bin, or choose here")
    if choice:
        diagram, index = behind[choice]
        in_bin = bin_of(next(iter(diagram.answers.values())).doubt, diagram.first.edges) == index
        with posts_place:
            show_posts(chosen_runs, SOURCES[diagram.name], in_bin, "bin", across=2 if is_alone else 3)
    chosen_runs.main.caption(reading(len(chosen_runs.runs)))


def _numbers(diagrams: dict[str, _Diagram]) -> pd.DataFrame:
    tables = {
        (name.lower(), title): result.table() for name, own in diagrams.items() for title, result in own.results.items()
    }
    return pd.concat(tables, names=["answers", "model"]).reset_index(["answers", "model"])
