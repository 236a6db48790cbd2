"""Commands that need no model, the app's first screen, and its memory."""

import sys
import time
from argparse import Namespace
from pathlib import Path

import psutil

from core.workspace import shipped
from scripts.browser import DUBIO, chromium, serving, settle

from .browsing import BARE_COMMAND, POSTS
from .made_up import write_posts
from .timing import command, compare, in_turns, peak_memory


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
        with serving(scratch) as address, browser.new_page() as page:
            server = max(psutil.Process().children(), key=lambda child: child.create_time())
            page.goto(address)
            settle(page)
            page.locator("input[type=file]").first.set_input_files(shipped.EXAMPLES / "cat.jpg")
            time.sleep(2)
            for path in ("Polarity", "Calibration", "Noise", "Cases", "Compare"):
                page.goto(f"{address}/{path}")
                settle(page)
            print(f"  {'peak memory of the app':<44}{peak_memory(server) / 2**30:10.2f} GB")
