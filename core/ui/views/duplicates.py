"""The Duplicates view of the Polarity page."""

import streamlit as st

from ...analysis.duplicates import find_duplicates
from ...errors import DubioError
from ..data import Data
from ..gallery import offer_table, show_gallery
from ..shell import plain
from ..url import in_url
from ..work import result_of

KINDS = {"Texts": "text", "Pictures": "image"}


def show(data: Data) -> None:
    dataset = data.selected
    if not dataset.has_content:
        st.info(
            "This view needs texts or pictures, and this data has labels only. "
            "Add MVSA with its data folder, or a table."
        )
        return
    try:
        parts = data.parts()
        parts = None if parts is None else parts.loc[dataset.frame.index]
    except DubioError as error:
        parts = None
        st.warning(plain(f"The split files cannot be read, so copies across a split are not marked. {error}"))
    with st.container(horizontal=True, vertical_alignment="center"):
        kind = st.radio("Compare", list(KINDS), horizontal=True, label_visibility="collapsed", **in_url("copies"))
        differing = st.toggle("Only with different labels", **in_url("differing"))
        no_splits = "Add the data with its folder of split files to check this." if parts is None else None
        crossing = st.toggle("Only across a split", disabled=parts is None, help=no_splits, **in_url("crossing"))
    key = ("copies", data.identity, kind, data.splits_stamp())
    found = result_of(
        key, lambda progress: find_duplicates(dataset, KINDS[kind], parts, progress), f"Comparing {kind.lower()}"
    )
    if found is None:
        return
    groups = found.groups if parts is not None else found.groups.drop(columns=["parts", "crosses split"])
    if groups.empty:
        st.info(f"No two {kind.lower()} of these {len(dataset):,} posts are the same or nearly so.")
        return
    across = f", and **{groups['crosses split'].sum():,}** cross a split" if parts is not None else ""
    st.markdown(
        f"**{len(found.group_of):,}** of {len(dataset):,} posts fall into **{len(groups):,}** groups of the same "
        f"or nearly the same {kind.lower()}. Of those groups, **{groups['labels differ'].sum():,}** carry "
        f"different labels{across}."
    )
    if differing:
        groups = groups[groups["labels differ"]]
    if crossing and parts is not None:
        groups = groups[groups["crosses split"]]
    st.dataframe(groups, height=215)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        group = st.selectbox(
            "Posts of group",
            groups.index[:1000],
            index=None,
            placeholder="All of these",
            width=200,
            **in_url("copy_group"),
        )
        offer_table(lambda: found.with_ids(groups), "duplicate-groups", "Save groups")

    def remark(key: str) -> str:
        title = f"**Group {found.group_of[key]}**"
        if parts is None:
            return title
        return f"{title}, {parts[key]} part" if parts[key] else f"{title}, in no part"

    keys = found.members([group] if group else groups.index)
    show_gallery(data, keys, "group", remark=remark, extra=found.group_of.to_frame("duplicate_group"))
