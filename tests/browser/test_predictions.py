"""A researcher's own predictions, from an upload to a saved figure, as docs/predictions.md tells it."""

import io
import re

import pandas as pd
from PIL import Image
from playwright.sync_api import expect

from scripts.browser import settle
from tests.browser.steps import cards, choose, download, press
from tests.support import make_predictions


def upload(page, path):
    press(page, "Add data")
    dialog = page.get_by_role("dialog")
    dialog.locator("input[type=file]").first.set_input_files(path)
    expect(dialog.get_by_text("Posts scored")).to_be_visible()
    settle(page)
    dialog.get_by_role("button", name="Add", exact=True).click()
    expect(dialog).to_be_hidden()
    settle(page)


def test_from_an_upload_to_a_saved_figure(visit, table, tmp_path, dubio):
    truth = pd.read_csv(table)[["id", "text_label", "image_label"]]
    first, second = (
        make_predictions(table, tmp_path / f"{name}.csv", wrong) for name, wrong in (("ours", 7), ("rival", 3))
    )
    pd.read_csv(first).merge(truth).to_csv(first, index=False, sep=";", encoding="utf-8-sig")
    scores = dubio("evaluate", "--predictions", first, "--json").json

    page = visit("Calibration")
    upload(page, first)
    expect(page).to_have_url(re.compile("data=ours"))
    page.reload()
    settle(page)
    expect(page.get_by_text(f"ours {scores['risk_uce']:.1%}").first).to_be_visible()
    press(page, "Save figure")
    assert min(Image.open(io.BytesIO(download(page, "PNG"))).size) > 600
    bins = pd.read_csv(io.BytesIO(download(page, "CSV")))
    assert bins["posts"].sum() == scores["posts"] == 84
    page.keyboard.press("Escape")

    upload(page, second)  # it has no labels, and finds them by its ids
    expect(page.get_by_text(re.compile(r"UCE: rival .* ours")).first).to_be_visible()
    press(page, "Cases", "link")
    choose(page, "Outcome", "wrong")
    expect(page.get_by_text("28 posts")).to_be_visible()
    cards(page).first.get_by_role("link", name="Open").click()
    expect(page.locator(".js-plotly-plot")).to_have_count(6)
    expect(page.get_by_role("combobox", name="Second model")).to_have_value("ours")

    press(page, "Add data")
    choose(page, "Forget a model's predictions", "rival on ours")
    page.get_by_role("button", name="Forget", exact=True).last.click()
    press(page, "Yes, forget it")
    expect(page.locator(".js-plotly-plot")).to_have_count(3)
    expect(page.get_by_text("not here")).to_have_count(0)
