"""`dubio --share`, here on loopback."""

import tempfile
import time
from pathlib import Path

from playwright.sync_api import expect

from core import Predictor
from core.encoders.cache import FeatureCache
from core.workspace import shipped
from core.workspace.scratch import PREFIX
from scripts.browser import settle
from tests.browser.steps import press, write

ARGUMENTS = ("--share", "127.0.0.1")


def test_ten_sessions_at_once_each_get_their_own_answer(visit):
    texts = [f"{text} Seat {seat}." for seat, text in enumerate(shipped.examples().frame["text"][:10])]
    pages = [visit(f"?text={text}", wait=False) for text in texts]
    predictor = Predictor.load()
    for page, text in zip(pages, texts, strict=True):
        answer = predictor.predict(text)
        settle(page)
        expect(page.get_by_role("heading", name=answer.headline, exact=True)).to_be_visible()
        assert (
            abs(int(page.get_by_text("% risk").inner_text().partition("%")[0].split()[-1]) - 100 * answer.risk) <= 1.5
        )


def test_visitors_see_nothing_of_each_other_and_leave_nothing_on_the_disk(visit, tmp_path, server_home):
    (tmp_path / "secret.csv").write_text("text\nmy secret\n")
    first = visit("Cases?cases=One+post")
    write(first, "Note", "private note")
    press(first, "Batch", "link")
    first.locator("input[type=file]").first.set_input_files(tmp_path / "secret.csv")
    settle(first)
    press(first, "Predict")
    expect(first.get_by_text("my secret")).to_be_visible()
    expect(first.get_by_text("path on this computer")).to_have_count(0)
    second = visit("Cases?cases=Notes&data=secret.csv")
    expect(second.get_by_text("which is not here")).to_be_visible()
    second = visit("Cases?cases=Notes")
    expect(second.get_by_text("No notes yet")).to_be_visible()
    press(second, "Batch", "link")
    expect(second.get_by_text("posts answered")).to_be_visible()
    assert "secret" not in second.inner_text("body")

    copies = list(Path(tempfile.gettempdir()).glob(f"{PREFIX}*/*/uploads/*/secret.csv"))
    assert copies
    first.goto("about:blank")
    deadline = time.monotonic() + 90
    while any(copy.exists() for copy in copies):
        assert time.monotonic() < deadline
        time.sleep(0.5)
    assert FeatureCache(server_home / "cache").usage()[0] == 0 and not list(server_home.glob("runs/*/*"))
