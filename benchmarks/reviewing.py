"""From a key to the next post, and to its label being saved, timed inside Chromium."""

import statistics
from argparse import Namespace
from pathlib import Path

from playwright.sync_api import Page

from core import read_posts
from core.data.audits import audit_order
from core.workspace.audits import AuditBook
from core.workspace.notes import Notebook
from scripts.browser import chromium, serving, settle

from .made_up import write_posts

SIZES = {2_000: 1_000, 1_000_000: 200}  # posts, and how many of them have a label already
KEYS, DISTINCT_PICTURES = 40, 200
PACE = 300  # milliseconds between keys, which is faster than anybody reads
TARGET = 0.25

# A post counts once its picture is decoded and a frame with it has begun.
_STOPWATCH = """post => {
    const part = id => post.getRootNode().getElementById(id);
    Object.assign(window, {shown: [], saved: []});
    let toShow = [], toSave = [];
    addEventListener('keydown', ({timeStamp}) => { toShow.push(timeStamp); toSave.push(timeStamp) }, true);
    let key = post.dataset.key;
    new MutationObserver(async () => {
        if (key === post.dataset.key) return;
        key = post.dataset.key;
        const began = toShow.splice(0);
        await part('picture').decode();
        requestAnimationFrame(() => shown.push(...began.map(time => performance.now() - time)));
    }).observe(post, {attributeFilter: ['data-key']});
    new MutationObserver(() => {
        if (part('saved').textContent !== 'Saved') return;
        saved.push(...toSave.splice(0).map(time => performance.now() - time));
    }).observe(part('saved'), {childList: true});
}"""


def _with_audit(folder: Path, posts: int, labelled: int) -> Path:
    """A table whose audit is under way, in a home of its own."""
    folder.mkdir()
    dataset = read_posts(table := write_posts(folder, posts, DISTINCT_PICTURES))
    notebook = Notebook.of(folder, dataset.name, dataset)
    notebook.put_many([(key, {"label": "neutral"}) for key in audit_order(dataset)[:labelled]])
    AuditBook.of(notebook).draw(labelled + 2 * KEYS)
    return table


def _times(page: Page, address: str) -> dict[str, list[float]]:
    page.goto(f"{address}/Cases?cases=Review&queue=Audit")
    settle(page)
    page.locator("#post[data-key]").evaluate(_STOPWATCH)
    for number in range(KEYS):
        page.keyboard.press("123"[number % 3])
        page.wait_for_timeout(PACE)
    page.wait_for_function(f"shown.length === {KEYS} && saved.length === {KEYS}")
    return {name: [time / 1000 for time in page.evaluate(name)] for name in ("shown", "saved")}


def run(options: Namespace, scratch: Path) -> None:
    print(f"\nReviewing, {KEYS} keys at one every {PACE / 1000} s. The target for the next post is {TARGET} s.")
    for posts, labelled in SIZES.items():
        table = _with_audit(scratch / str(posts), posts, labelled)
        with chromium() as browser, serving(table.parent, "--data", table) as address:
            times = _times(browser.new_page(viewport={"width": 1280, "height": 720}), address)
        for name, what in (("shown", "next post"), ("saved", "label saved")):
            title = f"{what}, {posts:,} posts, {labelled:,} labels"
            print(f"  {title:<48}{statistics.median(times[name]):6.2f} s, slowest {max(times[name]):.2f} s", flush=True)
