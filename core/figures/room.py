"""The wall's large triangle with the places of its dots, and the room's votes on a triangle."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..inference.prediction import ModalityOpinion, Prediction
from ..words import LABELS
from .chart import Area, Axis, Chart, Line, Text
from .colours import GREY, LABEL_COLOURS, faded
from .simplex import CORNERS, Floats, simplex_chart

DOT = 0.032  # a dot's diameter, where the triangle's side is 1
ASIDE = 3  # how many diameters a dot may move so as not to cover an earlier one
PILE = 0.3  # the longest side of a pile of votes
VOTE_SPACING = 0.055


@dataclass(frozen=True, eq=False)
class Dot:
    """A post's points on the triangle: its fused answer, and the mean of each opinion that it has."""

    answer: Floats
    text: Floats | None
    image: Floats | None
    colour: str


def wall_chart() -> Chart:
    """The empty triangle. Each label tints the part where it is the likeliest."""
    centre = CORNERS.mean(0)
    layers: list[Line | Area | Text] = []
    for i, colour in enumerate(LABEL_COLOURS.values()):
        before, after = ((CORNERS[i] + CORNERS[other]) / 2 for other in (i - 1, i - 2))
        layers.append(Area.within(np.stack([CORNERS[i], before, centre, after]), faded(colour, 0.13)))
    layers += [
        Line.through(CORNERS[[0, 1, 2, 0]], width=2),
        Text(0, -0.055, LABELS[0], 26, "right"),
        Text(0.5, CORNERS[1, 1] + 0.05, LABELS[1], 26),
        Text(1, -0.055, LABELS[2], 26, "left"),
    ]
    return Chart("The wall", Axis(-0.04, 1.04), Axis(-0.09, 0.95), layers, 600, aspect=1.04, square=True)


def _mean(opinion: ModalityOpinion | None) -> Floats | None:
    if opinion is None:
        return None
    alpha = np.array(list(opinion.evidence.values())) + 1
    mean: Floats = alpha / alpha.sum() @ CORNERS
    return mean


def _steps_aside() -> Floats:
    """The points of a honeycomb around the origin, the nearest first."""
    reach = range(-2 * ASIDE, 2 * ASIDE + 1)
    steps = np.array([(i, j) for i in reach for j in reach]) @ CORNERS[1:]
    lengths = np.linalg.norm(steps, axis=1).round(6)
    nearest: Floats = DOT * steps[lengths.argsort(kind="stable")][: (lengths <= ASIDE).sum()]
    return nearest


_STEPS = _steps_aside()
_TO_PROBABILITIES = np.linalg.inv(np.column_stack([CORNERS, np.ones(3)]))


def _free_place(probabilities: Floats, taken: Floats) -> Floats:
    """Sure answers crowd the corners, where a covered dot could not be clicked. A dot never leaves its label's part."""
    places: Floats = probabilities @ CORNERS + _STEPS
    there = np.column_stack([places, np.ones(len(places))]) @ _TO_PROBABILITIES
    is_allowed = (there.min(1) >= 0) & (there.argmax(1) == probabilities.argmax())
    near = taken[np.linalg.norm(taken - places[0], axis=1) < (ASIDE + 1) * DOT]
    clearance = np.linalg.norm(places[:, None] - near, axis=2).min(1, initial=DOT).round(6)
    place: Floats = places[np.where(is_allowed, clearance, -1).argmax()]
    return place


def wall_dots(predictions: Sequence[Prediction]) -> list[Dot]:
    """A dot's place depends only on those before it, so a new post moves none."""
    places, dots = np.zeros((len(predictions), 2)), []
    for i, prediction in enumerate(predictions):
        assert prediction.probabilities is not None
        places[i] = _free_place(np.array(list(prediction.probabilities.values())), places[:i])
        colour = LABEL_COLOURS[prediction.lean] if prediction.lean else GREY
        dots.append(Dot(places[i], _mean(prediction.text), _mean(prediction.image), colour))
    return dots


def _rows(count: int) -> int:
    """Of a pile in which row r has r dots."""
    return int(np.ceil((np.sqrt(8 * count + 1) - 1) / 2))


def votes_chart(counts: Sequence[int], height: int = 330) -> Chart:
    """One dot per vote, piled in its label's corner, on the Dirichlet that has each vote as one unit of evidence."""
    chart = simplex_chart(counts, "The room's votes", height)
    spacing = min(VOTE_SPACING, PILE / max(1, _rows(max(counts))))
    size = 0.85 * spacing * height / (chart.y.high - chart.y.low)
    piles = []
    for i, (count, colour) in enumerate(zip(counts, LABEL_COLOURS.values(), strict=True)):
        if count:
            steps = np.array([(row - seat, seat) for row in range(_rows(count)) for seat in range(row + 1)][:count])
            x, y = (CORNERS[i] + spacing * (steps + 0.6) @ (CORNERS[[i - 1, i - 2]] - CORNERS[i])).T
            piles.append(Line(x, y, colour, "circle", None, size=size))
    return replace(chart, layers=[*chart.layers, *piles])
