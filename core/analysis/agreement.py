"""How far annotators agree, how each one leans, and what the voting rule changes."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.dataset import Dataset
from ..data.labelling import VOTING_RULES, Codes, vote_counts
from ..words import LABELS, NONE
from .polarity import Polarity

TARGETS = ("text", "picture", "post")  # the last axis of a data set's votes
PATTERNS = ("unanimous", "majority", "no majority", "one vote")
UNANIMOUS, MAJORITY, NO_MAJORITY, ONE_VOTE = range(len(PATTERNS))


def _compared(counts: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64]]:
    """For the posts with two votes or more: their counts, their votes cast, and the share of vote pairs that agree."""
    counts = counts[counts.sum(1) >= 2]
    cast = counts.sum(1)
    return counts, cast, (counts * (counts - 1)).sum(1) / (cast * (cast - 1))


def fleiss_kappa(counts: NDArray[np.int64]) -> float | None:
    """From votes per post and label. With gaps, each post's agreement is taken over the votes that it has."""
    counts, cast, agreeing = _compared(counts)
    if np.count_nonzero(counts.sum(0)) < 2:
        return None
    chance = np.square((counts / cast[:, None]).mean(0)).sum()
    return float((agreeing.mean() - chance) / (1 - chance))


def krippendorff_alpha(counts: NDArray[np.int64]) -> float | None:
    """The nominal alpha: 1 - observed disagreement / expected disagreement."""
    counts, cast, agreeing = _compared(counts)
    totals, votes = counts.sum(0), cast.sum()
    if np.count_nonzero(totals) < 2:
        return None
    observed = (cast * (1 - agreeing)).sum() / votes
    expected = (votes**2 - np.square(totals).sum()) / (votes * (votes - 1))
    return float(1 - observed / expected)


def voted_targets(dataset: Dataset) -> dict[str, Codes]:
    """The votes (posts, annotators) on each of TARGETS that has any."""
    return {name: dataset.votes[:, :, i] for i, name in enumerate(TARGETS) if (dataset.votes[:, :, i] != NONE).any()}


def vote_patterns(votes: Codes) -> NDArray[np.int64]:
    """Each post's position in PATTERNS, or NONE if it has no vote."""
    counts = vote_counts(votes)
    cast, most = counts.sum(1), counts.max(1)
    conditions = [cast == 0, cast == 1, most == cast, 2 * most > cast]
    return np.select(conditions, [NONE, ONE_VOTE, UNANIMOUS, MAJORITY], default=NO_MAJORITY)


def annotator_bias(votes: Codes, names: tuple[str, ...]) -> pd.DataFrame:
    """Per annotator: votes cast, the share of each label, and the lean.

    The lean is the mean of own vote minus the others' mean vote on the same post, counting negative as -1 and
    positive as +1, so it is fair when annotators saw different posts.
    """
    cast = votes != NONE
    scores = np.where(cast, votes - 1, 0)
    others = cast.sum(1, keepdims=True) - cast
    compared = cast & (others > 0)
    mean_of_others = (scores.sum(1, keepdims=True) - scores) / others.clip(1)
    gaps = np.where(compared, scores - mean_of_others, 0)
    shares = vote_counts(votes.T) / cast.sum(0).clip(1)[:, None]
    lean = gaps.sum(0) / np.where(compared.any(0), compared.sum(0), np.nan)
    return pd.DataFrame(
        {"annotator": names, "votes": cast.sum(0), **dict(zip(LABELS, shares.T, strict=True)), "lean": lean}
    )


def under_each_rule(dataset: Dataset) -> pd.DataFrame:
    """The headline counts under each voting rule."""
    results = {rule: Polarity.of(dataset.revoted(rule)) for rule in VOTING_RULES}
    return pd.DataFrame(
        {
            "voting rule": rule,
            "kept": result.kept,
            "undecided": result.dropped["no_majority"],
            "opposite": result.dropped["opposite"],
            **result.labels,
            "inconsistent": result.inconsistent_share,
            "a label needs": VOTING_RULES[rule],
        }
        for rule, result in results.items()
    )
