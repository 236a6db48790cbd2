from pathlib import Path

from playwright.sync_api import expect

from scripts.browser import settle


def press(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()
    settle(page)


def view(page, name):
    page.locator(".stButtonGroup").get_by_text(name, exact=True).click()
    settle(page)


def choose(page, label, option):
    page.get_by_role("combobox", name=label).first.click()
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


def write(page, label, text):
    box = page.get_by_label(label, exact=True).first
    box.fill(text)
    box.blur()
    settle(page)


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("button", name=name).first.click()
    return Path(started.value.path()).read_bytes()


def cards(page):
    return page.locator('[class*="st-key-card"]')


def type_keys(page, keys):
    """Press the keys of a review without a pause, and wait until the labels are saved."""
    expect(page.locator("#post:visible, #again:visible")).to_be_visible()
    page.keyboard.type(keys)
    expect(page.locator("#saved")).to_have_text("Saved")
