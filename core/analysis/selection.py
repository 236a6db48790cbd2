"""One value for "these posts": filters on labels, on a model's answers and on the user's own columns.

A filter is written the same way in a link and after `--where`: `brand=Acme`, `likes>=100`, `date<2024-03`.
"""

import operator
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.dataset import Dataset
from ..data.labelling import codes_of
from ..data.own_columns import OwnColumn
from ..data.quantities import read_numbers
from ..errors import DubioError
from ..words import CONSISTENCIES, LABELS, NONE, RULES
from .groups import EMPTY, HASHTAG, OURS, group_posts

Mask = NDArray[np.bool_]

SIGNS: dict[str, Callable[[Any, Any], Any]] = {
    ">=": operator.ge,
    "<=": operator.le,
    "!=": operator.ne,
    "=": operator.eq,
    ">": operator.gt,
    "<": operator.lt,
}
LABEL_FIELDS = {"label": LABELS, "text_label": LABELS, "image_label": LABELS, "consistency": CONSISTENCIES}
ANSWER_FIELDS = {"answer": LABELS, "rule": RULES, "outcome": ("right", "wrong")}
RISK, PART = "risk", "part"
FIELDS = (*LABEL_FIELDS, *ANSWER_FIELDS, RISK, PART, HASHTAG)
_SIGN = "|".join(SIGNS)


@dataclass(frozen=True)
class Filter:
    """`column` is an own column or one of FIELDS. Where both have a name, dubio's has `dubio:` in front."""

    column: str
    sign: str
    value: str

    def __str__(self) -> str:
        return f"{self.column}{self.sign}{self.value}"

    @classmethod
    def parse(cls, text: str, columns: Iterable[str] = ()) -> Filter:
        """`columns` are the own columns, whose names may hold a sign themselves."""
        names = "".join(f"{re.escape(name)}|" for name in sorted(columns, key=len, reverse=True))
        if not (found := re.fullmatch(rf"(?s)\s*({names}.+?)\s*({_SIGN})(.*)", text)):
            raise DubioError(f"{text[:60]!r} is no filter. Write one as brand=Acme, likes>=100 or date<2024-03.")
        return cls(found[1], found[2], found[3].strip())

    def field(self, dataset: Dataset) -> str | None:
        """Which of FIELDS it is about, or None for an own column."""
        name = self.column.removeprefix(OURS)
        return name if name in FIELDS and not dataset.own.named(self.column) else None


@dataclass(frozen=True)
class Selection:
    """A post must pass every filter, except that several `=` on one column mean any of their values."""

    filters: tuple[Filter, ...] = ()

    @classmethod
    def parse(cls, texts: Iterable[str], dataset: Dataset) -> Selection:
        return cls(tuple(dict.fromkeys(Filter.parse(text, dataset.own) for text in texts)))

    def __bool__(self) -> bool:
        return bool(self.filters)

    def __str__(self) -> str:
        return ", ".join(self.texts())

    def texts(self) -> list[str]:
        return [str(each) for each in self.filters]

    def needs_answers(self, dataset: Dataset) -> bool:
        """Whether `mask` needs a model's answers: for themselves, or in place of labels that the data lacks."""
        fields = {each.field(dataset) for each in self.filters}
        return any(name in (*ANSWER_FIELDS, RISK) or is_predicted(dataset, name) for name in fields if name)

    def needs_parts(self, dataset: Dataset) -> bool:
        return any(each.field(dataset) == PART for each in self.filters)

    def mask(self, dataset: Dataset, answers: pd.DataFrame | None = None, parts: pd.Series[str] | None = None) -> Mask:
        """Which posts of `dataset` are selected.

        Args:
            answers: A run's table, with a row for each post.
            parts: Each post's part, from split files.
        """
        if answers is None and self.needs_answers(dataset):
            raise DubioError(f"The filter {self} needs a model's answers.")
        keep = np.ones(len(dataset), dtype=bool)
        alternatives: dict[str, Mask] = {}
        for each in self.filters:
            passes = _passes(each, dataset, answers, parts)
            if each.sign == "=":
                column = dataset.own.named(each.column) or OURS + each.column.removeprefix(OURS)
                alternatives[column] = passes | alternatives.get(column, False)
            else:
                keep &= passes
        for passes in alternatives.values():
            keep &= passes
        return keep

    def apply(
        self, dataset: Dataset, answers: pd.DataFrame | None = None, parts: pd.Series[str] | None = None
    ) -> Dataset:
        return dataset.where(self.mask(dataset, answers, parts)) if self else dataset


def is_predicted(dataset: Dataset, field: str) -> bool:
    """Whether a filter on `field` goes by predicted labels, because the file gives no post such a label."""
    if field not in LABEL_FIELDS or not dataset.has_content:
        return False
    return not (codes_of(dataset.original.frame[field]) != NONE).any()


