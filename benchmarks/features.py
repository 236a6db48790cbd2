"""Each feature that works on a table, through its command and through the library, on a small table and a large one.

Few of the posts are distinct, and those are encoded beforehand. So this times all the work but the encoders'.
The library answers a repeated post once, so in the row "without repeats" each text ends in a link of its own.
"""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

from core import Predictor, draw_audit, evaluate, make_report, read_posts, train
from core.words import LABELS
from scripts.browser import DUBIO

from .made_up import write_posts
from .timing import command, seconds

SIZES, DISTINCT, AUDITED = (200, 50_000), 40, 100


def _write_inputs(folder: Path, size: int) -> None:
    """posts.csv with ids and brands, unique.csv, outputs.csv with another model's probabilities, and audit.csv."""
    folder.mkdir()
    rng, posts = np.random.default_rng(0), pd.read_csv(write_posts(folder, size, DISTINCT))
    posts = posts.assign(id=range(size), brand=rng.choice(list("ABCDEFGH"), size), image_label=posts["text_label"])
    posts.to_csv(folder / "posts.csv", index=False)
    links = " https://t.co/" + posts["id"].astype(str)  # which the text encoder does not read
    posts.assign(text=posts["text"] + links).to_csv(folder / "unique.csv", index=False)
    outputs = pd.DataFrame(rng.dirichlet([1, 1, 1], size), columns=[f"p_{label}" for label in LABELS])
    outputs.assign(id=range(size)).to_csv(folder / "outputs.csv", index=False)
    audit = draw_audit(read_posts(folder / "posts.csv"), AUDITED)
    audit[["id"]].assign(label=rng.choice(LABELS, AUDITED)).to_csv(folder / "audit.csv", index=False)


def _features(folder: Path) -> dict[str, tuple[list[object], Callable[[], object] | None]]:
    """By name, the command's arguments and the library's call, if it has one."""
    posts, outputs, audit = (folder / name for name in ("posts.csv", "outputs.csv", "audit.csv"))
    return {
        "predict a table": (
            ["predict", posts, "--out", folder / "answers.csv"],
            lambda: Predictor.load().table(read_posts(posts)),
        ),
        "predict without repeats": (
            ["predict", folder / "unique.csv", "--out", folder / "unique-answers.csv"],
            lambda: Predictor.load().table(read_posts(folder / "unique.csv")),
        ),
        "labels by group": (["polarity", posts, "--by", "brand"], None),
        "draw an audit": (
            ["sample", posts, "--size", AUDITED, "--out", folder / "sample.csv"],
            lambda: draw_audit(read_posts(posts), AUDITED),
        ),
        "report by group": (
            ["report", posts, "--by", "brand", "--audit", audit, "--out", folder / "report.html"],
            lambda: make_report(read_posts(posts), audit, by="brand").to_html(),
        ),
        "evaluate a model": (["evaluate", posts], lambda: evaluate(posts, progress=False).scores()),
        "evaluate predictions": (
            ["evaluate", posts, "--predictions", outputs],
            lambda: evaluate(posts, predictions=outputs).scores(),
        ),
        "train a head": (
            ["train", posts, "--method", "ulf", "--out", folder / "model"],
            lambda: train(posts, "ulf", progress=False),
        ),
    }


def run(options: Namespace, scratch: Path) -> None:
    for size in SIZES:
        _write_inputs(folder := scratch / str(size), size)
        print(f"  {f'{size:,} posts':<28}{'command':>10}{'library':>12}")
        with mock.patch.dict("os.environ", {"DUBIO_HOME": str(scratch)}):
            Predictor.load().table(read_posts(folder / "posts.csv").posts()[:DISTINCT])
            for name, (arguments, call) in _features(folder).items():
                by_command = seconds(command, [*DUBIO, *arguments], scratch)
                by_library = f"{seconds(call):10.2f} s" if call else ""
                print(f"    {name:<26}{by_command:8.2f} s{by_library}", flush=True)
