"""Shares with their intervals, as figures and as tables of words. A share that no audit has checked says so."""

import math
from typing import Any

import numpy as np
import pandas as pd

from ..analysis.audit_findings import Accuracy, more_labels
from ..analysis.shares import ALL, SHARES, Shares
from ..words import LABELS
from .chart import Axis, Box, Chart, Line, Text, swatch
from .colours import CONSISTENCY_COLOURS, GREY, LABEL_COLOURS, faded

SHARE_COLOURS = LABEL_COLOURS | CONSISTENCY_COLOURS
UNCHECKED, NOT_APPLICABLE = "unchecked", "\u2013"
MOST_TICKS = 5
FEWEST_FOR_ACCURACY = 10  # with fewer posts, "100%" would be read and its interval overlooked


def share_names(overall: Shares) -> list[str]:
    """Inconsistent and opposite are left out where no post has both a text and a picture."""
    return [name for name in SHARES if name in LABELS or overall.table["posts"].loc[ALL, name]]


def interval_in_words(low: float, high: float) -> str:
    """Rounded outwards, so that the words never promise more than the interval does."""
    if high - low < 1e-9:
        return "exact"
    return f"{math.floor(100 * low + 1e-9)}\u2013{math.ceil(100 * high - 1e-9)}%"


def share_in_words(row: Any) -> str:
    """A row of `Shares.table`, as "64% (58-70%)" or "49% (unchecked)"."""
    if not row.posts:
        return NOT_APPLICABLE
    if pd.isna(row.estimate):
        return f"{row.predicted:.0%} ({UNCHECKED})"
    return f"{row.estimate:.0%} ({interval_in_words(row.low, row.high)})"


def overall_table(overall: Shares) -> pd.DataFrame:
    """A row of words for each share of all posts."""
    rows = overall.table.loc[ALL].loc[share_names(overall)]
    return pd.DataFrame(
        {
            "Share": str(row.name).capitalize(),
            "Model alone": f"{row.predicted:.1%}",
            "Estimate": UNCHECKED if pd.isna(row.estimate) else f"{row.estimate:.1%}",
            "95% interval": "" if pd.isna(row.estimate) else interval_in_words(row.low, row.high),
            "Posts": f"{int(row.posts):,}",
            "Audited": f"{int(row.audited):,}",
        }
        for _, row in rows.iterrows()
    )


def group_table(shares: Shares, by: str, names: list[str]) -> pd.DataFrame:
    """A row of words for each group, with a column for each of the shares `names`."""
    words = np.reshape([share_in_words(row) for row in shares.table.itertuples()], (-1, len(SHARES)))
    counts = [shares.counts[name].map("{:,}".format) for name in shares.counts]
    columns = [shares.counts.index.astype(str), *counts, *(words[:, SHARES.index(name)] for name in names)]
    header = [by, "Posts", "Audited", *map(str.capitalize, names)]
    return pd.DataFrame(np.array(columns, dtype=object).T, columns=header)


def accuracy_in_words(accuracy: Accuracy | None) -> str:
    if accuracy is None:
        return (
            "The model's accuracy on these posts is unchecked. That takes audited posts that it has not learned from."
        )
    if accuracy.posts < FEWEST_FOR_ACCURACY:
        return (
            f"The model's accuracy on these posts is unchecked. That takes {FEWEST_FOR_ACCURACY} audited posts that "
            f"have a post label and that it has not learned from, and the audit has {accuracy.posts}."
        )
    return (
        f"The model's accuracy is {accuracy.share:.0%} (95% interval {interval_in_words(accuracy.low, accuracy.high)})."
        f" It was right on {accuracy.right:,} of {accuracy.posts:,} audited posts that have a post label and that it "
        "has not learned from."
    )


def advice_in_words(overall: Shares) -> str:
    """What more labels would give."""
    posts, audited = overall.counts.loc[ALL]
    if not audited:
        return "These shares are unchecked: they are the model's alone, and may be far off. An audit corrects them."
    if more := more_labels(overall):
        return f"About {more:,} more labels on these posts would halve the widest interval."
    return "Every post is audited, so the shares are exact." if audited == posts else ""


def interval_chart(overall: Shares, title: str = "Shares of posts") -> Chart:
    """For each share, a bar for its interval, a stroke for the estimate and a diamond for the model's own figure."""
    names = share_names(overall)
    rows, y = overall.table.loc[ALL].loc[names], -np.arange(len(names))
    checked = rows["estimate"].notna().to_numpy()
    layers: list[Box | Line | Text] = []
    for position, (name, row) in zip(y, rows.iterrows(), strict=True):
        colour = SHARE_COLOURS[str(name)]
        if pd.notna(row.estimate):
            hover = f"{name}: {share_in_words(row)}"
            layers.append(Box(row.low, row.high, position - 0.24, position + 0.24, faded(colour, 0.4), hover))
            layers.append(Line([row.estimate] * 2, [position - 0.3, position + 0.3], colour, width=3))
        else:
            layers.append(Line([0, row.predicted], [position] * 2, colour, dash="dot"))
    if checked.any():
        layers.append(swatch("95% interval", faded(GREY, 0.4)))
    model_name = "Model alone" if checked.any() else "Model alone, unchecked"
    layers.append(Line(rows["predicted"].to_numpy(), y, GREY, "diamond", None, model_name, size=10))
    ticks = {float(position): name.capitalize() for position, name in zip(y, names, strict=True)}
    height = 90 + 36 * len(names)
    x, y_axis = Axis.shares("", -0.02, 1.02), Axis(0.5 - len(names), 0.5, ticks=ticks, grid=False)
    return Chart(title, x, y_axis, layers, height, aspect=640 / height)


def trend_chart(shares: Shares, name: str, starts: pd.Series) -> Chart:
    """One share over time. `starts` gives each period's beginning, and a group without one is left out."""
    rows = shares.table.xs(name, level="share").join(starts.rename("start"), how="inner")
    rows = rows[rows["start"].notna() & (rows["posts"] > 0)].sort_values("start")
    hours = rows["start"].to_numpy().astype("datetime64[h]").astype(float)
    step = float(np.diff(hours).min()) if len(hours) > 1 else 1.0
    x = (hours - hours[:1]) / step
    colour, checked = SHARE_COLOURS[name], rows["estimate"].notna().to_numpy()
    layers: list[Box | Line] = [
        Box(at - 0.3, at + 0.3, low, high, faded(colour, 0.25))
        for at, low, high in zip(x[checked], rows["low"][checked], rows["high"][checked], strict=True)
    ]
    if checked.any():
        estimates = rows["estimate"].to_numpy()[checked]
        layers.append(Line(x[checked], estimates, colour, "circle", None, "Estimate, 95% interval", size=7))
        layers.append(Line(x, rows["predicted"].to_numpy(), GREY, "diamond", name="Model alone", size=4))
    else:
        layers.append(Line(x, rows["predicted"].to_numpy(), colour, "diamond", name="Model alone, unchecked", size=5))
    shown = slice(None, None, math.ceil(len(x) / MOST_TICKS) or 1)
    ticks = {
        float(at): str(period).removeprefix("week of ") for at, period in zip(x[shown], rows.index[shown], strict=True)
    }
    x_axis = Axis(-0.6, float(x.max(initial=0)) + 0.6, ticks=ticks, grid=False)
    return Chart(name.capitalize(), x_axis, Axis.shares("", -0.02, 1.02), layers, height=200, aspect=2.3)
