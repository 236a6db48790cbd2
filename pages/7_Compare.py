"""Which method is better, and by how much more than chance?"""

import streamlit as st

from core.ui.shell import choose_view, section, start_page
from core.ui.views.compare import choice, differences, noise, scores

VIEWS = {
    "Methods": scores.methods,
    "Ablation": scores.ablation,
    "Table 5": noise.table_five,
    "Against UCE": scores.trade_off,
    "Against noise": noise.curves,
    "Learning": scores.learning,
    "Differences": differences.show,
}


@section
def body() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        origin = choice.choose_origin()
        view = choose_view(list(VIEWS), "compare")
    if origin is not None and (comparison := choice.comparison_of(origin)):
        VIEWS[view](comparison)


start_page("Compare")
body()
