from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from core.figures.chart import Axis, Chart, Line, Text
from core.figures.room import ASIDE, DOT, votes_chart, wall_dots
from core.figures.svg import to_svg
from core.inference.prediction import ModalityOpinion, Prediction
from core.words import LABELS

HEIGHT = 3**0.5 / 2


def prediction(*probabilities, **opinions):
    return Prediction(
        "1", LABELS[np.argmax(probabilities)], dict(zip(LABELS, probabilities, strict=True)), 0.1, **opinions
    )


def test_a_dot_lies_at_its_probabilities_between_its_opinions_means():
    # Evidence (7, 0, 0) has the mean (0.8, 0.1, 0.1). A point is neutral / 2 + positive across, and neutral up.
    [dot] = wall_dots([prediction(0.2, 0.2, 0.6, text=ModalityOpinion.of([7, 0, 0]))])
    assert dot.answer == pytest.approx([0.7, 0.2 * HEIGHT]) and dot.image is None
    assert dot.text == pytest.approx([0.15, 0.1 * HEIGHT])


@pytest.mark.parametrize("probabilities", [(0.01, 0.01, 0.98), (0.44, 0.1, 0.46)])
def test_equal_answers_stay_apart_nearby_and_on_their_own_side(probabilities):
    places = np.array([dot.answer for dot in wall_dots([prediction(*probabilities)] * 60)])
    assert (
        pdist(places[:8]).min() >= 0.99 * DOT and np.linalg.norm(places - places[0], axis=1).max() <= ASIDE * DOT + 1e-9
    )
    assert (places[:, 0] > 0.5).all() and (places[:, 0] <= 1).all() and (places[:, 1] >= 0).all()
    assert np.array_equal(places[:5], [dot.answer for dot in wall_dots([prediction(*probabilities)] * 5)])


def test_every_vote_is_a_dot_in_its_labels_corner():
    negative, positive = votes_chart([3, 0, 200]).layers[-2:]
    assert len(set(zip(negative.x, negative.y, strict=True))) == 3 and max(negative.x) < 0.35
    assert len(set(zip(positive.x, positive.y, strict=True))) == 200 and min(positive.x) > 0.65


def test_svg_turns_the_chart_upright_and_keeps_text_as_text():
    layers = [Line([0, 2], [0, 1]), Text(1, 0.5, "<b>&")]
    svg = ElementTree.fromstring(to_svg(Chart('"title"', Axis(0, 2), Axis(0, 1), layers, height=100, square=True)))
    assert (svg.get("viewBox"), svg[0].get("points"), svg[1].text) == ("0 0 200 100", "0,100 200,0", "<b>&")
