"""The table of shares that pages, `dubio report` and the report's file all show."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.audits import Audit
from ..data.labelling import codes_of
from ..evaluation.metrics import Floats
from ..evaluation.ppi import Integers, Population, estimate_shares, tuned_power
from ..inference.prediction import EVIDENCE, PROBABILITIES
from ..words import CONSISTENCIES, LABELS, MODALITIES, NONE

SHARES = (*LABELS, "inconsistent", "opposite")
FIGURES = ("predicted", "estimate", "low", "high")
ALL = "all"
SURPRISE = 4.0  # standard errors by which an audit must differ from all posts before chance is ruled out


@dataclass(frozen=True, eq=False)
class Shares:
    """
    Attributes:
        counts: By group: `posts` that the model answered, and how many of them were `audited`.
        table: By group and name in SHARES: the FIGURES, which but for `predicted` are NaN with nothing to estimate
            from; the `posts` and `audited` posts that this share rests on; and its `effective_size`. Inconsistent and
            opposite are shares of the posts that have both a text and a picture.
    """

    counts: pd.DataFrame
    table: pd.DataFrame

    def to_dict(self) -> dict[str, dict[str, Any]]:
        """Each group as `dubio report --json` prints it."""
        figures = self.table[list(FIGURES)].to_numpy().reshape(len(self.counts), len(SHARES), len(FIGURES))
        rows = np.where(np.isnan(figures), None, figures).tolist()  # type: ignore[call-overload]
        return {
            str(group): {
                "posts": int(posts),
                "audited": int(audited),
                "shares": {name: dict(zip(FIGURES, row, strict=True)) for name, row in zip(SHARES, own, strict=True)},
            }
            for (group, posts, audited), own in zip(self.counts.itertuples(), rows, strict=True)
        }


@dataclass(frozen=True, eq=False)
class _Question:
    """What the model says to one question, such as "which label?". `predicted` is NONE where it does not apply."""

    classes: tuple[str, ...]
    audit_column: str
    predicted: Integers
    probabilities: Floats


def _modality_probabilities(predictions: pd.DataFrame, modality: str) -> Floats:
    """The calibrated 1 - risk for the modality's label. The other two labels divide the risk by their evidence."""
    is_label = codes_of(predictions[f"{modality}_label"])[:, None] == np.arange(len(LABELS))
    others = np.where(is_label, 0, predictions[EVIDENCE[modality]].to_numpy() + 1)  # type: ignore[index]
    risk = predictions[[f"{modality}_risk"]].to_numpy()
    return np.where(is_label, 1 - risk, risk * others / others.sum(1, keepdims=True))


def _questions(predictions: pd.DataFrame) -> tuple[_Question, _Question]:
    text, image = (codes_of(predictions[f"{modality}_label"]) for modality in MODALITIES)
    has_both = (text != NONE) & (image != NONE)
    pairs = np.zeros((len(predictions), len(CONSISTENCIES)))
    if has_both.any():
        of_text, of_image = (_modality_probabilities(predictions, modality) for modality in MODALITIES)
        for text_code, image_code in np.ndindex(len(LABELS), len(LABELS)):
            pairs[:, abs(text_code - image_code)] += of_text[:, text_code] * of_image[:, image_code]
    return (
        _Question(LABELS, "label", codes_of(predictions["label"]), predictions[PROBABILITIES].to_numpy()),
        _Question(CONSISTENCIES, "consistency", np.where(has_both, abs(text - image), NONE), pairs),
    )


def surprise(values: Floats | NDArray[np.bool_], audited: Integers) -> float:
    """By how many standard errors of a random draw the audited posts' mean lies above that of all posts."""
    posts, drawn = len(values), len(audited)
    if not 0 < drawn < posts or (variance := float(values.var(ddof=1))) == 0:
        return 0.0
    return float((values[audited].mean() - values.mean()) / np.sqrt(variance * (1 / drawn - 1 / posts)))


def has_learned_audit(predictions: pd.DataFrame, audit: Audit) -> bool:
    """Whether the model was trained on the audit. It then does better on those posts than on the rest."""
    audited = predictions.index.get_indexer(audit.labels.index)
    return surprise(predictions["seen"].to_numpy(dtype=bool), audited[audited >= 0]) > SURPRISE


