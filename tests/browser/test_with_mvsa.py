"""The journeys that need real posts. Those that run a model use a sample, since all of MVSA takes long to encode."""

import io
import re
import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect

from scripts.browser import click_box, settle
from tests.browser.steps import cards, choose, download, press, view, write
from tests.support import MVSA, needs_mvsa

pytestmark = needs_mvsa
ARGUMENTS = ("--data", MVSA / "MVSA_Single", "--splits", MVSA / "splits" / "single")


@pytest.fixture
def sample(tmp_path):
    """The first 20 posts, in the official layout."""
    (tmp_path / "sample" / "data").mkdir(parents=True)
    lines = (MVSA / "MVSA_Single" / "labelResultAll.txt").read_text().splitlines()[:21]
    (tmp_path / "sample" / "labelResultAll.txt").write_text("\n".join(lines))
    for name in (f"{line.split()[0]}.{ending}" for line in lines[1:] for ending in ("txt", "jpg")):
        shutil.copy(MVSA / "MVSA_Single" / "data" / name, tmp_path / "sample" / "data")
    return tmp_path / "sample"


def test_from_a_count_to_its_posts(visit):
    page = visit("Polarity?polarity=Matrix")
    click_box(page, "text positive, picture negative")
    expect(page.get_by_text("78 posts")).to_be_visible()
    first = cards(page).first.inner_text()
    press(page, "Next")
    expect(cards(page).first).not_to_have_text(first, use_inner_text=True)
    view(page, "Flow")
    click_box(page, "dropped: opposite labels")
    expect(page.get_by_text("358 posts")).to_be_visible()
    assert len(pd.read_csv(io.BytesIO(download(page, "Save as CSV")))) == 358
    view(page, "Duplicates")
    expect(page.get_by_text(re.compile(r"\d+ cross a split"))).to_be_visible()


def test_long_work_stops_and_stays_stopped(visit):
    page = visit("Batch", wait=False)
    page.get_by_test_id("stMain").get_by_role("button", name="Stop", exact=True).click()
    settle(page)
    page.reload()
    expect(page.get_by_role("button", name="Go on")).to_be_visible()


def test_the_pages_that_run_a_model(visit, sample):
    page = visit("Polarity")
    press(page, "Add data")
    write(page, "Or a path on this computer", str(sample))
    page.get_by_role("dialog").get_by_role("button", name="Add", exact=True).click()
    expect(page.locator(".js-plotly-plot").first).to_contain_text("sample")
    press(page, "Calibration", "link")
    expect(page.get_by_text(re.compile(r"\d+ that a model has seen"))).to_be_visible()
    view(page, "Quadrants")
    page.get_by_role("slider").press("End")
    settle(page)
    click_box(page, "accurate and certain")
    expect(cards(page).first).to_contain_text("right")
    press(page, "Open", "link")
    view(page, "Nearest posts")
    page.get_by_text("Also search posts").click()
    expect(cards(page).first).to_contain_text("Similarity")
    press(page, "Add noise to this post", "link")
    expect(page.locator(".js-plotly-plot")).to_have_count(4)
    press(page, "Batch", "link")
    expect(page.get_by_text("20 of 20 posts answered")).to_be_visible()
    page = visit("Cases?seen=true")
    choose(page, "Order", "as in the file")
    expect(page.get_by_text("seen in training").first).to_be_visible()
