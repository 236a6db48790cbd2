"""The posts behind a part of a figure, in sight beside it."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st
from numpy.typing import NDArray
from streamlit.delta_generator import DeltaGenerator

from ....evaluation.reliability import Answers
from ....words import SPOKEN
from ...gallery import show_gallery
from ...shell import plain
from .choice import ChosenRuns

SOURCES = {"Text": "text", "Picture": "image", "Fused": "fused"}


def places(chosen_runs: ChosenRuns, has_posts: bool) -> tuple[DeltaGenerator, DeltaGenerator]:
    """For the figure and for the posts. Until there are any, the figure has all of the room."""
    columns = chosen_runs.main.columns([4, 5] if has_posts and not chosen_runs.data.is_counts else 1)
    return columns[0].container(gap="xsmall"), columns[-1]


def _head_line(source: str, head: pd.DataFrame, key: str) -> str:
    label, risk, uncertainty, is_right = head.loc[key]
    verdict = "\u2713 right" if is_right else "\u2717 wrong"
    doubts = [f"risk {risk:.0%}"] if pd.isna(uncertainty) else [f"risk {risk:.0%}", f"u {uncertainty:.2f}"]
    return f"{SPOKEN[source].capitalize()} alone: **{plain(str(label))}** {verdict}  \nIts {', '.join(doubts)}"


def show_posts(
    chosen_runs: ChosenRuns, source: str, chosen: NDArray[np.bool_] | NDArray[np.intp], key: str, across: int = 2
) -> None:
    """`chosen` selects among the first model's answers. The cards show those of the `source` that is drawn."""
    title, first = next(iter(chosen_runs.answers(source).items()))
    data, run, keys = chosen_runs.data, chosen_runs.run_of(title), first.keys[chosen]
    if len(chosen_runs.runs) > 1:
        st.caption(f"With the answers of {plain(title)}.")
    if source == "fused" or data.is_counts:
        show_gallery(data, keys, key, run, across=across)
        return
    head = _head_answers(run.table.loc[keys], source, first.wrong[chosen])
    show_gallery(data, keys, key, remark=partial(_head_line, source, head), across=across, extra=head)


def _head_answers(rows: pd.DataFrame, source: str, wrong: NDArray[np.bool_]) -> pd.DataFrame:
    head = rows[[f"{source}_label", f"{source}_risk", f"{source}_uncertainty"]]
    return head.rename(columns={f"{source}_label": f"predicted_{source}_label"}).assign(right=~wrong)


def head_in_words(chosen_runs: ChosenRuns, name: str, answers: dict[str, Answers]) -> str:
    """What sets a head's figure apart from the fused one."""
    if SOURCES[name] == "fused":
        return ""
    words = f"The {name.lower()} is judged on its own label, where it has one."
    if lacking := len(chosen_runs.keys) - len(next(iter(answers.values()))):
        words += f" {lacking:,} more posts have no {name.lower()} answer."
    if silent := [run.title for run in chosen_runs.runs if run.title not in answers]:
        words += f" There is none from {', '.join(silent)}."
    return words