def _memberships(keys: pd.Index, groups: "pd.Series | None") -> tuple[Integers, Integers, pd.Index]:
    """For each pair of a post and its group: the post's position, and the group's code. Then the groups' names."""
    if groups is None:
        return np.arange(len(keys)), np.zeros(len(keys), dtype=np.intp), pd.Index([ALL])
    groups = groups.astype("category")
    posts = np.arange(len(keys)) if groups.index.equals(keys) else keys.get_indexer(groups.index)
    codes = groups.cat.codes.to_numpy().astype(np.intp)
    is_member = (posts >= 0) & (codes >= 0)
    return posts[is_member], codes[is_member], groups.cat.categories


def shares_of(
    predictions: pd.DataFrame,
    audit: Audit | None = None,
    groups: "pd.Series | None" = None,
    weights: "pd.Series | None" = None,
    use_model: bool = True,
) -> Shares:
    """The model's shares, and the audit's correction of them. Groups without an answered post are left out.

    Args:
        predictions: A run's table, or some of its rows. They must not have been chosen by the audit's labels.
        groups: Each post's group, by key. A key may repeat, as for hashtags. By default there is one group, ALL.
        weights: What each post counts for, by key. A post without a weight counts for nothing.
        use_model: Whether the estimates draw on the model, or on the audit's labels alone.
    """
    keys = predictions.index
    posts, codes, names = _memberships(keys, groups)
    post_weights = np.ones(len(keys)) if weights is None else weights.reindex(keys).fillna(0).to_numpy(dtype=float)
    audit_row = np.full(len(keys), NONE)
    if audit is not None:
        positions = keys.get_indexer(audit.labels.index)
        audit_row[positions[positions >= 0]] = np.flatnonzero(positions >= 0)
        use_model = use_model and not has_learned_audit(predictions, audit)

    tables, counts = {}, {}
    for question in _questions(predictions):
        applies = question.predicted != NONE
        truth, is_audited = np.full(len(keys), NONE), applies & (audit_row != NONE)
        if audit is not None:
            truth[is_audited] = codes_of(audit.labels[question.audit_column])[audit_row[is_audited]]
        if question.audit_column == "consistency":  # a missing one was not asked for; a missing label is `opposite`
            is_audited &= truth != NONE
        classes = np.arange(len(question.classes))
        labelled = np.flatnonzero(truth != NONE)
        power = tuned_power(np.eye(len(classes))[truth[labelled]], question.probabilities[labelled]) if use_model else 0

        rows, row_groups = posts[applies[posts]], codes[applies[posts]]
        population = Population(question.probabilities[rows], post_weights[rows], row_groups, len(names))
        audited = np.flatnonzero(is_audited[rows])
        found = estimate_shares(population, audited, (truth[rows[audited], None] == classes).astype(float), power)
        cells = np.bincount(row_groups * len(classes) + question.predicted[rows], population.weights, len(names) * 3)
        predicted = cells.reshape(len(names), len(classes))
        predicted = predicted / predicted.sum(1, keepdims=True).clip(1e-300)
        group_posts = np.bincount(row_groups, minlength=len(names))
        counts = counts or {"posts": group_posts, "audited": np.bincount(row_groups[audited], minlength=len(names))}
        for code, name in enumerate(question.classes):
            tables[name] = {
                "predicted": predicted[:, code],
                "estimate": found.share[:, code],
                "low": found.low[:, code],
                "high": found.high[:, code],
                "posts": group_posts,
                "audited": found.labelled,
                "effective_size": found.effective_size[:, code],
            }

    kept = counts["posts"] > 0 if groups is not None else np.array([True])
    columns = {
        column: np.stack([tables[name][column][kept] for name in SHARES], axis=1).ravel()
        for column in tables[SHARES[0]]
    }
    index = pd.MultiIndex.from_product([names[kept], SHARES], names=["group", "share"])
    return Shares(pd.DataFrame(counts, index=names.rename("group"))[kept], pd.DataFrame(columns, index=index))
