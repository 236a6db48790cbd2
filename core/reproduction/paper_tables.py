"""The paper's tables and claims as views of the results. Every cell is text, with figures in percent."""

from collections.abc import Sequence
from itertools import product

import pandas as pd

from ..data.noise import EPSILONS
from ..evaluation.intervals import Estimate
from ..words import LABELS
from . import published
from .results import CLEAN, MEASURES, NOISES, POST_LABELS, Results

REFERENCE = "ulf-huc"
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


def spelled(estimate: Estimate | None, sign: str = "") -> str:
    """An estimate in percent with its margin, such as "77.6 \u00b1 3.9". `sign` is "+" for a difference."""
    return "" if estimate is None else f"{100 * estimate.value:{sign}.1f} \u00b1 {100 * estimate.margin:.1f}"


def p_value(difference: Estimate) -> str:
    return "<0.001" if difference.p < 0.001 else f"{difference.p:.3f}"


def setups_of(results: Results, sets: Sequence[str] | None = None) -> list[tuple[str, str]]:
    """The setups that have results, each a set and a pair of encoders, in the paper's order."""
    names = [name for name in published.TITLES if sets is None or name in sets]
    return [(name, pair) for name in names for pair in sorted(results.names("encoders", set=name), reverse=True)]


def title(data: str, encoders: str) -> str:
    return f"{published.TITLES[data]}, encoders: {encoders}"


def methods_of(results: Results, data: str, encoders: str) -> list[str]:
    found = results.names("method", set=data, encoders=encoders)
    return sorted(found, key=lambda name: ORDER.index(name) if name in ORDER else len(ORDER))


def counts_table(counts: dict[str, dict[str, int]]) -> pd.DataFrame:
    """Table 1."""
    rows = []
    for name, own in counts.items():
        for source, numbers in (("here", [own[label] for label in LABELS]), ("published", published.COUNTS.get(name))):
            if numbers:
                cells = dict(zip([*LABELS, "total"], map(str, [*numbers, sum(numbers)]), strict=True))
                rows.append({"Data": published.TITLES[name], "Source": source, **cells})
    return pd.DataFrame(rows)


def method_table(results: Results, data: str, encoders: str, methods: Sequence[str] | None = None) -> pd.DataFrame:
    """Scores on clean posts beside the published ones, with a paired test of accuracy against the reference."""
    present = methods_of(results, data, encoders)
    reference = REFERENCE if REFERENCE in present else present[0]
    against, rows = results.scores(data, encoders, reference), []
    for method in [name for name in methods or present if name in present]:
        scores, paper = results.scores(data, encoders, method), published.SCORES.get(data, {}).get(method)
        gap = scores["accuracy"] - against["accuracy"] if scores and method != reference else None
        row = {
            "Method": method,
            **{title: spelled(scores.get(name)) for name, title in MEASURES.items()},
            "Published": "{:.1f} / {:.1f}".format(*paper) if paper else "",
            f"Against {reference}": spelled(gap, "+"),
            "p": p_value(gap) if gap else "",
            "Seeds": str(results.rows(data, encoders, method)["seed"].nunique()),
            "Caveat": results.caveat(data, encoders, method),
        }
        rows.append(row)
    return pd.DataFrame(rows)


def ablation_table(results: Results, data: str, encoders: str) -> pd.DataFrame:
    """Table 4, and the same with both heads on the post label."""
    parts = ABLATION | {name + POST_LABELS: f"{ABLATION[name]}, post labels" for name in ("huc", REFERENCE)}
    table = method_table(results, data, encoders, list(parts))
    if len(table):
        table.insert(0, "Parts", table["Method"].map(parts))
    return table.drop(columns="Caveat", errors="ignore")


def noise_table(results: Results, data: str, encoders: str) -> pd.DataFrame:
    """Table 5, with EUC and AvUC as in Figures 4 and 5."""
    rows = []
    for noise, method in product(NOISES, ("ulf", "euc", "avuc", REFERENCE)):
        scores = [results.scores(data, encoders, method, noise, epsilon).get("uce") for epsilon in EPSILONS]
        paper = published.UCE.get((data, noise), {}).get(method, ())
        if scores[-1]:
            cells = {f"\u03b5 = {epsilon}": spelled(score) for epsilon, score in zip(EPSILONS, scores, strict=True)}
            rows.append({"Noise": noise, "Method": method, **cells, "Published": " / ".join(f"{x:.1f}" for x in paper)})
    return pd.DataFrame(rows)


def _verdict(gap: Estimate, lower_is_better: bool) -> str:
    if gap.p >= 0.05:
        return "unclear"
    is_better = gap.value < 0 if lower_is_better else gap.value > 0
    return "holds" if is_better else "contradicted"


def claims_table(results: Results, data: str, encoders: str) -> pd.DataFrame:
    """A claim holds, or is contradicted, where the paired test has p < 0.05. UCE is tested under noise too."""
    rows = []
    for claim, measure, method, rival in CLAIMS:
        conditions = [CLEAN, *product(NOISES, EPSILONS[1:])] if measure == "uce" else [CLEAN]
        for noise, epsilon in conditions:
            ours, theirs = (results.scores(data, encoders, name, noise, epsilon) for name in (method, rival))
            if ours and theirs:
                gap = ours[measure] - theirs[measure]
                row = {
                    "Claim": claim,
                    "Posts": f"{noise} {epsilon}" if epsilon else "clean",
                    "Difference": spelled(gap, "+"),
                    "p": p_value(gap),
                    "Verdict": _verdict(gap, lower_is_better=measure == "uce"),
                }
                rows.append(row)
    return pd.DataFrame(rows)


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
