"""Each page's main journey on a fresh install."""

import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from core.workspace import shipped
from scripts.browser import click_box, settle
from tests.browser.steps import cards, choose, download, press, view, write

EVIL = "![x](http://127.0.0.1:1/a.png) <img src=http://127.0.0.1:1/b.png> **bold** :red[no]"


def test_a_cold_deep_link_to_polarity(visit):
    page = visit("Polarity")
    for share in ("42.5%", "26.0%"):
        expect(page.locator(".js-plotly-plot").first).to_contain_text(share)
    view(page, "Matrix")
    click_box(page, "text neutral, picture positive")
    expect(page.get_by_text("1,030 posts")).to_be_visible()
    page.reload()
    expect(page.get_by_text("1,030 posts")).to_be_visible()
    press(page, "Save figure")
    assert download(page, "PDF").startswith(b"%PDF")
    press(page, "Predict", "link")
    expect(page.get_by_text("of being wrong")).to_be_visible()


def test_predict(visit):
    page = visit()
    expect(page.get_by_role("heading", name="Positive", exact=True)).to_be_visible()
    write(page, "Text", "This is awful, I am so sad and angry.")
    page.locator("input[type=file]").set_input_files(shipped.EXAMPLES / "tears.jpg")
    expect(page.get_by_text("agree: both are negative")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(2)
    page.get_by_text("Mixed signals").click()
    expect(page.get_by_text("rule: conflict")).to_be_visible()
    choose(page, "Model", "ulf-huc")
    expect(page.get_by_text("the less uncertain")).to_be_visible()
    page.reload()
    expect(page.get_by_text("the less uncertain")).to_be_visible()


def test_calibration(visit):
    page = visit("Calibration?split=test", color_scheme="dark")
    diagram = page.locator(".js-plotly-plot").first.bounding_box()
    assert diagram["width"] * diagram["height"] > 1280 * 720 / 2 and diagram["y"] + diagram["height"] <= 720
    click_box(page, "Fused bin 2")
    risk = shipped.held_out_run("dubio").scored["risk"]
    count = risk.between(1 / 15, 2 / 15).sum()
    expect(page.get_by_text(f"{count} posts. dubio may not")).to_be_visible()
    assert len(pd.read_csv(io.BytesIO(download(page, "Save as CSV")))) == count
    view(page, "Risk and coverage")
    expect(page.get_by_text(re.compile(r"dubio: answer the surest 60% and \d+% are right"))).to_be_visible()


def test_compare(visit):
    page = visit("Compare")
    expect(page.get_by_text("Caveats")).to_be_in_viewport()
    choose(page, "Score", "UCE of risk")
    page.reload()
    expect(page.locator(".js-plotly-plot")).to_contain_text("UCE of risk")
    assert pd.read_csv(io.BytesIO(download(page, "Save numbers")))["UCE of risk"].is_monotonic_increasing
    press(page, "Save figure")
    assert b"450 test posts" in download(page, "SVG")


def test_noise(visit):
    page = visit("Noise")
    page.get_by_role("slider", name="Text").press("End")
    expect(page.get_by_text("_ _ _ _ _ _ _ _")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(4)
    texts, box = shipped.examples().frame["text"], page.get_by_label("Text", exact=True)
    press(page, "Write or pick a post")
    expect(box).to_have_value(texts.iloc[0])
    choose(page, "Example", "Words only")
    expect(box).to_have_value(texts["Words only"])
    press(page, "Write or pick a post")
    view(page, "Data set")
    expect(page.locator(".js-plotly-plot")).to_have_count(3)


def test_cases(visit):
    page = visit("Cases")
    choose(page, "Outcome", "wrong")
    write(page, "Search", "cold coffee")
    expect(cards(page)).to_have_count(1)
    press(page, "Open", "link")
    expect(page.get_by_text("of being wrong")).to_have_count(2)
    write(page, "Note", EVIL)
    view(page, "What if")
    write(page, "Edit the text", "This cold coffee is disgusting, I hate it.")
    expect(page.get_by_text("Text: negative")).to_be_visible()
    view(page, "Notes")
    expect(cards(page)).to_contain_text(EVIL)
    assert b"cold coffee" in download(page, "HTML report")


@pytest.mark.parametrize("path", ["", "Polarity", "Calibration", "Noise", "Cases", "How_it_works", "Batch", "Compare"])
def test_nothing_overflows_a_phone(visit, path):
    page = visit(path, viewport={"width": 390, "height": 800})
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_batch_and_the_upload_is_remembered(visit, tmp_path, pictures_zip):
    table = tmp_path / "**my** posts.csv"
    table.write_text(f"Tweet;Photo\n{EVIL};cat.jpg\n=1+1 is great;balloons.jpg\nlost;<b>gone.jpg\n")
    page = visit("Batch")
    for number, path in enumerate((table, pictures_zip)):
        page.locator("input[type=file]").nth(number).set_input_files(path)
        settle(page)
    press(page, "Predict")
    expect(page.get_by_text("2 of 3 posts answered")).to_be_visible()
    expect(page.get_by_text(EVIL)).to_be_visible()
    saved = pd.read_csv(io.BytesIO(download(page, "CSV")))
    assert saved["text"][1] == "'=1+1 is great" and "gone.jpg" in saved["error"][2]
    expect(visit("Polarity").get_by_text("These labels are predicted")).to_be_visible()


def test_a_note_is_saved_as_it_is_typed(visit):
    link = "Cases?data=Example+posts&cases=One+post&post=Birthday"
    typed = "first line\nand a second, typed without ever leaving the box"
    page = visit(link)
    box = page.get_by_label("Note", exact=True)
    box.press_sequentially(typed[:5], delay=350)  # each pause saves, and no save may undo a later key
    box.press_sequentially(typed[5:])
    page.reload()
    expect(box).to_have_value(typed)
    page.wait_for_timeout(500)
    settle(page)
    expect(visit(link, wait=False).get_by_label("Note", exact=True)).to_have_value(typed)


def test_forgetting_names_the_data_and_asks_first(visit, tmp_path, server_home):
    (table := tmp_path / "labels.csv").write_text("text_label,image_label\npositive,neutral\n")
    page = visit("Polarity")
    press(page, "Add data")
    page.locator("input[type=file]").first.set_input_files(table)
    settle(page)
    page.get_by_role("dialog").get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    settle(page)
    press(page, "Add data")
    choose(page, "Forget a data set", "labels.csv")
    page.get_by_role("button", name="Forget", exact=True).dblclick(delay=150)
    expect(page.get_by_role("dialog")).to_contain_text("Forget labels.csv? dubio's copy of the upload is deleted")
    assert list(server_home.glob("uploads/*/labels.csv"))
    press(page, "Yes, forget it")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert not list(server_home.glob("uploads/*/labels.csv"))
