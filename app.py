"""What does the model make of a post, and how likely is it to be wrong?"""

import streamlit as st

from core.ui import composer
from core.ui.session import choose_model
from core.ui.shell import section, start_page
from core.ui.views.predict import show_answer


@section
def body() -> None:
    composer.choose_example()
    inputs, outputs = st.columns([1, 2.75], gap="medium")
    with inputs.container(gap="xsmall"):
        composer.write_text()
        composer.choose_picture()
        picture = st.container()
    with outputs:
        answer = st.container()
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("Model", width="content")
            model = choose_model(width=150, label_visibility="collapsed")
            footer = st.container(horizontal=True, vertical_alignment="center")
    show_answer(composer.composed_post(), model, picture, answer, footer)


start_page("Predict")
body()
