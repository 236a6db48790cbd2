"""Made-up posts of realistic size, so that the benchmarks need no data set."""

from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from core.words import LABELS
from core.workspace import shipped


def _texts(count: int) -> list[str]:
    rng, words = np.random.default_rng(0), np.array(" ".join(shipped.examples().frame["text"]).split())
    return [" ".join(rng.choice(words, rng.integers(4, 29))) for _ in range(count)]


def _write(folder: Path, count: int, **content: object) -> Path:
    rng = np.random.default_rng(1)
    labels = {name: rng.choice(LABELS, count, p=[0.2, 0.35, 0.45]) for name in ("text_label", "image_label")}
    pd.DataFrame(content | labels).to_csv(folder / "posts.csv", index=False)
    return folder / "posts.csv"


def write_texts(folder: Path, count: int) -> Path:
    """`count` distinct labelled texts of 4 to 28 words."""
    return _write(folder, count, text=_texts(count))


def write_posts(folder: Path, count: int, distinct: int) -> Path:
    """`count` labelled posts that repeat `distinct` such texts and as many 600 x 450 JPEGs."""
    sources, which = sorted(shipped.EXAMPLES.glob("*.jpg")), np.arange(count) % distinct
    for i in range(distinct):
        Image.open(sources[i % len(sources)]).resize((600, 450)).rotate(i / 10).save(folder / f"{i}.jpg")
    return _write(
        folder, count, text=np.array(_texts(distinct), dtype=object)[which], image=[f"{i}.jpg" for i in which]
    )
