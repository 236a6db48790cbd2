"""Which posts use which hashtags."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_TAG_LETTER = r"[\pL\pM\pN_]"


def hashtag_uses(texts: "pd.Series[str]") -> tuple[NDArray[np.intp], NDArray[np.intp], list[str]]:
    """One entry per post and hashtag: the post's position and the hashtag's code. Then the hashtags, in lower case.

    A `#` within a link or a word starts no hashtag, and neither does one before a mere number, as in "#1".
    """
    import pyarrow as pa
    import pyarrow.compute as pc

    rows = np.flatnonzero(texts.str.contains("#", regex=False))
    words = pc.ascii_split_whitespace(pa.array(texts.iloc[rows], pa.large_string()))
    flat = pc.list_flatten(words)
    has_sign = pc.match_substring(flat, "#")
    word_rows = rows[np.asarray(pc.filter(pc.list_parent_indices(words), has_sign))]
    word_codes, distinct = pd.factorize(pd.Series(pc.filter(flat, has_sign), dtype=str))
    tags = _tags_in(pd.Series(distinct, dtype=str))
    tag_codes, names = pd.factorize(tags)
    uses = pd.DataFrame({"row": word_rows, "word": word_codes}).merge(
        pd.DataFrame({"word": tags.index, "tag": tag_codes})
    )
    pairs = np.sort(uses["row"].to_numpy() * len(names) + uses["tag"].to_numpy())
    positions, codes = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], len(names))  # a repeated hashtag counts once
    return positions, codes, names.tolist()


def _tags_in(words: "pd.Series[str]") -> "pd.Series[str]":
    """The hashtags of each word, such as both of "(#one#two)", indexed by the word."""
    words = words[~words.str.contains(r"://|www\.")].str.lower()
    words = words.str.replace(r"^[^#]*[A-Za-z0-9&]#[^#]*", "", regex=True)
    pieces = words.str.split("#").str[1:].explode().dropna().astype(str)
    pieces = pieces.str.replace(rf"(?s)^({_TAG_LETTER}*).*", r"#\1", regex=True)
    return pieces[pieces.str.contains(r"\pL")]
