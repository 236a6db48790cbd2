"""Where the wrong answers lie: the AvU quadrants, the risk-coverage curve and the confusion matrix."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import streamlit as st
from numpy.typing import NDArray

from ....evaluation.metrics import QUADRANTS, Quadrants, percent
from ....figures.calibration import coverage_chart, quadrant_chart
from ....figures.chart import Chart
from ....figures.counts import confusion_cells, confusion_matrix, drawn_classes
from ....figures.reliability import DOUBT_MEASURES
from ...charts import offer_figures, show_chart
from ...gallery import choose_part, offer_table, picked, picker
from ...shell import plain
from ...url import in_url
from .choice import ChosenRuns
from .posts import SOURCES, head_in_words, places, show_posts

SIDES = ("answered", "held back")


def _show_figure(
    chosen_runs: ChosenRuns,
    chart: Chart,
    heading: str,
    numbers: Callable[[], pd.DataFrame],
    key: str,
    parts: Sequence[str],
    posts_in: Callable[[int], NDArray[np.bool_] | NDArray[np.intp]],
    source: str = "fused",
) -> None:
    """With its downloads, and the posts of whichever of its `parts` is chosen. `posts_in` takes that one's position."""
    figure_place, posts_place = places(chosen_runs, picked(key) in parts)
    is_clickable = parts != SIDES
    with figure_place:
        st.markdown(heading)
        show_chart(chart, key, picker(key) if is_clickable else None, fills_screen=True)
        if chart.note:
            st.caption(plain(chart.note))
    posts = len(next(iter(chosen_runs.answers(source).values())))
    with chosen_runs.panel:
        with st.container(horizontal=True):
            offer_figures({chart.title: chart}, key, chosen_runs.about(posts))
            offer_table(numbers, f"{key}-numbers", "Save numbers")
        choice = choose_part(parts, key, "Click a cell, or choose here" if is_clickable else "Answered or held back")
    if choice:
        with posts_place:
            show_posts(chosen_runs, source, posts_in(parts.index(choice)), key)


def _has_answers(chosen_runs: ChosenRuns, name: str = "Fused") -> bool:
    if not chosen_runs.answers(SOURCES[name]):
        chosen_runs.main.info(f"There is no {name.lower()} opinion to judge.")
    return bool(chosen_runs.answers(SOURCES[name]))


def quadrants(chosen_runs: ChosenRuns) -> None:
    if not _has_answers(chosen_runs):
        return
    threshold = chosen_runs.panel.slider("An answer is certain up to", 0.0, 1.0, 0.3, 0.01, **in_url("threshold"))
    split = {title: Quadrants.split(own.doubt, own.wrong, threshold) for title, own in chosen_runs.answers().items()}
    shares = ", ".join(f"{plain(title)} **{percent(own.avu)}**" for title, own in split.items())
    chosen_runs.panel.markdown(f"AvU, the share that is accurate and certain or inaccurate and uncertain: {shares}")
    title, first = next(iter(split.items()))
    certain = (
        f"Certain: {DOUBT_MEASURES[chosen_runs.measure].lower()} up to {threshold:g}. AvU is {percent(first.avu)}."
    )
    chart = quadrant_chart(first, f"Accuracy versus uncertainty: {title}", picked("quadrant")).about(certain)

    def numbers() -> pd.DataFrame:
        rows = [[name, threshold, len(own.of), *own.counts, own.avu] for name, own in split.items()]
        return pd.DataFrame(rows, columns=["model", "threshold", "posts", *QUADRANTS, "avu"])

    _show_figure(chosen_runs, chart, f"**{plain(title)}**", numbers, "quadrant", QUADRANTS, lambda at: first.of == at)


def coverage(chosen_runs: ChosenRuns) -> None:
    if not _has_answers(chosen_runs):
        return
    answers = chosen_runs.answers()
    with chosen_runs.panel:
        share = st.slider("Answer only the surest", 5, 100, 60, 5, format="%d%%", **in_url("coverage")) / 100
        for title, own in answers.items():
            st.markdown(
                f"{plain(title)}: answer the surest {share:.0%} and **{own.surest(share)[1]:.0%} are right**, "
                f"against {1 - own.wrong.mean():.0%} of all."
            )
    chart, first = coverage_chart("Risk and coverage", answers, share), next(iter(answers.values()))

    def side(position: int) -> NDArray[np.intp]:
        return np.split(first.doubt.argsort(kind="stable"), [first.surest(share)[0]])[position]

    heading = f"**Risk and coverage**, by {DOUBT_MEASURES[chosen_runs.measure].lower()}"
    _show_figure(chosen_runs, chart, heading, lambda: pd.DataFrame(chart.numbers), "side", SIDES, side)


def confusion(chosen_runs: ChosenRuns) -> None:
    names = [name for name, source in SOURCES.items() if source == "fused" or chosen_runs.answers(source)]
    name = names[-1]
    if len(names) > 1:
        name = chosen_runs.panel.radio("Answers of", names, index=len(names) - 1, horizontal=True, **in_url("head"))
    if not _has_answers(chosen_runs, name):
        return
    answers = chosen_runs.answers(SOURCES[name])
    title, first = next(iter(answers.items()))
    counts = first.confusion()
    drawn = drawn_classes(counts)
    chart = confusion_matrix(counts, f"Confusion: {title}, {name.lower()}", picked("confused"), first.classes)
    heading = f"**{plain(title)}**: {percent(float((~first.wrong).mean()))} of {len(first):,} answers are right"

    def numbers() -> pd.DataFrame:
        tables = {
            model: pd.DataFrame(confusion_matrix(own.confusion(), "", classes=own.classes).numbers)
            for model, own in answers.items()
        }
        return pd.concat(tables, names=["model"]).reset_index("model")

    def cell(position: int) -> NDArray[np.bool_]:
        truth, label = drawn[list(divmod(position, len(drawn)))]
        return np.asarray((first.truth == truth) & (first.label == label))

    cells = confusion_cells([first.classes[index] for index in drawn])
    chart = chart.about(head_in_words(chosen_runs, name, answers))
    _show_figure(chosen_runs, chart, heading, numbers, "confused", cells, cell, SOURCES[name])
