"""Where do the text labels and the picture labels disagree?"""

import streamlit as st

from core.ui.data import choose_data, show_origin
from core.ui.shell import choose_view, section, start_page
from core.ui.views import annotators, duplicates, polarity

VIEWS = {
    "Overview": polarity.overview,
    "Matrix": polarity.matrix,
    "Flow": polarity.flow,
    "Annotators": annotators.show,
    "Words": polarity.markers,
    "Duplicates": duplicates.show,
}


@section
def body() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        data = choose_data()
        view = choose_view(list(VIEWS), "polarity")
    show_origin(data, "counts of the votes of MVSA's annotators")
    if labelled := polarity.with_labels(data):
        VIEWS[view](labelled)


start_page("Polarity")
body()
