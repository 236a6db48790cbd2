"""From posts on disk to a model, against a logistic regression on the same frozen encoders."""

import sys
from argparse import Namespace
from pathlib import Path

import pandas as pd

from core import read_posts
from scripts.browser import DUBIO

from .made_up import write_posts
from .timing import command, compare, seconds

PLAIN_SCRIPT = """import sys
import numpy as np
from sklearn.linear_model import LogisticRegression
from benchmarks.baselines import PlainPictures, PlainTexts
from core import read_posts
dataset = read_posts(sys.argv[1])
features = np.hstack([PlainTexts()(dataset.posts()), PlainPictures()(dataset.posts())])
LogisticRegression(max_iter=1000).fit(features, dataset.frame["label"])"""


def _labelled_sample(options: Namespace, scratch: Path) -> Path:
    dataset = read_posts(options.data or write_posts(scratch, options.posts, options.posts)).labelled()
    chosen = dataset.frame.sample(min(options.posts, len(dataset)), random_state=0)
    rows = []
    for number, (post, label) in enumerate(zip(dataset.posts(chosen.index), chosen["label"], strict=True)):
        if post.image:
            (scratch / f"sample{number}.jpg").write_bytes(post.image.read())
            rows.append({"text": post.text, "image": f"sample{number}.jpg", "label": label})
    pd.DataFrame(rows).to_csv(scratch / "sample.csv", index=False)
    return scratch / "sample.csv"


def run(options: Namespace, scratch: Path) -> None:
    """dubio does more than the script: it reads the words in pictures, encodes damaged copies and calibrates."""
    table = _labelled_sample(options, scratch)
    first, second = (seconds(command, [*DUBIO, "train", table, "--out", scratch / name], scratch) for name in "ab")
    theirs = seconds(command, [sys.executable, "-c", PLAIN_SCRIPT, table], scratch)
    compare("a first `dubio train` / a plain script", first, theirs)
    compare("a second one / the first", second, first)
