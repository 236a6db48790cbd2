"""Made-up posts of realistic size, so that the benchmarks need no data set."""

from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from core.words import LABELS
from core.workspace import shipped


def write_posts(folder: Path, count: int, distinct: int) -> Path:
    """`count` labelled posts that repeat `distinct` texts of 4 to 28 words and as many 600 x 450 JPEGs."""
    rng, examples = np.random.default_rng(0), shipped.examples()
    words, sources = " ".join(examples.frame["text"]).split(), sorted(shipped.EXAMPLES.glob("*.jpg"))
    texts = [" ".join(rng.choice(words, rng.integers(4, 29))) for _ in range(distinct)]
    for i in range(distinct):
        Image.open(sources[i % len(sources)]).resize((600, 450)).rotate(i / 10).save(folder / f"{i}.jpg")
    labels = {name: rng.choice(LABELS, count, p=[0.2, 0.35, 0.45]) for name in ("text_label", "image_label")}
    which = np.arange(count) % distinct
    table = pd.DataFrame({"text": np.take(texts, which), "image": [f"{i}.jpg" for i in which], **labels})
    table.to_csv(folder / "posts.csv", index=False)
    return folder / "posts.csv"
