"""Which words and picture regions carried the evidence: hide each, and see what the answer loses."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageStat

from ..data.posts import Post
from ..data.texts import as_displayed
from ..inference.prediction import PROBABILITIES
from ..progress import Progress, silent
from ..words import LABELS

if TYPE_CHECKING:
    from ..inference.predictor import Predictor

GRID = 4
MOST_PIECES = 40  # a longer text is hidden a few words at a time


@dataclass(frozen=True)
class Cover:
    """Fills one cell of a grid with the picture's mean colour."""

    row: int
    column: int
    grid: int = GRID

    def __call__(self, picture: Image.Image) -> Image.Image:
        width, height = picture.width / self.grid, picture.height / self.grid
        left, right = self.column * width, (self.column + 1) * width
        top, bottom = self.row * height, (self.row + 1) * height
        covered = picture.copy()
        colour = tuple(round(value) for value in ImageStat.Stat(picture).mean)
        covered.paste(colour, (int(left), int(top), math.ceil(right), math.ceil(bottom)))
        return covered


@dataclass(frozen=True, eq=False)
class Attribution:
    """`support` is the probability of `label` that the modality, judged alone, loses without each piece."""

    label: str
    pieces: list[str]
    support: NDArray[np.float64]


def _attribute(
    predictor: "Predictor", whole: Post, without: list[Post], pieces: list[str], progress: Progress
) -> Attribution:
    predictor.predict_post(whole)  # refuses a post that cannot be read
    probabilities = predictor.table([whole, *without], progress)[PROBABILITIES].fillna(1 / len(LABELS)).to_numpy()
    label = int(probabilities[0].argmax())
    return Attribution(LABELS[label], pieces, probabilities[0, label] - probabilities[1:, label])


def word_support(predictor: "Predictor", post: Post, progress: Progress = silent) -> Attribution:
    words = as_displayed(post.text).split()
    cuts = np.linspace(0, len(words), min(len(words), MOST_PIECES) + 1).round().astype(int)
    without = [Post(text=" ".join(words[:start] + words[end:])) for start, end in pairwise(cuts)]
    pieces = [" ".join(words[start:end]) for start, end in pairwise(cuts)]
    return _attribute(predictor, Post(text=post.text), without, pieces, progress)


def region_support(predictor: "Predictor", post: Post, progress: Progress = silent) -> Attribution:
    """The pieces are the cells of a GRID x GRID grid, row by row."""
    assert post.image is not None
    without = [Post(image=replace(post.image, edit=Cover(*divmod(cell, GRID)))) for cell in range(GRID**2)]
    return _attribute(predictor, Post(image=post.image), without, [], progress)
