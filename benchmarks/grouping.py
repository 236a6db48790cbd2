"""Groups and Timeline at a million posts. Each step is timed the first time that it is taken, so nothing is cached."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Page

from core import read_posts
from core.data.audits import audit_order
from core.data.columns import LABEL_ROLES
from core.words import LABELS
from core.workspace.audits import AuditBook
from core.workspace.notes import Notebook
from scripts.browser import chromium, click_box, serving, settle

from .browsing import DISTINCT, MILLION, STOPWATCH, repeat_runs
from .made_up import write_posts

AUDITED, BRANDS, HASHTAGS = 200, 20, 5_000


def _with_own_columns(table: Path) -> Path:
    """No labels, but a brand, likes and a time to the second. Every second text ends in a hashtag."""
    rows, rng = pd.read_csv(table, usecols=["text", "image"]), np.random.default_rng(0)
    tags = " #tag" + pd.Series(rng.zipf(1.3, len(rows)) % HASHTAGS).astype(str)
    seconds = np.datetime64("2023-01-01T00:00:00") + rng.integers(0, 2 * 365 * 86_400, len(rows))
    rows["text"] += tags.where(rows.index % 2 == 0, "")
    rows["brand"] = "brand " + pd.Series(rng.integers(0, BRANDS, len(rows))).astype(str)
    rows["likes"], rows["posted"] = rng.lognormal(3, 2, len(rows)).astype(int), seconds.astype(str)
    rows.to_csv(table, index=False)
    return table


def _label_an_audit(table: Path, home: Path) -> None:
    dataset, rng = read_posts(table), np.random.default_rng(0)
    notebook = Notebook.of(home, dataset.name, dataset, str(table))
    AuditBook.of(notebook).draw(AUDITED)
    for key in audit_order(dataset)[:AUDITED]:
        for role in LABEL_ROLES[:2]:
            notebook.put(key, role, LABELS[rng.integers(len(LABELS))])


def _open(view: str) -> Callable[[Page], None]:
    return lambda page: page.locator(".stButtonGroup").get_by_text(view, exact=True).click()


def _select(label: str, option: str) -> Callable[[Page], None]:
    def select(page: Page) -> None:
        page.get_by_role("combobox", name=label).first.click()
        page.get_by_role("option", name=option).first.click()

    return select


STEPS: dict[str, Callable[[Page], None]] = {
    "open Groups, by brand": _open("Groups"),
    "click through to the posts": lambda page: click_box(page, "All posts: positive"),
    "group by ranges of likes": _select("Group by", "likes"),
    "group by hashtag": _select("Group by", "hashtag (from the texts)"),
    "group by brand again": _select("Group by", "brand"),
    "weigh by likes": _select("Weigh posts by", "likes"),
    "open Timeline, by month": _open("Timeline"),
    "the timeline by week": _select("Period", "week"),
    "the timeline of one brand": _select("Group", "brand"),
}


def run(options: Namespace, scratch: Path) -> None:
    print(f"\nGroups and Timeline at {MILLION:,} posts with an audit of {AUDITED}")
    small = write_posts(scratch, DISTINCT, DISTINCT).rename(scratch / "distinct.csv")
    repeat_runs(small, large := _with_own_columns(write_posts(scratch, MILLION, DISTINCT)), scratch, ["dubio"])
    _label_an_audit(large, scratch)
    with chromium() as browser, serving(scratch, "--data", large) as address:
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.goto(f"{address}/Polarity?polarity=Shares")  # reads the table, the run and the audit
        settle(page)
        page.evaluate(STOPWATCH)
        for name, step in STEPS.items():
            step(page)
            page.wait_for_function("window.ended > window.began", polling=200)
            settle(page)
            print(f"  {name:<34}{page.evaluate('window.ended - window.began') / 1000:6.2f} s", flush=True)
