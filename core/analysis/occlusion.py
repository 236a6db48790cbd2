"""Which words and picture regions carried the evidence: hide each, and see what the answer loses.

Each modality is judged alone. The work reports its progress before each pass of an encoder, so it stops quickly.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import regex
from icu4py.breakers import WordBreaker
from numpy.typing import NDArray

from ..data.posts import Picture, Post
from ..data.texts import as_displayed
from ..inference.prediction import Prediction
from ..progress import Progress, Stage, silent
from ..words import LABELS

if TYPE_CHECKING:
    from ..inference.predictor import Predictor

HIDING_WORDS, HIDING_REGIONS = Stage("Hiding each word"), Stage("Hiding each region")

MOST_WORDS = 120  # later ones stay in the text, and are not tried
MOST_PIECES = 40  # a longer text is hidden a few words at a time
CHARACTERS_PER_PASS = 600

_UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=Complex_Context}\p{Extended_Pictographic}\p{Regional_Indicator}]"
)
_MEANINGFUL = regex.compile(r"[\p{Letter}\p{Number}\p{Symbol}]")


@dataclass(frozen=True, eq=False)
class Attribution:
    """`support` is the probability of `label` that the modality loses without each of its pieces."""

    label: str
    support: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class WordAttribution(Attribution):
    """The `pieces`, and then the `rest` that was not tried, join up to the text."""

    pieces: list[str]
    rest: str = ""


@dataclass(frozen=True, eq=False)
class RegionAttribution(Attribution):
    """The words that were read in the picture are a piece of their own, and stay when a region is hidden.

    Attributes:
        regions: Each pixel's index into `support`, for the picture at the model's own size.
        reading_support: The probability that is lost without those words, or None if none were read.
    """

    regions: NDArray[np.uint8]
    reading_support: float | None = None


def words_of(text: str) -> list[str]:
    """The words, each with the punctuation and space after it. Emoji are words too.

    Spaces separate words, so a link or a hashtag is one. ICU's dictionaries find them in scripts without spaces.
    """
    words: list[str] = []
    for token in regex.findall(r"\S+\s*", text):
        first, *others = list(WordBreaker(token, "en")) if _UNSPACED.search(token) else [token]
        words.append(first)
        for part in others:
            if _MEANINGFUL.search(part) and _MEANINGFUL.search(words[-1]):
                words.append(part)
            else:
                words[-1] += part
    return words


def _lean(alone: Prediction) -> str | None:
    opinion = alone.text or alone.image
    return opinion.lean if opinion else alone.label


def _losses(alone: Prediction, label: str, answers: list[pd.DataFrame]) -> NDArray[np.float64]:
    """A text of which nothing is left has no answer, and counts as a guess."""
    assert alone.probabilities
    without = pd.concat(answers)[f"p_{label}"].fillna(1 / len(LABELS))
    return alone.probabilities[label] - without.to_numpy(np.float64)


def word_support(predictor: Predictor, text: str, progress: Progress = silent) -> WordAttribution | None:
    """None if the text favours no label."""
    alone = predictor.predict_post(Post(text=text))
    words = words_of(as_displayed(text))
    if (label := _lean(alone)) is None or not words:
        return None
    tried = min(len(words), MOST_WORDS)
    spans = list(pairwise(np.linspace(0, tried, min(tried, MOST_PIECES) + 1).round().astype(int)))
    without = [Post(text=_without(words, start, end)) for start, end in spans]
    answers, per_pass = [], max(1, CHARACTERS_PER_PASS // len(text))
    for done in range(0, len(without), per_pass):
        progress(HIDING_WORDS, done, len(without))
        answers.append(predictor.table(without[done : done + per_pass]))
    pieces = ["".join(words[start:end]) for start, end in spans]
    return WordAttribution(label, _losses(alone, label, answers), pieces, "".join(words[tried:]))


def _without(words: list[str], start: int, end: int) -> str:
    """The words on either side keep any space that was between them."""
    before, after = "".join(words[:start]), "".join(words[end:])
    space = " " if words[end - 1][-1].isspace() and not before.endswith(" ") else ""
    return (before + space + after).strip()


def region_support(predictor: Predictor, picture: Picture, progress: Progress = silent) -> RegionAttribution | None:
    """None if the picture favours no label."""
    from ..inference.variants import PictureVariants  # drawing a result must need neither torch nor scikit-image
    from .regions import regions_of, without_region

    alone = predictor.predict_post(Post(image=picture))
    if (label := _lean(alone)) is None:
        return None
    variants, pixels = PictureVariants(predictor, picture), picture.open()
    regions = regions_of(pixels)
    answers, count = [], int(regions.max()) + 1
    for number in range(count):
        progress(HIDING_REGIONS, number, count)
        answers.append(variants.redrawn(without_region(pixels, regions == number)))
    reading = float(_losses(alone, label, [variants.unread()])[0]) if alone.picture_text else None
    return RegionAttribution(label, _losses(alone, label, answers), regions.astype(np.uint8), reading)
