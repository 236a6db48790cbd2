"""Figures of groups say what they rest on."""

import pandas as pd

from core.analysis.audit_findings import Accuracy
from core.analysis.shares import SHARES, Shares
from core.figures.chart import Text
from core.figures.groups import group_chart, timeline_chart
from core.figures.shares import accuracy_in_words


def test_a_bar_of_estimates_shows_its_audit_and_the_intervals_that_fit():
    figures = {"predicted": 1 / 3, "estimate": [0.1, 0.2, 0.7, 0, 0], "low": 0.05, "high": 0.9}
    table = pd.DataFrame(figures | {"posts": 13, "audited": 3}, pd.MultiIndex.from_product([["Acme"], SHARES]))
    shares = Shares(pd.DataFrame({"posts": [13], "audited": [3]}, ["Acme"]), table)

    def words(is_counted):
        return [layer.text for layer in group_chart("", shares, False, is_counted).layers if isinstance(layer, Text)]

    assert words(is_counted=False) == ["Acme \u00b7 13 posts, 3 audited", "10%", "20%", "70% (5\u201390%)"]
    assert words(is_counted=True) == ["Acme \u00b7 13 posts", "10%", "20%", "70%"]


def test_a_handful_of_posts_gives_no_accuracy():
    assert "%" not in accuracy_in_words(Accuracy(1, 1, 0.025, 1))
    assert "accuracy is 90%" in accuracy_in_words(Accuracy(9, 10, 0.55, 0.997))


def test_months_are_named_at_even_steps():
    months = [f"2024-0{month}" for month in range(1, 7)]
    figures = {"predicted": 1 / 3, "estimate": None, "posts": 9}
    table = pd.DataFrame(figures, pd.MultiIndex.from_product([months, SHARES]))
    shares, starts = Shares(pd.DataFrame({"posts": 9}, months), table), pd.Series(pd.to_datetime(months), months)
    assert list(timeline_chart("", shares, starts, SHARES[:3], True).x.ticks.values()) == months[::2]
