"""The two halves of the Train page: ordering a training, and watching it."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

import pandas as pd
import streamlit as st

from ...errors import DubioError
from ...evaluation.metrics import percent
from ...figures.comparison import CURVES, curve_chart
from ...inference.catalog import read_card
from ...methods.base.settings import RANGES, Settings
from ...workspace.own_labels import OwnLabels
from ...workspace.trainings import Training
from ..charts import show_chart
from ..data import Data
from ..gallery import offer_table
from ..improving import show_improvement
from ..shell import page, plain, section
from ..url import in_url
from ..work import show_progress

PAIRS = {
    "default": "Multilingual with adapter, SigLIP 2",
    "multilingual": "Multilingual, SigLIP 2",
    "english": "RoBERTa with adapter, SigLIP 2",
    "plain": "RoBERTa, SigLIP 2",
    "paper": "BERT, ResNet",
}
NUMBERS = {
    "epochs": "Epochs",
    "batch_size": "Batch size",
    "learning_rate": "Learning rate",
    "weight_decay": "Weight decay",
    "dropout": "Dropout",
    "noisy_copies": "Share of damaged copies",
}


def _choose_settings(start: Settings, key: str) -> tuple[dict[str, float], int]:
    """The settings, which begin as `start` again whenever `key` changes, and the seed."""
    changes = {}
    with st.expander("Settings"):
        columns = st.columns(2)
        for number, (setting, label) in enumerate(NUMBERS.items()):
            value = getattr(start, setting)
            low, high = map(type(value), RANGES[setting])
            options: dict[str, Any] = {"key": f"{setting} {key}"}
            if isinstance(value, float):
                options |= {"format": "%g", "step": value / 5 if value else 0.1}
            changes[setting] = columns[number % 2].number_input(label, low, high, value, **options)
        seed = columns[0].number_input("Seed", 0, 2**32 - 1, 0)
    return changes, seed


def _choose_recipe() -> dict[str, Any]:
    """The fields of a Recipe."""
    with st.spinner("Loading the methods"):
        from ...methods.registry import all_methods
        from ...training.recipe import Recipe

    methods = all_methods()
    name = st.selectbox("Method", list(methods), list(methods).index(Recipe.method), **in_url("method"))
    caveat = f" Caveat: {methods[name].caveat}." if methods[name].caveat else ""
    st.caption(f"{methods[name].summary}.{caveat}")
    tunable = bool(Recipe(name).tunable)
    fine_tune = st.toggle(
        "Fine-tune the encoders", help="The paper's recipe. It takes about a day without a GPU.", disabled=not tunable
    )
    preset = "paper" if fine_tune and tunable else None
    usual = list(PAIRS).index(Recipe(name, preset=preset).pair)
    pair = st.selectbox(
        "Encoders", list(PAIRS), usual, format_func=PAIRS.__getitem__, key=f"pair {name} {preset}", disabled=not tunable
    )
    changes, seed = _choose_settings(Recipe(name, pair, preset=preset).settings, f"{name} {preset}")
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
    recipe, taken = _choose_recipe(), Training.all()
    numbered = (f"{recipe['method']}-{number}" for number in count(1))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name of the model", next(name for name in numbered if name not in taken)).strip()
        pressed = st.button("Train", type="primary", icon=":material/play_arrow:")
    if pressed:
        training = Training.begin(name, data.source, recipe, OwnLabels.of(data.notebook))
        st.session_state["new training"] = training.name
        st.session_state["was running"] = training.name in taken
        st.rerun()


@section
def watch() -> None:
    if not (trainings := Training.all()):
        st.info("A training's curves appear here. It goes on if you reload the page or close the app.")
        return
    if new := st.session_state.pop("new training", None):
        st.session_state["training"] = new
        if st.session_state.pop("was running", False):
            st.toast(f"{plain(new)} is training on this data with these settings already.")
    training = trainings[st.selectbox("Training", list(trainings), width=300, **in_url("training"))]
    running = training.running
    st.fragment(_show_training, run_every=1 if running else None)(training, running)


def _show_training(training: Training, was_running: bool) -> None:
    if was_running != training.running or not training.folder.exists():
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        with _showing_refusals():
            _show_state(training, was_running)
        if not was_running and st.button("Delete", type="tertiary", key=f"delete {training.name}"):
            _confirm_deletion(training)
    with _showing_refusals():
        if training.start_model is None:
            _show_curves(training)
        elif training.finished:
            show_improvement(training)


@contextmanager
def _showing_refusals() -> Iterator[None]:
    """A training with a damaged file must keep its Delete button."""
    try:
        yield
    except DubioError as error:
        st.error(plain(str(error)))


def _show_state(training: Training, running: bool) -> None:
    status = training.status
    if running:
        show_progress(status["stage"], status["done"], status["total"])
        st.button("Stop", on_click=training.stop, icon=":material/stop:")
    elif training.finished:
        history = read_card(training.model)["history"]
        if "improved" not in history:
            st.success(
                f"Trained on {history['train_posts']:,} posts, and calibrated on {history['dev_posts']:,}. "
                f"Every page now offers this model. {status.get('remark', '')}"
            )
        link = {"model": training.name}
        st.page_link(page("Predict"), label="Try it", icon=":material/arrow_forward:", query_params=link)
    else:
        if "error" in status:
            st.error(plain(status["error"]))
        else:
            st.info("Stopped. What was done is kept.")
        if st.button("Resume", type="primary", icon=":material/play_arrow:", key=f"resume {training.name}"):
            training.start()
            st.rerun()


@st.dialog("Delete this training?", dismissible=False)  # or the second click of a double click would dismiss it
def _confirm_deletion(training: Training) -> None:
    lost = "model" if training.finished else "checkpoint"
    st.markdown(f"**{plain(training.name)}** and its {lost} will be deleted. This cannot be undone.")
    # On the right, the buttons never lie where the page's own Delete button was, even on a phone.
    with st.container(horizontal=True, horizontal_alignment="right"), _showing_refusals():
        if st.button("Keep it", type="primary"):
            st.rerun()
        if st.button(f"Delete {plain(training.name)}", key=f"really delete {training.name}"):
            training.delete()
            st.rerun()


def _show_curves(training: Training) -> None:
    recipe, curve = training.order["recipe"], training.curve
    for column, (score, title) in zip(st.columns(len(CURVES)), CURVES.items(), strict=True):
        with column:
            last = curve[-1][score] if curve else None
            if last is None:
                st.markdown(title)
            elif score == "loss":
                st.markdown(f"{title} **{last:.3f}**")
            else:
                st.markdown(f"{title} **{percent(last)}**")
            show_chart(curve_chart(curve, score, recipe["changes"]["epochs"]), score)
    if curve:
        epochs = pd.RangeIndex(1, len(curve) + 1, name="epoch")
        offer_table(lambda: pd.DataFrame(curve, epochs).reset_index(), "learning-curves", "Save numbers")
    st.caption(f"Method `{recipe['method']}`, seed {recipe['seed']}. Its folder is {plain(str(training.model))}")
