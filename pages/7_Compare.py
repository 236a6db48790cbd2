"""Which method is better, and by how much more than chance?"""

import streamlit as st

from core.ui.shell import choose_view, section, start_page
from core.ui.views import compare

VIEWS = {
    "Methods": compare.methods,
    "Ablation": compare.ablation,
    "Against UCE": compare.trade_off,
    "Against noise": compare.noise,
    "Differences": compare.differences,
}


@section
def body() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        comparison = compare.choose_comparison()
        view = choose_view(list(VIEWS), "compare")
    if comparison and compare.show_scope(comparison):
        VIEWS[view](comparison)


start_page("Compare")
body()
