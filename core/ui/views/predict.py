"""The Predict page."""

from functools import partial
from typing import TYPE_CHECKING

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ...data.posts import Post
from ...errors import DubioError
from ...inference.catalog import SHIPPED, model_title, read_card
from ...inference.explanation import Story, story_of
from ...inference.prediction import Prediction
from ...workspace import shipped
from ...workspace.drafts import example_title
from .. import composer
from ..answer import show_prediction
from ..charts import offer_figures
from ..deck_controls import open_dialog_if_asked, show_deck_controls
from ..history import offer_history, remember
from ..listed_posts import show_refusal
from ..live import loaded_predictor, ready_predictor
from ..mattered import drop_work_on_other_posts, show_what_mattered
from ..origins import describe_post
from ..session import choose_model, is_visitor
from ..shell import plain
from ..url import in_url

if TYPE_CHECKING:
    from ...inference.predictor import Predictor

LEGEND = "The nearer the dot is to a corner, the likelier that label. A wide, pale patch means little evidence."


def show() -> None:
    """The slow parts come last: the model loads, and looks for what mattered, only once the verdict is drawn."""
    examples = st.container()
    with st.container(horizontal=True, vertical_alignment="center", gap="small", key="toolbar"):
        show_deck_controls()
        history_menu = st.container(width="content")
        st.space("stretch")
        model = choose_model(width=140, label_visibility="collapsed")
        downloads = st.container(horizontal=True, vertical_alignment="center", width=260)
    composer.name_post_in_url()
    with examples:
        composer.choose_example()
    inputs, outputs = st.columns([1, 2.75], gap="medium")
    with inputs.container(gap="xsmall", key="composer"):
        composer.write_text()
        composer.choose_picture()
        picture = st.container()
        composer.say_where_the_picture_is_from()

    post, predictor = composer.composed_post(), loaded_predictor(model)
    drop_work_on_other_posts(model, post)
    with outputs.container():
        prediction = _predicted(post, model, predictor, picture)
        if prediction:
            _show_answer(post, prediction, model, predictor is None, downloads)
    with history_menu:
        offer_history()
    show_refusal()
    if open_dialog_if_asked():
        return
    with outputs:
        if predictor and prediction:
            _offer_what_mattered(predictor, model, post)
        elif not predictor and ready_predictor(model):
            st.rerun()


def _predicted(post: Post, model: str, predictor: Predictor | None, picture: DeltaGenerator) -> Prediction | None:
    """Until the encoders are loaded, an example has the answer that the same model gave when it was shipped."""
    try:
        with picture:
            composer.preview(post)
        if not post.has_text and post.image is None and not post.error:
            st.info("There is no text and no picture. Type a sentence, add a picture or pick an example.")
        elif predictor:
            return predictor.predict_post(post)
        elif model in SHIPPED and (title := example_title(post)):
            return Prediction.from_row(shipped.example_run(model).table.loc[title].to_dict())
        else:
            st.info("The answer will appear as soon as the model is ready. The examples work already.")
    except DubioError as error:
        st.error(plain(str(error)))
    return None


def _show_answer(post: Post, prediction: Prediction, model: str, is_saved: bool, downloads: DeltaGenerator) -> None:
    story = story_of(prediction, read_card(model)["fusion"])
    charts, columns = show_prediction(prediction, story, "answer", 320)
    with columns[2]:
        if meant := _missed_label(post, prediction):
            st.markdown(f"**The model gets this one wrong:** it was written to be {meant}.")
        if charts:
            st.caption(LEGEND)
        if is_saved:
            st.caption("This is the model's saved answer to the example.")
    with downloads:
        slide = partial(_slide, post, prediction, story, model_title(model))
        icon = ":material/slideshow:"
        st.download_button("Save slide", slide, "slide.png", "image/png", on_click="ignore", type="tertiary", icon=icon)
        if charts and not is_saved:
            offer_figures(charts, "answer", f"{describe_post(post)} Model: {model_title(model)}.")
    remember(post, f"{story.headline} (risk {prediction.risk_in_words}, {model_title(model)})")


def _missed_label(post: Post, prediction: Prediction) -> str | None:
    """The label that an example was written to have, if the model gives another."""
    title = example_title(post)
    meant = shipped.examples().frame.at[title, "label"] if title else None
    return meant if isinstance(meant, str) and meant != prediction.label else None


def _slide(post: Post, prediction: Prediction, story: Story, model: str) -> bytes:
    from ...figures.slide import slide_png  # matplotlib is imported by the first download

    return slide_png(post, prediction, story, model)


def _offer_what_mattered(predictor: Predictor, model: str, post: Post) -> None:
    """A room of visitors would keep the processor busy, so each of them has to ask."""
    if st.toggle("Show what mattered", not is_visitor(), **in_url("mattered")):
        show_what_mattered(predictor, model, post)
    else:
        drop_work_on_other_posts(model, Post())
