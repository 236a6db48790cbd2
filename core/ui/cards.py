"""A post as a card: its picture, text, id, own columns, labels and answers."""

import re
from collections.abc import Callable

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ..data.dataset import Dataset
from ..data.posts import Post
from ..data.texts import as_displayed
from ..errors import DubioError
from ..evaluation.runs import Run
from ..figures.colours import LABEL_COLOURS, faded
from ..figures.markup import probability_bars
from ..inference.prediction import Prediction
from ..words import LABELS
from .answer import show_picture
from .data import Data
from .outside_answer import likeliest, risk_in_words
from .shell import page, plain

SHOWN_CHARACTERS = 220
SHOWN_CLASSES = 4
SHOWN_COLUMNS, SHOWN_CELL = 6, 60

Remark = Callable[[str], str]  # one more line for the card of a post, by key


def coloured(markdown: str) -> str:
    """With each label's name on its colour. Only for dubio's own words, never for a user's text."""

    def tinted(found: re.Match[str]) -> str:
        return f':color[{found[0]}]{{background="{faded(LABEL_COLOURS[found[0].lower()], 0.3)}"}}'

    return re.sub("|".join(LABELS), tinted, markdown, flags=re.IGNORECASE)


def _cut(text: str, length: int) -> str:
    shown = as_displayed(text[: length + 1])
    return shown if len(shown) <= length else shown[:length] + "\u2026"


def _class_name(name: str) -> str:
    return coloured(name) if name in LABELS else plain(name[:SHOWN_CELL])


def label_in_words(dataset: Dataset, key: str, run: Run | None) -> str:
    """As Markdown, the label that `run` is scored against, or "" if there is none."""
    if run is None or not run.has_own_labels(dataset):
        return coloured(dataset.describe_labels(key))
    label = run.table["true_label"].get(key)
    return "" if pd.isna(label) else _class_name(str(label))


def show_own_cells(dataset: Dataset, key: str, most: int | None = SHOWN_COLUMNS, run: Run | None = None) -> None:
    """A post's id, and its filled cells of the user's own columns, but for a label that `run` shows."""
    cells = list(dataset.own_cells(key).items())
    if run is not None and run.has_own_labels(dataset):
        cells = [(name, cell) for name, cell in cells if name != "label"]
    length = SHOWN_CELL if most else SHOWN_CHARACTERS
    lines = [f"{_cut(name, 30)}: {_cut(cell, length)}" for name, cell in [("id", key), *cells[:most]]]
    if most and cells[most:]:
        lines.append(f"and {len(cells) - most:,} more")
    st.text("\n".join(lines))


def show_cards(
    data: Data, keys: pd.Index, key: str, run: Run | None = None, remark: Remark | None = None, across: int = 4
) -> None:
    columns: list[DeltaGenerator] = []
    for i, (post_key, post) in enumerate(zip(keys, data.dataset.posts(keys), strict=True)):
        columns = columns or st.columns(across, gap="xsmall")
        with columns.pop(0).container(border=True, height="stretch", key=f"card {key} {i}", gap="xsmall"):
            _card(data, post_key, post, run or data.predicted, remark(post_key) if remark else "", f"{key} {i}")


def _card(data: Data, key: str, post: Post, run: Run | None, remark: str, place: str) -> None:
    problem = post.error
    try:
        if post.image:
            show_picture(post.image, 200, width="stretch")
    except DubioError as error:
        problem = str(error)
    if post.has_text:
        st.text(_cut(post.text, SHOWN_CHARACTERS))
    labels = label_in_words(data.dataset, key, run)
    lines = [remark, f"Label: {labels}" if labels else ""]
    if run is not None and key in run.table.index:
        lines.insert(0, _outside_lines(run, key) if run.is_outside else _answer_lines(run, key))
        if run.is_outside and not data.dataset.has_content and pd.notna(run.table["label"][key]):
            st.html(probability_bars(likeliest(run, key, SHOWN_CLASSES)))
    if any(lines):
        st.caption("  \n".join(filter(None, lines)))
    with st.container(key=f"cells {place}"):
        show_own_cells(data.dataset, key, run=run)
    if problem:
        st.text(f"Cannot be read: {problem}")
    if data.dataset.has_content or (run is not None and run.is_outside):
        link = {"data": data.name, "cases": "One post", "post": key}
        if run is not None and "folds" not in run.settings:  # the post opens on the answer that its card shows
            link["model"] = run.title
        st.page_link(page("Cases"), label="Open", icon=":material/open_in_full:", query_params=link)


def _answer_lines(run: Run, key: str) -> str:
    row = run.table.loc[key].to_dict()
    prediction = Prediction.from_row(row)
    line = ""
    if row["seen"]:
        line += ":violet-badge[seen in training] "
    if prediction.truncated:
        line += ":gray-badge[text cut] "
    if prediction.label is None:
        return line
    if line:
        line += "  \n"
    line += f"Model: **{coloured(prediction.headline)}**"
    if not pd.isna(row["true_label"]):
        line += " \u2713 right" if prediction.label == row["true_label"] else " \u2717 wrong"
    if prediction.text and prediction.image:
        line += coloured(f"  \nText {prediction.text.reading}, picture {prediction.image.reading}")
    line += f"  \nRisk {prediction.risk_in_words}" + ("" if prediction.lean else f" for {prediction.label}")
    if prediction.rule:
        line += f", rule {prediction.rule}"
    return line


def _outside_lines(run: Run, key: str) -> str:
    row = run.table.loc[key].to_dict()
    if pd.isna(row["label"]):
        return "No prediction"
    line = f"Model: **{_class_name(row['label'])}**"
    if not pd.isna(row["true_label"]):
        line += " \u2713 right" if row["label"] == row["true_label"] else " \u2717 wrong"
    if not pd.isna(row["text_label"]) and not pd.isna(row["image_label"]):
        line += f"  \nText {_class_name(row['text_label'])}, picture {_class_name(row['image_label'])}"
    return f"{line}  \nRisk {risk_in_words(run, key)}"
