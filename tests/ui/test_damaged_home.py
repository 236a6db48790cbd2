"""A file that is damaged or has moved costs only the part of a page that needs it."""

import pytest

from core import Layout, read_posts
from core.evaluation.evaluate import Evaluation
from core.evaluation.runs import RunStore
from core.workspace.notes import Notebook
from core.workspace.sources import Source, Sources
from tests.ui.test_pages import add, fresh_app, own_model, visit  # noqa: F401


@pytest.fixture(autouse=True)
def remembered_table(table, home):
    add(home, table)


@pytest.mark.parametrize("link", [{}, {"data": "posts.csv"}], ids=["chosen last", "linked"])
@pytest.mark.parametrize("fault", ["cannot be listed", "cannot be opened"])
def test_pages_work_without_the_users_data_and_say_why(table, home, fault, link):
    if fault == "cannot be listed":
        (home / "sources.json").write_text((home / "sources.json").read_text()[:70])
    else:
        table.parent.rename(table.parent.with_name("moved"))
    polarity, batch = visit("Polarity", **link), visit("Batch", **link)
    assert polarity.dataframe[0].value["inconsistent"][0] == "42.5%" and batch.file_uploader
    for app in (polarity, batch):
        assert not app.error and fault in app.warning[0].value
    assert not polarity.selectbox(key="data").set_value("Example posts").run().exception


@pytest.mark.parametrize("fault", ["damaged", "made while a picture was away"])
@pytest.mark.usefixtures("own_model")
def test_a_run_that_no_longer_stands_is_made_again(model, table, home, fault):
    dataset, store = read_posts(table), RunStore(home / "runs")
    assert dataset.digest
    (table.parent / "0.png").rename(table.parent / "away")
    path = store.save(dataset, Evaluation(model, answer_seen=True).run(dataset))
    (table.parent / "away").rename(table.parent / "0.png")
    if fault == "damaged":
        path.write_bytes(b"PAR1")
    assert any("84 of 84 posts answered" in each.value for each in visit("Batch").markdown)


@pytest.mark.usefixtures("own_model")
def test_a_post_opens_although_its_notes_are_damaged(table, home):
    (notebook := Notebook.of(home, "posts.csv", read_posts(table))).put("p0", "comment", "mine")
    notebook.path.write_text("{")
    app = visit("Cases", cases="One post")
    assert "is damaged" in app.error[0].value and app.get("plotly_chart")


def test_duplicates_are_found_without_the_split_files(table, home, tmp_path):
    (splits := tmp_path / "splits").mkdir()
    for number, part in enumerate(("train", "dev", "test")):
        (splits / f"{part}.csv").write_text(f"id\np{number}\n")
    Sources(home).add(Source.at(table, Layout(), splits=splits))
    splits.rename(tmp_path / "moved")
    app = visit("Polarity", polarity="Duplicates")
    assert not app.error and "split files cannot be read" in app.warning[0].value and app.toggle[1].disabled
