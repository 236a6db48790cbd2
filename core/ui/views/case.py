"""One post in full."""

from dataclasses import replace
from typing import TYPE_CHECKING

import streamlit as st

from ...data.posts import Post
from ...data.texts import as_displayed
from ...evaluation.runs import OUTSIDE, Run
from ...figures.chart import Chart
from ...inference.catalog import model_digest, model_title
from ...words import LABELS, MODALITIES, SPOKEN
from .. import url
from ..answer import show_details, show_opinion, show_verdict
from ..cards import label_in_words, show_cards, show_own_cells
from ..charts import offer_figures
from ..composer import picture_uploader, preview
from ..data import Data, models_on, outside_run, outside_runs, runs_on
from ..live import ready_predictor
from ..mattered import show_what_mattered
from ..origins import describe_post
from ..outside_answer import show_outside_answer
from ..session import choose_model, models
from ..shell import choose_view, page, plain
from ..url import in_url
from ..work import result_of
from .notes import edit_note

if TYPE_CHECKING:
    from ...inference.predictor import Predictor


def _choose_key(data: Data, outside: Run | None) -> str | None:
    keys = data.dataset.frame.index
    answered = keys if outside is None else keys[outside.table["label"].notna()]
    first = str(next(iter(data.among(answered)), data.among(keys)[0]))
    hint = f"A post's id, such as {first[:20]}"
    key = st.text_input("Post id", placeholder=hint, label_visibility="collapsed", **url.text_in_url("post")).strip()
    if key and key not in keys:
        st.info("No post has that id. Open one from the gallery, or clear the box.")
        return None
    return key or first


def _show_post(data: Data, key: str, post: Post, outside: Run | None) -> None:
    dataset = data.dataset
    if dataset.has_content:
        st.text(as_displayed(post.text)[:2000])
    st.caption(f"Label: {label_in_words(dataset, key, outside) or 'none'}")
    if list(dataset.own):
        with st.container(key="cells of the post"):
            show_own_cells(dataset, key, most=None, run=outside)
    picture = st.container()
    edit_note(data, key, with_labels=outside is None or set(outside.classes) <= set(LABELS))
    if not dataset.has_content:
        return
    with picture:
        post.check()
        preview(post)
    link = {"data": data.name, "post": key} if data.source else {"example": key, "text": post.text}
    st.page_link(page("Noise"), label="Add noise to this post", icon=":material/grain:", query_params=link)


def show(data: Data, model: str) -> None:
    left, right = st.columns([1, 2.6], gap="medium")
    outside = outside_run(data, model) if model.startswith(OUTSIDE) else None
    with left:
        if (key := _choose_key(data, outside)) is None:
            return
        post = data.dataset.posts([key])[0]
        _show_post(data, key, post, outside)
    with right:
        if outside:  # the other parts have to ask the model
            _two_models(data, key, post, model)
            return
        part = choose_view(list(PARTS), "part")
        if predictor := ready_predictor(model):
            _warn_if_seen(predictor, model, post)
            PARTS[part](data, key, post, model, predictor)


def _warn_if_seen(predictor: Predictor, model: str, post: Post) -> None:
    if predictor.has_seen(post):
        st.warning(f"{plain(model_title(model))} has seen this post in training, so its answer is no fair test.")


def _show_narrow(predictor: Predictor, post: Post, key: str) -> dict[str, Chart]:
    """A prediction in half of the width, so that another fits beside it. Returns the charts by modality."""
    prediction, charts = predictor.predict_post(post), {}
    for half, modality in zip(st.columns(2, gap="xsmall"), MODALITIES, strict=True):
        with half:
            if chart := show_opinion(prediction, modality, key, 220):
                charts[SPOKEN[modality]] = chart
    show_verdict(story := predictor.story(prediction), key)
    show_details(prediction, story)
    return charts


