"""A presenter's talk: the demo script of the docs, a deck under the keys, a change of theme, and a phone."""

import io
import re

from PIL import Image
from playwright.sync_api import expect

from core.workspace import shipped
from scripts.browser import ROOT, box_centre, settle
from tests.browser.steps import choose, download, press, view, write

TEXTS = shipped.examples().frame["text"]


def text_box(page):
    return page.get_by_label("Text", exact=True)


def example(page, title):
    page.locator(".st-key-examples").get_by_text(title, exact=True).click()


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)


def upload(page, name):
    page.locator("input[type=file]").set_input_files(shipped.EXAMPLES / name)
    settle(page)


def picture_of(page):
    """Its address, which Streamlit makes from its content."""
    settle(page)
    return page.locator(".st-key-preview img").get_attribute("src")


def demo_script():
    """For each minute of the table in the docs, the words that it promises."""
    section = (ROOT / "docs" / "presenter.md").read_text(encoding="utf-8").split("## A five-minute demo")[1]
    rows = [line.split("|") for line in section.splitlines() if re.match(r"\| \d:\d\d ", line)]
    return {row[1].strip(): re.findall('"([^"]+)"', row[3]) for row in rows}


def test_the_demo_script_in_its_own_order(visit):
    page = visit()
    steps = {
        "0:00": [],
        "0:30": [(keys, "ArrowRight", "ArrowRight")],
        "0:45": [(example, "House fire")],
        "1:00": [(example, "Ruined party")],
        "1:20": [(example, "Sarcasm")],
        "1:40": [(write, "Text", "Mein Zug hat schon wieder Versp\u00e4tung")],
        "2:00": [(upload, "astronaut.jpg")],
        "2:20": [(write, "Text", "asdkjh qwpoeiu zxmnb lkjsdf")],
        "2:40": [(example, "Lift-off"), (settle,), (press, "Noise", "link")],
        "3:00": [(lambda page: page.get_by_role("slider", name="Text").press("End"),)],
        "3:20": [(choose, "Model", "ulf-huc")],
        "3:40": [(press, "How it works", "link"), (view, "Opinions and fusion")],
        "4:00": [(press, "Inaccurate and certain")],
        "4:20": [(press, "Polarity", "link")],
        "4:40": [(press, "Calibration", "link"), (view, "Risk and coverage")],
    }
    script = demo_script()
    assert list(script) == list(steps) and all(script.values())
    for minute, actions in steps.items():
        for action, *arguments in actions:
            action(page, *arguments)
        for words in script[minute]:
            expect(page.get_by_test_id("stMain"), minute).to_contain_text(words)


def test_a_deck_under_the_keys(visit):
    page, position = visit("?example=Grief&mattered=false"), ".st-key-position"
    press(page, "Add to deck")
    text_box(page).fill("My own words")
    page.get_by_role("button", name="In my deck").click()  # this click is also what sends the text
    expect(page.locator(position)).to_have_text("2 of 2")
    upload(page, "cat.jpg")
    cat = picture_of(page)
    page.get_by_role("button", name="Add to deck").dblclick()
    expect(page.locator(position)).to_have_text("3 of 3")
    press(page, "Edit deck")
    page.get_by_role("button", name="Up", exact=True).last.click()
    expect(page.locator(position)).to_have_text("2 of 3")
    assert download(page, "Save deck").startswith(b"PK")
    keys(page, "Escape")

    page.reload()
    assert picture_of(page) == cat
    keys(page, "PageUp", "ArrowLeft")
    expect(text_box(page)).to_have_value(TEXTS["Grief"])
    keys(page, "PageDown", "ArrowRight")
    expect(page.locator(position)).to_have_text("3 of 3")
    settle(page)
    text_box(page).click()
    keys(page, "ArrowLeft", "PageUp")
    settle(page)
    expect(page.locator(position)).to_have_text("3 of 3")
    assert Image.open(io.BytesIO(download(page, "Save slide"))).size == (1920, 1080)

    press(page, "Edit deck")
    remove = page.get_by_role("button", name="Remove", exact=True)
    remove.first.click()
    expect(remove).to_have_count(2)
    page.mouse.down(click_count=2)  # the second click of a slow double click, after the rows have moved up
    page.mouse.up(click_count=2)
    settle(page)
    assert remove.count() == 2
    keys(page, "Escape")

    choose(page, "Deck", "Example posts")
    expect(page.locator(position)).to_have_text(f"1 of {len(TEXTS)}")
    settle(page)
    keys(page, *["ArrowRight"] * 6, "ArrowLeft")
    expect(text_box(page)).to_have_value(TEXTS.iloc[5])
    press(page, "History")
    page.locator('[class*="st-key-listed"]').filter(has_text="My own words").first.get_by_text("Show").click()
    expect(text_box(page)).to_have_value("My own words")
    assert picture_of(page) == cat


def test_back_keeps_a_text_with_its_picture_and_labels_follow_the_theme(visit):
    page, pictures = visit("?example=Grief&mattered=false"), {}
    for title in ("Grief", "Birthday", "House fire"):
        example(page, title)
        pictures[title] = picture_of(page)
    for title in ("Birthday", "Grief"):
        page.go_back()
        assert picture_of(page) == pictures[title] and text_box(page).input_value() == TEXTS[title]
    page.evaluate("history.forward(); setTimeout(() => history.forward(), 50)")
    expect(text_box(page)).to_have_value(TEXTS["House fire"])
    assert picture_of(page) == pictures["House fire"]

    label, heading = page.locator(".js-plotly-plot .textpoint text").first, page.get_by_role("heading", name="Negative")
    light = heading.evaluate("heading => getComputedStyle(heading).color")
    page.emulate_media(color_scheme="dark")
    expect(heading).not_to_have_css("color", light)
    expect(label).to_have_css("fill", heading.evaluate("heading => getComputedStyle(heading).color"))


def test_on_a_phone_the_verdict_is_in_sight_and_charts_scroll_and_take_taps(visit):
    phone = {"viewport": {"width": 390, "height": 740}, "has_touch": True, "is_mobile": True}
    page = visit("?mattered=false", **phone)
    expect(page.get_by_text("of being wrong")).to_be_in_viewport(ratio=1)
    main, chart = page.get_by_test_id("stMain"), page.locator(".js-plotly-plot").first
    chart.evaluate("chart => chart.scrollIntoView({block: 'end'})")
    before, touches = main.evaluate("main => main.scrollTop"), page.context.new_cdp_session(page)
    for kind, y in (("touchStart", 600), *(("touchMove", y) for y in range(570, 300, -30))):
        touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 195, "y": y}]})
    touches.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.wait_for_function("top => document.querySelector('[data-testid=stMain]').scrollTop > top", arg=before + 100)

    page = visit("Polarity?polarity=Matrix", **phone)
    page.touchscreen.tap(*box_centre(page, "text neutral, picture positive"))
    expect(page.get_by_text("1,030 posts")).to_be_visible()
