"""Posts in groups: by a category, by ranges of a number, by periods of time, by hashtag or by topic."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.dataset import Dataset
from ..data.quantities import Hours
from ..errors import DubioError
from ..inference.catalog import DEFAULT, ModelName
from ..progress import Progress, silent
from .hashtags import hashtag_uses

HASHTAG, TOPIC = "hashtag", "topic"
OURS = "dubio:"  # in front of one of dubio's names, it tells it from an own column of the same name
EMPTY, NO_NUMBER, NO_DATE, NO_HASHTAG = "(empty)", "(no number)", "(no date)", "(no hashtag)"
PERIODS = ("hour", "day", "week", "month", "quarter", "year")
_HOURS_IN = dict(zip(PERIODS, (1, 24, 168, 730, 2_191, 8_766), strict=True))
FEWEST_PERIODS, MOST_PERIODS, FEWEST_POSTS = 4, 40, 10  # when the period is left to dubio
MOST_PLAIN_NUMBERS = 12  # a number with no more values than this, such as a rating, is grouped by value
RANGES = 5


@dataclass(frozen=True, eq=False)
class Grouping:
    """Which posts are in which groups. A post is in one group, or in one for each of its hashtags.

    Attributes:
        kind: category, number, date, hashtag or topic.
        names: In their own order for numbers and dates, and otherwise the largest group first.
        rows: For each membership, the post's position in the data set.
        codes: For each membership, the group's position in `names`.
        starts: For dates, when each group's period begins; NaT for the posts without a date.
    """

    by: str
    kind: str
    names: list[str]
    rows: NDArray[np.intp]
    codes: NDArray[np.intp]
    starts: Hours | None = None

    @property
    def sizes(self) -> NDArray[np.intp]:
        return np.bincount(self.codes, minlength=len(self.names))

    def members(self, name: str) -> NDArray[np.intp]:
        """The positions of a group's posts. There are none for a name that no group has."""
        return self.rows[self.codes == self.names.index(name)] if name in self.names else self.rows[:0]

    def series(self, keys: pd.Index) -> pd.Series[str]:
        """Each post's group as a categorical, by the data set's `keys`. A key repeats for each further hashtag."""
        index = keys if np.array_equal(self.rows, np.arange(len(keys))) else keys[self.rows]
        return pd.Series(pd.Categorical.from_codes(self.codes, pd.Index(self.names)), index, name=self.by)

    def where(self, mask: NDArray[np.bool_]) -> Grouping:
        """The grouping of `dataset.where(mask)`, with the same ranges, periods or topics."""
        if mask.all():
            return self
        kept = mask[self.rows]
        return replace(self, rows=(np.cumsum(mask) - 1)[self.rows[kept]], codes=self.codes[kept]).tidied()

    def tidied(self) -> Grouping:
        """Without empty groups, and with the largest first unless they have an order of their own."""
        sizes = self.sizes
        order = np.flatnonzero(sizes)
        if self.kind not in ("number", "date"):
            order = order[np.argsort(-sizes[order], kind="stable")]
        place = np.zeros(len(sizes), dtype=np.intp)
        place[order] = np.arange(len(order))
        starts = None if self.starts is None else self.starts[order]
        return replace(self, names=[self.names[i] for i in order.tolist()], codes=place[self.codes], starts=starts)


def our_name(dataset: Dataset, name: str) -> str:
    """How to ask for dubio's `name`. The plain name means the user's own column, if there is one."""
    return OURS + name if dataset.own.named(name) else name


def ways_to_group(dataset: Dataset) -> list[str]:
    found = [our_name(dataset, HASHTAG), our_name(dataset, TOPIC)] if dataset.has_content else []
    return [*dataset.own, *found]


def is_by_topic(dataset: Dataset, by: str) -> bool:
    """Topics need a model's features, so they can take minutes."""
    return not dataset.own.named(by) and by.removeprefix(OURS) == TOPIC


def group_posts(
    dataset: Dataset, by: str, period: str | None = None, model: ModelName = DEFAULT, progress: Progress = silent
) -> Grouping:
    """Group by an own column, by hashtag or by topic.

    Args:
        period: For dates. By default, one that suits their span.
        model: Whose text features the topics are found in.
    """
    if is_by_topic(dataset, by):
        from .topics import find_topics  # imports torch

        names, groups = find_topics(dataset, model, progress)
        return Grouping(by, TOPIC, names, np.arange(len(dataset)), groups).tidied()
    if not dataset.own.named(by) and by.removeprefix(OURS) == HASHTAG:
        return _by_hashtag(dataset, by)
    column, codes = dataset.own[by], dataset.own.codes(by)
    starts = None
    if column.kind == "date":
        period = period or fitting_period(column.values[codes])
        names, groups, starts = _periods(column.values, period)
    elif column.kind == "number":
        names, groups = _ranges(column.values, np.bincount(column.codes))
    else:
        groups, distinct = pd.factorize(column.distinct.replace("", EMPTY))
        names = distinct.tolist()
    return Grouping(column.name, column.kind, names, np.arange(len(codes)), groups[codes], starts).tidied()


