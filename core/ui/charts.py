"""A chart on a page, with its clicks and its downloads."""

import re
from collections.abc import Callable
from functools import partial

import streamlit as st

from ..figures.chart import Chart
from ..figures.screen import to_plotly

_CONFIG = {"displayModeBar": False, "doubleClick": False, "showTips": False}


def show_chart(chart: Chart, key: str, on_pick: Callable[[str], None] | None = None) -> None:
    """`on_pick` gets the `pick` of a clicked box. Plotly forgets a selection on every redraw, so store it."""

    def clicked() -> None:
        points = st.session_state[f"chart {key}"]["selection"]["points"]
        picks = [pick for point in points for pick in point.get("customdata") or () if pick]
        if picks and on_pick:
            on_pick(picks[-1])

    ink = {"dark": "#E8E8EE", "light": "#31333F"}.get(st.context.theme.type or "")
    figure = to_plotly(chart, ink)
    if on_pick:
        st.plotly_chart(
            figure, key=f"chart {key}", on_select=clicked, selection_mode="points", config=_CONFIG, alt=chart.title
        )
    else:
        st.plotly_chart(figure, key=f"chart {key}", config=_CONFIG, alt=chart.title)


def _printed(chart: Chart, file_format: str) -> bytes:
    from ..figures.printed import to_file  # matplotlib is imported by the first download

    return to_file(chart, file_format)


@st.fragment
def offer_figures(charts: dict[str, Chart], key: str) -> None:
    """Print-quality downloads of `charts`, by name. Nothing is drawn until a button is pressed."""
    menu = st.popover(
        "Save figures" if len(charts) > 1 else "Save figure",
        type="tertiary",
        icon=":material/download:",
        key=f"figures {key}",
        on_change="rerun",
    )
    if not menu.open:
        return
    for name, chart in charts.items():
        with menu.container(horizontal=True, vertical_alignment="center"):
            st.text(name, width=150)
            for ending in ("png", "svg", "pdf"):
                file_name = re.sub(r"\W+", "-", chart.title).strip("-").lower() + f".{ending}"
                data = partial(_printed, chart, ending)
                st.download_button(ending.upper(), data, file_name, key=f"{key} {name} {ending}", on_click="ignore")
