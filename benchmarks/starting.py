"""Commands that need no model, the app's first screen, its memory, and what a first start costs."""

import os
import sys
import time
from argparse import Namespace
from pathlib import Path
from unittest.mock import patch

import psutil
from playwright.sync_api import Browser, Page

from core.encoders.cache import FeatureCache
from core.workspace import shipped
from scripts.browser import DUBIO, PATIENCE, chromium, serving, settle

from .browsing import BARE_COMMAND, POSTS
from .made_up import write_posts
from .timing import command, compare, in_turns, peak_memory

LONGEST_DOWNLOAD = 3_600  # seconds


def commands(options: Namespace, scratch: Path) -> None:
    table = write_posts(scratch, POSTS, 4)
    pandas, usage, polarity = in_turns(
        7,
        lambda _: command([sys.executable, "-c", "import pandas"], scratch),
        lambda _: command([*DUBIO, "--help"], scratch),
        lambda _: command([*DUBIO, "polarity", table], scratch),
    )
    compare("`dubio --help` / import pandas", usage, pandas)
    compare(f"`dubio polarity`, {POSTS:,} rows / the same", polarity, pandas)


def app(options: Namespace, scratch: Path) -> None:
    (scratch / "empty.py").write_text("import streamlit as st\nst.text('empty')\n")
    with chromium() as browser:

        def first_screen(text: str, *arguments: object, **how: tuple[str, ...]) -> None:
            with serving(scratch, *arguments, **how) as address, browser.new_page() as page:  # type: ignore[arg-type]
                page.goto(address)
                # A locator's own wait slows down to two looks a second.
                page.wait_for_function("text => document.body.innerText.includes(text)", arg=text, polling=20)

        times = in_turns(
            5,
            lambda _: first_screen("risk of"),
            lambda _: first_screen("empty", scratch / "empty.py", command=BARE_COMMAND),
        )
        compare("launch to a first result / an empty app", *times)
        _show_size("peak memory of the app", _peak_of_a_tour(browser, scratch / "tour"))


def first_start(options: Namespace, scratch: Path) -> None:
    """The app on an empty Hugging Face cache, so this downloads the encoders."""
    downloads, conversions = scratch / "downloads", scratch / "conversions"
    empty = {"HF_HUB_CACHE": str(downloads), "HF_ASSETS_CACHE": str(conversions)}
    with patch.dict(os.environ, empty), chromium() as browser:
        _show_size("peak memory of the app on a first start", _peak_of_a_tour(browser, scratch / "tour"))
    _show_size("downloaded", _bytes_in(downloads))
    _show_size("converted", _bytes_in(conversions))
    _show_size("on disk after a first start", _bytes_in(scratch))


def _peak_of_a_tour(browser: Browser, home: Path) -> int:
    """The server's peak memory, after it has answered a new text and a picture and drawn five more pages."""
    with serving(home) as address, browser.new_page() as page:
        server = max(psutil.Process().children(), key=lambda child: child.create_time())
        page.set_default_timeout(PATIENCE)
        page.goto(address)
        page.locator("textarea").first.fill("The first thing that I typed today")
        page.keyboard.press("Control+Enter")
        _wait_for_features(page, home, 1)
        page.locator("input[type=file]").first.set_input_files(shipped.EXAMPLES / "timetable.jpg")
        _wait_for_features(page, home, FeatureCache(home / "cache").usage()[0] + 1)
        for path in ("Polarity", "Calibration", "Noise", "Cases", "Compare"):
            page.goto(f"{address}/{path}")
            settle(page)
        return peak_memory(server)


def _wait_for_features(page: Page, home: Path, count: int) -> None:
    """Cached features show that the encoders have run, which a shipped answer on the page would not."""
    deadline = time.monotonic() + LONGEST_DOWNLOAD
    while FeatureCache(home / "cache").usage()[0] < count:
        if (errors := page.get_by_test_id("stAlertContentError").all_inner_texts()) or time.monotonic() > deadline:
            raise SystemExit(f"The app did not answer. {' '.join(errors)}")
        page.wait_for_timeout(500)
    settle(page)


def _bytes_in(folder: Path) -> int:
    return sum(path.lstat().st_size for path in folder.rglob("*") if not path.is_dir())


def _show_size(name: str, count: int) -> None:
    print(f"  {name:<44}{count / 10**9:10.2f} GB ({count / 2**30:.2f} GiB)", flush=True)
