"""What was said about a data set is never overwritten."""

from dataclasses import replace

import pytest

from core import Layout
from core.workspace.sources import Source, Sources

UPLOAD = ("numbers.csv", b"text,label\nawful,0\nlovely,1\n")
MAPPING = Layout(labels={"0": "negative", "1": "positive"})


@pytest.fixture
def sources(home):
    return Sources(home)


@pytest.mark.parametrize("again", [{"labels": False}, {}], ids=["labels ignored", "nothing said"])
def test_adding_a_table_again_keeps_its_label_mapping(sources, again):
    name = sources.add(mapped := replace(sources.store(UPLOAD), layout=MAPPING))
    assert sources.add(replace(sources.store(UPLOAD), **again)) == name
    assert sources.load() == ({name: mapped}, name)


def test_a_mapping_can_be_given_later(sources):
    name = sources.add(replace(sources.store(UPLOAD), labels=False))
    assert sources.add(replace(sources.store(UPLOAD), layout=MAPPING)) == name
    assert sources.load()[0][name].read().frame["label"].tolist() == ["negative", "positive"]


def test_a_contradicting_mapping_gets_its_own_name_and_shares_the_upload(sources):
    upload = sources.store(UPLOAD)
    first = sources.add(replace(upload, layout=MAPPING))
    second = sources.add(replace(upload, layout=Layout(labels={"0": "positive", "1": "negative"})))
    assert (first, second) == ("numbers.csv", "numbers.csv (2)")
    sources.forget(second)
    assert sources.load()[0][first].read().frame["label"].tolist() == ["negative", "positive"]


def test_adding_a_table_again_keeps_its_splits(sources, table, tmp_path):
    (splits := tmp_path / "splits").mkdir()
    for number, part in enumerate(("train", "dev", "test")):
        (splits / f"{part}.csv").write_text(f"id\np{number}\n")
    name = sources.add(split := Source.at(table, Layout(), splits=splits))
    assert sources.add(Source.at(table, Layout())) == name and sources.load()[0] == {name: split}


@pytest.mark.parametrize("damage", [lambda text: text[:80], lambda text: text.replace('"layout"', '"x"')])
def test_a_damaged_list_is_set_aside_when_data_is_added(sources, table, home, damage):
    sources.add(Source.at(table, Layout()))
    (home / "sources.json").write_text(damaged := damage((home / "sources.json").read_text()))
    assert sources.add(Source.at(table, Layout())) == "posts.csv" == sources.load()[1]
    assert [path.read_text() for path in home.glob("sources-damaged-*.json")] == [damaged]
