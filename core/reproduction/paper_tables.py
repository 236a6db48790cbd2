"""The paper's tables and claims as views of the results, with figures in percent.

Every cell is text, such as "77.6 \u00b1 3.9". With `numeric`, each number has a column of its own.
"""

import math
from collections.abc import Sequence
from itertools import product

import pandas as pd

from ..data.noise import EPSILONS
from ..evaluation.intervals import Estimate
from ..words import LABELS
from . import published
from .cells import Row, number_cell, p_cell, published_cell, score_cell, table_of
from .results import CLEAN, MEASURES, NOISES, POST_LABELS, Results

REFERENCE, WITHOUT_HUC = "ulf-huc", "ulf"
LOWER_IS_BETTER = ("uce", "risk_uce")
ABLATION = {"late-fusion": "neither", "huc": "HUC", "ulf": "ULF", "ulf-huc": "ULF and HUC"}
ORDER = [name for name in published.SCORES["single"] if name not in ("huc", "ulf", REFERENCE)]
ORDER += ["tmc", "etmc", "qmf", "pdf", "ecml", "avuc", "euc", "huc", "ulf", REFERENCE]

# What is claimed, the score, the method that should do better, and its rival.
CLAIMS = [
    ("HUC lowers UCE, against no regulariser", "uce", REFERENCE, "ulf"),
    ("HUC lowers UCE, against EUC", "uce", REFERENCE, "euc"),
    ("HUC lowers UCE, against AvUC", "uce", REFERENCE, "avuc"),
    ("HUC raises accuracy", "accuracy", REFERENCE, "ulf"),
    ("ULF beats averaging the same heads", "accuracy", REFERENCE, "huc"),
    ("ULF-HUC beats late fusion", "accuracy", REFERENCE, "late-fusion"),
    ("With post labels alone, ULF-HUC beats late fusion", "accuracy", REFERENCE + POST_LABELS, "late-fusion"),
    ("With post labels alone, ULF beats averaging", "accuracy", REFERENCE + POST_LABELS, "huc" + POST_LABELS),
    ("Per-modality labels help ULF-HUC", "accuracy", REFERENCE, REFERENCE + POST_LABELS),
    ("ULF-HUC beats QMF", "accuracy", REFERENCE, "qmf"),
]


def setups_of(results: Results, sets: Sequence[str] | None = None) -> list[tuple[str, str]]:
    """The setups that have results, each a set and a pair of encoders, in the paper's order."""
    names = [name for name in published.TITLES if sets is None or name in sets]
    return [(name, pair) for name in names for pair in sorted(results.names("encoders", set=name), reverse=True)]


def title(data: str, encoders: str) -> str:
    return f"{published.TITLES[data]}, encoders: {encoders}"


def methods_of(results: Results, data: str, encoders: str) -> list[str]:
    found = results.names("method", set=data, encoders=encoders)
    return sorted(found, key=lambda name: ORDER.index(name) if name in ORDER else len(ORDER))


def ranked(results: Results, data: str, encoders: str, methods: Sequence[str], measure: str) -> list[str]:
    """The best first."""
    sign = 1 if measure in LOWER_IS_BETTER else -1
    return sorted(methods, key=lambda name: sign * results.scores(data, encoders, name)[measure].value)


def describe(results: Results, data: str, encoders: str, noise: str = "") -> str:
    """What a study's figures for one setup rest on, in whole sentences."""
    frozen = "" if "fine-tuned" in encoders else ", frozen"
    seeds = sorted({results.seeds(data, encoders, method) for method in methods_of(results, data, encoders)})
    sentences = [f"{title(data, encoders)}{frozen}. {len(results.keys(data, encoders, noise)):,} test posts."]
    if seeds == [1]:
        sentences.append("One seed, so an interval covers the choice of posts, and not the luck of the training.")
    else:
        sentences.append(f"{seeds[0]} to {seeds[-1]} seeds." if len(seeds) > 1 else f"{seeds[0]} seeds.")
    if encoders.startswith("paper"):
        sentences.append("The ResNet is ResNet-50.")
    if noise == "gaussian":
        sentences.append("The noise wraps round, as published.")
    return " ".join(sentences)


