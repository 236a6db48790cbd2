"""The views of the Noise page."""

from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ...data.noise import EPSILONS, MISSING, NOISE_KINDS, PICTURE_DAMAGE, STRONGEST, TEXT_DAMAGE
from ...data.posts import Post
from ...data.texts import as_displayed
from ...evaluation.robustness import NoiseSweep, PostNoise, answered_by_all, on_curve, outside_scores
from ...evaluation.runs import Run
from ...figures.calibration import noise_chart, sweep_chart
from ...inference.catalog import model_digest, model_title
from ...workspace import shipped
from ...workspace.sources import SHIPPED_COUNTS
from .. import composer, url
from ..answer import show_prediction
from ..charts import offer_figures, show_chart
from ..data import Data, open_data, outside_runs, show_origin
from ..filters import choose_posts
from ..gallery import offer_table
from ..live import ready_predictor
from ..origins import describe_data, describe_post
from ..parts import choose_scored_part, in_part, part_in_words, parts_of
from ..session import choose_model, choose_models, models
from ..url import in_url
from ..work import result_of, was_asked_for

if TYPE_CHECKING:
    from ...inference.predictor import Predictor

SWEEP_HEIGHT = 190  # so that the verdict, the triangles and the sweeps fit a projector of 720 lines
SCORES = {"accuracy": "Accuracy", "uce": "UCE of u", "risk_uce": "UCE of risk"}


def _choose_post(data: Data) -> Post | None:
    """A post of the data by id, or else the one that is being written, which the Predict page shares."""
    key = ""
    if data.source and data.dataset.has_content:
        key = st.text_input(
            "Post id", placeholder="A post's id", width=140, label_visibility="collapsed", **url.text_in_url("post")
        ).strip()
    composer.name_post_in_url()
    menu = st.popover("Write or pick a post", disabled=bool(key), key="composer menu", on_change="rerun")
    if menu.open:  # while it is closed, the browser would not take the values that its widgets are sent
        with menu:
            composer.choose_example(as_buttons=False)
            composer.write_text()
            composer.choose_picture()
            composer.say_where_the_picture_is_from()
    if not key:
        return composer.composed_post()
    return data.dataset.posts([key])[0] if key in data.dataset.frame.index else None


def _choose_damage(name: str, kinds: tuple[str, ...], present: bool) -> tuple[str, int]:
    with st.container(horizontal=True, vertical_alignment="center"):
        kind = st.selectbox(
            f"{name} noise", (*kinds, MISSING), width=135, disabled=not present, **in_url(f"{name.lower()}_noise")
        )
        return kind, st.slider(
            f"{name} \u03b5", 0, STRONGEST, 0, disabled=not present, **in_url(f"{name.lower()}_epsilon")
        )


def one_post(data: Data, controls: DeltaGenerator) -> None:
    with controls:
        model = choose_model(width=130, label_visibility="collapsed")
        post = _choose_post(data)
    if post is None:
        st.info("No post has that id. Clear the box to write your own.")
        return
    post.check()
    inputs, outputs = st.columns([1, 2.5], gap="medium")
    with inputs:
        noise = PostNoise(
            *_choose_damage("Text", TEXT_DAMAGE, post.has_text),
            *_choose_damage("Picture", PICTURE_DAMAGE, post.image is not None),
        )
        damaged = noise(post)
        st.text(as_displayed(damaged.text)[:400])
        composer.preview(damaged)
    with outputs:
        if (predictor := ready_predictor(model)) is None:
            return
        if not damaged.has_text and damaged.image is None:
            st.info("Both parts are missing, so there is nothing to judge.")
            return
        _show_answers(predictor, model, post, noise)


def _show_answers(predictor: Predictor, model: str, post: Post, noise: PostNoise) -> None:
    prediction, sweep = predictor.predict_post(noise(post)), noise.sweep(post)
    charts, columns = show_prediction(prediction, predictor.story(prediction), "noisy", 220)
    # Encoding the whole sweep ahead makes every later slider position a cache hit.
    key = (
        "sweep",
        model_digest(model),
        post.text,
        post.image and post.image.digest(),
        noise.text_kind,
        noise.image_kind,
    )
    ready = result_of(key, lambda progress: len(predictor.table(sweep, progress)), "Sweeping the noise", heavy=False)
    if not ready:
        return
    table = predictor.table(sweep)
    sweeps = {
        "text": (table[: STRONGEST + 1], noise.text_epsilon),
        "picture": (table[STRONGEST + 1 :], noise.image_epsilon),
    }
    for column, (name, (rows, epsilon)) in zip(columns, sweeps.items(), strict=False):
        if not (post.has_text if name == "text" else post.image):
            continue
        with column:
            chart = charts[f"Sweep of the {name}"] = sweep_chart(f"Noise in the {name}", rows, epsilon)
            show_chart(replace(chart, height=SWEEP_HEIGHT), f"sweep {name}")
    with columns[2]:
        damage = (
            f"Text noise: {noise.text_kind} at \u03b5 = {noise.text_epsilon}. "
            f"Picture noise: {noise.image_kind} at \u03b5 = {noise.image_epsilon}."
        )
        offer_figures(charts, "noisy", f"{describe_post(post)} Model: {model_title(model)}. {damage}")


