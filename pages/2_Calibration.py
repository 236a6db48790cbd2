"""Does the model's doubt match how often it is wrong?"""

import streamlit as st

from core.ui.data import choose_data
from core.ui.filters import choose_posts
from core.ui.shell import choose_view, section, start_page
from core.ui.views.calibration import errors, reliability, scores
from core.ui.views.calibration.choice import choose_runs

VIEWS = {
    "Reliability": reliability.show,
    "Quadrants": errors.quadrants,
    "Risk and coverage": errors.coverage,
    "Confusion": errors.confusion,
    "Scores": scores.show,
}


@section
def body() -> None:
    with (controls := st.container(horizontal=True, vertical_alignment="center")):
        data = choose_data()
        view = choose_view(list(VIEWS), "calibration")
    if (selected := choose_posts(data, controls)) and (chosen_runs := choose_runs(selected)):
        VIEWS[view](chosen_runs)


start_page("Calibration")
body()