def caveats(results: Results, data: str, encoders: str, methods: Sequence[str]) -> dict[str, list[str]]:
    """Each caveat, with those of `methods` that it holds for."""
    found: dict[str, list[str]] = {}
    for method in methods:
        if caveat := results.caveat(data, encoders, method):
            found.setdefault(caveat, []).append(method)
    return found


def counts_table(counts: dict[str, dict[str, int]], numeric: bool = False) -> pd.DataFrame:
    """Table 1."""
    rows: list[Row] = []
    for name, own in counts.items():
        for source, numbers in (("here", [own[label] for label in LABELS]), ("published", published.COUNTS.get(name))):
            if numbers:
                cells = zip(
                    [*LABELS, "total"], (number_cell(each, "d") for each in [*numbers, sum(numbers)]), strict=True
                )
                rows.append({"Data": published.TITLES[name], "Source": source, **dict(cells)})
    return table_of(rows, numeric)


def method_table(
    results: Results,
    data: str,
    encoders: str,
    methods: Sequence[str] | None = None,
    numeric: bool = False,
    reference: str = REFERENCE,
    measure: str = "accuracy",
) -> pd.DataFrame:
    """Scores on clean posts beside the published ones, with a paired test of `measure` against the `reference`."""
    present = methods_of(results, data, encoders)
    reference = reference if reference in present else present[0]
    against, rows = results.scores(data, encoders, reference), list[Row]()
    difference = f"Against {reference}" if measure == "accuracy" else f"{MEASURES[measure]} against {reference}"
    for method in [name for name in methods or present if name in present]:
        scores = results.scores(data, encoders, method)
        gap = scores[measure] - against[measure] if scores and method != reference else None
        paper = {"accuracy": "accuracy", "weighted F1": "weighted_f1"}
        row: Row = {
            "Method": method,
            **{title: score_cell(scores.get(name)) for name, title in MEASURES.items()},
            "Published": published_cell({title: published.figure(data, method, name) for title, name in paper.items()}),
            difference: score_cell(gap, "+"),
            "p": p_cell(gap),
            "Seeds": number_cell(results.seeds(data, encoders, method)),
            "Caveat": results.caveat(data, encoders, method),
        }
        rows.append(row)
    return table_of(rows, numeric)


def ablation_table(results: Results, data: str, encoders: str, numeric: bool = False) -> pd.DataFrame:
    """Table 4, and the same with both heads on the post label."""
    parts = ABLATION | {name + POST_LABELS: f"{ABLATION[name]}, post labels" for name in ("huc", REFERENCE)}
    table = method_table(results, data, encoders, list(parts), numeric)
    if len(table):
        table.insert(0, "Parts", table["Method"].map(parts))
    return table.drop(columns="Caveat", errors="ignore")


def _published_uce(data: str, noise: str, method: str) -> tuple[float, ...]:
    return published.UCE.get((data, noise), {}).get(method, (math.nan,) * len(EPSILONS))


def noise_table(results: Results, data: str, encoders: str, numeric: bool = False) -> pd.DataFrame:
    """Table 5, with EUC and AvUC as in Figures 4 and 5."""
    rows: list[Row] = []
    titles = [f"\u03b5 = {epsilon}" for epsilon in EPSILONS]
    for noise, method in product(NOISES, (WITHOUT_HUC, "euc", "avuc", REFERENCE)):
        scores = [results.scores(data, encoders, method, noise, epsilon).get("uce") for epsilon in EPSILONS]
        if scores[-1]:
            cells = dict(zip(titles, map(score_cell, scores), strict=True))
            paper = published_cell(dict(zip(titles, _published_uce(data, noise, method), strict=True)))
            rows.append({"Noise": noise, "Method": method, **cells, "Published": paper})
    return table_of(rows, numeric)


