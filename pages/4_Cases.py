"""Which posts does the model get right or wrong, and why?"""

import streamlit as st

from core.ui.data import choose_data, models_on, with_posts
from core.ui.filters import choose_posts
from core.ui.session import choose_model
from core.ui.shell import choose_view, section, start_page
from core.ui.views import case, cases, notes, review

VIEWS = {
    "Gallery": cases.gallery,
    "One post": case.show,
    "Review": review.show,
    "Label errors": cases.label_errors,
    "Notes": notes.show,
}


@section
def body() -> None:
    with (controls := st.container(horizontal=True, vertical_alignment="center")):
        data = choose_data()
        view = choose_view(list(VIEWS), "cases")
        model = choose_model(offered=models_on(data), width=150, label_visibility="collapsed")
    if selected := choose_posts(with_posts(data), controls):
        VIEWS[view](selected, model)


start_page("Cases")
body()
