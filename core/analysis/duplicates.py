"""Groups of duplicate posts, and the ones that do harm: different labels, or both sides of a split."""

from dataclasses import dataclass

import pandas as pd

from ..data.dataset import Dataset
from ..data.duplicates import picture_groups, text_groups
from ..data.fingerprints import picture_prints
from ..progress import Progress, Stage, silent


@dataclass(frozen=True, eq=False)
class DuplicateGroups:
    """
    Attributes:
        group_of: By post key, the group of each post that has a duplicate.
        groups: By group, largest first: `posts`, `labels`, `parts`, `labels differ`, `crosses split`, `example`.
    """

    group_of: pd.Series[int]
    groups: pd.DataFrame

    def members(self, groups: pd.Index | list[int]) -> pd.Index:
        """The keys of the posts in `groups`, group by group."""
        return self.group_of[self.group_of.isin(groups)].sort_values(kind="stable").index

    def with_ids(self, groups: pd.DataFrame) -> pd.DataFrame:
        """For export: a row for each post of some of the `groups`, with its id and what is known of its group."""
        keys = self.members(groups.index)
        members = pd.DataFrame({"group": self.group_of[keys].to_numpy(), "id": keys})
        return members.join(groups, on="group")


def find_duplicates(
    dataset: Dataset, modality: str, parts: pd.Series[str] | None = None, progress: Progress = silent
) -> DuplicateGroups:
    """Groups are compared on their modality's own label, or on the post label where there is none."""
    frame = dataset.frame
    if modality == "text":
        progress(Stage("Comparing texts"), 0, 1)
        found = text_groups(frame["text"].tolist())
    else:
        found = picture_groups(picture_prints(dataset, progress))
    posts = pd.DataFrame(
        {
            "group": found,
            "label": frame[f"{modality}_label"].fillna(frame["label"]).astype(object),
            "part": None if parts is None else parts.where(parts != ""),
            "example": frame[modality],
        },
        index=frame.index,
    )
    posts = posts[posts["group"].duplicated(keep=False)]
    by_size = posts["group"].value_counts().index
    posts["group"] = by_size.get_indexer(pd.Index(posts["group"])) + 1
    grouped = posts.groupby("group")

    def listed(column: str) -> pd.Series[str]:
        """A column has a few values, and there may be a hundred thousand groups."""
        names = pd.Series("", grouped.size().index, dtype=str)
        for value in sorted(set(posts[column].dropna())):
            names = names.mask((posts[column] == value).groupby(posts["group"]).any(), names + ", " + value)
        return names.str.removeprefix(", ")

    groups = {
        "posts": grouped.size(),
        "labels": listed("label"),
        "parts": listed("part"),
        "labels differ": grouped["label"].nunique() > 1,
        "crosses split": grouped["part"].nunique() > 1,
        "example": grouped["example"].first(),
    }
    return DuplicateGroups(posts["group"], pd.DataFrame(groups))
