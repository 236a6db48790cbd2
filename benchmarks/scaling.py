"""`dubio predict` on more and more distinct posts, with an encoder so small that the rest shows."""

import sys
import time
from argparse import Namespace
from pathlib import Path

from scripts.browser import DUBIO

from .made_up import write_texts
from .timing import command

SIZES = (500, 5_000, 50_000)

# A child's peak starts from its parent's size, so a small process stands between.
_PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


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
        start = time.perf_counter()
        peak = int(command([sys.executable, "-c", _PEAK, *arguments], scratch)) / (
            2**20 if sys.platform == "darwin" else 2**10
        )
        name = f"`dubio predict`, {size:,} posts"
        print(f"  {name:<44}{time.perf_counter() - start:10.1f} s, peak {peak:,.0f} MB", flush=True)
