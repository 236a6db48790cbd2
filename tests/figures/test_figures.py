import numpy as np
import plotly.graph_objects as go
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import dirichlet

from core.analysis.occlusion import WordAttribution
from core.analysis.polarity import Polarity
from core.figures import simplex
from core.figures.attribution import highlighted_words
from core.figures.chart import Box, Text
from core.figures.counts import flow_chart, pair_matrix, share_bars
from core.figures.printed import to_file
from core.figures.screen import to_plotly
from core.workspace import shipped


@pytest.mark.parametrize("evidence", [(4, 6, 9), (3000, 500, 20_000)])
def test_contours_lie_at_their_levels(evidence):
    evidence = np.array(evidence, dtype=float)
    density = dirichlet(evidence + 1).pdf
    for level, outline in zip(simplex.LEVELS, simplex.contours(evidence), strict=True):
        weights = np.linalg.solve(
            np.vstack([simplex.CORNERS.T, np.ones(3)]), np.vstack([outline.T, np.ones(len(outline))])
        )
        np.testing.assert_allclose(density(weights) / density(evidence / evidence.sum()), level, rtol=1e-3)


@given(st.lists(st.one_of(st.just(0.0), st.floats(4e-5, 22_027)), min_size=3, max_size=3))
def test_any_opinion_is_drawn_inside_its_triangle(evidence):
    x, y = simplex.contours(np.array(evidence)).T
    assert (y >= -1e-6).all() and (y <= np.sqrt(3) * np.minimum(x, 1 - x) + 1e-6).all()
    bar = [layer for layer in simplex.simplex_chart(evidence, "").layers if isinstance(layer, Box)]
    assert bar[-1].right == pytest.approx(1) and bar[-1].right - bar[-1].left == pytest.approx(3 / (sum(evidence) + 3))


def test_an_opinions_numbers():
    numbers = simplex.simplex_chart([0, 2, 5], "").numbers  # the strength is 7 + 3
    assert numbers.iloc[2].tolist() == ["positive", 5, 0.5, 0.6, 0.3]


def test_only_a_needle_is_magnified():
    def magnified(evidence):
        return any(
            isinstance(layer, Text) and "×" in layer.text for layer in simplex.simplex_chart(evidence, "").layers
        )

    assert magnified([0, 0, 5000]) and not magnified([0, 0, 0]) and not magnified([1, 2, 9])


@pytest.mark.parametrize(("file_format", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_charts_print_and_are_valid_plotly(file_format, start):
    polarity = Polarity.of(shipped.counts("multiple"))
    for chart in (simplex.simplex_chart([0, 1, 900], r"$\bad$"), flow_chart(polarity, ""), pair_matrix(polarity, "")):
        assert to_file(chart, file_format).startswith(start)
        go.Figure(to_plotly(chart).to_dict())  # raises on a misspelt property


def test_markup_in_a_name_or_a_word_stays_text():
    evil = '<a href="x">y</a>'
    assert "<a" not in str(to_plotly(share_bars("", {evil: {"a": 1}}, {"a": "#000000"})).data[-1]["text"])
    assert "<a" not in highlighted_words(WordAttribution("positive", np.ones(1), [evil]))
