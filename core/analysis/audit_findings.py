"""What else an audit tells: the model's accuracy, whether the draw can be trusted, and what more labels would give."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.audits import Audit
from ..data.labelling import codes_of
from ..errors import DubioError
from ..evaluation.ppi import Integers, binomial_interval, labels_to_halve
from ..words import LABELS, NONE
from .shares import ALL, SURPRISE, Shares, has_learned_audit, surprise

PICKED_BY_RISK = 0.25  # how far from the middle the audited posts' mean rank of risk lies when they were picked by it


@dataclass(frozen=True)
class Accuracy:
    """How often the model gave the audit's label, with a 95% interval."""

    right: int
    posts: int
    low: float
    high: float

    @property
    def share(self) -> float:
        return self.right / self.posts


def checked_accuracy(predictions: pd.DataFrame, audit: Audit) -> Accuracy | None:
    """On the audited posts that the model has not seen, if there are any."""
    rows = predictions.index.get_indexer(audit.labels.index)
    labels, answers = audit.labels[rows >= 0], predictions.iloc[rows[rows >= 0]]
    truth, answer = codes_of(labels["label"]), codes_of(answers["label"])
    counts = (truth != NONE) & (answer != NONE) & ~answers["seen"].to_numpy(dtype=bool)
    if not (posts := int(counts.sum())):
        return None
    right = int((truth == answer)[counts].sum())
    low, high = binomial_interval(np.array(right / posts), np.array(posts, dtype=float))
    return Accuracy(right, posts, float(low), float(high))


def more_labels(shares: Shares, group: object = ALL) -> int | None:
    """How many more of a group's posts to label, to halve its widest interval. None if there is none to halve."""
    rows = shares.table.loc[[(group, label) for label in LABELS]].dropna()
    if rows.empty or (rows["audited"] >= rows["posts"]).all():
        return None
    widest = rows.iloc[int(np.argmax(rows["high"] - rows["low"]))]
    return labels_to_halve(widest["estimate"], widest["effective_size"], int(widest["audited"]), int(widest["posts"]))


def _risk_ranks(predictions: pd.DataFrame, audit: Audit) -> tuple[np.ndarray, Integers]:
    """The answered posts' ranks of risk from 0 to 1, and the audited posts' positions among them."""
    risk = predictions["risk"].dropna()
    audited = risk.index.get_indexer(audit.labels.index)
    return risk.rank(pct=True).to_numpy(), audited[audited >= 0]


def require_random(predictions: pd.DataFrame, audit: Audit) -> None:
    """Refuse an audit that plainly holds the doubtful posts, or the sure ones."""
    if not len(audit) or has_learned_audit(predictions, audit):  # a model is sure of what it has learned
        return
    ranks, audited = _risk_ranks(predictions, audit)
    if abs(surprise(ranks, audited)) > 1.5 * SURPRISE and abs(ranks[audited].mean() - 0.5) > PICKED_BY_RISK:
        kind = "doubtful about" if ranks[audited].mean() > 0.5 else "sure of"
        raise DubioError(
            f"The audit's posts were not drawn at random: they are those that the model is {kind}. "
            "Shares from them would be wrong. Draw an audit with `dubio sample`."
        )


def _looks_picked(predictions: pd.DataFrame, audit: Audit) -> bool:
    answers = predictions.loc[predictions["label"].notna(), ["risk", "label"]]
    audited = answers.index.get_indexer(audit.labels.index)
    traits = [answers["risk"].to_numpy(), *(codes_of(answers["label"]) == code for code in range(len(LABELS)))]
    # The normal approximation needs a few dozen posts, and a trait that is not rare.
    common = [trait for trait in traits if len(audit) * trait.mean() >= 5]
    return any(abs(surprise(trait, audited[audited >= 0])) > SURPRISE for trait in common)


def cautions(predictions: pd.DataFrame, audit: Audit) -> list[str]:
    """What a reader must know about the audit before trusting its intervals."""
    if not len(audit):
        return []
    found = []
    if audit.skipped:
        found.append(
            f"The audit passed over {audit.skipped:,} of its posts. If those were the hard ones, the estimates lean "
            "towards the easy ones."
        )
    has_both = predictions[["text_label", "image_label"]].reindex(audit.labels.index).notna().all(axis=1)
    if 0 < (apart := audit.labels["consistency"][has_both].count()) < has_both.sum():
        found.append(
            f"Text and picture were labelled apart in only {apart:,} of {has_both.sum():,} audited posts. If that was "
            "done where they differ, the inconsistent and opposite shares are too high."
        )
    if has_learned_audit(predictions, audit):
        found.append(
            "The model has learned from the audit's posts, so the estimates rest on their labels alone, and the "
            "intervals are wider. The model that it was improved from gives narrower ones."
        )
    elif _looks_picked(predictions, audit):
        found.append(
            "The model answers the audited posts unlike the rest, by more than chance explains. "
            "If they were not drawn at random from these posts, the intervals do not hold."
        )
    return found
