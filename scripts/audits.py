"""Fill the table of docs/shares.md: simulate audits, and count how often their intervals hold the truth.

DATA is a folder with public/rated-sentences.csv. MVSA's figures come from the default model's shipped held-out run.
The exit status is 1 if some kind of interval holds the truth too seldom, or the model narrows them too little.
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from core.analysis.shares import shares_of
from core.data.audits import Audit
from core.data.reading import read_posts
from core.evaluation.evaluate import Evaluation
from core.inference.catalog import DEFAULT
from core.words import LABELS
from core.workspace.shipped import held_out_run
from scripts.doc_tables import fill

AUDITS, AUDIT_SIZE = 200, 200
LEAST_COVERAGE, LEAST_NARROWING = 0.93, 0.2
SOURCES = {"films": ("Film reviews", 1_200), "products": ("Product reviews", 800)}  # a title, and how many to answer
LARGE = 10_000  # each set is also repeated to this size, at which an audit is no large part of it
GROUP_ENDS = (0.01, 0.05, 0.2, 0.5)  # groups of 1%, 4%, 15%, 30% and 50% of the posts
SMALL_GROUP, RARE_LABEL = 0.05, 0.15


def labelled_sets(data: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each set's scored run, in the order by which it is cut into groups. Seen posts are left out."""
    path = data / "public" / "rated-sentences.csv"
    everything, sources = read_posts(path), pd.read_csv(path)["source"].to_numpy()
    for source, (title, size) in SOURCES.items():
        dataset = everything.where(sources == source).labelled()
        dataset = dataset.where(np.random.default_rng(0).permutation(len(dataset)) < size)
        table = Evaluation(DEFAULT).run(dataset).scored
        if len(table) < 2 * AUDIT_SIZE:
            print(f"{title} are left out: the model has seen all but {len(table)} of {size}.", file=sys.stderr)
        else:
            yield title, table.loc[dataset.frame["text"][table.index].str.len().sort_values(kind="stable").index]
    yield "MVSA-Single, test part", held_out_run(DEFAULT).scored.sort_values("image_uncertainty", kind="stable")


def true_shares(table: pd.DataFrame, groups: pd.Series, weights: pd.Series) -> pd.Series[float]:
    """By group and share, from every post's label."""
    has = pd.DataFrame({label: table["true_label"] == label for label in LABELS})
    if table["consistency"].notna().all():
        has = has.assign(**{name: table["consistency"] == name for name in ("inconsistent", "opposite")})
    shares = has.mul(weights, axis=0).groupby(groups).sum().div(weights.groupby(groups).sum(), axis=0)
    return pd.Series(shares.stack()).rename_axis(["group", "share"])


def simulate(table: pd.DataFrame, audits: int = AUDITS, seed: int = 0) -> pd.DataFrame:
    """One row for each interval of each audit, with its `view`, the `truth`, and whether it was `held`."""
    table, generator = table.reset_index(drop=True), np.random.default_rng(seed)
    labels = table[["true_label", "consistency"]].rename(columns={"true_label": "label"})
    whole, equal = pd.Series("all", table.index), pd.Series(1.0, table.index)
    groups = pd.Series(np.searchsorted(GROUP_ENDS, np.arange(len(table)) / len(table), side="right"))
    likes = pd.Series(generator.lognormal(0, 1.5, len(table)))
    views = {
        "all": (whole, equal, True),
        "labels alone": (whole, equal, False),
        "groups": (groups, equal, True),
        "weighted": (whole, likes, True),
    }
    samples = [Audit(labels.iloc[generator.choice(len(table), AUDIT_SIZE, replace=False)]) for _ in range(audits)]
    results = []
    for view, (grouping, weights, use_model) in views.items():
        found = pd.concat(shares_of(table, audit, grouping, weights, use_model).table for audit in samples)
        found = found.join(true_shares(table, grouping, weights).rename("truth")).dropna()
        results.append(found.assign(view=view, part=found["posts"] / len(table)).reset_index())
    rows = pd.concat(results)
    held = rows["truth"].between(rows["low"] - 1e-9, rows["high"] + 1e-9)
    return rows.assign(held=held, width=rows["high"] - rows["low"])


def coverages(rows: pd.DataFrame) -> dict[str, pd.Series[float]]:
    """For each kind of interval, how often each one of that kind held the truth."""
    in_groups = rows["view"] == "groups"
    kinds = {
        "All posts": rows["view"] == "all",
        "Large groups": in_groups & (rows["part"] > SMALL_GROUP),
        "Small groups": in_groups & (rows["part"] <= SMALL_GROUP),
        "Rare labels": rows["view"].isin(["all", "groups"]) & rows["truth"].between(1e-9, RARE_LABEL),
        "Weighted": rows["view"] == "weighted",
    }
    return {kind: rows[chosen].groupby(["view", "group", "share"])["held"].mean() for kind, chosen in kinds.items()}


def narrowing(rows: pd.DataFrame) -> float:
    """By how much the model shortens the intervals of the three labels' shares of all posts."""
    widths = rows[rows["share"].isin(LABELS)].groupby("view")["width"].mean()
    return float(1 - widths["all"] / widths["labels alone"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    lines, passes = [], True
    for title, table in labelled_sets(parser.parse_args().data):
        for copies in (1, -(-LARGE // len(table))):
            rows = simulate(table.iloc[np.arange(len(table)).repeat(copies)])
            held = {kind: each for kind, each in coverages(rows).items() if len(each)}
            passes &= min(each.mean() for each in held.values()) >= LEAST_COVERAGE
            passes &= narrowing(rows) >= LEAST_NARROWING
            lines.append(
                {"Posts": f"{title}, {len(table):,}" if copies == 1 else f"the same, {copies} times over"}
                | {kind: f"{each.mean():.1%} ({each.min():.1%})" for kind, each in held.items()}
                | {"Narrower by": f"{narrowing(rows):.0%}"}
            )
    print(pd.DataFrame(lines).to_string(index=False))
    fill("shares.md", "simulation", pd.DataFrame(lines))
    return 0 if passes else 1


if __name__ == "__main__":
    sys.exit(main())
