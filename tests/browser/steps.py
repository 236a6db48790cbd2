import io
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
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


def download(page, name, role="button"):
    with page.expect_download() as started:
        page.get_by_role(role, name=name).first.click()
    return Path(started.value.path()).read_bytes()


def cards(page):
    return page.locator('[class*="st-key-card"]')


def type_keys(page, keys):
    """Press the keys of a review without a pause, and wait until the labels are saved."""
    expect(page.locator("#post:visible, #again:visible")).to_be_visible()
    page.keyboard.type(keys)
    expect(page.locator("#saved")).to_have_text("Saved")


PHONE = {"viewport": {"width": 390, "height": 700}, "is_mobile": True, "has_touch": True}


def post_from(phone, text, photo=None):
    """On the phone's page. Returns the server's answer."""
    phone.get_by_label("Your post", exact=True).fill(text)
    if photo:
        phone.locator("input[type=file]").set_input_files(photo)
    with phone.expect_response(lambda response: response.request.method == "POST") as answered:
        phone.get_by_role("button", name="Ask the model").dblclick()
    expect(phone.locator("#own-post")).to_have_text(text)
    return answered.value.json()


def scanned(page):
    """What a camera reads in the QR code on the page."""
    picture = Image.open(io.BytesIO(page.get_by_role("img", name="QR code").screenshot())).convert("L")
    return cv2.QRCodeDetector().detectAndDecode(np.asarray(picture))[0]
