import pytest
from playwright.sync_api import expect

from core.storage.atomic import write_folder
from core.storage.records import dump_record
from core.workspace.trainings import Training
from scripts.browser import serving, settle
from tests.browser.steps import choose, press, write
from tests.support import MOODS, write_csv


@pytest.fixture
def server(home):
    """The app shares the test's home, so that the test can look at its trainings."""
    with serving(home) as address:
        yield address


def test_a_double_click_deletes_one_training_and_only_after_a_question(visit, home):
    order = {"source": {}, "recipe": {"method": "ulf", "seed": 0, "changes": {"epochs": 2}}}
    for name in ("first", "second", "third"):
        write_folder(home / "trainings" / name, {"order.json": dump_record("training", order)})
    page = visit("Train?training=second")
    for answer, left in (("Keep it", {"first", "second", "third"}), ("Delete second", {"first", "third"})):
        page.get_by_role("button", name="Delete", exact=True).dblclick(delay=150)
        settle(page)
        expect(page.get_by_role("dialog")).to_contain_text("second and its checkpoint will be deleted")
        page.get_by_role("button", name=answer).dblclick(delay=150)
        settle(page)
        assert set(Training.all()) == left


def test_a_training_survives_a_reload_stops_resumes_and_serves_the_other_pages(visit, tmp_path):
    rows = [{"text": f"{words} number {i}", "label": label} for i in range(14) for label, words in MOODS.items()]
    page = visit("Train")
    press(page, "Add data")
    page.locator("input[type=file]").first.set_input_files(write_csv(tmp_path / "moods.csv", rows))
    page.get_by_role("dialog").get_by_role("button", name="Add", exact=True).click()
    choose(page, "Method", "bow")
    page.get_by_text("Settings", exact=True).click()
    write(page, "Epochs", "400")
    train = page.get_by_role("button", name="Train").last
    train.dblclick()
    expect(page.get_by_label("Name of the model")).to_have_value("bow-2")
    train.click()  # as the second click of a slow double click
    expect(page.get_by_text("with these settings already").first).to_be_visible()
    expect(page.get_by_text("Dev accuracy 100.0%")).to_be_visible()
    assert list(Training.all()) == ["bow-1"]
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_text("Stopped.")).to_be_visible()
    page.get_by_role("button", name="Resume").click()
    page.reload()
    page.get_by_role("link", name="Try it").click()
    write(page, "Text", "awful sad broken")
    expect(page.get_by_role("combobox", name="Model")).to_have_value("bow-1")
    expect(page.get_by_text("forms no opinion per modality")).to_be_visible()