def _rivals(data: Data, model: str) -> dict[str, str]:
    """The models that answer the same question. An outside model is not set beside itself."""
    if not model.startswith(OUTSIDE):
        return models_on(data, only_ours=True)
    classes = outside_run(data, model).classes
    ours = models() if data.dataset.has_content and set(classes) <= set(LABELS) else {}
    alike = {run.title: run.settings["model"] for run in outside_runs(data) if run.classes == classes and not run.noise}
    return {title: other for title, other in (alike | ours).items() if other != model}


def _two_models(data: Data, key: str, post: Post, model: str, predictor: Predictor | None = None) -> None:
    def show_model(name: str, side: str) -> dict[str, Chart]:
        drawn: dict[str, Chart] = {}
        if name.startswith(OUTSIDE):
            drawn = show_outside_answer(outside_run(data, name), key, side)
        elif own := ready_predictor(name):
            if predictor is None:
                _warn_if_seen(own, name, post)
            drawn = _show_narrow(own, post, side)
        return {f"{_title(name)}, {part}": chart.about(f"Model: {_title(name)}.") for part, chart in drawn.items()}

    rivals = _rivals(data, model)
    columns = st.columns(2, border=True) if rivals else [st.container(border=True, width=560)]
    with columns[0]:
        st.selectbox("Model", [_title(model)], disabled=True, label_visibility="collapsed")
        charts = show_model(model, "first")
    if rivals:
        with columns[1]:
            usual = None if model.startswith(OUTSIDE) else "ulf" if model == "ulf-huc" else "ulf-huc"
            charts |= show_model(
                choose_model("Second model", "second", usual, rivals, label_visibility="collapsed"), "second"
            )
    words = describe_post(post) if data.dataset.has_content else ""
    offer_figures(charts, "case", f"Data: {data.name}, id {key}. {words}")


def _title(model: str) -> str:
    return model.removeprefix(OUTSIDE) if model.startswith(OUTSIDE) else model_title(model)


def _evidence(data: Data, key: str, post: Post, model: str, predictor: Predictor) -> None:
    show_what_mattered(predictor, model, post)


def _neighbours(data: Data, key: str, post: Post, model: str, predictor: Predictor) -> None:
    from ...analysis.neighbours import Neighbourhood

    if not data.dataset.has_labels:
        st.info("These posts have no labels to compare with.")
        return
    seen = bool(data.source) and st.toggle("Also search posts that the model has seen", **in_url("seen"))
    if not (runs := runs_on(data, [model], seen)):
        return
    table = runs[0].table
    keys = table.index[table["label"].notna() & table["true_label"].notna() & (seen | ~table["seen"])]
    if not len(keys.drop(key, errors="ignore")):
        st.info("There is no other labelled post to compare with.")
        return
    job = ("neighbours", model_digest(model), data.dataset.digest, seen)
    if found := result_of(
        job, lambda progress: Neighbourhood.of(predictor, data.dataset, keys, progress), "Indexing the posts"
    ):
        nearest = found.nearest(post, other_than=key)
        st.caption(f"The nearest of {len(keys):,} labelled posts, as the encoders see them.")
        show_cards(data, nearest.index, "near", remark=lambda other: f"**Similarity {nearest[other]:.2f}**")


def _edit(data: Data, key: str, post: Post, model: str, predictor: Predictor) -> None:
    left, right = st.columns(2)
    text = left.text_area("Edit the text", post.text, height=76, key=f"edit {data.name} {key}")
    with right:
        picture = picture_uploader("Swap the picture", f"swap {data.name} {key}")
    edited = replace(post, text=text, image=picture or post.image)
    before, after = st.columns(2, border=True)
    with before:
        st.markdown("**Original**")
        _show_narrow(predictor, post, "original")
    with after:
        st.markdown("**Edited**")
        if edited == post:
            st.caption("Change the text or the picture, and the new answer appears here.")
            return
        _show_narrow(predictor, edited, "edited")
        if picture:
            preview(edited, "swapped")


PARTS = {"Two models": _two_models, "Evidence": _evidence, "Nearest posts": _neighbours, "What if": _edit}
