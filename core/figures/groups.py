"""Shares by group and over time. A click reports "group: share"."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..analysis.shares import SHARES, Shares
from ..words import LABELS
from .chart import Axis, Box, Chart, Line, Text, swatch
from .colours import GREY, faded
from .counts import posts_in_words
from .shares import SHARE_COLOURS, group_table, interval_in_words, share_in_words

PAIRS = ("opposite", "inconsistent")
PAIRS_START, PAIRS_WIDTH = 1.05, 0.6  # beside a bar of labels that is 1 wide
MOST_TICKS, MOST_COUNTS = 6, 14
LONGEST_NAME = 44
ROOM_FOR_SHARE, ROOM_FOR_INTERVAL = 0.085, 0.23  # of a bar of labels, and of the whole chart on a phone


def _in_words(row: Any, is_counted: bool) -> str:
    return f"{row.predicted:.1%}" if is_counted and row.posts else share_in_words(row)


def shares_table(shares: Shares, by: str, names: list[str], is_counted: bool) -> pd.DataFrame:
    """As in the report, but shares that were counted need neither an interval nor an audit."""
    titles = ["Posts", "Audited", *map(str.capitalize, names)]
    by = f"{by} (yours)" if by in titles else by
    if not is_counted:
        return group_table(shares, by, names)
    words = np.reshape([_in_words(row, True) for row in shares.table.itertuples()], (-1, len(SHARES)))
    columns = {name.capitalize(): words[:, SHARES.index(name)] for name in names}
    return pd.DataFrame({by: shares.counts.index, "Posts": shares.counts["posts"].to_numpy(), **columns})


def _rows(shares: Shares) -> Iterator[tuple[str, int, dict[str, Any]]]:
    rows = list(shares.table.itertuples())
    for position, (group, posts) in enumerate(shares.counts["posts"].items()):
        yield str(group), posts, dict(zip(SHARES, rows[position * len(SHARES) :], strict=False))


def _stack(
    group: str, rows: dict[str, Any], names: tuple[str, ...], is_counted: bool, chosen: str | None
) -> Iterator[tuple[Any, float, float, dict[str, Any]]]:
    """Each share's row, where it begins and ends, and the rest of its box. An estimate outranks the model's share."""
    sizes = np.array([rows[name].predicted if pd.isna(rows[name].estimate) else rows[name].estimate for name in names])
    ends = np.cumsum(sizes) / max(1, sizes.sum())
    for name, start, end in zip(names, [0, *ends], ends, strict=False):
        if end > start:
            pick, words = f"{group}: {name}", _in_words(rows[name], is_counted)
            hover = f"{group[:LONGEST_NAME]}\n{name} {words} of {posts_in_words(rows[name].posts)}"
            yield (
                rows[name],
                start,
                end,
                {"colour": faded(SHARE_COLOURS[name], 0.6), "hover": hover, "pick": pick, "chosen": pick == chosen},
            )


def _legend(names: tuple[str, ...]) -> list[Line]:
    return [swatch(name, faded(SHARE_COLOURS[name], 0.8)) for name in names]


def _basis(row: Any, is_counted: bool) -> str:
    """What a bar rests on, for the end of its heading."""
    if is_counted or not row.posts:
        return ""
    return ", unchecked" if pd.isna(row.estimate) else f", {row.audited:,} audited"


def group_chart(title: str, shares: Shares, has_pairs: bool, is_counted: bool, chosen: str | None = None) -> Chart:
    """For each group, a bar of its labels and, beside it, one of its opposite and inconsistent posts."""
    layers: list[Box | Line | Text] = [*_legend((*LABELS, *PAIRS) if has_pairs else LABELS)]
    panels = [(LABELS, 0.0, 1.0), *([(PAIRS, PAIRS_START, PAIRS_WIDTH)] if has_pairs else [])]
    right = panels[-1][1] + panels[-1][2]
    for position, (group, posts, rows) in enumerate(_rows(shares)):
        name = group if len(group) <= LONGEST_NAME else group[:LONGEST_NAME] + "\u2026"
        for names, left, width in panels:
            bottom, top = -position - 0.42, -position + 0.1
            heading = f"{name} \u00b7 {posts_in_words(posts)}" if left == 0 else f"of {rows[names[0]].posts:,}"
            heading += _basis(rows[names[0]], is_counted)
            layers.append(Box(left, left + width, bottom, top, faded(GREY, 0.1)))
            if left == 0:
                layers.append(Text(0, 0.3 - position, heading, 13, "right"))
            else:
                layers.append(Text(left + width, 0.3 - position, heading, 11, "left"))
            for row, start, end, box in _stack(group, rows, names, is_counted, chosen):
                layers.append(Box(left + start * width, left + end * width, bottom, top, **box))
                words = f"{end - start:.0%}"
                if not is_counted and pd.notna(row.estimate) and (end - start) * width > ROOM_FOR_INTERVAL * right:
                    words += f" ({interval_in_words(row.low, row.high)})"
                if (end - start) * width > ROOM_FOR_SHARE:
                    layers.append(Text(left + (start + end) / 2 * width, -position - 0.17, words, 12))
    height = 50 + 47 * len(shares.counts)
    y = Axis(0.5 - len(shares.counts), 0.5)
    return Chart(title, Axis(-0.005, right + 0.005), y, layers, height, aspect=640 / height)


def timeline_chart(
    title: str, shares: Shares, starts: pd.Series, names: tuple[str, ...], is_counted: bool, chosen: str | None = None
) -> Chart:
    """A column of the shares `names` for each period, placed by time, so that a period without posts is a gap."""
    hours = starts.reindex(shares.counts.index).to_numpy().astype("datetime64[h]").astype(float)
    x = (hours - hours[0]) / (np.diff(hours).min() if len(hours) > 1 else 1)
    layers: list[Box | Line | Text] = [*_legend(names)]
    tops, is_roomy = [], x[-1] < MOST_COUNTS
    for at, (group, _, rows) in zip(x, _rows(shares), strict=True):
        stack = list(_stack(group, rows, names, is_counted, chosen))
        layers += [Box(at - 0.43, at + 0.43, start, end, **box) for _, start, end, box in stack]
        tops.append((stack[-1][2] if stack else 0, rows[names[0]].posts))
    highest = min(1, math.ceil(4 * max(top for top, _ in tops) - 1e-9) / 4 or 0.25)
    if is_roomy:
        layers += [Text(at, top + 0.06 * highest, f"{posts:,}", 11) for at, (top, posts) in zip(x, tops, strict=True)]
    ticks: dict[float, str] = {}
    for at, period in zip(x, shares.counts.index, strict=True):
        if np.rint(at - max(ticks, default=-math.inf)) > x[-1] / (MOST_TICKS - 1):  # months differ in length
            ticks[float(at)] = str(period).removeprefix("week of ")
    y = Axis.shares("", 0, 1.12 * highest, 25 if highest > 0.25 else 5)
    return Chart(
        title, Axis(-0.6, x[-1] + 0.6, ticks=ticks, grid=False), y, layers, 250 if names == LABELS else 200, 2.4
    )
