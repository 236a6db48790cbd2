"""One post and its prediction."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ..data.pictures import picture_bytes
from ..data.posts import Picture
from ..figures.chart import Chart
from ..figures.markup import probability_bars
from ..figures.simplex import simplex_chart
from ..inference.prediction import NOT_SURE, Prediction
from ..words import LABELS, SPOKEN
from .charts import show_chart
from .shell import plain

SHOWN_CHARACTERS = 240  # of the words in a picture; exports hold them all


@st.cache_data(max_entries=512, show_spinner=False)
def _rendition(digest: bytes, side: int, _picture: Picture) -> bytes:
    return picture_bytes(_picture.open(side), "JPEG")


def rendition(picture: Picture, side: int) -> bytes:
    """A JPEG from the model's own decoder, so that the viewer and the model see the same."""
    return _rendition(picture.digest(), side, picture)


def show_picture(picture: Picture, side: int = 400, **options: Any) -> None:
    st.image(rendition(picture, side), alt="The post's picture", output_format="JPEG", **options)


def show_verdict(prediction: Prediction, reason: str | None = None) -> None:
    assert prediction.probabilities and prediction.label_set and prediction.risk is not None
    colour = "violet" if prediction.risk >= NOT_SURE else "gray"
    rule = f" :gray-badge[rule: {prediction.rule}]" if prediction.rule else ""
    st.markdown(
        f"### {prediction.headline}\n\n:{colour}-background[**{prediction.risk_in_words} risk** of being wrong]{rule}"
    )
    st.html(probability_bars(prediction.probabilities))
    if reason:
        st.markdown(reason)
    label_set = "any label" if len(prediction.label_set) == len(LABELS) else " or ".join(prediction.label_set)
    st.caption(f"90% label set: **{label_set}**  \nFused u: {prediction.uncertainty:.2g}")
    if prediction.rule == "conflict" and prediction.opposite_chance is not None:
        st.caption(f"The risk counts a {prediction.opposite_chance:.0%} chance that they are truly opposite.")
    elif prediction.rule == "conflict":
        st.caption("Truly opposite posts have no label to calibrate on, so this risk may be too low.")
    if prediction.truncated:
        st.warning("The text is too long for the encoder, which read only its start.")


def show_opinion(prediction: Prediction, modality: str, key: str, height: int = 330) -> Chart | None:
    """One modality's simplex, or why there is none."""
    opinion, name = getattr(prediction, modality), SPOKEN[modality]
    if opinion is None:
        st.markdown(f"**{name.capitalize()}**")
        st.info(f"No {name}, so no opinion." if prediction.rule else "This method forms no opinions.")
        return None
    st.markdown(f"**{name.capitalize()}:** {opinion.reading}", text_alignment="center")
    chart = simplex_chart(list(opinion.evidence.values()), f"Opinion of the {name}", height)
    show_chart(chart, f"{key} {modality}")
    if modality == "image" and prediction.picture_text:
        words = prediction.picture_text
        if len(words) > SHOWN_CHARACTERS:
            words = words[:SHOWN_CHARACTERS] + "\u2026"
        st.caption(f"Words in the picture: \u201c{plain(words)}\u201d", text_alignment="center")
    return chart


def answer_columns() -> list[DeltaGenerator]:
    """For the text's simplex, the picture's, and the fused answer."""
    return st.columns([1, 1, 1.1])


def show_prediction(
    prediction: Prediction, reason: str, key: str, height: int = 330, columns: list[DeltaGenerator] | None = None
) -> dict[str, Chart]:
    """Two simplexes, and beside them the fused answer. Returns the charts by name."""
    columns, charts = columns or answer_columns(), {}
    for column, modality in zip(columns, SPOKEN, strict=False):
        with column:
            if chart := show_opinion(prediction, modality, key, height):
                charts[chart.title] = chart
    with columns[2].container(border=True):
        show_verdict(prediction, reason)
    return charts
