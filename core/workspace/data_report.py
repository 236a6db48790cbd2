"""The report on a data set: what `dubio report` prints and saves, and what the app shows under Shares."""

from __future__ import annotations  # so that inspect.signature need not evaluate them

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..analysis.audit_findings import Accuracy, cautions, checked_accuracy, require_random
from ..analysis.groups import Grouping, group_posts
from ..analysis.selection import Mask, Selection
from ..analysis.shares import ALL, Members, Shares, Tally
from ..data.audit_files import read_audit
from ..data.audits import Audit
from ..data.dataset import Dataset
from ..data.labelling import codes_of
from ..errors import DubioError
from ..evaluation.evaluate import Evaluation
from ..evaluation.metrics import Floats
from ..evaluation.runs import Run, RunStore
from ..inference.catalog import DEFAULT, ModelName
from ..progress import Progress, silent
from ..storage.paths import data_home
from ..words import NEGATIVE, POSITIVE
from .notes import Note


@dataclass(frozen=True, eq=False)
class Report:
    """Each part is computed when it is first asked for.

    Attributes:
        run: The model's answers to every post of `dataset`, seen ones too.
        grouping: The groups to compare. It and `timeline` are of all posts, whatever the `selection`.
        weight: The own column that weighs the posts.
        parts: Each post's part, for a selection that asks for one.
        period: For the trend, if there is no `timeline` and the page finds a column of dates itself.
        among: Narrows the selection further, as to the posts of one topic. `among_name` says so on the page.
        tally: That of `run` and `audit`, if it was kept from an earlier report.
    """

    dataset: Dataset
    run: Run
    audit: Audit = field(default_factory=Audit.empty)
    grouping: Grouping | None = None
    timeline: Grouping | None = None
    weight: str | None = None
    selection: Selection = field(default_factory=Selection)
    notes: Mapping[str, Note] = field(default_factory=dict)
    parts: pd.Series[str] | None = None
    period: str | None = None
    among: Mask | None = None
    among_name: str = ""
    tally: Tally | None = None

    @cached_property
    def selected(self) -> Mask:
        """Filters ignore the user's own labels, or the audit would choose its own posts."""
        mask = self.selection.mask(self.dataset.original, self.run.table, self.parts)
        if self.among is not None:
            mask &= self.among
        if not mask.any():
            raise DubioError(f"No post of {self.dataset.name} passes the filter {self.selection}.")
        return mask

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """The selected posts' rows."""
        return self.run.table if self.selected.all() else self.run.table[self.selected]

    @cached_property
    def _weights(self) -> Floats:
        weights = np.ones(len(self.dataset)) if self.weight is None else self.dataset.own.weights(self.weight)
        if not weights[self.selected].any():
            raise DubioError(f"{self.weight!r} cannot weigh these posts: it is 0 or empty for all of them.")
        return weights

    @cached_property
    def _tally(self) -> Tally:
        """Of all posts, so that a filter gives the figures of the group that it matches."""
        return self.tally or Tally.of(self.run.table, self.audit)

    def shares_by(self, grouping: Grouping | None) -> Shares:
        posts = np.flatnonzero(self.selected)
        if grouping is None:
            everyone = Members(posts, np.zeros_like(posts), self._weights, pd.Index([ALL]))
            return self._tally.shares(everyone, keep_empty=True)
        groups = grouping.where(self.selected)
        return self._tally.shares(Members(posts[groups.rows], groups.codes, self._weights, pd.Index(groups.names)))

    @cached_property
    def overall(self) -> Shares:
        return self.shares_by(None)

    @cached_property
    def groups(self) -> Shares | None:
        return self.shares_by(self.grouping) if self.grouping else None

    @cached_property
    def accuracy(self) -> Accuracy | None:
        return checked_accuracy(self.predictions, self.audit)

    @cached_property
    def cautions(self) -> list[str]:
        return cautions(self.run.table, self.audit)

    @cached_property
    def conflicts(self) -> pd.Index:
        """The posts whose text and picture the model reads as opposite, those where it is surest of both first."""
        text, image = (codes_of(self.predictions[name]) for name in ("text_label", "image_label"))
        is_opposite = ((text == NEGATIVE) & (image == POSITIVE)) | ((text == POSITIVE) & (image == NEGATIVE))
        risks = self.predictions.loc[is_opposite, ["text_risk", "image_risk"]]
        sureness: pd.Series[float] = (1 - risks).prod(axis=1)
        return sureness.sort_values(ascending=False, kind="stable").index

    def to_dict(self) -> dict[str, Any]:
        """The JSON of `dubio report`."""
        return {"all": self.overall.to_dict()[ALL], "groups": self.groups.to_dict() if self.groups else {}}

    def to_html(self) -> str:
        """One page to read and print, which needs no other file."""
        from .data_report_html import render  # matplotlib is slow to import

        return render(self)


def make_report(
    dataset: Dataset,
    audit: Audit | str | os.PathLike[str] | None = None,
    *,
    by: str | None = None,
    model: ModelName = DEFAULT,
    weight: str | None = None,
    where: Iterable[str] = (),
    date: str | None = None,
    period: str | None = None,
    notes: Mapping[str, Note] | None = None,
    progress: Progress = silent,
) -> Report:
    """Answer the posts, unless a saved run has, and correct the shares with `audit`. Mistakes are refused first.

    Args:
        audit: An audit file, or what `read_audit` made of one.
        by: An own column, `hashtag` or `topic`.
        weight: An own column of numbers, such as likes.
        where: Filters, such as "brand=Acme" or "date>=2024-03".
        date: The column for the trend. By default, `by` if it holds dates, or else the first that does.
        period: From `hour` to `year`. By default, one that suits the dates.
    """
    dataset.require_content()
    if not isinstance(audit, Audit):
        audit = Audit.empty() if audit is None else read_audit(audit, dataset)
    selection = Selection.parse(where, dataset)
    grouping = group_posts(dataset, by, period, model, progress) if by else None
    timeline = group_posts(dataset, date, period) if date else None
    if timeline and timeline.kind != "date":
        raise DubioError(f"{timeline.by!r} cannot give the trend, because it does not hold dates.")
    if weight:
        dataset.own.weights(weight)
    run = Evaluation(model, answer_seen=True).saved_or_run(dataset, RunStore(data_home() / "runs"), progress)
    require_random(run.table, audit)
    return Report(dataset, run, audit, grouping, timeline, weight, selection, notes or {}, period=period)
