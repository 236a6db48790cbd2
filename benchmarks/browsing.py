"""Warm redraws, timed inside Chromium from the input event to the last change on the page."""

import statistics
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from playwright.sync_api import Page

from core import read_posts
from core.evaluation.evaluate import Evaluation
from core.evaluation.runs import Run, RunStore
from core.figures.counts import CONFUSION_CELLS, PAIR_CELLS
from core.inference.catalog import SHIPPED
from core.inference.prediction import COLUMNS
from core.storage.paths import ROOT
from scripts.browser import chromium, click_box, serving, settle

from .made_up import write_posts

POSTS, MILLION, DISTINCT, REPEATS = 19_600, 1_000_000, 16, 5

# A change counts once the frame that shows it has begun. Hover labels and widgets' own animations are no redraw.
STOPWATCH = """() => {
    for (const kind of ['mouseup', 'keydown'])
        addEventListener(kind, event => { window.began = event.timeStamp }, true);
    const result = ['PlotlyChart', 'Text', 'Markdown', 'Image'].map(kind => `[data-testid=st${kind}]`).join();
    new MutationObserver(changes => {
        const drawn = change => {
            const element = change.target.closest ? change.target : change.target.parentElement;
            return element?.closest(result) && !element.closest('.hoverlayer');
        };
        if (changes.some(drawn)) requestAnimationFrame(() => { window.ended = performance.now() });
    }).observe(document.body, {subtree: true, childList: true, characterData: true, attributeFilter: ['d', 'src']});
}"""

# The least that Streamlit can do: one slider and one small chart.
_BARE_APP = """import plotly.graph_objects as go, streamlit as st
st.container(key="navigation").text("bare")
st.plotly_chart(go.Figure(go.Bar(y=list(range(st.slider("Bins", 2, 30, 15))))), key="chart")
"""
BARE_COMMAND = (
    sys.executable,
    "-c",
    "import sys; from streamlit.web.cli import main; main(['run', sys.argv[1], '--server.port', sys.argv[-1]])",
)

Action = Callable[[Page, int], None]


def _slide(label: str) -> Action:
    return lambda page, turn: page.get_by_role("slider", name=label).first.press("ArrowRight")


def _choose(label: str, options: list[str]) -> Action:
    def action(page: Page, turn: int) -> None:
        page.get_by_role("combobox", name=label).first.click()
        page.get_by_role("option", name=options[turn % len(options)], exact=True).click()

    return action


ACTIONS: dict[str, tuple[str, Action]] = {
    "click a matrix cell": ("Polarity?polarity=Matrix", lambda page, turn: click_box(page, PAIR_CELLS[turn])),
    "filter the gallery": ("Cases?", _choose("Label", ["negative", "neutral", "positive"])),
    "change the bins": ("Calibration?", _slide("Bins")),
    "the same, three diagrams at once": ("Calibration?diagram=All+three", _slide("Bins")),
    "slice the reliability diagram": ("Calibration?", _choose("Class", ["negative", "neutral", "positive"])),
    "click a confusion cell": (
        "Calibration?calibration=Confusion",
        lambda page, turn: click_box(page, CONFUSION_CELLS[turn]),
    ),
    "move the text noise": ("Noise?", _slide("Text")),
    "move the picture noise": ("Noise?", _slide("Picture")),
}


def _time(page: Page, address: str, name: str, action: Action) -> None:
    page.goto(address)
    settle(page)
    page.evaluate(STOPWATCH)
    times = []
    for turn in range(REPEATS + 1):
        action(page, turn)
        page.wait_for_function("window.ended > window.began", polling=200)
        settle(page)
        times.append(page.evaluate("window.ended - window.began") / 1000)
    print(f"  {name:<34}{statistics.median(times[1:]):6.2f} s, slowest {max(times[1:]):.2f} s", flush=True)


def run(options: Namespace, scratch: Path) -> None:
    print(f"\nRedraws at {POSTS:,} posts, median of {REPEATS}")
    (scratch / "bare.py").write_text(_BARE_APP)
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        with serving(scratch, scratch / "bare.py", command=BARE_COMMAND, folder=ROOT) as address:
            _time(page, address, "a bare Streamlit slider and chart", _slide("Bins"))
        with serving(scratch, "--data", write_posts(scratch, POSTS, DISTINCT)) as address:
            for name, (path, action) in ACTIONS.items():
                _time(page, f"{address}/{path}", name, action)


def repeat_runs(small: Path, large: Path, home: Path, models: Iterable[str] = SHIPPED) -> None:
    """Save the shipped models' runs on the large table, made from their answers to its distinct posts."""
    distinct, dataset = read_posts(small), read_posts(large)
    for model in models:
        run = Evaluation(model, answer_seen=True).run(distinct)
        answers = run.table[[*COLUMNS, "seen"]].iloc[np.arange(len(dataset)) % len(distinct)]
        answers = answers.set_axis(dataset.frame.index).assign(id=dataset.frame["id"])
        RunStore(home / "runs").save(dataset, Run.of(dataset, answers, run.settings))


def million(options: Namespace, scratch: Path) -> None:
    print(f"\nRedraws at {MILLION:,} posts, median of {REPEATS}")
    small = write_posts(scratch, DISTINCT, DISTINCT).rename(scratch / "distinct.csv")
    repeat_runs(small, large := write_posts(scratch, MILLION, DISTINCT), scratch)
    with chromium() as browser, serving(scratch, "--data", large) as address:
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        for name, (path, action) in ACTIONS.items():
            if path.startswith(("Polarity", "Calibration")):
                _time(page, f"{address}/{path}", name, action)
