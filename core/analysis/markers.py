"""The words and hashtags that mark inconsistent posts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.texts import words

FEWEST_POSTS = 3
COLUMNS = ["word", "posts", "inconsistent", "z"]


@dataclass(frozen=True, eq=False)
class Markers:
    """
    Attributes:
        table: Per word, most telling first: the posts that use it, the share of those that are inconsistent,
            and the z-score of its log-odds against the other posts.
        keys: The posts that were compared. Of posts with the same words, only the first counts.
    """

    table: pd.DataFrame
    keys: pd.Index
    uses: Any  # a sparse matrix (posts, words), in the order of the table's index

    def posts_with(self, word: str) -> pd.Index:
        column = self.table.index[self.table["word"] == word]
        return self.keys[self.uses[:, column].nonzero()[0]] if len(column) else self.keys[:0]


def find_markers(dataset: Dataset) -> Markers:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

    frame = dataset.frame[dataset.frame["consistency"].isin(["consistent", "inconsistent"])]
    spelled = frame["text"].map(lambda text: " ".join(w for w in words(text) if w not in ENGLISH_STOP_WORDS))
    spelled = spelled[(spelled != "") & ~spelled.duplicated()]  # a much-retweeted post would drown the rest
    if spelled.empty:
        return Markers(pd.DataFrame(columns=COLUMNS), spelled.index, None)
    vectoriser = CountVectorizer(analyzer=str.split, binary=True)
    uses = vectoriser.fit_transform(spelled).tocsc()
    marked = (frame["consistency"][spelled.index] == "inconsistent").to_numpy()
    posts, hits = np.asarray(uses.sum(0))[0], uses.T @ marked.astype(int)
    cells = np.stack([hits, posts - hits, marked.sum() - hits, (~marked).sum() - posts + hits]) + 0.5
    z = np.log(cells[0] * cells[3] / (cells[1] * cells[2])) / np.sqrt((1 / cells).sum(0))
    table = pd.DataFrame(dict(zip(COLUMNS, [vectoriser.get_feature_names_out(), posts, hits / posts, z], strict=True)))
    telling = table[(table["posts"] >= FEWEST_POSTS) & (table["z"] > 0)]
    return Markers(telling.sort_values("z", ascending=False), spelled.index, uses)
