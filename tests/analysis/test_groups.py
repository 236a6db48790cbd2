import numpy as np
import pytest

from core.analysis.groups import group_posts, ways_to_group


def members(grouping):
    return {name: grouping.members(name).tolist() for name in grouping.names}


def test_categories_come_largest_first_and_no_post_is_lost(table_of):
    grouping = group_posts(table_of(brand=["A", "B ", "", "B"]), "Brand")
    assert list(members(grouping).items()) == [("B", [1, 3]), ("A", [0]), ("(empty)", [2])]
    assert members(grouping.where(np.array([False, False, True, True]))) == {"B": [1], "(empty)": [0]}


def test_numbers_fall_into_round_ranges_in_order(table_of):
    grouping = group_posts(table_of(likes=[*map(str, range(1, 101)), ""]), "likes")
    assert grouping.names == ["1 to 19", "20 to 39", "40 to 59", "60 to 79", "80 or more", "(no number)"]
    assert grouping.sizes.tolist() == [19, 20, 20, 20, 21, 1]
    assert group_posts(table_of(stars=["5", "1", "5.0"]), "stars").names == ["1", "5"]
    assert group_posts(table_of(likes=[0] * 90 + list(range(1, 15))), "likes").names == ["0", "1 or more"]


@pytest.mark.parametrize(
    ("period", "expected"),
    [
        ("hour", {"2023-12-31 23:00": [1], "2024-01-01 00:00": [2], "2024-04-07 09:00": [0]}),
        ("day", {"2023-12-31": [1], "2024-01-01": [2], "2024-04-07": [0]}),
        (None, {"week of 2023-12-25": [1], "week of 2024-01-01": [2], "week of 2024-04-01": [0]}),
        ("month", {"2023-12": [1], "2024-01": [2], "2024-04": [0]}),
        ("quarter", {"2023 Q4": [1], "2024 Q1": [2], "2024 Q2": [0]}),
        ("year", {"2023": [1], "2024": [0, 2]}),
    ],
)
def test_dates_fall_into_calendar_periods(table_of, period, expected):
    dataset = table_of(date=["2024-04-07 09:15", "2023-12-31 23:59", "2024-01-01", ""])  # two Sundays and a Monday
    assert list(members(group_posts(dataset, "date", period)).items()) == [*expected.items(), ("(no date)", [3])]


@pytest.mark.parametrize(("posts", "periods"), [(182, 6), (364, 26)])
def test_thin_periods_give_way_to_longer_ones(table_of, posts, periods):
    days = np.datetime64("2024-01-01") + np.arange(posts) % 182  # 26 weeks, with 7 or 14 posts in each
    assert len(group_posts(table_of(date=days.astype(str)), "date").names) == periods


@pytest.mark.parametrize("block", [1, 3, 100])
def test_a_post_is_in_the_group_of_each_of_its_hashtags(table_of, block, monkeypatch):
    monkeypatch.setattr("core.analysis.hashtags.BLOCK", block)
    texts = ["so #Happy, #happy (#sun#sea)", "we are #1 at http://a.org/#top in C# now", "#sun! #नमस्ते", "a#b is all"]
    dataset = table_of(text=texts)
    grouping = group_posts(dataset, "hashtag")
    assert members(grouping) == {"#sun": [0, 2], "(no hashtag)": [1, 3], "#happy": [0], "#sea": [0], "#नमस्ते": [2]}
    assert sorted(grouping.series(dataset.frame.index)["1"]) == ["#happy", "#sea", "#sun"]
    assert group_posts(table_of(text=["no tag here"]), "hashtag").names == ["(no hashtag)"]


def test_an_own_column_does_not_hide_a_way_to_group(table_of):
    dataset = table_of(text=["a #b c"], hashtag=["mine"])
    assert ways_to_group(dataset) == ["hashtag", "dubio:hashtag", "topic"]
    assert [group_posts(dataset, by).names for by in ways_to_group(dataset)[:2]] == [["mine"], ["#b"]]
