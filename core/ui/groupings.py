"""The groups of a page's data, found once and kept."""

from ..analysis.groups import OURS, PERIODS, Grouping, fitting_period, group_posts, is_by_topic
from ..analysis.selection import Mask
from ..data.dataset import Dataset
from ..inference.catalog import model_digest
from ..progress import Progress
from . import url
from .data import Data
from .session import chosen_model, remembered
from .work import result_of


def title_of_way(dataset: Dataset, by: str) -> str:
    return by if by in dataset.own else f"{by.removeprefix(OURS)} (from the texts)"


def period_of(dataset: Dataset, by: str, among: Mask | None = None) -> str:
    """The period that the URL names, or one that suits the dates `among` the posts."""
    hours = dataset.own.values(by)
    return url.one_of("period", list(PERIODS), None) or fitting_period(hours if among is None else hours[among])


def grouping_of(data: Data, by: str, among: Mask | None = None) -> Grouping | None:
    """The groups of all posts, or None while topics are being found."""
    dataset = data.dataset.original
    if is_by_topic(dataset, by):
        model = chosen_model()

        def work(progress: Progress) -> Grouping:
            return group_posts(dataset, by, model=model, progress=progress)

        return result_of(("topics", by, dataset.digest, model_digest(model)), work, "Finding topics")
    is_dates = by in dataset.own and dataset.own[by].kind == "date"
    period = period_of(dataset, by, among) if is_dates else None
    return remembered(("groups", data.stamp, by, period), lambda: group_posts(dataset, by, period))
