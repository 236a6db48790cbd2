"""The Groups and Timeline views of the Polarity page."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ...analysis.group_shares import (
    counted_shares,
    flat_table,
    g_statistics,
    largest_differences,
    some_groups,
    weight_efficiency,
)
from ...analysis.groups import HASHTAG, NO_DATE, PERIODS, TOPIC, Grouping, our_name, ways_to_group
from ...analysis.polarity import why_no_pairs
from ...analysis.selection import Mask, answered_codes
from ...analysis.shares import ALL, SHARES, Shares, Tally
from ...data.audits import Audit
from ...data.labelling import codes_of
from ...evaluation.metrics import Floats
from ...evaluation.runs import Run
from ...figures.chart import Chart
from ...figures.counts import posts_in_words
from ...figures.groups import PAIRS, group_chart, shares_table, timeline_chart
from ...figures.shares import advice_in_words, share_names, trend_chart
from ...words import CONSISTENCIES, LABELS, NONE
from ...workspace.data_report import Report
from .. import url
from ..audit import current_audit
from ..charts import offer_figures, show_chart
from ..data import Data, models_on, runs_on
from ..filters import choose_grouping
from ..gallery import offer_table, show_gallery
from ..groupings import grouping_of, period_of, title_of_way
from ..origins import describe_data
from ..session import choose_model, remembered
from ..shell import plain
from ..url import in_url

PEOPLES, MODELS = "People's labels", "Model's answers"
EVERYONE, ANY = "All posts", "any"
DRAWN_GROUPS, LISTED_GROUPS, MOST_COLUMNS = 10, 500, 400


@dataclass(frozen=True, eq=False)
class Breakdown:
    """The shares of the selected posts, overall and by group.

    Attributes:
        grouping: Of all posts. `selected` tells which of them count.
        run: Whose answers the shares are of, or None if they are counts of people's labels.
        statistics: By how much each share of each group differs from that of all, as `g_statistics` gives it.
    """

    grouping: Grouping
    selected: Mask
    run: Run | None
    overall: Shares
    groups: Shares
    statistics: Floats
    cautions: list[str]

    @property
    def is_counted(self) -> bool:
        return self.run is None

    @property
    def has_pairs(self) -> bool:
        return PAIRS[0] in share_names(self.overall)


@st.cache_resource(max_entries=2, show_spinner=False)
def _tally(key: str, _run: Run, _audit: Audit) -> Tally:
    """It serves every filter, weight and grouping. It is large, so few are kept."""
    return Tally.of(_run.table, _audit)


def _break_down(data: Data, grouping: Grouping, weight: str | None, run: Run | None, audit: Audit) -> Breakdown:
    dataset = data.dataset
    weights = dataset.own.weights(weight) if weight else None
    if run is None:
        selected = np.ones(len(dataset), dtype=bool) if data.mask is None else data.mask
        chosen = None if weights is None else weights[selected]
        overall, groups = (counted_shares(data.selected, each, chosen) for each in (None, grouping.where(selected)))
        cautions = []
    else:
        parts = data.parts() if data.selection.needs_parts(dataset) else None
        tally = _tally(repr([dataset.digest, run.settings, len(audit), audit.unlabelled]), run, audit)
        report = Report(
            dataset, run, audit, weight=weight, tally=tally, selection=data.selection, parts=parts, among=data.in_group
        )
        overall, groups = report.overall, report.shares_by(grouping)
        selected, cautions = report.selected, report.cautions
    efficiency = None if weights is None else weight_efficiency(grouping.where(selected), weights[selected])
    return Breakdown(grouping, selected, run, overall, groups, g_statistics(groups, overall, efficiency), cautions)


def choose_weight(data: Data) -> str | None:
    if not (numbers := data.dataset.own.of_kind("number")):
        return None
    named = url.named_in_url("weight", url.one_of("weight", numbers, None))
    return st.selectbox("Weigh posts by", numbers, index=None, placeholder="Nothing", width=170, **named)


def _choose_period(data: Data, by: str) -> None:
    named = url.named_in_url("period", url.one_of("period", list(PERIODS), None), "slice", "group")
    hint = f"{period_of(data.dataset, by, data.mask)} (automatic)"
    st.selectbox("Period", PERIODS, index=None, placeholder=hint, width=170, **named)


def _choose_model(data: Data, audit: Audit) -> str | None:
    """The model whose answers are shown, or None for the labels that people gave."""
    dataset = data.dataset.original
    if not dataset.has_content:
        return None
    if dataset.has_labels:
        sources = [PEOPLES, MODELS]
        shown = url.one_of("of", sources, MODELS if len(audit) else PEOPLES)
        if st.selectbox("Shares of", sources, width=170, **url.named_in_url("of", shown)) == PEOPLES:
            return None
    return choose_model(offered=models_on(data, only_ours=True), width=150)


def _breakdown(data: Data, by: str, controls: DeltaGenerator) -> Breakdown | None:
    """None while work goes on, or if there is nothing to count."""
    audit = current_audit(data)
    with controls:
        if by in data.dataset.own.of_kind("date"):
            _choose_period(data, by)
        weight, model = choose_weight(data), _choose_model(data, audit)
    runs = runs_on(data, [model], answer_seen=True) if model else []
    if runs is None or (grouping := grouping_of(data, by, data.mask)) is None:
        return None
    run = runs[0] if runs else None
    period = period_of(data.dataset, by, data.mask) if grouping.kind == "date" else None
    stamp = (run and run.settings, len(audit), audit.skipped, model)
    key = ("breakdown", data.stamp, data.identity, by, period, grouping.names[:50], weight, stamp)
    found = remembered(key, lambda: _break_down(data, grouping, weight, run, audit))
    if found.groups.counts.empty:
        st.info("None of these posts has a label." if run is None else "None of these posts could be answered.")
        return None
    _say_basis(data, found, weight)
    return found


def _say_basis(data: Data, found: Breakdown, weight: str | None) -> None:
    posts, audited = (int(found.overall.counts[name].iloc[0]) for name in ("posts", "audited"))
    weighted = f", weighted by {plain(weight)}" if weight else ""
    if found.run is None:
        lines = [f"**People's labels** on {posts_in_words(posts)}{weighted}."]
    elif audited:
        lines = [f"**Estimates** for {posts_in_words(posts)}{weighted}: the model's answers, corrected by {audited:,}"]
        lines.append("audited posts, with 95% intervals.")
    else:
        lines = [f"**Predicted** for {posts_in_words(posts)}{weighted}."]
    if found.run is not None:
        lines.append(advice_in_words(found.overall))
    if left_out := int(found.selected.sum()) - posts:
        lines.append(f"{left_out:,} more have no {'label' if found.is_counted else 'answer'}.")
    if weight and (light := int((data.dataset.own.weights(weight)[found.selected] == 0).sum())):
        lines.append(f"{light:,} weigh nothing, as their cell is 0 or empty.")
    if found.grouping.kind == HASHTAG:
        lines.append("A post counts for each of its hashtags.")
    if not found.has_pairs:
        lines.append(
            f"No opposite or inconsistent posts are shown. {why_no_pairs(data.selected, not found.is_counted)}"
        )
    st.caption(" ".join(lines))
    for caution in found.cautions:
        st.warning(caution)


def _pick(pick: str) -> None:
    group, _, name = pick.rpartition(": ")
    url.change(slice=None if group == EVERYONE else group, that=name)


def _picked() -> str:
    return f"{url.get('slice') or EVERYONE}: {url.get('that')}"


def _show_differences(found: Breakdown, noun: str) -> None:
    if len(found.groups.counts) < 2:
        return
    differences = largest_differences(found.groups, found.overall, found.statistics)
    if not differences:
        st.markdown(f"No {noun} differs from the rest by more than chance would explain.")
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("**Differ most**" + ("" if found.is_counted else ", by the model alone"), width="content")
        for each in differences:
            label = f"**{plain(each.group[:40])}**: {each.share:.0%} {each.name}, against {each.overall:.0%}"
            pick = partial(_pick, f"{each.group}: {each.name}")
            st.button(label, f"differs {each.group}", f"Of {posts_in_words(each.posts)}. Click to see them.", pick)


def _show_posts(data: Data, found: Breakdown, noun: str) -> None:
    """The posts behind the part that was clicked. Until one is, the opposite posts, which tell the most."""
    frame, run = data.dataset.frame, found.run
    codes = {
        name: answered_codes(run.table, name) if run else codes_of(frame[name]) for name in ("label", "consistency")
    }
    has_opposites = (codes["consistency"][found.selected] == CONSISTENCIES.index("opposite")).any()
    names, groups = [ANY, *share_names(found.overall)], found.groups.counts.index
    group = url.get("slice") if url.get("slice") in groups else None
    offered = list(dict.fromkeys([*groups[:LISTED_GROUPS], *([group] if group else [])]))
    with st.container(horizontal=True):
        st.selectbox(
            f"Posts of the {noun}", offered, None, placeholder="All", width=250, **url.named_in_url("slice", group)
        )
        shown = url.one_of("that", names, "opposite" if has_opposites else ANY)
        name = st.selectbox("That are", names, width=150, **url.named_in_url("that", shown))
    rows = np.sort(found.grouping.members(group)) if group else np.arange(len(frame))
    rows = rows[found.selected[rows]]
    if name != ANY:
        column, words = ("label", LABELS) if name in LABELS else ("consistency", CONSISTENCIES)
        rows = rows[codes[column][rows] == words.index(name)]
    else:
        rows = rows[(codes["label"][rows] != NONE) | (codes["consistency"][rows] != NONE)]
    if run is not None:  # the clearest cases first
        risks = run.table[["text_risk", "image_risk"] if name in PAIRS else ["risk"]].to_numpy()[rows]
        rows = rows[np.argsort(-(1 - risks).prod(1), kind="stable")]
    show_gallery(replace(data, mask=None), frame.index[rows], "slice", run, across=3)


def _about(data: Data, found: Breakdown) -> str:
    """For a saved figure."""
    posts, audited = found.overall.counts.iloc[0]
    basis = f"people's labels of {posts:,} posts"
    if found.run is not None:
        check = f"{audited:,} of them audited" if audited else "unchecked"
        basis = f"the answers of {found.run.title} to {posts:,} posts, {check}"
    weight = url.one_of("weight", data.dataset.own.of_kind("number"), None)
    weighted = f" Posts are weighted by {weight}." if weight else ""
    return " ".join([f"{describe_data(data)} From {basis}.{weighted}", *found.cautions])


def _show_table(data: Data, found: Breakdown, charts: dict[str, Chart]) -> None:
    by, count = title_of_way(data.dataset, found.grouping.by), len(found.groups.counts)
    listed = some_groups(found.groups, slice(LISTED_GROUPS))
    st.dataframe(shares_table(listed, by, share_names(found.overall), found.is_counted), hide_index=True)
    notes = (
        [f"The first {LISTED_GROUPS:,} of {count:,} rows. The saved table has them all."]
        if count > LISTED_GROUPS
        else []
    )
    if found.has_pairs:
        pairs = found.overall.table["posts"].loc[ALL, PAIRS[0]]
        notes.append(f"Inconsistent and opposite are shares of the {pairs:,} posts with a text and a picture label.")
    st.caption(" ".join(notes))
    with st.container(horizontal=True):
        offer_figures(charts, "groups", _about(data, found))
        offer_table(lambda: flat_table(found.groups, by, found.is_counted), "shares", "Save table")


def _has_posts(data: Data) -> bool:
    if data.is_counts or not ways_to_group(data.dataset):
        st.info("This data has labels only, so there is nothing to group its posts by. Add a table of your own posts.")
    return not data.is_counts and bool(ways_to_group(data.dataset))


def _first_way(data: Data) -> str:
    """The first own column that makes a handful of groups, else hashtags if posts use them, else topics."""
    dataset = data.dataset
    few = (name for name in dataset.own.of_kind("category") if 1 < dataset.own[name].cells.iloc[:1_000].nunique() <= 50)
    if name := next(few, None):
        return name
    if not dataset.has_content:
        return ways_to_group(dataset)[0]
    has_hashtags = dataset.frame["text"].iloc[:1_000].str.contains(r"#\pL").mean() >= 0.3
    return our_name(dataset, HASHTAG if has_hashtags else TOPIC)


def show_groups(data: Data) -> None:
    if not _has_posts(data):
        return
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        by = choose_grouping(data.dataset, _first_way(data), width=210)
    if by is None or (found := _breakdown(data, by, controls)) is None:
        return
    _show_differences(found, "group")
    count, rows = len(found.groups.counts), np.arange(len(found.groups.counts))
    left, right = st.columns([4, 5], gap="medium")
    if count > DRAWN_GROUPS:
        first = "first" if found.grouping.kind in ("date", "number") else "largest"
        orders = {"first": f"The {first} {DRAWN_GROUPS} of {count:,}", "different": "Those that differ most"}
        options = {"horizontal": True, "label_visibility": "collapsed", **in_url("drawn")}
        if left.radio("Groups drawn", list(orders), format_func=orders.__getitem__, **options) == "different":
            rows = np.argsort(-found.statistics.max(1), kind="stable")
    drawn = some_groups(found.groups, rows[:DRAWN_GROUPS])
    drawn = Shares(
        pd.concat([found.overall.counts.rename({ALL: EVERYONE}), drawn.counts]),
        pd.concat([found.overall.table, drawn.table]),
    )
    title = f"Shares by {title_of_way(data.dataset, by)}" + ("" if found.is_counted else " (predicted)")
    chart = group_chart(title, drawn, found.has_pairs, found.is_counted, _picked())
    with left:
        show_chart(chart, "groups", _pick)
    with right:
        _show_posts(data, found, "group")
    _show_table(data, found, {"Groups": chart})


def _timeline_charts(found: Breakdown, dated: Shares, starts: pd.Series) -> dict[str, Chart]:
    stacks = {"Labels": LABELS} | ({"Opposite and inconsistent": PAIRS} if found.has_pairs else {})
    is_unchecked = not found.is_counted and not found.overall.counts["audited"].any()
    mark = " (predicted, unchecked)" if is_unchecked else ""
    return {
        name: timeline_chart(f"{name} over time{mark}", dated, starts, names, found.is_counted, _picked())
        for name, names in stacks.items()
    }


def _about_columns(found: Breakdown, dated: Shares) -> str:
    sizes, unchecked = dated.counts["posts"], int((dated.counts["audited"] == 0).sum())
    lines = [f"A column rests on {sizes.min():,} to {sizes.max():,} posts; point at it for its figures."]
    if unchecked and found.overall.counts["audited"].any():
        lines.append(f"{unchecked:,} of {len(sizes):,} have no audited post, and show the model's shares, unchecked.")
    if undated := found.groups.counts["posts"].get(NO_DATE, 0):
        lines.append(f"{undated:,} post(s) without a date are in the table only.")
    return " ".join(lines)


def show_timeline(data: Data) -> None:
    if not (columns := data.dataset.own.of_kind("date")):
        own = ", ".join(plain(name[:30]) for name in list(data.dataset.own)[:8])
        has = f"None of your columns ({own}) holds any" if own else "This data has no columns of its own"
        st.info(f"A timeline needs a column of dates, such as 2024-03-31. {has}.")
        return
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    named = url.named_in_url("date", url.one_of("date", columns, columns[0]), "slice")
    if (found := _breakdown(data, controls.selectbox("Dates", columns, width=210, **named), controls)) is None:
        return
    dated = some_groups(found.groups, np.flatnonzero(found.groups.counts.index != NO_DATE))
    if not 0 < (count := len(dated.counts)) <= MOST_COLUMNS:
        too_many = f"{count:,} periods are too many to draw. Choose a longer period, or filter the dates."
        st.info(too_many if count else "None of these posts has a date.")
        return
    _show_differences(found, "period")
    starts = pd.Series(found.grouping.starts, found.grouping.names)
    charts = _timeline_charts(found, dated, starts)
    left, right = st.columns([4, 5], gap="medium")
    with left:
        for name, chart in charts.items():
            st.markdown(f"**{chart.title}**")
            show_chart(chart, f"timeline {name}", _pick)
        st.caption(_about_columns(found, dated))
        name = url.one_of("that", list(SHARES), LABELS[0]) or LABELS[0]
        if not found.is_counted and dated.table["estimate"].xs(name, level="share").notna().any():
            st.markdown(f"**{name.capitalize()}, with its intervals**")
            show_chart(charts.setdefault("Intervals", trend_chart(dated, name, starts)), "intervals")
    with right:
        _show_posts(data, found, "period")
    _show_table(data, found, charts)
