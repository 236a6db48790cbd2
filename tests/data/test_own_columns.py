import numpy as np
import pandas as pd
import pytest

from core.data.own_columns import OwnColumn
from core.data.reading import read_posts
from core.errors import DubioError


def column(cells, name="x"):
    return OwnColumn(name, pd.Series(cells, dtype=str))


def read(tmp_path, text, **options):
    (tmp_path / "posts.csv").write_text(text)
    return read_posts(tmp_path / "posts.csv", **options)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1", "-2.5", "+3", "1E+3", " 4 "], [1, -2.5, 3, 1000, 4]),
        (["1,234", "12", "1,234,567.5"], [1234, 12, 1234567.5]),
        (["1.234,5", "1.234", "0,5"], [1234.5, 1234, 0.5]),
        (["950", "1.200", "0"], [950, 1200, 0]),
        (["7", "1.234", "12.345", "2.001"], [7, 1234, 12345, 2001]),
        (["7", "1.125"], [7, 1.125]),
        (["7", "1.250", "0.500"], [7, 1.25, 0.5]),
        (["1.200", "3.400", "5.000"], [1.2, 3.4, 5]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["1.2K", "3M", "$5", "12 %", "1\xa0000"], [1200, 3e6, 5, 12, 1000]),
        (["7", "", "n/a"], [7, np.nan, np.nan]),
    ],
)
def test_numbers_are_read_as_people_type_them(cells, numbers):
    own = column(cells)
    assert own.kind == "number"
    np.testing.assert_array_equal(own.values[own.codes], numbers)


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-14T23:30:00-05:00", "2024-03-14 23:59:59.123456", "2024-03-14T23:05Z", "2024/3/14 23:10"),
        *("Thu Mar 14 23:19:24 +0000 2024", "Thu, 14 Mar 2024 23:19:24 -0800", "March 14th, 2024 at 11:30 PM"),
        *("14.03.2024 23:30", "3/14/24 11:30 pm", "14/03/2024, 23:30:10", "14-Mar-2024 23:30"),
        *("1710459000", "1710459000123", "2024-03-14 23:30:00 PST"),
    ],
)
def test_a_time_keeps_the_day_and_hour_that_it_shows(cell):
    own = column([cell, ""], "created")
    assert own.kind == "date"
    assert own.values.astype(str).tolist() == ["2024-03-14T23", "NaT"]


def test_one_date_settles_the_order_of_day_and_month_for_all():
    assert str(column(["03/04/2024", "13/04/2024"]).values[0]) == "2024-04-03T00"
    assert str(column(["03/04/2024", "04/13/2024"]).values[0]) == "2024-03-04T00"
    assert str(column(["03.04.2024"]).values[0]) == "2024-04-03T00"
    for cells in (["03/04/2024", "05/04/2024"], ["13/04/2024", "04/13/2024"]):
        with pytest.raises(DubioError, match="whether the day or the month comes first"):
            _ = column(cells).values


@pytest.mark.parametrize("cells", [["00123", "00456"], ["1234567890123456789"], ["May", "June"], ["", ""], ["1.2.3"]])
def test_codes_ids_and_names_are_categories(cells):
    assert column(cells).kind == "category"


def test_own_columns_follow_their_posts_as_typed_and_leave_the_digest_alone(tmp_path):
    dataset = read(tmp_path, "id,text,zip,brand,brand\na,good day,00123, Acme,x\nb,bad day,1e5,=Z,y\nc,a day,,,z\n")
    chosen = dataset.where(np.array([True, True, False])).where(np.array([False, True]))
    assert chosen.own.table().to_dict("records") == [{"zip": "1e5", "brand": "=Z", "brand (2)": "y"}]
    assert dataset.own.table().iloc[0].tolist() == ["00123", " Acme", "x"]
    assert dataset.digest == read(tmp_path, "id,text\na,good day\nb,bad day\nc,a day\n").digest


@pytest.mark.parametrize("labels", [True, False])
def test_a_name_that_clashes_keeps_both_columns(tmp_path, labels):
    dataset = read(tmp_path, "text,label,Risk,input_Risk\ngood day,POS,high,x\n", labels=labels)
    export = dataset.own.after(pd.DataFrame({"label": ["neutral"], "risk": [0.5]}, dataset.frame.index))
    assert export.to_dict("records") == [
        {"label": "neutral", "risk": 0.5, "input_label": "POS", "input_input_Risk": "high", "input_Risk": "x"}
    ]
    assert list(dataset.own) == ["Risk", "input_Risk"]


def test_a_table_with_a_row_per_annotator_has_own_cells_per_post(tmp_path):
    rows = "a,good day,1,positive,X\na,good day,2,positive,X\nb,bad day,1,negative,Y\n"
    assert read(tmp_path, "id,text,annotator,label,brand\n" + rows).own.table().to_dict("list") == {"brand": ["X", "Y"]}


def test_weights_are_numbers_from_zero(tmp_path):
    own = read(tmp_path, "text,likes,score,brand\ngood day,1.5K,-1,X\nbad day,,2,Y\n").own
    assert own.weights("likes").tolist() == [1500, 0]
    for name, cause in (("score", "'-1' is no number of 0 or more"), ("brand", "not hold numbers"), ("z", "'likes'")):
        with pytest.raises(DubioError, match=cause):
            own.weights(name)
