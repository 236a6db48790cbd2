"""Figures by group: the shares of people's labels, the groups that stand out, and a model's accuracy."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtri, rel_entr

from ..data.dataset import Dataset
from ..data.labelling import codes_of
from ..evaluation.metrics import Floats
from ..evaluation.ppi import Integers, ratio
from ..evaluation.reliability import Answers
from ..words import CONSISTENCIES, LABELS, NONE
from .groups import Grouping
from .shares import ALL, FIGURES, SHARES, Shares

CHANCE = 0.05  # that any group is said to differ when none does


def counted_shares(dataset: Dataset, grouping: Grouping | None = None, weights: Floats | None = None) -> Shares:
    """The shares of the data's own labels. They are counts, so each of the FIGURES is the same number.

    A label is a share of the posts that have a post label. Inconsistent and opposite are shares of those that have
    a text label and an image label.
    """
    everyone = np.arange(len(dataset)), np.zeros(len(dataset), dtype=np.intp), [ALL]
    rows, groups, names = (grouping.rows, grouping.codes, grouping.names) if grouping else everyone
    shares: dict[str, Floats] = {}
    sizes: dict[str, Integers] = {}
    is_labelled = np.zeros(len(rows), dtype=bool)
    for column, classes in (("label", LABELS), ("consistency", CONSISTENCIES)):
        codes = codes_of(dataset.frame[column])[rows]
        known = codes != NONE
        is_labelled |= known
        cells = groups[known] * len(classes) + codes[known]
        sums = np.bincount(cells, None if weights is None else weights[rows[known]], len(names) * len(classes))
        totals = sums.reshape(len(names), len(classes)).astype(float)
        shares |= dict(zip(classes, ratio(totals, totals.sum(1, keepdims=True)).T, strict=True))
        sizes |= dict.fromkeys(classes, np.bincount(groups[known], minlength=len(names)))
    posts = np.bincount(groups[is_labelled], minlength=len(names))
    kept = (posts > 0) | (grouping is None)
    share, size = (np.stack([values[name][kept] for name in SHARES], axis=1).ravel() for values in (shares, sizes))
    index = pd.Index(names, name="group")[kept]
    columns = dict.fromkeys(FIGURES, share) | dict.fromkeys(("effective_size", "posts", "audited"), size)
    return Shares(
        pd.DataFrame({"posts": posts[kept], "audited": posts[kept]}, index),
        pd.DataFrame(columns, pd.MultiIndex.from_product([index, SHARES], names=["group", "share"])),
    )


@dataclass(frozen=True)
class Difference:
    """One share of one group, beside that of all posts."""

    group: str
    name: str
    share: float
    overall: float
    posts: int


def by_group(shares: Shares, column: str) -> Floats:
    """A column of `shares.table`, shape (groups, SHARES)."""
    return shares.table[column].to_numpy(dtype=float).reshape(-1, len(SHARES))


def weight_efficiency(grouping: Grouping, weights: Floats) -> pd.Series[float]:
    """By group, Kish's effective size over its size: near 0 when one post has almost all the weight."""
    own = weights[grouping.rows]
    total, squares = (np.bincount(grouping.codes, each, len(grouping.names)).astype(float) for each in (own, own**2))
    return pd.Series(ratio(total**2, squares * grouping.sizes), grouping.names)


def g_statistics(groups: Shares, overall: Shares, efficiency: pd.Series[float] | None = None) -> Floats:
    """How unlike a random draw from all posts each share of each group is, shape (groups, SHARES).

    G = 2 n KL(group's share || overall share) / (1 - n / N), which is chi-squared with one degree of freedom.
    """
    share, posts = by_group(groups, "predicted"), by_group(groups, "posts")
    everyones = by_group(overall, "predicted").clip(1e-12, 1 - 1e-12)
    divergence = rel_entr(share, everyones) + rel_entr((1 - share).clip(0), 1 - everyones)
    factor = 1 if efficiency is None else efficiency.reindex(groups.counts.index).to_numpy()[:, None]
    return ratio(2 * posts * factor * divergence, 1 - ratio(posts, by_group(overall, "posts")))


def largest_differences(groups: Shares, overall: Shares, statistics: Floats, count: int = 3) -> list[Difference]:
    """Each group's most telling share, for the groups that chance cannot explain (with Bonferroni's correction)."""
    if len(groups.counts) < 2:
        return []
    strongest, threshold = statistics.max(1), chdtri(1, CHANCE / statistics.size)
    share, posts, everyones = by_group(groups, "predicted"), by_group(groups, "posts"), by_group(overall, "predicted")
    found = []
    for row in np.argsort(-strongest, kind="stable")[:count]:
        if strongest[row] > threshold:
            best = statistics[row].argmax()
            group = str(groups.counts.index[row])
            found.append(Difference(group, SHARES[best], share[row, best], everyones[0, best], int(posts[row, best])))
    return found


def some_groups(shares: Shares, rows: np.ndarray | slice) -> Shares:
    """The groups at these positions."""
    cells = np.arange(len(shares.table)).reshape(-1, len(SHARES))[rows].ravel()
    return Shares(shares.counts.iloc[rows], shares.table.iloc[cells])


def flat_table(shares: Shares, by: str, is_counted: bool) -> pd.DataFrame:
    """For export: a row for each share of each group, with the posts that it rests on."""
    table = shares.table.reset_index().assign(by=by)
    table = table[table["posts"] > 0]
    if is_counted:
        return table[["by", "group", "share", "posts", "predicted"]].rename(columns={"predicted": "labelled"})
    return table[["by", "group", "share", "posts", "audited", *FIGURES]]


def accuracy_by_group(answers: Answers, grouping: Grouping, keys: pd.Index) -> pd.DataFrame:
    """By group, the scored posts, their accuracy and their mean doubt. `keys` are those of the grouped data set."""
    scored = answers.keys.get_indexer(keys[grouping.rows])
    rows, groups = scored[scored >= 0], grouping.codes[scored >= 0]
    posts, right, doubt = (
        np.bincount(groups, values, len(grouping.names)) for values in (None, ~answers.wrong[rows], answers.doubt[rows])
    )
    columns = {"posts": posts, "accuracy": right / posts.clip(1), "mean doubt": doubt / posts.clip(1)}
    return pd.DataFrame(columns, grouping.names)[posts > 0]
