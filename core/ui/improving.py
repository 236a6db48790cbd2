"""The button that improves a model with the user's labels, and its before and after."""

import re
from contextlib import suppress
from itertools import count

import streamlit as st

from ..data.columns import LABEL_ROLES
from ..data.splits import FEWEST_POSTS
from ..errors import DubioError
from ..evaluation.gain import Improvement, gains_table
from ..inference.catalog import model_title, read_card
from ..workspace.own_labels import OwnLabels
from ..workspace.sources import Source
from ..workspace.trainings import Training
from .data import Data
from .session import is_visitor
from .shell import page, plain, section
from .work import show_progress


def show_improvement(training: Training) -> None:
    """What a finished training made of the model that it started from."""
    result = Improvement.of(read_card(training.model)["history"])
    st.markdown(
        f"**{plain(training.name)}** is {plain(result.start)}, improved with the labels of {result.labels:,} posts. "
        f"Every page now offers it. {training.status.get('remark', '')}"
    )
    if result.gains:
        st.table(gains_table(result.gains).set_index("Labels"))
    st.caption(" ".join(result.remarks()))


def _latest(source: Source) -> Training | None:
    """The newest improvement on this data. The Train page reports one whose order is damaged."""
    for training in Training.all().values():
        with suppress(DubioError):
            if training.start_model and training.order["source"]["path"] == source.path:
                return training
    return None


def _free_name(model: str) -> str:
    stem = re.sub(r"-improved-\d+$|[^\w-]", "", model_title(model))[:24].lstrip("_-") or "model"
    taken = {name.casefold() for name in Training.all()}
    return next(name for number in count(1) if (name := f"{stem}-improved-{number}").casefold() not in taken)


def _begin(data: Data, source: Source, model: str) -> None:
    """The labels are read now, because `data` has only those from before the last keys."""
    own = OwnLabels.of(data.notebook)
    labelled = own.over(data.dataset.original).frame[list(LABEL_ROLES)].notna().any(axis=1).sum()
    if labelled < FEWEST_POSTS:
        st.info(f"Label at least {FEWEST_POSTS} posts first. You have {labelled}, and about 200 make a difference.")
    else:
        Training.begin(_free_name(model), source, {"start": model}, own)


@section
def offer_improving(data: Data, model: str) -> None:
    if is_visitor():
        st.caption("As a visitor, your labels last until you close or reload this tab. Notes has them for download.")
        return
    if data.source is None:
        st.caption("Add your own posts to improve a model with your labels.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        pressed = st.button("Improve the model", type="primary", icon=":material/model_training:")
        st.caption(
            f"Teaches a copy of {plain(model_title(model))} the labels of these posts: yours, and any in the file."
        )
    if pressed:
        _begin(data, data.source, model)
    if (training := _latest(data.source)) is None:
        return
    if training.running:
        _watch(training)
    elif training.finished:
        show_improvement(training)
        link = {"data": data.name, "model": training.name}
        st.page_link(page("Batch"), label="Use it", icon=":material/arrow_forward:", query_params=link)
    elif error := training.status.get("error"):
        st.error(plain(error))


@st.fragment(run_every=1)
def _watch(training: Training) -> None:
    if not training.running:
        st.rerun()
    status = training.status
    with st.container(horizontal=True, vertical_alignment="center"):
        show_progress(status["stage"], status["done"], status["total"])
        st.button("Stop", on_click=training.stop, icon=":material/stop:")
