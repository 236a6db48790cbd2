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
    texts = frame["text"].map(lambda text: " ".join(w for w in words(text) if w not in ENGLISH_STOP_WORDS))
    texts = texts[(texts != "") & ~texts.duplicated()]  # a much-retweeted post would drown the rest
    if texts.empty:
        return Markers(pd.DataFrame(columns=COLUMNS), texts.index, None)
    vectoriser = CountVectorizer(analyzer=str.split, binary=True)
    uses = vectoriser.fit_transform(texts).tocsc()
    is_inconsistent = (frame["consistency"][texts.index] == "inconsistent").to_numpy()
    posts = np.asarray(uses.sum(0))[0]
    inconsistent_posts = uses.T @ is_inconsistent.astype(int)
    consistent_posts = posts - inconsistent_posts
    # Each word's 2 x 2 table, with the Haldane-Anscombe correction for empty cells.
    with_word = np.stack([inconsistent_posts, consistent_posts]) + 0.5
    without_word = (
        np.stack([is_inconsistent.sum() - inconsistent_posts, (~is_inconsistent).sum() - consistent_posts]) + 0.5
    )
    log_odds_ratio = np.log(with_word[0] * without_word[1] / (with_word[1] * without_word[0]))
    standard_error = np.sqrt((1 / np.concatenate([with_word, without_word])).sum(0))
    table = pd.DataFrame(
        {
            "word": vectoriser.get_feature_names_out(),
            "posts": posts,
            "inconsistent": inconsistent_posts / posts,
            "z": log_odds_ratio / standard_error,
        }
    )
    telling = table[(table["posts"] >= FEWEST_POSTS) & (table["z"] > 0)]
    return Markers(telling.sort_values("z", ascending=False), texts.index, uses)
