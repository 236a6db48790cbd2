"""The methods under noise: any of them, and the paper's Table 5 beside ours."""

import pandas as pd
import streamlit as st

from ....reproduction import charts, paper_tables, published
from ....reproduction.results import NOISES
from ...charts import show_chart
from ...gallery import offer_table
from ...shell import plain
from ...url import in_url
from .comparison import Comparison

MOST_CURVES = 8
USUAL = ("dubio", "ulf-huc", "qmf", "late-fusion")


def curves(comparison: Comparison) -> None:
    results, setup = comparison.results, comparison.setup
    kinds = {kind: names for kind, names in results.noises(*setup).items() if len(results.keys(*setup, kind))}
    if not kinds:
        st.info(
            "These results have no noisy runs. The Noise page makes them for dubio's models, and `dubio noise` "
            "writes the damaged posts for an outside one."
        )
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        own_first = sorted(kinds, key=lambda kind: not set(kinds[kind]) & set(comparison.own))
        kind = st.selectbox("Noise", own_first, width=190, **in_url("damage"))
        names = kinds[kind]
        usual = [name for name in dict.fromkeys([*comparison.own, *USUAL]) if name in names]
        default = names if len(names) <= len(USUAL) or not usual else usual
        options = {"max_selections": MOST_CURVES, "width": 560, **in_url("methods")}
        chosen = st.multiselect(
            "Methods", names, default[: max(len(USUAL), len(comparison.own))][:MOST_CURVES], **options
        )
    if not chosen:
        st.info("Choose at least one method.")
        return
    figures = [charts.noise_chart(results, setup, chosen, kind, measure) for measure in ("accuracy", "uce", "risk_uce")]
    for column, chart in zip(st.columns(len(figures)), figures, strict=True):
        with column:
            show_chart(chart, chart.y.title)
    with st.container(horizontal=True):
        comparison.offer(figures, "noise", kind)
        offer_table(lambda: pd.concat(pd.DataFrame(chart.numbers) for chart in figures), "noise", "Save numbers")
    st.caption(
        f"Every point rests on the same {len(results.keys(*setup, kind)):,} posts. Bands are {charts.INTERVALS}."
    )
    comparison.show_caveats(chosen)


def table_five(comparison: Comparison) -> None:
    results, setup = comparison.results, comparison.setup
    table = paper_tables.huc_effect_table(results, *setup)
    if table.empty:
        st.info("The paper's Table 5 compares the UCE of ulf and ulf-huc, so it needs both under those names.")
        return
    if not (table["Effect"][table["\u03b5"] != "0"] != "").any():
        pair = {paper_tables.REFERENCE, paper_tables.WITHOUT_HUC}
        others = [
            each for each in paper_tables.setups_of(results) if pair <= {*results.noises(*each).get(NOISES[0], ())}
        ]
        where = f" These sets have them: {'; '.join(paper_tables.title(*each) for each in others)}." if others else ""
        st.info(plain(f"Here ulf and ulf-huc have not both been scored under the paper's noise.{where}"))
    comparison.show_table(paper_tables.huc_effect_table, "table-5")
    figures = [charts.huc_effect_chart(results, setup, noise) for noise in table["Noise"].unique()]
    for column, chart in zip(st.columns(len(figures), gap="large"), figures, strict=True):
        with column:
            st.markdown(f"**{chart.title}**")
            show_chart(chart, chart.title)
    comparison.offer(figures, "table-5")
    paper = f" {published.CAVEAT}" if setup[0] in published.SCORES else ""
    st.caption(f"The UCE of u in percent, with {charts.INTERVALS}. A negative effect means that HUC helps.{paper}")
    comparison.show_caveats(
        [name for name in comparison.methods if name in (paper_tables.REFERENCE, paper_tables.WITHOUT_HUC)]
    )
