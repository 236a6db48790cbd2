"""The filter and the group that narrow a page to some posts. They are the URL's `where`, `by` and `group`."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from functools import partial

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ..analysis.groups import EMPTY, HASHTAG, Grouping, our_name, ways_to_group
from ..analysis.selection import ANSWER_FIELDS, LABEL_FIELDS, PART, RISK, Filter, Mask, Selection, is_predicted
from ..data.dataset import Dataset
from ..errors import DubioError
from ..evaluation.runs import OUTSIDE
from . import url
from .data import Data, models_on, outside_models, outside_run, runs_on
from .groupings import grouping_of, title_of_way
from .session import chosen_model
from .shell import plain

TITLES = {
    "label": "Label",
    "text_label": "Text label",
    "image_label": "Picture label",
    "consistency": "Consistency",
    "answer": "Answer",
    "rule": "Rule",
    "outcome": "Outcome",
    RISK: "Risk",
    PART: "Part of the split",
    HASHTAG: "Hashtag",
}
WORDS = LABEL_FIELDS | ANSWER_FIELDS
MOST_OFFERED = 500  # values of a column; any other can be typed
MOST_PILLS = 8


def _filters(dataset: Dataset) -> tuple[Filter, ...]:
    return Selection.parse(url.get_all("where"), dataset).filters


def _values(dataset: Dataset, column: str, sign: str) -> list[str]:
    return [each.value for each in _filters(dataset) if (each.column, each.sign) == (column, sign)]


def _set(dataset: Dataset, column: str, sign: str, values: Iterable[object]) -> None:
    """Replace the filters with this column and sign."""
    others = [each for each in _filters(dataset) if (each.column, each.sign) != (column, sign)]
    given = [Filter(column, sign, str(value)) for value in values if value is not None]
    url.change(where=Selection((*others, *given)).texts() or None)


def _title(dataset: Dataset, field: str) -> str:
    return f"{TITLES[field]} (predicted)" if is_predicted(dataset, field) else TITLES[field]


def _answering(data: Data) -> str:
    return chosen_model(models_on(data))


def _words(data: Data, field: str) -> tuple[str, ...]:
    """An outside model answers with its own classes."""
    if field == "answer" and outside_models(data) and (model := _answering(data)).startswith(OUTSIDE):
        return outside_run(data, model).classes
    return WORDS[field]


def choose_word(data: Data, field: str, width: int) -> None:
    """One of dubio's own filters, as a selector in the open."""
    dataset, words = data.dataset, _words(data, field)
    column = our_name(dataset, field)
    values = _values(dataset, column, "=")
    shown = values[0] if len(values) == 1 and values[0] in words else None
    options = url.showing(f"only {field}", shown, lambda word: _set(dataset, column, "=", [word]))
    hint = "Several" if values[1:] else "All"
    st.selectbox(_title(dataset, field), words, index=None, placeholder=hint, width=width, **options)


def _choose_values(dataset: Dataset, column: str, offered: Iterable[str], can_type: bool) -> None:
    values = _values(dataset, column, "=")
    st.multiselect(
        "Is one of",
        list(dict.fromkeys([*offered, *values])),
        placeholder="Any",
        accept_new_options=can_type,
        **url.showing(f"filter {column}", values, partial(_set, dataset, column, "=")),
    )


def _choose_numbers(dataset: Dataset, column: str, numbers: np.ndarray) -> None:
    ends = {">=": ("At least", np.nanmin(numbers)), "<=": ("At most", np.nanmax(numbers))}
    for half, (sign, (label, end)) in zip(st.columns(2), ends.items(), strict=True):

        def chosen(number: float | None, sign: str = sign) -> None:
            _set(dataset, column, sign, [] if number is None else [f"{number:.15g}"])

        given = [float(value) for value in _values(dataset, column, sign) if re.fullmatch(r"-?\d+(\.\d+)?", value)]
        options = url.showing(f"filter {column}{sign}", next(iter(given), None), chosen, is_typed=True)
        step = 1.0 if np.nanmax(np.abs(numbers)) > 1 else 0.05
        half.number_input(label, value=None, step=step, format="%.15g", placeholder=f"{end:.15g}", **options)


