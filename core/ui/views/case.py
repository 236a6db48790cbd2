"""One post in full."""

from dataclasses import replace
from typing import TYPE_CHECKING

import streamlit as st

from ...data.posts import Post
from ...data.texts import as_displayed
from ...figures.chart import Chart
from ...inference.catalog import model_digest, model_title
from ...words import MODALITIES, SPOKEN
from .. import url
from ..answer import show_opinion, show_verdict
from ..cards import coloured, show_cards, show_own_cells
from ..charts import offer_figures
from ..composer import picture_uploader, preview
from ..data import Data, runs_on
from ..live import ready_predictor
from ..mattered import show_what_mattered
from ..session import choose_model
from ..shell import choose_view, page, plain
from ..url import in_url
from ..work import result_of
from .notes import edit_note

if TYPE_CHECKING:
    from ...inference.predictor import Predictor


def _choose_key(data: Data) -> str | None:
    keys = data.dataset.frame.index
    first = str(keys[0 if data.mask is None else int(data.mask.argmax())])
    hint = f"A post's id, such as {first[:20]}"
    key = st.text_input("Post id", placeholder=hint, label_visibility="collapsed", **url.text_in_url("post")).strip()
    if key and key not in keys:
        st.info("No post has that id. Open one from the gallery, or clear the box.")
        return None
    return key or first


def show(data: Data, model: str) -> None:
    left, right = st.columns([1, 2.6], gap="medium")
    with left:
        if (key := _choose_key(data)) is None:
            return
        post = data.dataset.posts([key])[0]
        st.text(as_displayed(post.text)[:2000])
        st.caption(f"Label: {coloured(data.dataset.describe_labels(key)) or 'none'}")
        if list(data.dataset.own):
            with st.container(key="cells of the post"):
                show_own_cells(data.dataset, key, most=None)
        picture = st.container()
        edit_note(data, key)
        with picture:
            post.check()
            preview(post)
        link = {"data": data.name, "post": key} if data.source else {"example": key, "text": post.text}
        st.page_link(page("Noise"), label="Add noise to this post", icon=":material/grain:", query_params=link)
    with right:
        part = choose_view(list(PARTS), "part")
        if predictor := ready_predictor(model):
            if predictor.has_seen(post):
                st.warning(
                    f"{plain(model_title(model))} has seen this post in training, so its answer is no fair test."
                )
            PARTS[part](data, key, post, model, predictor)


def _show_narrow(predictor: "Predictor", post: Post, key: str) -> dict[str, Chart]:
    """A prediction in half of the width, so that another fits beside it. Returns the charts by modality."""
    prediction, charts = predictor.predict_post(post), {}
    for half, modality in zip(st.columns(2, gap="xsmall"), MODALITIES, strict=True):
        with half:
            if chart := show_opinion(prediction, modality, key, 220):
                charts[SPOKEN[modality]] = chart
    show_verdict(prediction, predictor.explain(prediction))
    return charts


def _two_models(data: Data, key: str, post: Post, model: str, predictor: "Predictor") -> None:
    def show_model(name: str, own: "Predictor", side: str) -> dict[str, Chart]:
        drawn = _show_narrow(own, post, side)
        return {f"{model_title(name)}, {modality}": chart for modality, chart in drawn.items()}

    left, right = st.columns(2, border=True)
    with left:
        st.selectbox("Model", [model_title(model)], disabled=True, label_visibility="collapsed")
        charts = show_model(model, predictor, "first")
    with right:
        rival = "ulf" if model == "ulf-huc" else "ulf-huc"
        second = choose_model("Second model", "second", rival, label_visibility="collapsed")
        if second_predictor := ready_predictor(second):
            charts |= show_model(second, second_predictor, "second")
    offer_figures(charts, "case")


def _evidence(data: Data, key: str, post: Post, model: str, predictor: "Predictor") -> None:
    show_what_mattered(predictor, model, post)


def _neighbours(data: Data, key: str, post: Post, model: str, predictor: "Predictor") -> None:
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


def _edit(data: Data, key: str, post: Post, model: str, predictor: "Predictor") -> None:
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
