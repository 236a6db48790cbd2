"""The table of shares that pages, `dubio report` and the report's file all show."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.audits import Audit
from ..data.labelling import codes_of
from ..evaluation.metrics import Floats
from ..evaluation.ppi import Integers, Population, estimate_shares, ratio, tuned_power
from ..inference.prediction import EVIDENCE, PROBABILITIES
from ..words import CONSISTENCIES, LABELS, MODALITIES, NONE, Modality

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
    """What the model and the audit say to one question, such as "which label?". Each array has a row for each post.

    `predicted` is NONE where the question does not apply, and `truth` where the audit gives no answer.
    """

    classes: tuple[str, ...]
    predicted: Integers
    probabilities: Floats
    truth: Integers
    is_audited: NDArray[np.bool_]


def _modality_probabilities(predictions: pd.DataFrame, modality: Modality) -> Floats:
    """The calibrated 1 - risk for the modality's label. The other two labels divide the risk by their evidence."""
    is_label = codes_of(predictions[f"{modality}_label"]) == np.arange(len(LABELS))[:, None]
    others = (np.stack([predictions[name].to_numpy() for name in EVIDENCE[modality]]) + 1) * ~is_label
    risk = predictions[f"{modality}_risk"].to_numpy()
    by_label = np.where(is_label, 1 - risk, others * (risk / others.sum(0)))  # quicker than with the posts first
    return np.asarray(by_label.T)


def _consistency_probabilities(predictions: pd.DataFrame) -> Floats:
    """As if the two heads erred independently. The audit corrects for that, as for any other fault."""
    of_text, of_image = (_modality_probabilities(predictions, modality) for modality in MODALITIES)
    probabilities = np.zeros((len(predictions), len(CONSISTENCIES)), order="F")
    for text, image in np.ndindex(len(LABELS), len(LABELS)):
        probabilities[:, abs(text - image)] += of_text[:, text] * of_image[:, image]
    return probabilities


def _questions(predictions: pd.DataFrame, audit: Audit) -> tuple[_Question, _Question]:
    """An audited post without a post label proved to be opposite. One without a consistency was not asked for it."""
    rows = _audit_rows(predictions.index, audit)
    label, consistency = (np.append(codes_of(audit.labels[name]), NONE)[rows] for name in ("label", "consistency"))
    text, image = (codes_of(predictions[f"{modality}_label"]) for modality in MODALITIES)
    predicted = np.where((text != NONE) & (image != NONE), abs(text - image), NONE)
    return (
        _Question(LABELS, codes_of(predictions["label"]), predictions[PROBABILITIES].to_numpy(), label, rows != NONE),
        _Question(CONSISTENCIES, predicted, _consistency_probabilities(predictions), consistency, consistency != NONE),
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


@dataclass(frozen=True, eq=False)
class Members:
    """For each pair of a post and its group, their positions in `weights` and in `names`."""

    posts: Integers
    groups: Integers
    weights: Floats
    names: pd.Index

    @classmethod
    def of(cls, keys: pd.Index, groups: pd.Series | None, weights: pd.Series | None) -> Members:
        weighed = np.ones(len(keys)) if weights is None else weights.reindex(keys).fillna(0).to_numpy(dtype=float)
        if groups is None:
            return cls(np.arange(len(keys)), np.zeros(len(keys), dtype=np.intp), weighed, pd.Index([ALL]))
        groups = groups.astype("category")
        posts = np.arange(len(keys)) if groups.index.equals(keys) else keys.get_indexer(groups.index)
        codes = groups.cat.codes.to_numpy().astype(np.intp)
        is_member = (posts >= 0) & (codes >= 0)
        return cls(posts[is_member], codes[is_member], weighed, groups.cat.categories)


def _audit_rows(keys: pd.Index, audit: Audit) -> Integers:
    """Each post's row in the audit's labels, or NONE."""
    rows, positions = np.full(len(keys), NONE), keys.get_indexer(audit.labels.index)
    rows[positions[positions >= 0]] = np.flatnonzero(positions >= 0)
    return rows


def _answer(question: _Question, members: Members, use_model: bool) -> dict[str, dict[str, NDArray[Any]]]:
    """The columns of `Shares.table` for each of the question's classes, with an entry for every group."""
    classes, count = np.arange(len(question.classes)), len(members.names)
    applies = question.predicted != NONE
    labelled = np.flatnonzero(applies & (question.truth != NONE) & use_model)
    power = tuned_power(np.eye(len(classes))[question.truth[labelled]], question.probabilities[labelled])

    kept = applies[members.posts]
    posts, groups = members.posts[kept], members.groups[kept]
    population = Population(question.probabilities[posts], members.weights[posts], groups, count)
    audited = np.flatnonzero(question.is_audited[posts])
    found = estimate_shares(population, audited, (question.truth[posts[audited], None] == classes).astype(float), power)

    cells = np.bincount(groups * len(classes) + question.predicted[posts], population.weights, count * len(classes))
    predicted = cells.reshape(count, len(classes)).astype(float)
    predicted = ratio(predicted, predicted.sum(1, keepdims=True))
    sizes = {"posts": np.bincount(groups, minlength=count), "audited": np.bincount(groups[audited], minlength=count)}
    figures = dict(zip(FIGURES, (predicted, found.share, found.low, found.high), strict=True))
    figures["effective_size"] = found.effective_size
    return {
        name: {figure: values[:, code] for figure, values in figures.items()} | sizes
        for code, name in enumerate(question.classes)
    }


@dataclass(frozen=True, eq=False)
class Tally:
    """What the model and the audit say of each post. It is made once, and then gives the shares of any groups."""

    questions: tuple[_Question, _Question]
    use_model: bool

    @classmethod
    def of(cls, predictions: pd.DataFrame, audit: Audit | None = None, use_model: bool = True) -> Tally:
        audit = audit or Audit.empty()
        return cls(_questions(predictions, audit), use_model and not has_learned_audit(predictions, audit))

    def shares(self, members: Members, keep_empty: bool = False) -> Shares:
        by_share: dict[str, dict[str, NDArray[Any]]] = {}
        for question in self.questions:
            by_share |= _answer(question, members, self.use_model)
        first = by_share[SHARES[0]]
        kept = (first["posts"] > 0) | keep_empty
        names = members.names[kept].rename("group")
        counts = pd.DataFrame({column: first[column][kept] for column in ("posts", "audited")}, index=names)
        table = {
            column: np.stack([by_share[name][column][kept] for name in SHARES], axis=1).ravel() for column in first
        }
        return Shares(
            counts, pd.DataFrame(table, pd.MultiIndex.from_product([names, SHARES], names=["group", "share"]))
        )


def shares_of(
    predictions: pd.DataFrame,
    audit: Audit | None = None,
    groups: pd.Series | None = None,
    weights: pd.Series | None = None,
    use_model: bool = True,
) -> Shares:
    """The model's shares, and the audit's correction of them. Groups without an answered post are left out.

    Args:
        predictions: A run's table, or some of its rows. They must not have been chosen by the audit's labels.
        groups: Each post's group, by key. A key may repeat, as for hashtags. By default there is one group, ALL.
        weights: What each post counts for, by key. A post without a weight counts for nothing.
        use_model: Whether the estimates draw on the model, or on the audit's labels alone.
    """
    return Tally.of(predictions, audit, use_model).shares(
        Members.of(predictions.index, groups, weights), groups is None
    )
