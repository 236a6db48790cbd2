"""Train a model on your own posts, and watch it learn."""

import streamlit as st

from core.ui.data import choose_data
from core.ui.session import is_visitor
from core.ui.shell import section, start_page
from core.ui.views import train


@section
def order() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        data = choose_data()
    train.order(data)


start_page("Train")
if is_visitor():
    st.info("While the app is shared, only the presenter can train.")
else:
    left, right = st.columns([1, 2.1], gap="large")
    with right:
        train.watch()
    with left:
        order()