def huc_effect_table(results: Results, data: str, encoders: str, numeric: bool = False) -> pd.DataFrame:
    """The paper's Table 5 beside ours: the UCE of u without and with HUC, and the difference with its paired test."""
    rows: list[Row] = []
    for noise, (position, epsilon) in product(NOISES, enumerate(EPSILONS)):
        kind = noise if len(results.keys(data, encoders, noise)) or epsilon else ""  # without that noise, still clean
        without, with_huc = (
            results.scores(data, encoders, name, kind, epsilon).get("uce") for name in (WITHOUT_HUC, REFERENCE)
        )
        paper_without, paper_with = (_published_uce(data, noise, name)[position] for name in (WITHOUT_HUC, REFERENCE))
        gap = with_huc - without if with_huc and without else None
        row: Row = {
            "Noise": noise,
            "\u03b5": number_cell(epsilon),
            "Without HUC": score_cell(without),
            "With HUC": score_cell(with_huc),
            "Effect": score_cell(gap, "+"),
            "p": p_cell(gap),
            "Published without": number_cell(paper_without, ".1f"),
            "Published with": number_cell(paper_with, ".1f"),
            "Published effect": number_cell(paper_with - paper_without, "+.1f"),
        }
        if gap or not math.isnan(paper_with):
            rows.append(row)
    return table_of(rows, numeric)


def learning_table(results: Results, data: str, encoders: str, numeric: bool = False) -> pd.DataFrame:
    """A row for each fine-tuned method and epoch."""

    def percent(share: float | None) -> float:
        return math.nan if share is None else 100 * share

    rows: list[Row] = [
        {
            "Method": method,
            "Epoch": number_cell(epoch),
            "Training loss": number_cell(scores["loss"], ".3f"),
            "Dev accuracy": number_cell(percent(scores["dev_accuracy"]), ".1f"),
            "Dev UCE of u": number_cell(percent(scores["dev_uce"]), ".1f"),
        }
        for method, curve in results.curves(data, encoders).items()
        for epoch, scores in enumerate(curve, 1)
    ]
    return table_of(rows, numeric)


def _verdict(gap: Estimate, lower_is_better: bool) -> str:
    if gap.p >= 0.05:
        return "unclear"
    is_better = gap.value < 0 if lower_is_better else gap.value > 0
    return "holds" if is_better else "contradicted"


def claims_table(results: Results, data: str, encoders: str, numeric: bool = False) -> pd.DataFrame:
    """A claim holds, or is contradicted, where the paired test has p < 0.05. UCE is tested under noise too."""
    rows: list[Row] = []
    for claim, measure, method, rival in CLAIMS:
        conditions = [CLEAN, *product(NOISES, EPSILONS[1:])] if measure == "uce" else [CLEAN]
        for noise, epsilon in conditions:
            ours, theirs = (results.scores(data, encoders, name, noise, epsilon) for name in (method, rival))
            if ours and theirs:
                gap = ours[measure] - theirs[measure]
                row: Row = {
                    "Claim": claim,
                    "Posts": f"{noise} {epsilon}" if epsilon else "clean",
                    "Difference": score_cell(gap, "+"),
                    "p": p_cell(gap),
                    "Verdict": _verdict(gap, measure in LOWER_IS_BETTER),
                }
                rows.append(row)
    return table_of(rows, numeric)


def noise_scores(
    results: Results, data: str, encoders: str, methods: Sequence[str], noise: str, measure: str
) -> pd.DataFrame:
    """One row per method and epsilon, with the `mean` and the `min` and `max` of its interval."""
    rows = [
        {
            "model": method,
            "epsilon": epsilon,
            "mean": own.value,
            "min": own.value - own.margin,
            "max": own.value + own.margin,
        }
        for method, epsilon in product(methods, results.epsilons)
        if (own := results.scores(data, encoders, method, noise, epsilon).get(measure))
    ]
    return pd.DataFrame(rows, columns=["model", "epsilon", "mean", "min", "max"])


def differences(results: Results, data: str, encoders: str, first: str, second: str) -> dict[str, pd.Index]:
    """The posts that two methods answer differently with their first seeds, by who is right."""
    one, other = (results.first_seed(data, encoders, name) for name in (first, second))
    differ, keys = one["label"] != other["label"], one.index.astype(str)
    right, rival_right = one["label"] == one["true_label"], other["label"] == other["true_label"]
    return {
        f"only {first} is right": keys[differ & right],
        f"only {second} is right": keys[differ & rival_right],
        "both are wrong": keys[differ & ~right & ~rival_right],
    }
