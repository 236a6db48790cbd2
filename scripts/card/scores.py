"""The model card's scores on MVSA-Single."""

from dataclasses import replace
from functools import cache
from itertools import pairwise, product
from typing import Any

import numpy as np
import pandas as pd

from core import Post, Predictor
from core.data.labelling import codes_of
from core.data.noise import EPSILONS, Noise
from core.data.splits import duplicate_groups
from core.evaluation import intervals, metrics
from core.evaluation.runs import Run
from core.inference.catalog import DEFAULT
from core.reproduction.cells import spelled
from core.reproduction.results import NOISES
from core.reproduction.sets import PaperSet
from core.training.recipe import Recipe
from core.training.trainer import train
from core.words import LABELS, MODALITIES, SPOKEN
from core.workspace import shipped

NOISE_SEEDS = 2
CHANCES = (0, 0.05, 0.15, 1)


@cache
def trained(data: PaperSet, noise: bool = True) -> Predictor:
    return Predictor(train(data.posts, Recipe(changes={} if noise else {"noisy_copies": 0}), data.parts)[0])


def answered(data: PaperSet, predictor: Predictor, keys: pd.Index, posts: list[Post] | None = None) -> pd.DataFrame:
    table = predictor.table(posts or data.whole.posts(keys)).set_axis(keys).assign(seen=False)
    return Run.of(data.whole, table, {}).table


def summary(table: pd.DataFrame) -> dict[str, Any]:
    truth, label = codes_of(table["true_label"])[None], codes_of(table["label"])[None]
    risk, uncertainty, wrong = table["risk"].to_numpy()[None], table["uncertainty"].to_numpy()[None], truth != label
    accuracy, f1 = intervals.accuracy_and_f1(truth, label)
    draws = np.random.default_rng(0).integers(len(table), size=(200, len(table)))
    aurocs = [metrics.error_auroc(risk[0, rows], wrong[0, rows]) or 0.5 for rows in draws]
    scores = Run(table, {}).scores()
    return {
        "Posts": f"{len(table):,}",
        "Accuracy": spelled(accuracy),
        "Weighted F1": spelled(f1),
        "UCE of risk": spelled(intervals.calibration_error(risk, wrong)),
        "UCE of u": spelled(intervals.calibration_error(uncertainty, wrong)),
        "Error AUROC": f"{scores['error_auroc']:.2f} \u00b1 {intervals.Z * np.std(aurocs):.2f}",
        "Sets hold the truth": f"{100 * scores['coverage']:.1f}",
        "Set size": f"{scores['mean_set_size']:.2f}",
    }


def held_out(single: PaperSet, small: PaperSet) -> pd.DataFrame:
    rows = []
    for data, predictor in ((single, Predictor.load()), (small, trained(small))):
        groups, test = duplicate_groups(data.posts, data.prints), (data.parts == "test").to_numpy()
        table = answered(data, predictor, data.keys("test"))
        for scope, own in (("whole", table), ("no duplicates", table[~np.isin(groups[test], groups[~test])])):
            rows.append({"Test file": f"`{data.name}`, {scope}", **summary(own)})
    return pd.DataFrame(rows)


def folds() -> pd.DataFrame:
    """The run that Calibration opens on, which the step `folds` of scripts.build_assets makes."""
    return pd.DataFrame([summary(Run.load(shipped.out_of_fold_path(DEFAULT)).scored)])


def under_noise(small: PaperSet) -> pd.DataFrame:
    rows, keys = [], small.keys("test")
    for kind, epsilon in product(NOISES, EPSILONS[1:]):
        row = {"Noise": f"{kind}, {epsilon}"}
        for name, noise in (("trained with noise", True), ("clean", False)):
            damaged = [
                list(map(Noise(kind, epsilon, seed, True), small.posts.posts(keys))) for seed in range(NOISE_SEEDS)
            ]
            tables = [answered(small, trained(small, noise), keys, posts) for posts in damaged]
            wrong = np.array([table["label"] != table["true_label"] for table in tables])
            risk = np.array([table["risk"] for table in tables])
            row[f"Accuracy, {name}"] = spelled(intervals.mean_of(~wrong))
            row[f"UCE of risk, {name}"] = spelled(intervals.calibration_error(risk, wrong, pooled=True))
        rows.append(row)
    return pd.DataFrame(rows)


def alone(single: PaperSet) -> pd.DataFrame:
    """Each modality of the test posts on its own, against its own label."""
    rows, keys = [], single.keys("test")
    for modality in MODALITIES:
        posts = [
            replace(post, image=None) if modality == "text" else replace(post, text="")
            for post in single.posts.posts(keys)
        ]
        table = answered(single, Predictor.load(), keys, posts)
        table = table.assign(true_label=table[f"true_{modality}_label"])
        scores, recall = summary(table), (table["label"] == table["true_label"]).groupby(table["true_label"]).mean()
        rows.append(
            {
                "Alone": SPOKEN[modality],
                **{name: scores[name] for name in ("Accuracy", "UCE of risk", "Sets hold the truth")},
            }
            | {f"Recall, {label}": f"{100 * recall[label]:.0f}" for label in LABELS}
        )
    return pd.DataFrame(rows)


def conflicts(single: PaperSet) -> pd.DataFrame:
    """Unseen posts by their stated chance of being opposite. Opposite posts weigh as their share of MVSA-Single."""
    predictor, frame = Predictor.load(), single.whole.frame
    dropped = frame.index[frame["consistency"] == "opposite"]
    keys = single.keys("test").append(dropped)
    table = answered(single, predictor, keys[~predictor.model.has_seen(single.whole.posts(keys))])
    opposite = table["consistency"] == "opposite"
    weights = pd.Series(
        np.where(opposite, len(dropped) / opposite.sum(), len(single.posts) / (~opposite).sum()), table.index
    )
    kinds = {
        f"Stated chance {low:.0%} to {high:.0%}": table["opposite_chance"].between(low, high, "left")
        for low, high in pairwise(CHANCES)
    }
    kinds |= {"Rule `conflict`": table["rule"] == "conflict", "Truly opposite": opposite, "All": table["risk"].notna()}
    measures = {
        "Stated chance": table["opposite_chance"],
        "Truly opposite": opposite,
        "Mean risk": table["risk"],
        "Wrong or opposite": table["label"] != table["true_label"],
    }
    return pd.DataFrame(
        {"Posts": kind, "Count": rows.sum()}
        | {name: f"{100 * np.average(values[rows], weights=weights[rows]):.1f}" for name, values in measures.items()}
        | {"Lowest risk": f"{100 * table['risk'][rows].min():.1f}"}
        for kind, rows in kinds.items()
    )
