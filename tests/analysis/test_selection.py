import numpy as np
import pandas as pd
import pytest

from core.analysis.selection import Selection
from core.data.labelling import as_labels
from core.errors import DubioError

COLUMNS = {
    "text": ["a #Sale today", "a day out", "a night in", "one more #sale"],
    "brand": ["Acme", "Zeta", "", "a=b"],
    "likes": ["5", "1,200", "", "100"],
    "date": ["2024-02-29 23:59", "2024-03-01", "2024-03-31 12:00", "2024-04-01"],
    "risk": ["low", "high", "low", "low"],
    "n>=1": ["x", "y", "y", "y"],
}
ANSWERS = pd.DataFrame(
    {
        "label": as_labels(np.array([0, 2, 2, -1])),
        "text_label": as_labels(np.array([0, 2, 1, -1])),
        "image_label": as_labels(np.array([2, 2, 2, -1])),
        "risk": [0.1, 0.5, 0.4, np.nan],
    }
)


def chosen(dataset, *filters):
    selection = Selection.parse(filters, dataset)
    assert Selection.parse(selection.texts(), dataset) == selection
    return np.flatnonzero(selection.mask(dataset, ANSWERS)).tolist()


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ([], [0, 1, 2, 3]),
        (["brand=acme", "Brand = Zeta"], [0, 1]),
        (["brand="], [2]),
        (["brand=a=b"], [3]),
        (["brand!=Acme", "likes>=100"], [1, 3]),
        (["likes>5", "likes<1k"], [3]),
        (["date=2024-03"], [1, 2]),
        (["date<=2024-03", "date>2024-02-29"], [1, 2]),
        (["hashtag=#SALE"], [0, 3]),
        (["risk=high"], [1]),
        (["dubio:risk>=40%"], [1, 2]),
        (["n>=1=x"], [0]),
        (["label=positive"], [1, 2]),
        (["consistency=opposite"], [0]),
    ],
)
def test_filters_choose_posts(table_of, filters, expected):
    assert chosen(table_of(**COLUMNS), *filters) == expected


def test_peoples_labels_outrank_predicted_ones(table_of):
    dataset = table_of(label=["positive", "positive", "negative", ""])
    assert chosen(dataset, "label=positive") == [0, 1]
    assert chosen(dataset, "answer=positive") == [1, 2]
    assert chosen(dataset, "outcome=wrong") == [0, 2]
    assert not Selection.parse(["label=positive"], dataset).needs_answers(dataset)
    assert Selection.parse(["consistency=opposite"], dataset).needs_answers(dataset)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("brand", "is no filter"),
        ("maker=A", "no column 'maker'. Its own columns are 'brand'"),
        ("brand>A", "takes = or != only"),
        ("likes>many", "holds numbers"),
        ("date<2024-13", "holds dates"),
        ("label=happy", "negative, neutral, positive"),
        ("part=test", "needs split files"),
    ],
)
def test_a_filter_that_makes_no_sense_is_refused_with_its_cause(table_of, text, cause):
    with pytest.raises(DubioError, match=cause):
        chosen(table_of(**COLUMNS), text)
