"""Which posts a command or a program means: a part of the splits, and filters."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ..data.dataset import Dataset
from ..errors import DubioError
from ..inference.catalog import DEFAULT, ModelName
from ..progress import Progress
from ..storage.paths import data_home
from .feedback import Say, reporting, unsaid

if TYPE_CHECKING:
    from ..inference.predictor import Predictor


@dataclass(frozen=True, eq=False)
class Choice:
    """
    Attributes:
        splits: A folder of split files, or each post's part by its key.
        model: Whose answers a filter on answers goes by.
        say: Is told how many posts were chosen.
        keeps_runs: Whether the answers that a filter needs are looked up among the app's runs, and saved there.
    """

    splits: Path | pd.Series[str] | None = None
    where: Sequence[str] = ()
    consistent: bool = False
    model: ModelName | Predictor = DEFAULT
    say: Say = unsaid
    progress: Progress | bool = True
    keeps_runs: bool = True

    @classmethod
    def in_program(
        cls,
        splits: Path | pd.Series[str] | None,
        where: str | Iterable[str],
        consistent: bool,
        progress: Progress | bool,
        model: ModelName | Predictor = DEFAULT,
    ) -> Choice:
        """From the library's arguments. A program leaves nothing in the user's data folder."""
        filters = [where] if isinstance(where, str) else list(where)
        return cls(splits, filters, consistent, model, progress=progress, keeps_runs=False)

    def parts(self, dataset: Dataset) -> pd.Series[str] | None:
        if isinstance(self.splits, Path):
            from ..data.splits import read_splits  # slow to import, and most commands have no splits

            return read_splits(self.splits, dataset)
        return None if self.splits is None else self.splits.loc[dataset.frame.index]

    def with_content(self, dataset: Dataset) -> Dataset:
        """Refuses posts without texts or pictures, unless the split files have their texts."""
        if isinstance(self.splits, Path):
            from ..data.splits import with_split_texts

            dataset = with_split_texts(dataset, self.splits)
        dataset.require_content()
        return dataset

    def filtered(
        self, dataset: Dataset, answers: pd.DataFrame | None = None, parts: pd.Series[str] | None = None
    ) -> Dataset:
        """The posts that `where` leaves.

        A filter on answers, or on labels that the data lacks, runs the model, unless `answers` are given.
        """
        if not self.where:
            return dataset
        from ..analysis.selection import Selection
        from ..evaluation.evaluate import Evaluation
        from ..evaluation.runs import RunStore

        selection = Selection.parse(self.where, dataset)
        if answers is None and selection.needs_answers(dataset):
            dataset.require_content()
            evaluation = Evaluation(self.model, answer_seen=True)
            with reporting(self.progress) as progress:
                if self.keeps_runs:
                    answers = evaluation.saved_or_run(dataset, RunStore(data_home() / "runs"), progress).table
                else:
                    answers = evaluation.run(dataset, progress).table
        if parts is None and selection.needs_parts(dataset):
            parts = self.parts(dataset)
        if not len(chosen := selection.apply(dataset, answers, parts)):
            raise DubioError(f"No post of {dataset.name} passes the filter {selection}.")
        self.say(f"{len(chosen):,} of {len(dataset):,} posts pass the filter.")
        return chosen

    def selected(
        self, dataset: Dataset, answers: pd.DataFrame | None = None, parts: pd.Series[str] | None = None
    ) -> Dataset:
        """The posts that `where` and `consistent` leave."""
        dataset = self.filtered(dataset, answers, parts)
        chosen = dataset.consistent() if self.consistent else dataset
        if not len(chosen):
            raise DubioError(f"{dataset.name} has no post whose text label and image label agree.")
        return chosen

    def to_score(self, dataset: Dataset, answers: pd.DataFrame | None = None) -> Dataset:
        """The selected posts of the test part, or of all if there are no splits. `answers` stand in for a model's."""
        if (parts := self.parts(dataset)) is not None:
            dataset, parts = dataset.where(parts == "test"), parts[parts == "test"]
            if not len(dataset):
                raise DubioError(f"The splits put no post of {dataset.name} in the test part.")
        return self.selected(dataset, None if answers is None else answers.loc[dataset.frame.index], parts)

    def to_improve_on(self, dataset: Dataset) -> Dataset:
        """The selected posts outside the test part."""
        if (parts := self.parts(dataset)) is not None:
            self.say(f"The {(parts == 'test').sum():,} post(s) of the test part stay unseen.")
            dataset, parts = dataset.where(parts != "test"), parts[parts != "test"]
        return self.selected(dataset, parts=parts)