def _choose_days(dataset: Dataset, column: str, hours: np.ndarray) -> None:
    first, last = (end.astype("datetime64[D]").item() for end in (np.nanmin(hours), np.nanmax(hours)))
    for half, (sign, label) in zip(st.columns(2), {">=": "From", "<=": "Until"}.items(), strict=True):

        def chosen(day: date | None, sign: str = sign) -> None:
            _set(dataset, column, sign, [day])

        given = [value for value in _values(dataset, column, sign) if len(value) == len("2024-03-31")]
        day = next((date.fromisoformat(value) for value in given if str(first) <= value <= str(last)), None)
        options = url.showing(f"filter {column}{sign}", day, chosen, is_typed=True)
        half.date_input(label, None, first, last, format="YYYY-MM-DD", **options)
    st.caption(f"The posts are from {first} to {last}.")


def _edit_filter(data: Data) -> None:
    dataset = data.dataset
    fields = [*LABEL_FIELDS, *([*ANSWER_FIELDS, RISK, HASHTAG] if dataset.has_content else [])]
    fields += [*ANSWER_FIELDS, RISK] if not dataset.has_content and outside_models(data) else []
    fields += [PART] if data.source and data.source.splits else []
    ours = {our_name(dataset, field): field for field in fields}
    titles = {name: name for name in dataset.own}
    for name in ours:
        title = _title(dataset, ours[name])
        titles[name] = f"{title} (dubio's)" if dataset.own.named(title) else title
    column = st.selectbox("Filter by", list(titles), format_func=titles.__getitem__, key=f"filter of {data.name}")
    field = ours.get(column)
    if field in WORDS:
        _choose_values(dataset, column, _words(data, field), can_type=False)
    elif field == PART:
        _choose_values(dataset, column, ("train", "dev", "test"), can_type=False)
    elif field == RISK:
        _choose_numbers(dataset, column, np.array([0.0, 1.0]))
    elif field or dataset.own[column].kind == "category":
        groups = grouping_of(data, column)
        names = [name for name in groups.names[:MOST_OFFERED] if not field or name.startswith("#")] if groups else []
        _choose_values(dataset, column, names, can_type=True)
    elif dataset.own[column].kind == "number":
        _choose_numbers(dataset, column, dataset.own[column].values)
    elif np.isnat(dataset.own[column].values).all():
        st.info("No date in this column can be read.")
    else:
        _choose_days(dataset, column, dataset.own[column].values)


def choose_grouping(dataset: Dataset, default: str | None = None, **options: object) -> str | None:
    """The selector of `by`. Without a `default` it can be left empty."""
    ways = ways_to_group(dataset)
    named = url.named_in_url("by", url.one_of("by", ways, default), "group", "slice")
    title = partial(title_of_way, dataset)
    return st.selectbox("Group by", ways, 0 if default else None, title, placeholder="Nothing", **named, **options)  # type: ignore[call-overload,no-any-return]


def _offer_filters(data: Data, by_group: bool) -> None:
    menu = st.popover("Filter", icon=":material/filter_list:", key="filters", on_change="rerun")
    if not menu.open:
        return
    with menu.container(width=330):
        try:
            _edit_filter(data)
        except (DubioError, ValueError) as error:  # a filter from a link, which its own button removes
            st.info(plain(str(error)))
        if by_group:
            choose_grouping(data.dataset)


def _in_words(dataset: Dataset, text: str) -> str:
    try:
        test = Filter.parse(text, dataset.own)
    except DubioError:
        return text[:60]
    name = _title(dataset, field).lower() if (field := test.field(dataset)) else test.column[:30]
    sign = {"=": "is", "!=": "is not", ">=": "from", "<=": "up to", ">": "above", "<": "below"}[test.sign]
    return f"{name} {sign} {test.value[:40] or EMPTY}"


