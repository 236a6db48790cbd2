"""`dubio train` with its features cached, timed as a whole command."""

import subprocess
import time
from argparse import Namespace
from pathlib import Path

from scripts.browser import DUBIO, ROOT

from .made_up import write_posts


def run(options: Namespace, scratch: Path) -> None:
    """Uses the user's own cache, since filling one for MVSA can take an hour."""
    data = options.data.resolve() if options.data else write_posts(scratch, options.posts, options.posts)
    print("\n`dubio train`")
    for name in ("filling the cache", "features cached"):
        start = time.perf_counter()
        subprocess.run(
            [*DUBIO, "train", data, "--out", scratch / name], cwd=ROOT, check=True, stdout=subprocess.DEVNULL
        )
        print(f"  {name:<30}{time.perf_counter() - start:8.1f} s")