def answered_codes(answers: pd.DataFrame, field: str) -> NDArray[np.int8]:
    """One of LABEL_FIELDS, as a model's answers give it."""
    if field != "consistency":
        return codes_of(answers[field])
    text, image = codes_of(answers["text_label"]), codes_of(answers["image_label"])
    return np.where((text != NONE) & (image != NONE), abs(text - image), NONE).astype(np.int8)


def _passes(test: Filter, dataset: Dataset, answers: pd.DataFrame | None, parts: pd.Series[str] | None) -> Mask:
    field = test.field(dataset)
    if field is None:
        return _distinct_that_pass(test, dataset.own[test.column])[dataset.own.codes(test.column)]
    if field == HASHTAG:
        has_tag = np.zeros(len(dataset), dtype=bool)
        has_tag[group_posts(dataset, OURS + HASHTAG).members("#" + test.value.lower().lstrip("#"))] = True
        return _equal_or_not(test, has_tag)
    if field == PART:
        if parts is None:
            raise DubioError(f"The filter {test} needs split files, and {dataset.name} has none.")
        return _equal_or_not(test, (parts.reindex(dataset.frame.index) == test.value).to_numpy(dtype=bool))
    if field in LABEL_FIELDS and not is_predicted(dataset, field):
        return _has_word(test, codes_of(dataset.frame[field]), LABEL_FIELDS[field])
    assert answers is not None
    if field == RISK:
        return _compared(test, answers["risk"].to_numpy())
    if field in LABEL_FIELDS:
        given = codes_of(dataset.frame[field])  # by the user, in a review
        return _has_word(test, np.where(given != NONE, given, answered_codes(answers, field)), LABEL_FIELDS[field])
    column = answers["rule" if field == "rule" else "label"]
    codes, words = codes_of(column), tuple(column.cat.categories)
    if field == "outcome":
        truth = codes_of(dataset.frame["label"] if words == LABELS and dataset.has_labels else answers["true_label"])
        codes = np.where((codes != NONE) & (truth != NONE), codes != truth, NONE).astype(np.int8)
    return _has_word(test, codes, ANSWER_FIELDS[field] if field == "outcome" else words)


def _equal_or_not(test: Filter, is_equal: Mask) -> Mask:
    if test.sign not in ("=", "!="):
        raise DubioError(f"{test.column!r} holds neither numbers nor dates, so its filter takes = or != only.")
    return is_equal if test.sign == "=" else ~is_equal


def _has_word(test: Filter, codes: NDArray[np.int8], words: tuple[str, ...]) -> Mask:
    word, known = test.value.lower(), [each.lower() for each in words]
    if word and word not in known:
        raise DubioError(f"The {test.column} cannot be {test.value[:40]!r}. It is one of {', '.join(words[:20])}.")
    return _equal_or_not(test, codes == (known.index(word) if word else NONE))


def _distinct_that_pass(test: Filter, column: OwnColumn) -> Mask:
    if column.kind == "category":
        wanted = ["", EMPTY] if test.value in ("", EMPTY) else [test.value]
        is_equal = column.distinct.isin(wanted)
        if not is_equal.any():
            is_equal = column.distinct.str.lower() == test.value.lower()
        return _equal_or_not(test, is_equal.to_numpy(dtype=bool))
    if not test.value:
        return _equal_or_not(test, np.isnan(column.values))
    return _compared(test, column.values) if column.kind == "number" else _compared_in_time(test, column.values)


def _compared(test: Filter, numbers: NDArray[np.float64]) -> Mask:
    (bound,) = read_numbers(pd.Series([test.value], dtype=str))
    if np.isnan(bound):
        raise DubioError(f"{test.column!r} holds numbers, and {test.value[:40]!r} is none.")
    if test.value.endswith("%") and test.column.removeprefix(OURS) == RISK and not (numbers > 1).any():
        bound /= 100
    return np.asarray(SIGNS[test.sign](numbers, bound))


def _compared_in_time(test: Filter, hours: NDArray[np.datetime64]) -> Mask:
    """A year, month or day stands for all of it: `date=2024-03` is March, and `date<=2024-03` includes it."""
    try:
        if not re.fullmatch(r"\d{4}(-\d\d(-\d\d([T ]\d\d(:00)?)?)?)?", test.value):
            raise ValueError(test.value)
        bound = np.datetime64(test.value.removesuffix(":00"))
    except ValueError as error:
        raise DubioError(
            f"{test.column!r} holds dates, and {test.value[:40]!r} is none. Write 2024, 2024-03 or 2024-03-31."
        ) from error
    return np.asarray(SIGNS[test.sign](hours.astype(bound.dtype), bound))
