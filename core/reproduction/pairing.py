"""A user's runs beside the shipped baselines, post by post, so that every test between them is paired."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from ..evaluation.runs import Run
from ..words import LABELS
from . import paper_tables
from .results import OWN, WRAPPED, Results

LAST_ID = 5_129  # of MVSA-Single
AGREEMENT = 0.9  # of a run's labels with MVSA's, from which its ids are taken to be MVSA's and not its own numbering


def may_be_mvsa(run: Run) -> bool:
    """Whether its ids and classes are such as MVSA-Single has."""
    keys = run.scored.index
    if not set(run.classes) <= set(LABELS) or len(keys) > LAST_ID or not keys.str.fullmatch(r"[0-9]{1,4}").all():
        return False
    return bool((keys.astype(int) <= LAST_ID).all())


@dataclass(frozen=True, eq=False)
class Baselines:
    """The shipped methods of one set and pair of encoders that have answered some of a user's posts.

    Attributes:
        answers: Their rows of `shipped` for those posts, under the user's keys.
    """

    shipped: Results
    setup: tuple[str, str]
    answers: pd.DataFrame

    @classmethod
    def find(cls, shipped: Results, truth: pd.Series[str], linked: pd.Series[str]) -> list[Baselines]:
        """Those with the most posts in common come first.

        Args:
            truth: The label of each post that is compared, by key.
            linked: By the same keys, what the shipped results call a post.
        """
        linked = linked[linked.index.isin(truth.index)]
        own_keys = pd.Series(linked.index, linked.to_numpy())
        answers = shipped.answers[shipped.answers["key"].isin(own_keys.index)]
        answers = answers.assign(key=own_keys[answers["key"].astype(str)].to_numpy())
        found = []
        for setup in paper_tables.setups_of(shipped):
            rows = answers[(answers["set"] == setup[0]) & (answers["encoders"] == setup[1])]
            labels = truth[rows["key"]].astype(str).to_numpy()
            if len(rows) and (labels == rows["true_label"].astype(str)).mean() >= AGREEMENT:
                found.append(cls(shipped, setup, rows.assign(true_label=labels)))
        return sorted(found, key=lambda each: (-each.posts, -each.answers["method"].nunique()))

    @property
    def posts(self) -> int:
        return int(self.answers["key"].nunique())

    @property
    def title(self) -> str:
        return paper_tables.title(*self.setup)

    def beside(self, own: Results) -> Results:
        """`own`, which `Results.of_runs` made, with these methods added. The study's Gaussian noise wraps round."""
        taken, noise = own.names("method"), self.answers["noise"].astype(str)
        names = {name: _free_name(name, taken) for name in self.answers["method"].unique()}
        answers = self.answers.assign(
            set=OWN,
            encoders=OWN,
            method=self.answers["method"].astype(str).map(names),
            noise=noise.mask(noise == "gaussian", "gaussian" + WRAPPED),
        )
        entries = [
            each | {"set": OWN, "encoders": OWN, "method": names[each["method"]]}
            for each in self.shipped.entries
            if (each["set"], each["encoders"]) == self.setup and each["method"] in names
        ]
        return Results.joined([own.answers, answers], [*own.entries, *entries])


def _free_name(method: str, taken: Iterable[str]) -> str:
    return f"{method} (baseline)" if method in taken else method