def _own_scores(data: Data, kind: str) -> pd.DataFrame | None:
    """With outside models, every model is measured on the posts that those have answered."""
    offered = models() if data.dataset.has_labels and data.dataset.has_content else {}
    outside = outside_runs(data)
    with_curves = list(dict.fromkeys(run.title for run in outside if run.noise and run.noise.kind == kind))
    if outside and not with_curves:
        st.info(
            f"Your own model has no predictions under {kind} noise. `dubio noise` writes the posts to make them for."
        )
    if not offered and not with_curves:
        return None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        titles = choose_models([*with_curves, *offered], with_curves[:3] or list(offered)[:3], width=390)
        ours = [offered[title] for title in titles if title in offered]
        steps = st.selectbox("Strengths", [3, 5, 11], width=110, disabled=not ours, **in_url("strengths"))
        seeds = st.selectbox("Seeds", [1, 3, 5], index=1, width=110, disabled=not ours, **in_url("seeds"))
        wrap = kind == "gaussian" and st.toggle("Wrap round, as published", **in_url("wrap"))
    runs = on_curve((run for run in outside if run.title in titles), kind, wrap)
    if not ours and not runs:
        st.info(
            "These predictions are for the other setting of Wrap round." if titles else "Choose at least one model."
        )
        return None
    if runs:
        mask = answered_by_all(runs) & (True if data.mask is None else data.mask)
        data = replace(data, mask=mask, scope=repr([data.scope, *(run.settings for run in runs)]))
    if ours and len(data.selected):
        epsilons = EPSILONS if steps == len(EPSILONS) else tuple(STRONGEST * i / (steps - 1) for i in range(steps))
        if (measured := _measured(data, NoiseSweep(tuple(ours), kind, epsilons, seeds, wrap), runs)) is not None:
            return measured
    return outside_scores(runs, kind, data.selected.frame.index) if runs else None


def _measured(data: Data, sweep: NoiseSweep, outside: list[Run]) -> pd.DataFrame | None:
    dataset, store = data.selected, data.store
    key = (sweep, store, data.identity, *map(model_digest, sweep.models))
    if not (was_asked_for(key) or sweep.is_saved(dataset, store) or st.button("Measure", type="primary")):
        st.caption("Each damaged picture has to be encoded, which can take minutes. You can stop and go on later.")
        return None
    return result_of(key, lambda progress: sweep.scores(dataset, store, progress, outside), "Measuring")


def data_set(data: Data, controls: DeltaGenerator) -> None:
    """The paper's Figures 4 and 5."""
    kind = controls.selectbox("Noise", list(NOISE_KINDS), width=170, label_visibility="collapsed", **in_url("kind"))
    show_origin(data, "the models' scores on the test part of MVSA-Single")
    if not (data.is_counts or (data.dataset.has_labels and data.dataset.has_content) or outside_runs(data)):
        st.info("Scores under noise need posts that have both content and labels. Choose other data above.")
        return
    if (selected := choose_posts(data, controls)) is None:
        return
    with controls:
        part = choose_scored_part(parts_of(selected), width=130, label_visibility="collapsed")
    selected = in_part(selected, part)
    scores = shipped.noise_scores().query("noise == @kind") if data.is_counts else _own_scores(selected, kind)
    if scores is None:
        return
    if not scores["posts"].any():
        st.info("The models have seen all of these posts, so there is nothing to score.")
        return
    fewest, most = scores["posts"].min(), scores["posts"].max()
    posts = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
    seeds = scores["seed"][scores["epsilon"] > 0].nunique()
    basis = f"{NOISE_KINDS[kind]}. Bands span {seeds} seed(s), on {posts} unseen posts{part_in_words(part)}."
    st.markdown(basis)
    charts = {title: noise_chart(title, scores, score) for score, title in SCORES.items()}
    for column, (title, chart) in zip(st.columns(len(charts)), charts.items(), strict=True):
        with column:
            st.markdown(f"**{title}**")
            show_chart(chart, title)
    with st.container(horizontal=True):
        scored = open_data(next(iter(SHIPPED_COUNTS))) if data.is_counts else selected
        wraps = " The noise wraps round, as published." if st.session_state.get("wrap") else ""
        offer_figures(charts, "noise", f"{describe_data(scored)} {basis}{wraps}")
        offer_table(lambda: scores, "noise", "Save numbers")
