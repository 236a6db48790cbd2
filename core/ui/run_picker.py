"""Choosing among all that can be scored on some data: dubio's models, out-of-fold runs and outside models."""

from dataclasses import dataclass
from typing import Any

from ..evaluation.runs import Run
from ..inference.catalog import SHIPPED
from ..workspace import shipped
from ..workspace.launch import Launch
from .data import Data, outside_runs, runs_on, saved_runs
from .session import choose_models, models

NEEDS_CONTENT_AND_LABELS = (
    "It needs posts that have both content and labels, or a file of your own model's predictions. "
    "Choose or add other data above."
)


@dataclass(frozen=True, eq=False)
class RunPicker:
    """Each mapping is by title.

    Attributes:
        models: Those that can answer the data's posts.
        folds: The out-of-fold runs, newest first.
        outside: The clean runs of outside models, newest first.
    """

    data: Data
    models: dict[str, str]
    folds: dict[str, Run]
    outside: dict[str, Run]

    @classmethod
    def of(cls, data: Data) -> RunPicker:
        if data.is_counts:
            offered = {title: model for title, model in models().items() if model in SHIPPED}
            return cls(data, offered, _newest(shipped.out_of_fold_runs()), {})
        can_be_run = data.dataset.has_content and data.dataset.has_labels
        outside = _newest([run for run in reversed(outside_runs(data)) if run.noise is None])
        return cls(data, models() if can_be_run else {}, _newest(saved_runs(data, "folds")), outside)

    @property
    def titles(self) -> list[str]:
        """Those that can stand side by side. Shipped runs name no posts, so the folds cannot join the others."""
        return [*self.outside, *self.models, *(() if self.data.is_counts else self.folds)]

    @property
    def own_titles(self) -> list[str]:
        """What the user came to see: their outside models, or else the model that they launched the app with."""
        launched = Launch.current().model
        own = [title for title, model in self.models.items() if model == launched and model not in SHIPPED]
        newest = next(iter(self.outside.values()), None)
        return [title for title, run in self.outside.items() if newest and run.classes == newest.classes][:3] or own

    def choose(self, default: list[str], **options: Any) -> list[str]:
        return choose_models(self.titles, default, label_visibility="collapsed", **options)

    def choose_folds(self) -> list[str]:
        return choose_models(list(self.folds), list(self.folds)[:3], label_visibility="collapsed")

    def runs(self, titles: list[str]) -> list[Run] | None:
        """None while they are being made."""
        saved = self.folds | self.outside
        to_run = [title for title in titles if title not in saved]
        if (made := runs_on(self.data, [self.models[title] for title in to_run])) is None:
            return None
        by_title = saved | dict(zip(to_run, made, strict=True))
        return [by_title[title] for title in titles]


def _newest(runs: list[Run]) -> dict[str, Run]:
    """From runs that are listed newest first."""
    by_title: dict[str, Run] = {}
    for run in runs:
        by_title.setdefault(run.title, run)
    return by_title
