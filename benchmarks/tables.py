"""Peak memory and time of reading a large table, each in a process of its own."""

import sys
from argparse import Namespace
from pathlib import Path

import numpy as np
import pandas as pd

from core.limits import MB
from core.words import LABELS
from core.workspace import shipped
from scripts.browser import DUBIO

from .timing import measured

_IMPORTS = "from core import read_posts"
_READ = f"import sys; {_IMPORTS}; read_posts(sys.argv[1])"
_PANDAS = {
    ".csv": "read_csv(sys.argv[1])",
    ".jsonl": "read_json(sys.argv[1], lines=True)",
    ".parquet": "read_parquet(sys.argv[1])",
}
# What a text may end in, and how often. The last is a garbled emoji, which the reader mends.
_ENDINGS = {"": 0.7, " \U0001f60d": 0.15, "\n#weekend": 0.1, ' "really"': 0.049, " \u00f0\u0178\u02dc\u00ad": 0.001}


def made_up_export(count: int) -> pd.DataFrame:
    """Posts as a listening tool exports them. Their texts have 4 to 28 words."""
    rng, words = np.random.default_rng(0), " ".join(shipped.examples().frame["text"]).split()
    stream = rng.choice(np.array(words, dtype=object), count + 28).tolist()
    lengths = rng.integers(4, 29, count).tolist()
    endings = rng.choice(list(_ENDINGS), count, p=list(_ENDINGS.values())).tolist()
    ids = pd.Series(1_700_000_000_000_000_000 + rng.integers(1, 10**9, count).cumsum()).astype(str)
    times = np.datetime64("2024-01-01T00:00:00") + np.sort(rng.integers(0, 365 * 86_400, count))
    return pd.DataFrame(
        {
            "id": ids,
            "created_at": times.astype(str),
            "author": "user" + pd.Series(rng.integers(0, 200_000, count)).astype(str),
            "likes": rng.geometric(0.02, count),
            "text": [" ".join(stream[row : row + lengths[row]]) + endings[row] for row in range(count)],
            "image": ("images/" + ids + ".jpg").where(rng.random(count) < 0.5, ""),
            "text_label": rng.choice(LABELS, count),
            "image_label": rng.choice(LABELS, count),
        }
    )


def write_tables(folder: Path, count: int) -> dict[str, Path]:
    posts = made_up_export(count)
    posts.to_csv(folder / "export.csv", index=False)
    posts[["text", "text_label", "image_label"]].to_csv(folder / "texts.csv", index=False)
    posts.to_json(folder / "export.jsonl", orient="records", lines=True, force_ascii=False)
    posts.to_parquet(folder / "export.parquet", index=False)
    return {
        "CSV, 8 columns": folder / "export.csv",
        "CSV, a text and two labels": folder / "texts.csv",
        "JSON Lines, 8 columns": folder / "export.jsonl",
        "Parquet, 8 columns": folder / "export.parquet",
    }


def run(options: Namespace, scratch: Path) -> None:
    """A peak is that of the whole process, so it includes what Python and the imports take, as the time does."""
    imports = measured([sys.executable, "-c", _IMPORTS], scratch)
    print(f"  {'Python and the imports alone':<44}{imports.seconds:10.1f} s, peak {imports.peak / MB:,.0f} MB")
    for title, path in write_tables(scratch, options.rows).items():
        size = path.stat().st_size
        print(f"  {title}: {options.rows:,} rows, {size / MB:,.0f} MB")
        works = {
            "`read_posts`": [sys.executable, "-c", _READ, path],
            "`dubio polarity`": [*DUBIO, "polarity", path],
            "pandas": [sys.executable, "-c", f"import sys, pandas; pandas.{_PANDAS[path.suffix]}", path],
        }
        for name, arguments in works.items():
            cost = measured(arguments, scratch)
            print(
                f"    {name:<42}{cost.seconds:10.1f} s ({cost.cpu_seconds:.1f} s of CPU), "
                f"peak {cost.peak / MB:,.0f} MB, {cost.peak / size:.1f}x the file",
                flush=True,
            )
