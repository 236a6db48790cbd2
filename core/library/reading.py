"""DATA, as a command or a program gives it."""

import os
import re
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import pandas as pd

from ..data.columns import NOTHING, ColumnsUnclear, LabelsUnclear, Layout
from ..data.dataset import Dataset
from ..data.files import user_path
from ..data.reading import read_posts
from ..errors import DubioError
from ..storage.paths import data_home
from .feedback import Say, warn

if TYPE_CHECKING:
    from ..workspace.own_labels import OwnLabels

PathLike = str | os.PathLike[str]
Data = PathLike | Dataset | pd.DataFrame

_IN_PYTHON = (
    "In Python, these options are a Layout: "
    "layout=Layout(columns={'text': 'NAME'}, labels={0: 'negative', 1: 'positive'})."
)


@dataclass(frozen=True, eq=False)
class Reading:
    """Some data, and how to read it.

    Attributes:
        file_labels: Whether to leave out the labels that the user gave a file's posts in the app.
    """

    data: Data
    layout: Layout = field(default_factory=Layout)
    pictures: PathLike | None = None
    file_labels: bool = False
    say: Say = warn

    def __post_init__(self) -> None:
        if not isinstance(self.data, str | os.PathLike | Dataset | pd.DataFrame):
            raise DubioError(
                f"The first argument is the data: a path, a DataFrame or a Dataset, not a {type(self.data).__name__}."
            )
        if isinstance(self.data, Dataset) and (self.layout != Layout() or self.pictures):
            raise DubioError("A Dataset is already read. Give the layout and the pictures to read_posts.")

    def posts(self, labels: bool = True, content: bool = True) -> Dataset:
        """With the data's own labels."""
        if isinstance(self.data, Dataset):
            return self.data
        try:
            dataset = read_posts(self.data, self.layout, pictures=self.pictures, labels=labels, content=content)
        except (ColumnsUnclear, LabelsUnclear) as error:
            error.add_note(_IN_PYTHON)  # only a traceback shows it
            raise
        for note in dataset.notes:
            self.say(note)
        return dataset

    def labelled(self, content: bool = True) -> tuple[Dataset, OwnLabels]:
        """The posts under the labels that the user gave them in the app, and those labels. Only a file has any."""
        from ..workspace.notes import has_notes
        from ..workspace.own_labels import OwnLabels

        dataset = self.posts(content=content)
        if self.file_labels or isinstance(self.data, Dataset | pd.DataFrame):
            return dataset, OwnLabels()
        if not has_notes(data_home(), dataset.name):
            return dataset, OwnLabels()
        if not content:  # a note finds its post by the text and the picture
            dataset = read_posts(self.data, self.layout, pictures=self.pictures)
        own = OwnLabels.saved_in(data_home(), dataset, str(user_path(self.data).resolve()))
        if own.corrections:
            count = len(own.corrections)
            self.say(f"Your labels from the app count, on {count:,} post(s). --file-labels leaves them out.")
        return own.over(dataset), own

    def with_any_labels(self, expects_ours: bool = False) -> Dataset:
        """If its labels are not dubio's it has none, and keeps its label columns as they are typed.

        Args:
            expects_ours: Whether a word that is none of dubio's labels is a mistake.
        """
        try:
            return self.labelled()[0]
        except LabelsUnclear as problem:
            if expects_ours and not all(re.fullmatch(r"-?\d+", value) for value in problem.values):
                raise
            layout = replace(self.layout, labels={**self.layout.labels, **dict.fromkeys(problem.values, NOTHING)})
        return replace(self, layout=layout).posts().without_labels()
