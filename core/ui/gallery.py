"""The posts behind a number: cards or a table, with search, order, paging and export. It loads only what it shows."""

import math
from collections.abc import Callable, Sequence

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ..analysis.post_tables import MODELS, PEOPLES, PostTable, export_table
from ..data.exports import file_bytes
from ..evaluation.runs import Run
from ..figures.colours import LABEL_COLOURS, faded
from ..words import LABELS
from . import url
from .cards import Remark, show_cards
from .data import Data
from .url import in_url

ROWS = 2
TABLE_ROWS = 2_000


def picker(key: str, suffix: str = "") -> Callable[[str], None]:
    """Makes a click on a chart set the selector `key`, which holds the choice in the URL."""

    def pick(choice: str) -> None:
        st.session_state[key] = choice + suffix
        url.change()

    return pick


def picked(key: str) -> str | None:
    """The value of a selector that is drawn further down the page."""
    value = st.session_state.get(key, st.query_params.get(key))
    return None if value is None else str(value)


def choose_part(options: Sequence[str], key: str, hint: str) -> str | None:
    """The selector that `picker` sets. It also serves people who do not use a mouse."""
    return st.selectbox(
        "Posts behind the figure", options, index=None, placeholder=hint, width=320, on_change=url.change, **in_url(key)
    )


def figure_and_posts() -> list[DeltaGenerator]:
    """Columns for a figure and, in sight beside it, a gallery with `across=3`."""
    return st.columns([2, 3], gap="medium")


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


def _searched(data: Data, keys: pd.Index, key: str) -> pd.Index:
    options = {"placeholder": "Search texts and ids", "label_visibility": "collapsed", **in_url(f"{key}_search")}
    if not (query := st.text_input("Search", width=190, **options).strip()):
        return keys
    rows = data.dataset.frame[["id", "text"]].loc[keys]
    found: pd.Index = keys[rows["text"].str.contains(query, case=False, regex=False) | (rows["id"] == query)]
    return found


def _ordered(table: PostTable, keys: pd.Index, key: str) -> pd.Index:
    orders = {f"{title} {arrow}": (title, arrow == "\u2193") for title in table.titles for arrow in "\u2191\u2193"}
    options = {"placeholder": "Sort by", "label_visibility": "collapsed", **in_url(f"{key}_sort")}
    order = st.selectbox("Sort by", list(orders), index=None, width=160, **options)
    return table.sorted(keys, *orders[order]) if order else keys


def _page_of(keys: pd.Index, key: str, per_page: int) -> pd.Index:
    pages = max(1, math.ceil(len(keys) / per_page))
    number = url.page_number(key, pages, (len(keys), per_page, keys[:: len(keys) // 50 or 1].tolist()))
    if pages > 1:
        pager = f"pager {key} {number} of {pages}"  # a new key, because a pager keeps the numbers that it began with

        def turn() -> None:
            url.turn_page(key, st.session_state[pager])

        st.pagination(pages, default=number, max_visible_pages=5, key=pager, on_change=turn)
    return keys[(number - 1) * per_page : number * per_page]


def _show_table(rows: pd.DataFrame, key: str) -> pd.Index:
    """Returns the keys of the rows that are ticked."""
    colours = [faded(LABEL_COLOURS[label], 0.45) for label in LABELS]
    is_labels = [
        title
        for title in (*PEOPLES.values(), *MODELS.values())
        if title in rows and rows[title].dtype == "category" and set(rows[title].cat.categories) <= set(LABELS)
    ]
    formats = {
        title: st.column_config.MultiselectColumn(options=LABELS, color=colours, width=100) for title in is_labels
    }
    formats["text"] = st.column_config.TextColumn(width=380)
    if "risk" in rows and "answer" in rows and rows["answer"].dtype == "category":
        formats["risk"] = st.column_config.ProgressColumn(format="%.0f%%", min_value=0, max_value=100, width=100)
        rows = rows.assign(risk=100 * rows["risk"])
    chips = {
        title: pd.Series([[label] if label in LABELS else [] for label in rows[title]], rows.index)
        for title in is_labels
    }
    ticked = st.dataframe(
        rows.assign(**chips),
        hide_index=True,
        column_config=formats,
        placeholder="",
        key=f"table {key} {hash(tuple(rows.index))}",
        on_select="rerun",
        selection_mode="single-row",
    )
    return rows.iloc[ticked["selection"]["rows"]].index


def show_gallery(
    data: Data,
    keys: pd.Index,
    key: str,
    run: Run | None = None,
    remark: Remark | None = None,
    across: int = 4,
    extra: pd.DataFrame | None = None,
) -> None:
    """The posts among `keys` that are selected.

    Args:
        run: Gives each post its answers.
        extra: More columns for the table and the export, by key.
    """
    if data.is_counts:
        st.info(f"{len(keys):,} posts. dubio may not ship MVSA's posts: add your copy with **Add data** to see them.")
        if run and len(keys):
            answers = run.table
            offer_table(lambda: answers.loc[keys].drop(columns=["id", "seen", "truncated", "error"]), key)
        return
    run, keys = run or data.predicted, data.among(keys)
    table, before_search = PostTable(data.dataset, run, extra), len(keys)
    with st.container(horizontal=True, vertical_alignment="center"):
        keys = _ordered(table, _searched(data, keys, key), key)
        as_table = st.toggle("Table", **in_url(f"{key}_table"))
        st.markdown("**1 post**" if len(keys) == 1 else f"**{len(keys):,} posts**", width="content")
        shown = _page_of(keys, key, TABLE_ROWS if as_table else ROWS * across)
        offer_table(lambda: export_table(data.dataset, keys, run, extra), key)
    if not len(keys):
        searched = f"None of these {before_search:,} posts matches the search."
        st.info(searched if before_search else "No post matches. Try a wider selection.")
        return
    if as_table:
        whole = "" if len(shown) == len(keys) else f" A header sorts this page's {len(shown):,}, and Sort by all posts."
        shown = _show_table(table.rows(shown), key)
        st.caption(f"Tick a row to see its post.{whole}")
    show_cards(data, shown, key, run, remark, across)
