"""The Shares view of the Polarity page: the model's shares, the audit that corrects them, and the report."""

from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath

import streamlit as st

from ...analysis.audit_findings import more_labels
from ...analysis.groups import ways_to_group
from ...data.audits import Audit
from ...errors import DubioError
from ...evaluation.runs import Run
from ...figures.shares import accuracy_in_words, advice_in_words, interval_chart, overall_table, share_names
from ...workspace.audits import AuditState
from ...workspace.data_report import Report
from .. import url
from ..audit import audit_state, offer_drawing, offer_file
from ..charts import offer_figures, show_chart
from ..data import Data, models_on, runs_on
from ..gallery import offer_table
from ..groupings import grouping_of, title_of_way
from ..origins import describe_data
from ..session import choose_model, remembered
from ..shell import page, plain
from .groups import choose_weight


def _report(data: Data, run: Run, audit: Audit, weight: str | None) -> Report:
    """Kept, because it keeps what it has computed."""
    dataset = data.dataset
    parts = data.parts() if data.selection.needs_parts(dataset) else None
    group = f"{title_of_way(dataset, url.get('by') or '')}={url.get('group')}" if data.in_group is not None else ""
    key = ("report", data.stamp, data.identity, repr(run.settings), len(audit), audit.skipped, weight)
    chosen = Report(dataset, run, audit, None, None, weight, data.selection, parts=parts, among=data.in_group)
    return remembered(key, lambda: replace(chosen, among_name=group))


def offer_report(data: Data, report: Report) -> None:
    """The file has the groups and the dates that the URL names. It is made only when the button is pressed."""
    dataset = data.dataset
    by, date = url.one_of("by", ways_to_group(dataset), None), url.one_of("date", dataset.own.of_kind("date"), None)
    date = date or next(iter(dataset.own.of_kind("date")), None)
    grouping = grouping_of(data, by, data.mask) if by and data.in_group is None else None
    timeline = None
    with suppress(DubioError):  # the file's trend then names the cause
        timeline = grouping_of(data, date, data.mask) if date else None
    notebook = data.notebook

    def as_html() -> str:
        return replace(report, grouping=grouping, timeline=timeline, notes=notebook.load()[0]).to_html()

    st.download_button(
        "Save report",
        as_html,
        f"{PurePath(data.name).stem}-report.html",
        "text/html",
        help="One file to read and print, with the shares, groups, trend, sharpest conflicts and your notes.",
        on_click="ignore",
        icon=":material/description:",
    )


def _show_shares(data: Data, report: Report) -> None:
    overall = report.overall
    posts, audited = overall.counts.iloc[0]
    weighted = f", weighted by {plain(report.weight)}" if report.weight else ""
    mark = "with 95% intervals" if audited else "unchecked"
    chart = interval_chart(overall, f"Shares of {posts:,} posts, {mark}")
    st.markdown(f"**Shares of {posts:,} posts{weighted}, {mark}**")
    show_chart(chart, "shares")
    st.dataframe(overall_table(overall), hide_index=True)
    if unread := len(report.predictions) - posts:
        st.caption(f"{unread:,} more posts could not be read. The Batch page names them.")
    if "opposite" in share_names(overall):
        is_missing = audited and not overall.table["audited"].iloc[-1]
        how = " To check them, label text and picture apart." if is_missing else ""
        st.caption(f"Inconsistent and opposite are shares of the posts with a text and a picture.{how}")
    with st.container(horizontal=True):
        weights = f" Posts are weighted by {report.weight}." if report.weight else ""
        basis = f"The model is {report.run.title}, and {audited:,} posts are audited.{weights}"
        offer_figures({"Shares": chart}, "shares", f"{describe_data(data)} {basis}")
        offer_table(lambda: overall.table.drop(columns="effective_size").reset_index(), "shares", "Save table")


def _show_audit(data: Data, state: AuditState | None, report: Report | None) -> None:
    st.markdown("**Audit**")
    if state is None:
        st.markdown(
            "A model can be far off on new data, so these shares are unchecked. Label some posts that are drawn at "
            "random, at one key each: they correct every share, and give it an interval."
        )
        offer_drawing(data, 0, None)
        return
    skipped = f", {len(state.skipped):,} skipped" if len(state.skipped) else ""
    st.markdown(f"{len(state.audit):,} of {len(state.drawn):,} drawn posts labelled{skipped}.")
    if report and report.overall.counts["audited"].any():
        st.markdown(advice_in_words(report.overall))
        st.markdown(accuracy_in_words(report.accuracy))
    if len(state.waiting):
        link = {"data": data.name, "cases": "Review", "queue": "Audit"}
        st.page_link(page("Cases"), label="**Label the audit**", icon=":material/arrow_forward:", query_params=link)
    else:
        more = report and more_labels(report.overall)
        # An audit is drawn from all posts, of which the selected ones get their part.
        advised = round(more * len(report.run.table) / len(report.predictions)) if report and more else None
        offer_drawing(data, len(state.drawn), advised)
    for caution in report.cautions if report else ():
        st.warning(caution)
    offer_file(data, state)


def show(data: Data) -> None:
    if not data.dataset.has_content:
        st.info("A model's shares need the posts' texts or pictures, and this data has labels only. Add your posts.")
        return
    with (controls := st.container(horizontal=True, vertical_alignment="bottom")):
        model, weight = choose_model(offered=models_on(data, only_ours=True), width=150), choose_weight(data)
    state, report = audit_state(data), None
    left, right = st.columns([3, 2], gap="large")
    with left:
        if runs := runs_on(data, [model], answer_seen=True):
            report = _report(data, runs[0], state.audit if state else Audit.empty(), weight)
            _show_shares(data, report)
    with right.container(border=True):
        _show_audit(data, state, report)
    if report:
        with controls:
            offer_report(data, report)
