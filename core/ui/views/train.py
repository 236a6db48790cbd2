"""The two halves of the Train page: ordering a training, and watching it."""

from dataclasses import asdict
from itertools import count
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ...evaluation.metrics import percent
from ...figures.comparison import CURVES, curve_chart
from ...inference.catalog import read_card
from ...methods.base.settings import RANGES
from ...workspace.trainings import Training
from ..charts import show_chart
from ..data import Data
from ..shell import in_url, page, plain, section

PAIRS = {"default": "RoBERTa with adapter, SigLIP 2", "plain": "RoBERTa, SigLIP 2", "paper": "BERT, ResNet"}
NUMBERS = {
    "epochs": "Epochs",
    "batch_size": "Batch size",
    "learning_rate": "Learning rate",
    "weight_decay": "Weight decay",
    "dropout": "Dropout",
    "noisy_copies": "Share of damaged copies",
}


def _recipe(choices: DeltaGenerator) -> dict[str, Any]:
    with choices, st.spinner("Loading the methods"):
        from ...methods.registry import all_methods
        from ...training.recipe import Recipe

    methods = all_methods()
    name = choices.selectbox("Method", list(methods), list(methods).index(Recipe.method), **in_url("method"))
    choices.caption(f"{methods[name].summary}." + f" Caveat: {methods[name].caveat}." * bool(methods[name].caveat))
    tunable, warning = bool(Recipe(name).tunable), "The paper's recipe. It takes about a day without a GPU."
    preset = (
        "paper" if choices.toggle("Fine-tune the encoders", help=warning, disabled=not tunable) and tunable else None
    )
    usual = list(PAIRS).index(Recipe(name, preset=preset).pair)
    pair = choices.selectbox(
        "Encoders", list(PAIRS), usual, format_func=PAIRS.__getitem__, key=f"pair {name} {preset}", disabled=not tunable
    )
    start, changes = asdict(Recipe(name, pair, preset=preset).settings), {}
    with st.expander("Settings"):
        columns = st.columns(2)
        for i, (setting, label) in enumerate(NUMBERS.items()):
            kind = type(start[setting])
            low, high = map(kind, RANGES[setting])
            shape: dict[str, Any] = {} if kind is int else {"format": "%g", "step": start[setting] / 5 or 0.1}
            changes[setting] = columns[i % 2].number_input(
                label, low, high, start[setting], key=f"{setting} {name} {preset}", **shape
            )
        seed = columns[0].number_input("Seed", 0, 2**32 - 1, 0)
    return {"method": name, "encoders": pair, "seed": seed, "changes": changes, "preset": preset}


def order(data: Data) -> None:
    if data.source is None or not (data.dataset.has_content and data.dataset.has_labels):
        st.info("Training needs your own labelled posts, or your copy of MVSA. Choose them above, or add them.")
        return
    if (parts := data.parts()) is None:
        st.caption(
            f"{len(data.dataset.labelled()):,} labelled posts, split 8:1:1 by the seed. The test part stays unseen."
        )
    else:
        st.caption(f"Its split files give {(parts == 'train').sum():,} train and {(parts == 'dev').sum():,} dev posts.")
    choices, start = st.container(), st.container(horizontal=True, vertical_alignment="bottom")
    recipe, trainings = _recipe(choices), Training.all()
    free = next(name for number in count(1) if (name := f"{recipe['method']}-{number}") not in trainings)
    name = start.text_input("Name of the model", free).strip()
    if start.button("Train", type="primary", icon=":material/play_arrow:"):
        Training.ordered(name, data.source, recipe).start()
        st.session_state["new training"] = name
        st.rerun()


@section
def watch() -> None:
    if not (trainings := Training.all()):
        st.info("A training's curves appear here. It goes on if you reload the page or close the app.")
        return
    if new := st.session_state.pop("new training", None):
        st.session_state["training"] = new
    training = trainings[st.selectbox("Training", list(trainings), width=300, **in_url("training"))]
    running = training.running
    st.fragment(_standing, run_every=1 if running else None)(training, running)


def _standing(training: Training, was_running: bool) -> None:
    if was_running != training.running:
        st.rerun()
    status, recipe, curve = training.status, training.order["recipe"], training.curve
    with st.container(horizontal=True, vertical_alignment="center"):
        if was_running:
            counted = f" {status['done']:,} of {status['total']:,}" * (status["total"] > 1)
            st.progress(min(1.0, status["done"] / max(1, status["total"])), f"{status['stage']}{counted}")
            st.button("Stop", on_click=training.stop, icon=":material/stop:")
        elif training.finished:
            posts = "Trained on {train_posts:,} posts, and calibrated on {dev_posts:,}."
            posts = posts.format_map(read_card(training.model)["history"])
            st.success(f"{posts} Every page now offers this model. {status.get('remark', '')}")
            st.page_link(
                page("Predict"),
                label="Try it",
                icon=":material/arrow_forward:",
                query_params={"model": training.model.name},
            )
        else:
            (st.error if "error" in status else st.info)(plain(status.get("error", "Stopped. What was done is kept.")))
            if st.button("Resume", type="primary", icon=":material/play_arrow:"):
                training.start()
                st.rerun()
        if not was_running and st.popover("Delete", type="tertiary").button("Delete this training and its model"):
            training.delete()
            st.rerun()
    for column, (score, title) in zip(st.columns(3), CURVES.items(), strict=True):
        with column:
            last = curve[-1][score] if curve else None
            st.markdown(
                f"{title}" + ("" if last is None else f" **{f'{last:.3f}' if score == 'loss' else percent(last)}**")
            )
            show_chart(curve_chart(curve, score, recipe["changes"]["epochs"]), score)
    st.caption(f"Method `{recipe['method']}`, seed {recipe['seed']}. Its folder is {plain(str(training.model))}")
