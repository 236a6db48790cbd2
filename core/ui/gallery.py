"""The posts behind a number: a gallery with search, paging and export. It loads only what it shows."""

import math
from collections.abc import Callable, Sequence

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ..data.exports import file_bytes
from ..data.posts import Post
from ..data.texts import as_displayed
from ..errors import DubioError
from ..evaluation.runs import TRUTH, Run
from ..inference.prediction import Prediction, with_content
from .answer import show_picture
from .data import Data
from .shell import in_url, page

ROWS = 2
SHOWN_CHARACTERS = 220

Remark = Callable[[str], str]  # one more line for the card of a post, by key


def picker(key: str, suffix: str = "") -> Callable[[str], None]:
    """Makes a click on a chart set the selector `key`, which holds the choice in the URL."""

    def pick(choice: str) -> None:
        st.session_state[key] = choice + suffix
        st.session_state[f"{key}_page"] = 1

    return pick


def picked(key: str) -> str | None:
    """The value of a selector that is drawn further down the page."""
    value = st.session_state.get(key, st.query_params.get(key))
    return None if value is None else str(value)


def choose_part(options: Sequence[str], key: str, hint: str) -> str | None:
    """The selector that `picker` sets. It also serves people who do not use a mouse."""
    return st.selectbox("Posts behind the figure", options, index=None, placeholder=hint, width=320, **in_url(key))


def figure_and_posts() -> list[DeltaGenerator]:
    """Columns for a figure and, in sight beside it, a gallery with `across=3`."""
    return st.columns([2, 3], gap="medium")


def selection_table(data: Data, keys: pd.Index, run: Run | None) -> pd.DataFrame:
    if run is None:
        return data.dataset.frame.loc[keys]
    rows = run.table.loc[keys]
    about = rows[[*TRUTH.values(), "consistency", "seen"]]
    if data.is_counts:
        return rows.drop(columns=["id", "seen", "truncated", "error"])
    return with_content(rows, data.dataset.frame).join(about)


def offer_table(table: Callable[[], pd.DataFrame], name: str, label: str = "Save as CSV") -> None:
    st.download_button(
        label,
        lambda: file_bytes(table()),
        f"{name}.csv",
        "text/csv",
        key=f"csv {name}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def show_gallery(
    data: Data, keys: pd.Index, key: str, run: Run | None = None, remark: Remark | None = None, across: int = 4
) -> None:
    """With a `run`, each card also has its answer."""
    if data.is_counts:
        st.info(f"{len(keys):,} posts. dubio may not ship MVSA's posts: add your copy with **Add data** to see them.")
        if run and len(keys):
            offer_table(lambda: selection_table(data, keys, run), key)
        return
    per_page = ROWS * across
    with st.container(horizontal=True, vertical_alignment="center"):
        query = st.text_input(
            "Search",
            placeholder="Search texts and ids",
            width=190,
            label_visibility="collapsed",
            **in_url(f"{key}_search"),
        )
        if query := query.strip():
            rows = data.dataset.frame.loc[keys]
            keys = keys[rows["text"].str.contains(query, case=False, regex=False) | (rows["id"] == query)]
        st.markdown("**1 post**" if len(keys) == 1 else f"**{len(keys):,} posts**", width="content")
        pages = max(1, math.ceil(len(keys) / per_page))
        number = st.pagination(pages, max_visible_pages=5, **in_url(f"{key}_page"))
        offer_table(lambda: selection_table(data, keys, run), key)
    if not len(keys):
        st.info("No post matches. Try a wider selection or another search.")
    show_cards(data, keys[(number - 1) * per_page : number * per_page], key, run, remark, across)


def show_cards(
    data: Data, keys: pd.Index, key: str, run: Run | None = None, remark: Remark | None = None, across: int = 4
) -> None:
    columns: list[DeltaGenerator] = []
    for i, (post_key, post) in enumerate(zip(keys, data.dataset.posts(keys), strict=True)):
        columns = columns or st.columns(across, gap="xsmall")
        with columns.pop(0).container(border=True, height="stretch", key=f"card {key} {i}", gap="xsmall"):
            _card(data, post_key, post, run, remark(post_key) if remark else "")


def _card(data: Data, key: str, post: Post, run: Run | None, remark: str) -> None:
    problem = post.error
    try:
        if post.image:
            show_picture(post.image, 200, width="stretch")
    except DubioError as error:
        problem = str(error)
    text = as_displayed(post.text[: SHOWN_CHARACTERS + 1])
    if len(text) > SHOWN_CHARACTERS:
        text = text[:SHOWN_CHARACTERS] + "\u2026"
    st.text(text if data.dataset.has_content else f"{key[:40]}: {text}")
    labels = data.dataset.describe_labels(key)
    lines = [remark, f"Label: {labels}" if labels else ""]
    if run is not None and key in run.table.index:
        lines.insert(0, _answer_line(run, key))
    st.caption("  \n".join(filter(None, lines)))
    if problem:
        st.text(f"Cannot be read: {problem}")
    if data.dataset.has_content:
        st.page_link(
            page("Cases"),
            label="Open",
            icon=":material/open_in_full:",
            query_params={"data": data.name, "cases": "One post", "post": key},
        )


def _answer_line(run: Run, key: str) -> str:
    row = run.table.loc[key].to_dict()
    prediction = Prediction.from_row(row)
    line = ""
    if row["seen"]:
        line += ":violet-badge[seen in training] "
    if prediction.truncated:
        line += ":gray-badge[text cut] "
    if prediction.label is None:
        return line
    line += f"**{prediction.headline}**"
    if not pd.isna(row["true_label"]):
        line += " \u2713 right" if prediction.label == row["true_label"] else " \u2717 wrong"
    line += f"  \nRisk {prediction.risk_in_words}"
    if prediction.rule:
        line += f", rule {prediction.rule}"
    return line
