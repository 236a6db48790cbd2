"""A chart on a page, with its clicks and its downloads."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from ..data.exports import file_bytes
from ..figures.chart import Chart
from ..figures.screen import to_plotly

_CONFIG = {"displayModeBar": False, "doubleClick": False, "showTips": False}


def show_chart(
    chart: Chart, key: str, on_pick: Callable[[str], None] | None = None, fills_screen: bool = False
) -> None:
    """
    Args:
        on_pick: Gets the `pick` of a clicked box. Plotly forgets a selection on every redraw, so store it.
        fills_screen: Whether it takes the height that a row of controls leaves. One chart of a page can.
    """

    def clicked() -> None:
        points = st.session_state[f"chart {key}"]["selection"]["points"]
        picks = [pick for point in points for pick in point.get("customdata") or () if pick]
        if picks and on_pick:
            on_pick(picks[-1])

    ink = {"dark": "#E8E8EE", "light": "#31333F"}.get(st.context.theme.type or "")
    options: dict[str, Any] = {"key": f"chart {key}", "config": _CONFIG, "alt": chart.title}
    if on_pick:
        options |= {"on_select": clicked, "selection_mode": "points"}
    if fills_screen:
        place = st.container(key="screenful", height=chart.height, border=False)
        place.plotly_chart(to_plotly(chart, ink), height="stretch", **options)
    else:
        st.plotly_chart(to_plotly(chart, ink), **options)


def _saved(chart: Chart, ending: str) -> bytes:
    if ending == "csv" and chart.numbers is not None:
        return file_bytes(chart.numbers)
    from ..figures.printed import to_file  # matplotlib is imported by the first download

    return to_file(chart, ending)


def offer_figures(charts: dict[str, Chart], key: str, about: str = "") -> None:
    """Print-quality downloads of `charts`, by name, and their numbers. Nothing is drawn until a button is pressed.

    Args:
        about: Names the data below each figure.
    """
    with st.container(width="content"):  # a fragment would take all the room of a row
        _menu(charts, key, about)


@st.fragment
def _menu(charts: dict[str, Chart], key: str, about: str) -> None:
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
        with menu.container(horizontal=True, vertical_alignment="center", gap="xsmall", width=430):
            st.text(name, width=130)
            for ending in ("png", "svg", "pdf") if chart.numbers is None else ("png", "svg", "pdf", "csv"):
                file_name = re.sub(r"\W+", "-", chart.title).strip("-").lower() + f".{ending}"
                data = partial(_saved, chart.about(about), ending)
                st.download_button(ending.upper(), data, file_name, key=f"{key} {name} {ending}", on_click="ignore")
