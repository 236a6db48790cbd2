"""Every score of `dubio evaluate`, side by side and by group."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from ....analysis.group_shares import accuracy_by_group
from ....analysis.groups import ways_to_group
from ....evaluation.metrics import decimal, percent
from ....evaluation.reliability import Answers, Reliability
from ....evaluation.runs import Run
from ... import url
from ...gallery import offer_table
from ...groupings import grouping_of, title_of_way
from ...shell import plain
from .choice import ChosenRuns

SHOWN_ROWS = 5_000
SHARES = {
    "accuracy": "accuracy",
    "weighted_f1": "weighted F1",
    "risk_uce": "UCE of risk",
    "risk_uce_floor": "floor of that",
    "uce": "UCE of u",
    "coverage": "label set holds the truth",
}
NUMBERS = {
    "mean_set_size": "mean set size",
    "error_auroc": "error AUROC",
    "aurc": "AURC",
    "ece": "ECE",
    "brier": "Brier",
    "nll": "NLL",
}


def _scores(run: Run, keys: pd.Index) -> dict[str, Any]:
    """Under the keys of `dubio evaluate --json`."""
    risks = Answers.of(run, "fused", "risk", keys)
    found = replace(run, table=run.table.loc[keys]).scores()
    found["risk_uce_floor"] = Reliability.of(risks.doubt, risks.wrong).floor
    return {"model": run.title, **{name: found[name] for name in ("posts", *SHARES, *NUMBERS)}}


def show(chosen_runs: ChosenRuns) -> None:
    rows = chosen_runs.kept("scores", lambda: [_scores(run, chosen_runs.keys) for run in chosen_runs.runs])
    columns = [
        [f"{own['posts']:,}", *(percent(own[name]) for name in SHARES), *(decimal(own[name], 3) for name in NUMBERS)]
        for own in rows
    ]
    words = pd.DataFrame(dict(zip((own["model"] for own in rows), columns, strict=True)))
    words.insert(0, "" if "score" in words else "score", ["posts", *SHARES.values(), *NUMBERS.values()])
    with chosen_runs.panel:
        offer_table(lambda: pd.DataFrame(rows), "scores", "Save numbers")
    with chosen_runs.main:
        st.dataframe(words, hide_index=True, height="content", width=220 + 150 * len(columns))
        _show_groups(chosen_runs)


def _show_groups(chosen_runs: ChosenRuns) -> None:
    data = chosen_runs.data
    by = url.one_of("by", ways_to_group(data.dataset), None)
    if by is None or not chosen_runs.answers() or (grouping := grouping_of(data, by, data.mask)) is None:
        return
    tables = {
        title: accuracy_by_group(answers, grouping, data.dataset.frame.index)
        for title, answers in chosen_runs.answers().items()
    }
    table = pd.concat(tables, names=["model", "group"]).reset_index()
    st.markdown(f"**By {plain(title_of_way(data.dataset, by))}**")
    formats = {name: st.column_config.NumberColumn(format="percent") for name in ("accuracy", "mean doubt")}
    st.dataframe(table.head(SHOWN_ROWS), hide_index=True, column_config=formats, width=760)
    if len(table) > SHOWN_ROWS:
        st.caption(f"These are the first {SHOWN_ROWS:,} of {len(table):,} rows. **Save groups** gives all.")
    offer_table(lambda: table, "scores-by-group", "Save groups")
