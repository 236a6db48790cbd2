"""Where do the text labels and the picture labels disagree?"""

import streamlit as st

from core.ui.data import choose_data, show_origin
from core.ui.filters import choose_posts
from core.ui.shell import choose_view, section, start_page
from core.ui.views import annotators, duplicates, groups, polarity, shares

VIEWS = {
    "Overview": polarity.overview,
    "Shares": shares.show,
    "Groups": groups.show_groups,
    "Timeline": groups.show_timeline,
    "Matrix": polarity.matrix,
    "Flow": polarity.flow,
    "Annotators": annotators.show,
    "Words": polarity.markers,
    "Duplicates": duplicates.show,
}
CHOOSE_THEIR_LABELS = ("Shares", "Groups", "Timeline")


@section
def body() -> None:
    with (controls := st.container(horizontal=True, vertical_alignment="center")):
        data = choose_data()
        view = choose_view(list(VIEWS), "polarity")
    show_origin(data, "counts of the votes of MVSA's annotators")
    selected = choose_posts(data, controls, by_group=view != "Groups")
    if selected and view not in CHOOSE_THEIR_LABELS:
        selected = polarity.with_labels(selected)
    if selected:
        VIEWS[view](selected)


start_page("Polarity")
body()
