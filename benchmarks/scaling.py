"""`dubio predict` on more and more distinct posts, with an encoder so small that the rest shows."""

from argparse import Namespace
from pathlib import Path

from core.limits import MB
from scripts.browser import DUBIO

from .made_up import write_texts
from .timing import command, measured

SIZES = (500, 5_000, 50_000)


def run(options: Namespace, scratch: Path) -> None:
    """The method is `bow`, whose encoder is a table of word vectors."""
    command([*DUBIO, "train", write_texts(scratch, 300), "--method", "bow", "--out", scratch / "model"], scratch)
    for size in SIZES:
        arguments = [
            *DUBIO,
            "predict",
            write_texts(scratch, size),
            "--model",
            scratch / "model",
            "--out",
            scratch / "a.csv",
        ]
        cost, name = measured(arguments, scratch), f"`dubio predict`, {size:,} posts"
        print(f"  {name:<44}{cost.seconds:10.1f} s, peak {cost.peak / MB:,.0f} MB", flush=True)