def _show_chips(dataset: Dataset, texts: list[str]) -> None:
    for text in texts:
        remove = partial(url.change, where=[other for other in texts if other != text] or None)
        label = plain(_in_words(dataset, text))
        st.button(label, f"chip {text}", "Remove this filter", remove, icon=":material/close:", icon_position="right")


def _choose_group(dataset: Dataset, groups: Grouping) -> str | None:
    """Steps through the groups of the selected posts, on whichever view is open."""
    sizes = dict(zip(groups.names[:MOST_OFFERED], groups.sizes.tolist(), strict=False))
    if (asked := url.get("group")) is not None:
        sizes.setdefault(asked, len(groups.members(asked)))
    title = plain(title_of_way(dataset, groups.by))
    stop = partial(url.change, by=None, group=None)
    st.button(f"by {title}", "chip by", "Stop grouping", stop, icon=":material/close:", icon_position="right")
    options = {"label_visibility": "collapsed", **url.named_in_url("group", asked)}
    if len(sizes) <= MOST_PILLS:
        st.pills("Group", list(sizes), format_func=lambda name: f"{plain(name)} ({sizes[name]:,})", **options)
    else:
        hint = f"All {len(groups.names):,} groups"
        st.selectbox(
            "Group", list(sizes), None, lambda name: f"{name} ({sizes[name]:,})", placeholder=hint, width=280, **options
        )
    return asked


def _filtered(data: Data, selection: Selection) -> tuple[Mask, object] | None:
    """Which posts pass, and which answers that rests on. None while the model runs."""
    runs = runs_on(data, [_answering(data)], answer_seen=True) if selection.needs_answers(data.dataset) else []
    if runs is None:
        return None
    parts = data.parts() if selection.needs_parts(data.dataset) else None
    return selection.mask(data.dataset, runs[0].table if runs else None, parts), [run.settings for run in runs]


def choose_posts(data: Data, controls: DeltaGenerator, by_group: bool = True) -> Data | None:
    """`data`, narrowed to the selected posts. None while a model runs for that, or if no post is left.

    Args:
        controls: The row that gets the Filter button.
        by_group: Whether a group can be chosen too. A view that sets the groups side by side has no use for it.
    """
    dataset, texts = data.dataset, list(dict.fromkeys(url.get_all("where")))
    if data.is_counts:
        if texts:
            st.caption("The filter does not apply here: these are figures, with no posts behind them.")
        return data
    with controls:
        _offer_filters(data, by_group)
    by = url.one_of("by", ways_to_group(dataset), None) if by_group else None
    if not texts and not by:
        return data
    row = st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="selection")
    with row:
        _show_chips(dataset, texts)
    selection = Selection.parse(texts, dataset)
    if (filtered := _filtered(data, selection)) is None:
        return None
    (mask, answers), group, in_group = filtered, None, None
    if by:
        try:
            groups = grouping_of(data, by, among=mask)
        except DubioError:
            row.button("Stop grouping", on_click=partial(url.change, by=None, group=None))
            raise
        if groups is None:
            return None
        with row:
            group = _choose_group(dataset, groups.where(mask))
        if group is not None:
            in_group = np.zeros(len(dataset), dtype=bool)
            in_group[groups.members(group)] = True
            mask = mask & in_group
    if not selection and group is None:
        return data
    row.markdown(f"**{mask.sum():,}** of {len(dataset):,} posts", width="content")
    if not mask.any():
        st.info("No post passes all of these filters. Remove one above.")
        return None
    scope = repr([texts, answers, group and (by, group, url.get("period"), chosen_model())])
    return replace(data, selection=selection, in_group=in_group, mask=mask, scope=scope)
