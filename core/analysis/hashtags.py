"""Which posts use which hashtags."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

BLOCK = 20_000  # texts; the words of a million at once would take far more memory and time
_TAG_LETTER = r"[\pL\pM\pN_]"


def hashtag_uses(texts: pd.Series[str]) -> tuple[NDArray[np.intp], NDArray[np.intp], list[str]]:
    """One entry per post and hashtag: the post's position and the hashtag's code. Then the hashtags, in lower case.

    A `#` within a link or a word starts no hashtag, and neither does one before a mere number, as in "#1".
    """
    blocks = [_words_with_sign(texts, start) for start in range(0, len(texts) or 1, BLOCK)]
    word_rows = np.concatenate([rows for rows, _ in blocks])
    word_codes, distinct = pd.factorize(pd.concat([words for _, words in blocks]))
    tags = _tags_in(pd.Series(distinct, dtype=str))
    tag_codes, names = pd.factorize(tags)
    uses = pd.DataFrame({"row": word_rows, "word": word_codes}).merge(
        pd.DataFrame({"word": tags.index, "tag": tag_codes})
    )
    pairs = np.sort(uses["row"].to_numpy() * len(names) + uses["tag"].to_numpy())
    positions, codes = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], len(names))  # a repeated hashtag counts once
    return positions, codes, names.tolist()


def _words_with_sign(texts: pd.Series[str], start: int) -> tuple[NDArray[np.intp], pd.Series[str]]:
    """The words that hold a `#` in the block of texts from `start`, after the position of each one's text."""
    import pyarrow as pa
    import pyarrow.compute as pc

    block = pa.array(texts.array[start : start + BLOCK], pa.large_string())
    is_tagged = pc.match_substring_regex(block, "#")  # on long texts, quicker than `match_substring`
    words = pc.ascii_split_whitespace(pc.filter(block, is_tagged))
    flat = pc.list_flatten(words)
    has_sign = pc.match_substring(flat, "#")
    rows = np.flatnonzero(is_tagged)[np.asarray(pc.filter(pc.list_parent_indices(words), has_sign))]
    return start + rows, pd.Series(pc.filter(flat, has_sign), dtype=str)


def _tags_in(words: pd.Series[str]) -> pd.Series[str]:
    """The hashtags of each word, such as both of "(#one#two)", indexed by the word."""
    words = words[~words.str.contains(r"://|www\.")].str.lower()
    words = words.str.replace(r"^[^#]*[A-Za-z0-9&]#[^#]*", "", regex=True)
    pieces = words.str.split("#").str[1:].explode().dropna().astype(str)
    pieces = pieces.str.replace(rf"(?s)^({_TAG_LETTER}*).*", r"#\1", regex=True)
    return pieces[pieces.str.contains(r"\pL")]
