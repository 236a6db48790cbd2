"""The methods on clean posts: their ranking, the ablation, accuracy against UCE, and how they learned."""

from functools import partial

import pandas as pd
import streamlit as st

from ....reproduction import charts, paper_tables, published
from ....reproduction.results import MEASURES
from ...charts import show_chart
from ...gallery import offer_table
from ...shell import plain
from ...url import in_url
from .comparison import Comparison

READING = (
    "Scores are in percent, \u00b1 the 95% interval from a bootstrap of posts and seeds. Tests are paired, and not "
    "corrected for their number."
)


def _say_how_to_read(comparison: Comparison) -> None:
    st.caption(f"{READING} {published.CAVEAT}" if comparison.setup[0] in published.SCORES else READING)


def methods(comparison: Comparison) -> None:
    names = comparison.methods
    left, right = st.columns([3, 2], gap="medium")
    usual = comparison.own[0] if comparison.own else paper_tables.REFERENCE
    with right.container(horizontal=True, vertical_alignment="bottom"):
        measure = st.selectbox("Score", list(MEASURES), format_func=MEASURES.__getitem__, **in_url("score"))
        reference = st.selectbox(
            "Test against", names, names.index(usual) if usual in names else 0, **in_url("reference")
        )
    ranked = paper_tables.ranked(comparison.results, *comparison.setup, names, measure)
    table = partial(paper_tables.method_table, methods=ranked, reference=reference, measure=measure)
    chart = charts.ranking_chart(comparison.results, comparison.setup, names, measure, comparison.own)
    with left:
        show_chart(chart, "methods")
    with right:
        comparison.offer([chart], "methods")
        comparison.show_caveats(ranked, is_marked=True)
    _say_how_to_read(comparison)
    comparison.show_table(table, "methods")


def ablation(comparison: Comparison) -> None:
    table = paper_tables.ablation_table(comparison.results, *comparison.setup)
    if len(table) < 2:
        st.info(f"The ablation needs at least two of {', '.join(paper_tables.ABLATION)}, under those names.")
        return
    comparison.show_table(paper_tables.ablation_table, "ablation")
    left, right = st.columns([2, 3], gap="large")
    names = table["Method"].tolist()
    with left:
        chart = charts.ranking_chart(comparison.results, comparison.setup, names, "accuracy", comparison.own)
        show_chart(chart, "ablation")
        comparison.offer([chart], "ablation")
        comparison.show_caveats(names, is_marked=True)
        _say_how_to_read(comparison)
    with right:
        if len(paper_tables.claims_table(comparison.results, *comparison.setup)):
            comparison.show_table(paper_tables.claims_table, "claims", "Save claims")


def trade_off(comparison: Comparison) -> None:
    with (controls := st.container(horizontal=True, vertical_alignment="center")):
        options = {"horizontal": True, "label_visibility": "collapsed", **in_url("uce")}
        measure = st.radio("UCE", paper_tables.LOWER_IS_BETTER, format_func=MEASURES.__getitem__, **options)
    chart = charts.trade_off(comparison.results, comparison.setup, comparison.methods, measure, comparison.own)
    with controls:
        comparison.offer([chart], "trade-off")
        offer_table(lambda: pd.DataFrame(chart.numbers), "trade-off", "Save numbers")
    show_chart(chart, "trade-off")
    comparison.show_caveats(comparison.methods)


def learning(comparison: Comparison) -> None:
    results = comparison.results
    if not (curves := charts.learning_charts(results, comparison.setup)):
        others = [paper_tables.title(*setup) for setup in paper_tables.setups_of(results) if results.curves(*setup)]
        where = (
            f"Choose the set {' or '.join(others)}." if others else "The Train page has those of your own trainings."
        )
        st.info(plain(f"Learning curves are kept for the methods that a study fine-tunes, and here are none. {where}"))
        return
    for column, chart in zip(st.columns(len(curves)), curves, strict=True):
        with column:
            st.markdown(f"**{chart.title}**")
            show_chart(chart, chart.title)
    with st.container(horizontal=True):
        comparison.offer(curves, "learning")
        offer_table(lambda: pd.DataFrame(curves[0].numbers), "learning", "Save numbers")
    st.caption("After each epoch of the first seed. Each method has a loss of its own, so those do not compare.")
    comparison.show_caveats(list(results.curves(*comparison.setup)))
