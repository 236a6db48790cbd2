"""The posts that two methods answer differently."""

import pandas as pd
import streamlit as st

from ....reproduction import paper_tables
from ...data import choose_data
from ...gallery import offer_table, show_gallery
from ...shell import plain
from ...url import in_url
from .comparison import Comparison


def _first_of(usual: list[str], names: list[str]) -> int:
    """The position among `names` of the first usual one."""
    return next((names.index(name) for name in usual if name in names), 0)


def show(comparison: Comparison) -> None:
    if len(names := comparison.methods) < 2:
        st.info("This needs two methods.")
        return
    usual = [*comparison.own, "dubio", paper_tables.REFERENCE, paper_tables.WITHOUT_HUC]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        first = st.selectbox("This method", names, _first_of(usual, names), width=230, **in_url("first"))
        others = [name for name in names if name != first]
        second = st.selectbox("Against", others, _first_of(usual, others), width=230, **in_url("against"))
        groups = paper_tables.differences(comparison.results, *comparison.setup, first, second)
        sides = dict(zip(("first", "second", "neither"), groups.items(), strict=True))
        side = st.radio(
            "Where they differ",
            list(sides),
            format_func=lambda own: f"{plain(sides[own][0])} ({len(sides[own][1]):,})",
            horizontal=True,
            **in_url("right"),
        )
    keys = sides[side][1]
    rows = {name: comparison.results.first_seed(*comparison.setup, name).loc[keys] for name in (first, second)}
    answers = pd.DataFrame(
        {
            f"{name}: {title}": own[column]
            for name, own in rows.items()
            for column, title in (("label", "answer"), ("risk", "risk"))
        }
    )
    if comparison.anonymous:
        st.caption(
            "dubio may not ship MVSA's posts. Run `dubio reproduce` on your copy, and open its folder to see them."
        )
        table = pd.DataFrame({"label": rows[first]["true_label"]}).join(answers)
        st.dataframe(table.round(2), hide_index=True)
        offer_table(lambda: table, "differences", "Save numbers")
        return
    if (data := comparison.data) is None:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("The posts are in", width="content")
            data = choose_data()
        if data.source is None or not keys.isin(data.dataset.frame.index).all():
            st.info("Choose or add the data that these results were made from.")
            return

    def remark(key: str) -> str:
        return "  \n".join(
            f"{plain(name)}: **{plain(str(own.at[key, 'label']))}**, risk {own['risk'].loc[key]:.0%}"
            for name, own in rows.items()
        )

    show_gallery(data, keys, "differences", remark=remark, extra=answers.set_axis(keys))
