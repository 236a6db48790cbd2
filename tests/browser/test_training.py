from playwright.sync_api import expect

from tests.browser.steps import choose, press, write
from tests.support import MOODS, write_csv


def test_a_training_survives_a_reload_stops_resumes_and_serves_the_other_pages(visit, tmp_path):
    rows = [{"text": f"{words} number {i}", "label": label} for i in range(14) for label, words in MOODS.items()]
    page = visit("Train")
    press(page, "Add data")
    page.locator("input[type=file]").first.set_input_files(write_csv(tmp_path / "moods.csv", rows))
    page.get_by_role("dialog").get_by_role("button", name="Add", exact=True).click()
    choose(page, "Method", "bow")
    page.get_by_text("Settings", exact=True).click()
    write(page, "Epochs", "400")
    page.get_by_role("button", name="Train").last.click()
    expect(page.get_by_text("Dev accuracy 100.0%")).to_be_visible()
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_text("Stopped.")).to_be_visible()
    page.get_by_role("button", name="Resume").click()
    page.reload()
    page.get_by_role("link", name="Try it").click()
    write(page, "Text", "awful sad broken")
    expect(page.get_by_role("combobox", name="Model")).to_have_value("bow-1")
    expect(page.get_by_text("forms no opinion per modality")).to_be_visible()
