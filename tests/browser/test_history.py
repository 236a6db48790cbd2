"""The URL is the view, on every page, in a home that remembers other data than the link's."""

import io
import re
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect

from core import Layout
from core.ui.shell import PAGES
from core.workspace import shipped
from core.workspace.sources import Source, Sources
from scripts.browser import click_box, settle
from tests.browser.steps import cards, choose, download, press, view, write

MINE, OTHER = "mine.csv", "other.csv"
RISK = re.compile("of being wrong|if it had to say")


@pytest.fixture(scope="module", autouse=True)
def two_data_sets(server_home, tmp_path_factory):
    """Mine has each example post three times, in January, February and March."""
    folder, examples = tmp_path_factory.mktemp("data"), pd.read_csv(shipped.EXAMPLES / "posts.csv")
    examples["image"] = [name if pd.isna(name) else shipped.EXAMPLES / name for name in examples["image"]]
    rows = pd.concat([examples.head(10).assign(day=f"2024-0{month}-15") for month in (1, 2, 3)], ignore_index=True)
    rows.assign(id=[f"m{i}" for i in rows.index], brand=["Acme", "Acme", "Zeta"] * 10).to_csv(
        folder / MINE, index=False
    )
    examples.head(3).to_csv(folder / OTHER, index=False)
    for name in (MINE, OTHER):
        Sources(server_home).add(Source.at(folder / name, Layout()))


@pytest.fixture(autouse=True)
def other_was_chosen_last(server_home):
    Sources(server_home).choose(OTHER)


def link(page):
    return {name: ",".join(values) for name, values in parse_qs(urlsplit(page.url).query).items()}


def entries(page):
    return page.evaluate("history.length")


def state(page):
    """The link, what the selectors say and the posts on show."""
    settle(page)
    selectors = page.get_by_role("combobox").evaluate_all("boxes => boxes.map(box => box.value)")
    chosen = page.locator(".stButtonGroup [aria-checked=true], .stButtonGroup [aria-pressed=true]").all_inner_texts()
    return urlsplit(page.url).path, link(page), selectors, chosen, cards(page).all_inner_texts()


def walk(page, *steps):
    """Each step must add one history entry, and Back and Forward must bring back each view."""
    states = [state(page)]
    for step in steps:
        before = entries(page)
        step()
        states.append(state(page))
        assert entries(page) == before + 1 and states[-1] != states[-2], states[-1]
    for expected in reversed(states[:-1]):
        page.go_back()
        assert state(page) == expected
    for expected in states[1:]:
        page.go_forward()
        assert state(page) == expected
    page.reload()
    assert state(page) == states[-1]
    return states


def test_every_page_keeps_the_data_the_model_and_the_filter(visit):
    page = visit(f"Polarity?data={MINE}&model=ulf&where=brand%3DZeta")
    others = [name for name in PAGES if name != "Polarity"]
    states = walk(page, *(lambda name=name: press(page, name, "link") for name in others))
    for path, parameters, selectors, *_ in states:
        assert parameters.items() >= {"data": MINE, "model": "ulf", "where": "brand=Zeta"}.items()
        assert (MINE in selectors) == (path not in ("/", "/How_it_works", "/Compare", "/Room")), path


def test_a_link_names_the_remembered_data_without_a_history_entry(visit, server_home):
    page = visit("Cases")
    assert link(page) == {"data": OTHER, "model": "dubio"}
    page.go_back()
    assert page.url == "about:blank"
    page.go_forward()
    walk(page, lambda: choose(page, "Data", MINE), lambda: press(page, "Open", "link"))
    assert Sources(server_home).load()[1] == MINE and link(page)["post"].startswith("m")
    expect(page.get_by_text(RISK)).to_have_count(2)


def test_back_from_a_post_finds_the_filter_and_the_page(visit):
    page = visit(f"Batch?data={MINE}")

    def filter_by_brand():
        press(page, "Filter")
        choose(page, "Filter by", "brand")
        choose(page, "Is one of", "Acme")
        page.mouse.click(5, 400)

    states = walk(page, filter_by_brand, lambda: press(page, "Page 3"), lambda: press(page, "Open", "link"))
    assert states[2][1]["batch_page"] == "3" and len(states[2][4]) == 4  # 20 posts, 8 to a page
    page.go_back()
    assert state(visit(page.url.split("/", 3)[3])) == state(page)
    saved = pd.read_csv(io.BytesIO(download(page, "Save as CSV")))
    assert saved["brand"].tolist() == ["Acme"] * 20 and "predicted_label" in saved
    write(page, "Search", "m1")
    assert "batch_page" not in link(page) and cards(page).count() == 1
    write(page, "Search", "")
    expect(page.get_by_role("button", name="Page 3")).to_be_visible()


def test_groups_and_the_timeline_lead_to_their_posts(visit):
    page = visit(f"Polarity?data={MINE}")
    states = walk(
        page,
        lambda: view(page, "Groups"),
        lambda: click_box(page, "Zeta: positive"),
        lambda: view(page, "Timeline"),
        lambda: choose(page, "Period", "month"),
        lambda: click_box(page, "2024-02: negative"),
    )
    assert states[2][4] and all("brand: Zeta" in card and "Label: positive" in card for card in states[2][4])
    assert states[5][4] and all("day: 2024-02-15" in card and "Label: negative" in card for card in states[5][4])


def test_open_works_within_the_cases_page(visit):
    page = visit(f"Cases?data={MINE}&cases=One+post&post=m4")
    page.get_by_text("Bookmark").click()
    settle(page)
    walk(page, lambda: view(page, "Notes"), lambda: press(page, "Open", "link"))
    expect(page.get_by_label("Post id")).to_have_value("m4")
    page = visit("Cases?data=Example+posts&cases=Label+errors")
    press(page, "Open", "link")
    expect(page.get_by_text(RISK)).to_have_count(2)


def test_a_link_to_data_that_is_gone_says_so_and_shows_no_other(visit):
    page = visit("Polarity?data=deleted.csv")
    expect(page.get_by_text("which is not here")).to_contain_text("deleted.csv")
    assert not page.locator(".js-plotly-plot").count() and link(page)["data"] == "deleted.csv"
    choose(page, "Data", MINE)
    expect(page.locator(".js-plotly-plot").first).to_contain_text(MINE)
