"""Labelling by key, as fast and as carelessly as people do."""

import pytest
from playwright.sync_api import expect

from core import read_posts
from core.data.audits import audit_order
from core.data.columns import Layout
from core.workspace.audits import AuditBook
from core.workspace.notes import Notebook
from core.workspace.sources import Source, Sources
from scripts.browser import settle
from tests.browser.steps import press, type_keys
from tests.support import make_posts

EVIL = "<img src=//example.org/x onerror=alert(1)> **bold**"


@pytest.fixture
def audit(request, tmp_path, server_home, visit):
    """A page on the audit of 14 posts, their keys in its order, and their notebook."""
    table = make_posts(tmp_path, 14).rename(tmp_path / f"{request.node.name[5:20]}.csv")
    table.write_text(table.read_text().replace(" post0x", f" {EVIL} "))
    name, dataset = Sources(server_home).add(Source.at(table, Layout())), read_posts(table)
    page = visit(f"Cases?data={name}&cases=Review&queue=Audit")
    press(page, "Draw an audit")
    return page, audit_order(dataset).tolist(), lambda: Notebook.of(server_home, dataset.name, dataset)


def test_keys_label_skip_and_undo_and_a_reload_loses_none(audit):
    page, keys, notebook = audit
    post = page.locator("#post")
    expect(page.locator("#text")).to_contain_text(EVIL)
    assert page.locator("#about").inner_text() == f"Id: {keys[0]}"  # neither an answer nor the file's label

    type_keys(page, "12su3s1u")
    expected = {keys[0]: {"label": "negative"}, keys[1]: {"label": "neutral"}, keys[2]: {"label": "positive"}}
    assert notebook().corrections() == expected
    assert AuditBook.of(notebook()).state(audit_order(notebook().dataset), {}).skipped.tolist() == [keys[3]]
    expect(post).to_have_attribute("data-key", keys[4])

    page.keyboard.type("333")
    page.reload()
    expect(page.locator("#count")).to_have_text("6 of 14 labelled")
    expect(post).to_have_attribute("data-key", keys[7])
    page.get_by_role("button", name="Neutral").dblclick()
    type_keys(page, "111111")
    expect(post).to_have_attribute("data-key", keys[3])  # the skipped post comes last
    type_keys(page, "s")
    expect(page.locator("#end")).to_contain_text("the 1 that you skipped")
    type_keys(page, "r2")
    expect(page.locator("#end")).to_have_text("Every post of this queue is labelled.")
    assert len(notebook().corrections()) == 14 and notebook().corrections()[keys[7]] == {"label": "neutral"}


def test_each_modality_gets_a_key_and_a_failed_save_is_tried_again(audit):
    page, keys, notebook = audit
    page.get_by_text("Label text and picture apart").click()
    settle(page)
    type_keys(page, "12u3")
    assert notebook().corrections() == {keys[0]: {"text_label": "negative", "image_label": "positive"}}

    path = notebook().path
    whole = path.read_bytes()
    path.write_text("damaged")
    page.keyboard.type("22")
    expect(page.get_by_text("is damaged")).to_be_visible()
    path.write_bytes(whole)
    expect(page.locator("#saved")).to_have_text("Saved")
    assert notebook().corrections()[keys[1]] == {"text_label": "neutral", "image_label": "neutral"}
