"""Figures of counts: matrices, shares and the flow from raw rows to kept posts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from textwrap import fill

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..analysis.polarity import Polarity
from ..words import CONSISTENCIES, LABELS
from .chart import Area, Axis, Box, Chart, Line, Text, band, swatch
from .colours import ACCENT, CONSISTENCY_COLOURS, GREY, LABEL_COLOURS, faded

MOST_CLASSES = 12  # that a confusion matrix draws
LONGEST_CLASS = 18


def confusion_cells(classes: Sequence[str]) -> list[str]:
    return [f"labelled {truth}, answered {answer}" for truth in classes for answer in classes]


# The names of the cells, row by row. A click reports one.
PAIR_CELLS = [f"text {text}, picture {image}" for text in LABELS for image in LABELS]
CONFUSION_CELLS = confusion_cells(LABELS)


def posts_in_words(count: int) -> str:
    return "1 post" if count == 1 else f"{count:,} posts"


def grid_chart(
    title: str,
    counts: NDArray[np.int64],
    rows: tuple[str, Sequence[str]],
    columns: tuple[str, Sequence[str]],
    cells: Sequence[str],
    hues: Sequence[str],
    chosen: str | None,
) -> Chart:
    """A clickable table of counts. `rows` and `columns` are each a title and its names."""
    layers: list[Box | Text] = []
    total = max(1, int(counts.sum()))
    for ((row, column), count), cell, hue in zip(np.ndenumerate(counts), cells, hues, strict=True):
        colour = faded(hue, 0.08 + 0.55 * np.sqrt(count / max(1, int(counts.max()))))
        layers.append(Box(column - 0.47, column + 0.47, -row - 0.47, -row + 0.47, colour, cell, cell, cell == chosen))
        if len(counts) <= 5:
            layers += [Text(column, -row + 0.1, f"{count:,}", 19), Text(column, -row - 0.2, f"{count / total:.1%}", 12)]
        else:
            layers.append(Text(column, -row, f"{count:,}", 12))
    x = Axis(-0.5, counts.shape[1] - 0.5, columns[0], dict(enumerate(columns[1])), grid=False)
    y = Axis(0.5 - counts.shape[0], 0.5, rows[0], {-i: name for i, name in enumerate(rows[1])}, grid=False)
    return Chart(title, x, y, layers, max(340, 46 * len(counts)), 1.25, numbers=_long_table(counts, rows, columns))


def _long_table(
    counts: NDArray[np.int64], rows: tuple[str, Sequence[str]], columns: tuple[str, Sequence[str]]
) -> pd.DataFrame:
    cells = pd.MultiIndex.from_product([list(rows[1]), list(columns[1])], names=[rows[0].lower(), columns[0].lower()])
    return pd.DataFrame(
        {"posts": counts.ravel(), "share": counts.ravel() / max(1, int(counts.sum()))}, cells
    ).reset_index()


def _swatches(colours: Mapping[str, str]) -> list[Line]:
    return [swatch(name, faded(colour, 0.6)) for name, colour in colours.items()]


def pair_matrix(polarity: Polarity, title: str, chosen: str | None = None) -> Chart:
    hues = [CONSISTENCY_COLOURS[CONSISTENCIES[abs(text - image)]] for text in range(3) for image in range(3)]
    rows, columns = ("Text label", LABELS), ("Picture label", LABELS)
    chart = grid_chart(title, polarity.matrix, rows, columns, PAIR_CELLS, hues, chosen)
    return replace(chart, layers=[*chart.layers, *_swatches(CONSISTENCY_COLOURS)], height=chart.height + 20)


def drawn_classes(counts: NDArray[np.int64]) -> NDArray[np.intp]:
    """The classes that a confusion matrix has room for: those that take part in the most errors."""
    errors = counts.sum(0) + counts.sum(1) - 2 * counts.diagonal()
    return np.sort(np.argsort(-errors, kind="stable")[:MOST_CLASSES])


def confusion_matrix(
    counts: NDArray[np.int64], title: str, chosen: str | None = None, classes: Sequence[str] = LABELS
) -> Chart:
    """The saved numbers have every class, also those that are not drawn."""
    drawn = drawn_classes(counts)
    names = [classes[index] for index in drawn]
    ticks = [name if len(name) <= LONGEST_CLASS else name[:LONGEST_CLASS] + "\u2026" for name in names]
    hues = [ACCENT if truth == answer else GREY for truth in names for answer in names]
    cells = confusion_cells(names)
    chart = grid_chart(title, counts[np.ix_(drawn, drawn)], ("Label", ticks), ("Answer", ticks), cells, hues, chosen)
    note = f"These are the {len(names)} of {len(classes):,} classes with the most errors."
    numbers = _long_table(counts, ("Label", classes), ("Answer", classes))
    if tuple(classes) != LABELS:
        chart = replace(chart, x=replace(chart.x, has_names=True), y=replace(chart.y, has_names=True))
    return replace(chart, note=note if len(names) < len(classes) else "", numbers=numbers)


def share_bars(
    title: str,
    rows: Mapping[str, Mapping[str, int]],
    colours: Mapping[str, str],
    chosen: str | None = None,
    causes: Mapping[str, str] | None = None,
) -> Chart:
    """One stacked bar per row. A click reports "row: part". `causes` says why each empty row is empty."""
    counts = [(row, part, count, sum(parts.values())) for row, parts in rows.items() for part, count in parts.items()]
    layers: list[Box | Line | Text] = [*_swatches({part: colours[part] for _, part, count, _ in counts if count})]
    for position, (row, parts) in enumerate(rows.items()):
        start, total = 0.0, sum(parts.values())
        layers.append(Text(0, 0.42 - position, f"{row} \u00b7 {posts_in_words(total)}", 14, "right"))
        if not total and causes:
            layers.append(Text(0, -position - 0.06, fill(causes[row], 60), 13, "right"))
        bottom, top = -position - 0.36, -position + 0.24
        for part, count in parts.items():
            if not count:
                continue
            share, pick = count / total, f"{row}: {part}"
            hover = f"{part}: {count:,} ({share:.1%})"
            layers.append(
                Box(start, start + share, bottom, top, faded(colours[part], 0.55), hover, pick, pick == chosen)
            )
            if share > 0.04:
                text = f"{part}\n{share:.1%}" if share > 0.14 else f"{share:.0%}"
                layers.append(Text(start + share / 2, -position - 0.06, text, 14))
            start += share
    height = 50 + 85 * len(rows)
    numbers = pd.DataFrame(counts, columns=["bar", "part", "posts", "of"])
    numbers["share"] = numbers["posts"] / numbers["of"]
    x, y = Axis(-0.005, 1.005), Axis(0.55 - len(rows), 0.6)
    return Chart(title, x, y, layers, height, 640 / height, numbers=numbers)


DROPPED = {"no_label": "no label", "no_majority": "no majority", "opposite": "opposite labels"}
FLOW_ENDS = {f"kept: {label}": ("label", label) for label in LABELS} | {
    f"dropped: {text}": ("dropped", reason) for reason, text in DROPPED.items()
}


def flow_chart(polarity: Polarity, title: str, chosen: str | None = None) -> Chart:
    """Every raw row ends in one ribbon. A click reports a key of FLOW_ENDS."""
    counts = {**polarity.labels, **polarity.dropped}
    ends = [(name, value, counts[value] / polarity.posts) for name, (_, value) in FLOW_ENDS.items() if counts[value]]
    layers: list[Area | Box | Text] = [
        Box(0, 0.03, -1, 0, GREY),
        Text(0, 0.08, f"{polarity.posts:,} rows, {polarity.kept:,} kept", 15, "right"),
    ]
    x, ease = np.linspace(0.03, 0.4, 24), (1 - np.cos(np.linspace(0, np.pi, 24))) / 2
    start, end, gap = 0.0, 0.0, 0.12
    for name, value, share in ends:
        colour, top = LABEL_COLOURS.get(value, GREY), start + (end - start) * ease
        layers += [
            band(x, top - share, top, faded(colour, 0.35)),
            Box(0.4, 0.43, end - max(share, 0.005), end, colour),
            Box(0.3, 1, end - share - gap / 2.2, end + gap / 2.2, faded(GREY, 0), name, name, name == chosen),
            Text(0.45, end - share / 2, f"{counts[value]:,} {name}", 14, "right"),
        ]
        start, end = start - share, end - share - gap
    numbers = pd.DataFrame(
        [(name, counts[value], share) for name, value, share in ends], columns=["end", "posts", "share"]
    )
    return Chart(title, Axis(-0.01, 1.01), Axis(min(-1, end + gap) - 0.08, 0.15), layers, aspect=1.9, numbers=numbers)