def _by_hashtag(dataset: Dataset, by: str) -> Grouping:
    rows, codes, names = hashtag_uses(dataset.frame["text"])
    without = np.flatnonzero(np.bincount(rows, minlength=len(dataset)) == 0)
    rows, codes = np.concatenate([rows, without]), np.concatenate([codes, np.full(len(without), len(names))])
    return Grouping(by, HASHTAG, [*names, NO_HASHTAG], rows, codes).tidied()


def fitting_period(hours: Hours) -> str:
    """The shortest period that cuts the span into few enough pieces. Dates without times are not cut into hours.

    Pieces with a handful of posts show only noise, so they give way to longer ones while a trend remains.
    """
    known = hours[~np.isnat(hours)].astype(np.int64)
    span = int(np.ptp(known)) if len(known) else 0
    periods = PERIODS if (known % 24).any() else PERIODS[1:]
    for period, longer in pairwise(periods):
        count = span / _HOURS_IN[period]
        is_thin = len(known) < FEWEST_POSTS * count and span >= FEWEST_PERIODS * _HOURS_IN[longer]
        if count < MOST_PERIODS and not is_thin:
            return period
    return PERIODS[-1]


def _periods(hours: Hours, period: str) -> tuple[list[str], NDArray[np.intp], Hours]:
    if period not in PERIODS:
        raise DubioError(f"There is no period {period!r}. The periods are {', '.join(PERIODS)}.")
    which, distinct = pd.factorize(hours.view(np.int64))
    times = distinct.view("datetime64[h]")
    unit = {"hour": "h", "day": "D", "week": "D", "month": "M", "quarter": "3M", "year": "Y"}[period]
    floors = times.astype(f"datetime64[{unit}]")
    if period == "week":  # from Monday. Day 0, 1 January 1970, was a Thursday.
        floors = floors - ((floors.view(np.int64) % 7 + 3) % 7).astype("timedelta64[D]")
    starts, groups = np.unique(floors, return_inverse=True)
    names = [NO_DATE if np.isnat(start) else _period_name(start, period) for start in starts]
    return names, groups[which], starts.astype("datetime64[h]")


def _period_name(start: np.datetime64, period: str) -> str:
    text = str(start)
    if period == "hour":
        return f"{text.replace('T', ' ')}:00"
    if period == "quarter":
        return f"{text[:4]} Q{int(text[5:7]) // 3 + 1}"
    return f"week of {text}" if period == "week" else text


def _ranges(numbers: NDArray[np.float64], counts: NDArray[np.intp]) -> tuple[list[str], NDArray[np.intp]]:
    """Ranges with round ends and about equal numbers of posts, for distinct `numbers` that occur `counts` times."""
    known = ~np.isnan(numbers)
    values = np.unique(numbers[known])
    if len(values) <= MOST_PLAIN_NUMBERS:
        edges, names = values[1:], [_number(value) for value in values]
    else:
        shares = np.arange(1, RANGES) / RANGES
        cuts = np.quantile(numbers[known], shares, weights=counts[known], method="inverted_cdf")
        edges = _rounded(np.unique(np.maximum(cuts, values[1])), values)
        names = _range_names([values[0], *edges], whole=bool((values % 1 == 0).all()))
    return [*names, NO_NUMBER], np.where(known, np.searchsorted(edges, numbers, side="right"), len(names))


def _rounded(cuts: NDArray[np.float64], values: NDArray[np.float64]) -> NDArray[np.float64]:
    """With the fewest digits, from two, that keep the cuts apart and among the sorted `values`."""
    for digits in range(2, 16):
        edges = np.array([float(f"{cut:.{digits}g}") for cut in cuts])
        if (np.diff([values[0], *edges]) > 0).all() and edges[-1] <= values[-1]:
            return edges
    return cuts


def _range_names(starts: Sequence[float], whole: bool) -> list[str]:
    names = []
    for low, high in pairwise(starts):
        if not whole:
            names.append(f"{_number(low)} to under {_number(high)}")
        else:
            names.append(_number(low) if high - low == 1 else f"{_number(low)} to {_number(high - 1)}")
    return [*names, f"{_number(starts[-1])} or more"]


def _number(value: float) -> str:
    """Separators start at 10,000, so that a year has none."""
    return f"{value:,.15g}" if abs(value) >= 10_000 else f"{value:.15g}"
