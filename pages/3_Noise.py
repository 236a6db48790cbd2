"""Does the model notice when a post is damaged?"""

import streamlit as st

from core.ui.data import choose_data
from core.ui.shell import choose_view, section, start_page
from core.ui.views import noise

VIEWS = {"One post": noise.one_post, "Data set": noise.data_set}


@section
def body() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        data = choose_data()
        view = choose_view(list(VIEWS), "noise")
        controls = st.container(horizontal=True, vertical_alignment="center")
    VIEWS[view](data, controls)


start_page("Noise")
body()
