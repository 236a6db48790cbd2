"""An analyst's whole job, as docs/analyst.md tells it: from a table without labels to a report."""

import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from core.words import LABELS
from core.workspace import shipped
from scripts.browser import settle
from tests.browser.steps import cards, download, press, type_keys, view, write

AUDITED, NOTE = 24, "Ask <the shop> about this"


@pytest.fixture
def posts(tmp_path):
    """Each example post with a text and a picture, once a month. Returns the table's path, and the true labels."""
    examples = pd.read_csv(shipped.EXAMPLES / "posts.csv").dropna(subset=["text", "image"])
    rows = pd.concat([examples.assign(day=f"2024-0{month}-15") for month in (1, 2, 3)], ignore_index=True)
    rows = rows.assign(id=[f"m{i}" for i in rows.index], brand=["Acme", "Zeta"] * (len(rows) // 2))
    rows["image"] = [shipped.EXAMPLES / name for name in rows["image"]]
    rows[["id", "text", "image", "day", "brand"]].to_csv(path := tmp_path / "posts.csv", index=False)
    return path, rows.set_index("id")


def label_apart(page, truth):
    """Two keys for the post on show, whose key is returned."""
    key = page.locator("#post").get_attribute("data-key")
    type_keys(page, "".join(str(1 + LABELS.index(truth.at[key, role])) for role in ("text_label", "image_label")))
    return key


def go_to(page, name, part=None):
    press(page, name, "link")
    if part:
        view(page, part)


def test_from_a_table_to_a_report_and_a_better_model(visit, posts, dubio, server_home, monkeypatch):
    path, truth = posts
    page = visit("Polarity")
    press(page, "Add data")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Or a path on this computer").fill(str(path))
    page.keyboard.press("Enter")
    dialog.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_text("predicted by a model")).to_be_visible()
    settle(page)
    expect(page.get_by_role("combobox", name="Data")).to_have_value(re.compile("posts"))

    view(page, "Groups")
    expect(page.get_by_role("combobox", name="Group by")).to_have_value("brand")
    expect(page.get_by_text("Predicted for 36 posts")).to_be_visible()
    expect(cards(page).first).to_contain_text("brand: ")
    view(page, "Timeline")
    expect(page.get_by_text("Labels over time (predicted, unchecked)").first).to_be_visible()

    view(page, "Shares")
    expect(page.get_by_text("Shares of 36 posts, unchecked").first).to_be_visible()
    write(page, "Posts to draw", str(AUDITED))
    press(page, "Draw an audit")
    press(page, "Label the audit", "link")
    page.get_by_text("Label text and picture apart").click()
    settle(page)
    assert "Model" not in page.locator("#about").inner_text()
    audited = [label_apart(page, truth) for _ in range(AUDITED)]
    expect(page.locator("#end")).to_have_text("Every post of this queue is labelled.")

    page.goto(re.sub("queue=Audit", "", page.url) + "&queue=Selection&where=brand%3DZeta")
    expect(page.locator("#about")).to_contain_text("Model: ")
    picked = label_apart(page, truth)
    assert picked not in audited and truth.at[picked, "brand"] == "Zeta"
    press(page, "brand is Zeta")
    view(page, "One post")
    write(page, "Post id", picked)
    write(page, "Note", NOTE)

    go_to(page, "Polarity", "Shares")
    expect(page.get_by_text(f"{AUDITED} of {AUDITED} drawn posts labelled")).to_be_visible()
    shown = pd.read_csv(io.BytesIO(download(page, "Save table")), index_col="share")
    monkeypatch.setenv("DUBIO_HOME", str(server_home))
    printed = dubio("report", path, "--json").json["all"]
    assert printed["audited"] == AUDITED  # the picked post does not count
    for name, figures in printed["shares"].items():
        assert shown.loc[name, list(figures)].tolist() == pytest.approx(list(figures.values()))
    opposite = printed["shares"]["opposite"]
    assert opposite["low"] < 6 / 36 < opposite["high"]  # two of the twelve examples are opposite
    report = download(page, "Save report").decode()
    assert all(words in report for words in ("Acme", "2024-02", "Ask &lt;the shop&gt; about this"))

    go_to(page, "Cases", "Review")
    page.get_by_role("button", name="Improve the model").dblclick()
    expect(page.get_by_text(f"improved with the labels of {AUDITED + 1} posts")).to_be_visible(timeout=180_000)
    expect(page.get_by_role("table")).to_contain_text("Accuracy after")
    press(page, "Use it", "link")
    expect(page.get_by_role("combobox", name="Model")).to_have_value("dubio-improved-1")
    expect(page.get_by_text("36 of 36 posts answered")).to_be_visible()
