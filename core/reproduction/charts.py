"""Figures of the results, for the Compare page and the report. Each has its numbers, in percent, and its caveats."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

import pandas as pd

from ..data.noise import EPSILONS
from ..figures.calibration import spread_chart
from ..figures.chart import Chart
from ..figures.comparison import CURVES, curves_chart, interval_chart, trade_off_chart
from . import paper_tables, published
from .paper_tables import REFERENCE, WITHOUT_HUC
from .results import MEASURES, Results

MARK = " \u2020"
INTERVALS = "95% intervals, from a bootstrap of posts and seeds"


def _noted(chart: Chart, results: Results, setup: tuple[str, str], methods: Sequence[str], reading: str) -> Chart:
    caveats = [f"{', '.join(names)}: {text}." for text, names in paper_tables.caveats(results, *setup, methods).items()]
    return replace(chart, note=" ".join([reading, "Caveats.", *caveats]) if caveats else reading)


def ranking_chart(
    results: Results, setup: tuple[str, str], methods: Sequence[str], measure: str, own: Collection[str] = ()
) -> Chart:
    """The best method first. The `own` ones have their colours."""
    ranked = paper_tables.ranked(results, *setup, methods, measure)
    scores = {name: results.scores(*setup, name)[measure] for name in ranked}
    paper = {name: value for name in ranked if not math.isnan(value := published.figure(setup[0], name, measure))}
    marks = {name: MARK for name in ranked if results.caveat(*setup, name)}
    shares = {name: value / 100 for name, value in paper.items()}
    chart = interval_chart(MEASURES[measure], scores, shares, marks, own)
    numbers = paper_tables.method_table(results, *setup, ranked, numeric=True)
    reading = f"Lines are {INTERVALS}." + (f" {published.CAVEAT}" if paper else "")
    reading += f"{MARK} marks a method with a caveat." if marks else ""
    return _noted(replace(chart, numbers=numbers), results, setup, ranked, reading)


def trade_off(
    results: Results, setup: tuple[str, str], methods: Sequence[str], measure: str, own: Collection[str] = ()
) -> Chart:
    scores = {name: results.scores(*setup, name) for name in methods}
    points = {name: (each[measure].value, each["accuracy"].value) for name, each in scores.items()}
    chart = trade_off_chart("Accuracy against UCE", points, f"{MEASURES[measure]} (lower is better)", own)
    numbers = paper_tables.method_table(results, *setup, methods, numeric=True)
    return _noted(replace(chart, numbers=numbers), results, setup, methods, "Each point is a mean over the seeds.")


def noise_chart(results: Results, setup: tuple[str, str], methods: Sequence[str], noise: str, measure: str) -> Chart:
    scores = paper_tables.noise_scores(results, *setup, methods, noise, measure)
    chart = spread_chart(f"{MEASURES[measure]}, {noise}", scores, MEASURES[measure], measure != "accuracy")
    return _noted(
        replace(chart, numbers=_in_percent(scores, noise, measure)), results, setup, methods, f"Bands are {INTERVALS}."
    )


def _in_percent(scores: pd.DataFrame, noise: str, measure: str) -> pd.DataFrame:
    numbers = (100 * scores[["mean", "min", "max"]].astype(float)).round(6).set_axis(["Value", "Low", "High"], axis=1)
    names = {"Noise": noise, "Method": scores["model"], "Epsilon": scores["epsilon"], "Score": MEASURES[measure]}
    return pd.DataFrame(names).join(numbers)


def huc_effect_chart(results: Results, setup: tuple[str, str], noise: str) -> Chart:
    """One noise of the paper's Table 5: UCE with and without HUC, here and as published."""
    methods = [name for name in (REFERENCE, WITHOUT_HUC) if name in results.noises(*setup).get(noise, ())]
    scores = paper_tables.noise_scores(results, *setup, methods, noise, "uce")
    paper = {
        name: dict(zip(EPSILONS, (value / 100 for value in values), strict=True))
        for name, values in reversed(published.UCE.get((setup[0], noise), {}).items())
    }
    chart = spread_chart(f"UCE of u with and without HUC, {noise}", scores, "UCE of u", published=paper)
    table = paper_tables.huc_effect_table(results, *setup, numeric=True)
    reading = f"Bands are {INTERVALS}." + (f" {published.CAVEAT}" if paper else "")
    chart = replace(chart, height=400, numbers=table[table["Noise"] == noise])
    return _noted(chart, results, setup, methods, reading)


def learning_charts(results: Results, setup: tuple[str, str]) -> list[Chart]:
    """Empty unless a method was fine-tuned."""
    if not (curves := results.curves(*setup)):
        return []
    numbers = paper_tables.learning_table(results, *setup, numeric=True)
    epochs, reading = max(map(len, curves.values())), "After each epoch of the first seed."
    return [
        _noted(
            replace(curves_chart(curves, score, epochs), height=330, numbers=numbers),
            results,
            setup,
            list(curves),
            reading,
        )
        for score in CURVES
    ]
