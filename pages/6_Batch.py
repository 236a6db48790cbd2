"""Answer a whole table of posts, and review the riskiest first."""

import streamlit as st

from core.ui.adding import data_form
from core.ui.data import choose_data, models_on, with_posts
from core.ui.filters import choose_posts
from core.ui.session import choose_model
from core.ui.shell import section, start_page
from core.ui.views.batch import show_results


@section
def body() -> None:
    upload = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        data = choose_data(offer_adding=False)
        model = choose_model(offered=models_on(data), width=150, label_visibility="collapsed")
        controls = st.container(width="content")
        downloads = st.container(horizontal=True, vertical_alignment="center")
    with upload.expander("Upload posts", expanded=data.source is None):
        data_form("batch", "Predict")
    if selected := choose_posts(with_posts(data), controls):
        show_results(selected, model, downloads)


start_page("Batch")
body()
