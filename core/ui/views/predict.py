"""The answer on the Predict page."""

from typing import TYPE_CHECKING

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ...data.posts import Post
from ...errors import DubioError
from ...inference.catalog import SHIPPED, read_card
from ...inference.explanation import explain
from ...inference.prediction import Prediction
from ...workspace import shipped
from ..answer import show_prediction
from ..charts import offer_figures
from ..composer import preview
from ..live import loaded_predictor, ready_predictor
from ..shell import plain

if TYPE_CHECKING:
    from ...inference.predictor import Predictor

LEGEND = "Colour shows where the true mix of labels probably lies; the dot is its mean. Pale and wide: little evidence."


def _is_example(post: Post) -> bool:
    examples = shipped.examples()
    return post.id in examples.frame.index and examples.posts([post.id])[0].text == post.text


def _example_remark(post: Post, prediction: Prediction) -> str:
    meant = shipped.examples().frame.at[post.id, "label"]
    if not isinstance(meant, str) or meant == prediction.label:
        return ""
    return f"**The model gets this one wrong:** it was written to be {meant}."


def show_answer(
    post: Post, model: str, picture: DeltaGenerator, answer: DeltaGenerator, footer: DeltaGenerator
) -> None:
    """The model starts loading only after the first answer is drawn, which its imports would hold up."""
    predictor = loaded_predictor(model)
    _show_answer(post, model, predictor, picture, answer, footer)
    with footer:
        if not predictor and ready_predictor(model):
            st.rerun()


def _show_answer(
    post: Post,
    model: str,
    predictor: "Predictor | None",
    picture: DeltaGenerator,
    answer: DeltaGenerator,
    footer: DeltaGenerator,
) -> None:
    """Until the encoders are loaded, an example shows the answer that the same model gave when it was shipped."""
    try:
        with picture:
            preview(post)
        if not post.has_text and post.image is None:
            answer.info("There is no text and no picture. Type a sentence, add a picture or pick an example.")
            return
        if predictor:
            prediction = predictor.predict_post(post)
        elif _is_example(post) and model in SHIPPED:
            prediction = Prediction.from_row(shipped.example_run(model).table.loc[post.id].to_dict())
        else:
            answer.info("The answer will appear as soon as the model is ready. The examples work already.")
            return
    except DubioError as error:
        answer.error(plain(str(error)))
        return
    with answer:
        charts = show_prediction(prediction, explain(prediction, read_card(model)["fusion"]), "answer", 350)
        remarks = [
            _example_remark(post, prediction) if _is_example(post) else "",
            "" if predictor else "This is the model's saved answer to the example.",
        ]
        st.caption(" ".join([*filter(None, remarks), LEGEND]))
    if predictor and charts:
        with footer:
            offer_figures(charts, "answer")
