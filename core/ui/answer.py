"""One post and its prediction."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ..data.pictures import picture_bytes
from ..data.posts import Picture
from ..figures.chart import Chart
from ..figures.markup import probability_bars
from ..figures.simplex import simplex_chart
from ..inference.explanation import Story, caption_of
from ..inference.prediction import Prediction
from ..words import LABELS, MODALITIES, SPOKEN
from .charts import show_chart
from .shell import plain

SHOWN_CHARACTERS = 240  # of the words in a picture; exports hold them all
LARGE_FROM = 300  # the height from which a triangle has room for large labels


@st.cache_data(max_entries=512, show_spinner=False)
def _rendition(digest: bytes, side: int, _picture: Picture) -> bytes:
    return picture_bytes(_picture.open(side), "JPEG")


def rendition(picture: Picture, side: int) -> bytes:
    """A JPEG from the model's own decoder, so that the viewer and the model see the same."""
    return _rendition(picture.digest(), side, picture)


def show_picture(picture: Picture, side: int = 400, **options: Any) -> None:
    st.image(rendition(picture, side), alt="The post's picture", output_format="JPEG", **options)


def show_verdict(story: Story, key: str, is_wide: bool = False) -> None:
    """In plain words. The style sheet finds its parts by their keys, and gives it the colour of its lean."""
    size = "wide" if is_wide else "narrow"
    with st.container(key=f"verdict-{size}-{key}-leans-{story.lean or 'none'}", gap="xxsmall"):
        with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
            st.markdown(f"### {story.headline}", width="content")
            amount, risk, rest = story.risk.partition(" risk")
            st.container(key=f"risk-{key}", width="content").markdown(f"**{amount}{risk}**{rest}", width="content")
        st.markdown(story.sentence)
        if story.caveat:
            st.caption(story.caveat)


def show_details(prediction: Prediction, story: Story) -> None:
    """The numbers behind a verdict. Each line has plain words first, and the field's term second."""
    assert prediction.probabilities and prediction.label_set
    if story.rule:
        name = f" :gray-badge[rule: {story.rule_name}]" if story.rule_name else ""
        st.markdown(f"**{story.rule}**{name}")
    st.html(probability_bars(prediction.probabilities))
    label_set = "any label" if len(prediction.label_set) == len(LABELS) else " or ".join(prediction.label_set)
    st.caption(
        f"Not ruled out: **{label_set}** (90% label set).  \nDoubt in all: {prediction.uncertainty:.0%} "
        f"(fused u {prediction.uncertainty:.2g})."
    )
    if prediction.truncated:
        st.warning("The text is too long for the encoder, which read only its start.")


def show_opinion(prediction: Prediction, modality: str, key: str, height: int = 330) -> Chart | None:
    """One modality's simplex, or why there is none."""
    opinion, name, caption = getattr(prediction, modality), SPOKEN[modality], caption_of(prediction, modality)
    heading = st.container(key=f"caption-{key}-{modality}")
    if opinion is None:
        heading.markdown(f"**{caption.name}**", text_alignment="center")
        why = f"No {name}, so no opinion." if prediction.rule else "This method forms no opinions."
        st.markdown(f":gray[{why}]", text_alignment="center")
        return None
    words = f"**{caption.name}:** {caption.reading}"
    heading.markdown(words if caption.lean else f":gray[{words}]", text_alignment="center")
    text_size = 18 if height >= LARGE_FROM else 14
    chart = simplex_chart(list(opinion.evidence.values()), f"Opinion of the {name}", height, text_size=text_size)
    show_chart(chart, f"{key} {modality}")
    if modality == "image" and prediction.picture_text:
        words = prediction.picture_text
        if len(words) > SHOWN_CHARACTERS:
            words = words[:SHOWN_CHARACTERS] + "\u2026"
        st.caption(f"Words in the picture: \u201c{plain(words)}\u201d", text_alignment="center")
    return chart


def show_prediction(
    prediction: Prediction, story: Story, key: str, height: int = 330
) -> tuple[dict[str, Chart], list[DeltaGenerator]]:
    """The verdict, and below it the two simplexes and the details. Returns the charts by name, and those columns."""
    charts = {}
    with st.container(key=f"wide-answer-{key}"):
        show_verdict(story, key, is_wide=True)
        columns = st.columns([1, 1, 0.9])
    for column, modality in zip(columns, MODALITIES, strict=False):
        with column:
            if chart := show_opinion(prediction, modality, key, height):
                charts[chart.title] = chart
    with columns[2]:
        show_details(prediction, story)
    return charts, columns
