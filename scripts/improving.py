"""Fill the table of docs/improving.md: what 200 labels on another kind of text gain there, and lose on MVSA.

DATA is a folder with MVSA_Single, splits and public/rated-sentences.csv. The exit status is 1 if, for the default
model, a draw of labels misses a target.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from core.data.dataset import Dataset
from core.data.reading import read_posts
from core.data.splits import read_splits
from core.evaluation.evaluate import Evaluation
from core.evaluation.gain import REPRESENTATIVE, Improvement
from core.evaluation.metrics import percent
from core.inference.catalog import DEFAULT, read_card
from scripts.browser import DUBIO, ROOT
from scripts.doc_tables import fill

LABELS_GIVEN = 200
LEAST_GAIN, MOST_LOSS, MOST_SECONDS = 3, 4, 60  # points of accuracy, and the command's time


def film_reviews(data: Path) -> Dataset:
    path = data / "public" / "rated-sentences.csv"
    return read_posts(path).where(pd.read_csv(path)["source"].to_numpy() == "films").labelled()


def mvsa_test_part(data: Path, limit: int) -> Dataset:
    dataset = read_posts(data / "MVSA_Single")
    test = dataset.where(read_splits(data / "splits" / "single", dataset) == "test").labelled()
    return test.where(np.arange(len(test)) < limit)


def improve_from_cold(start: str, labelled: Dataset, folder: Path) -> float:
    """Run the command in an empty home, so that it encodes every text, and return its seconds."""
    folder.mkdir()
    labelled.frame[["text", "label"]].to_csv(table := folder / "labels.csv", index=False)
    command = [*DUBIO, "train", str(table), "--from", start, "--out", str(folder / "model")]
    began = time.perf_counter()
    done = subprocess.run(
        command, cwd=ROOT, env=os.environ | {"DUBIO_HOME": str(folder)}, capture_output=True, text=True
    )
    if done.returncode:
        raise SystemExit(done.stderr)
    return time.perf_counter() - began


def measure(start: str, films: Dataset, mvsa: Dataset, posts: int, draws: int) -> pd.DataFrame:
    """One row for each draw of labels. No draw shares a post with another, or with those that are scored."""
    place = np.random.default_rng(1).permutation(len(films))
    sets = {"films": films.where(place >= len(films) - posts), "mvsa": mvsa}
    before = {name: Evaluation(start).run(dataset).scores() for name, dataset in sets.items()}
    rows = []
    for draw in range(draws):
        with tempfile.TemporaryDirectory() as scratch:
            seconds = improve_from_cold(start, films.where(place // LABELS_GIVEN == draw), Path(scratch, "home"))
            model = Path(scratch, "home", "model")
            after = {name: Evaluation(model).run(dataset).scores() for name, dataset in sets.items()}
            shown = Improvement.of(read_card(model)["history"]).gains[REPRESENTATIVE]
        row = {"seconds": seconds, "shown": 100 * shown.change}
        for name in sets:
            row[name] = 100 * (after[name]["accuracy"] - before[name]["accuracy"])
            row |= {f"{name} before": before[name]["accuracy"], f"{name} posts": after[name]["posts"]}
        rows.append(row | {"uce before": before["films"]["risk_uce"], "uce after": after["films"]["risk_uce"]})
    return pd.DataFrame(rows)


def summary(start: str, draws: pd.DataFrame) -> dict[str, str]:
    def change(name: str) -> str:
        return f"{draws[name].mean():+.1f} ({draws[name].min():+.1f} to {draws[name].max():+.1f})"

    def accuracy(name: str) -> str:
        return f"{percent(draws[f'{name} before'].mean())} of {draws[f'{name} posts'].min():,.0f}"

    return {
        "From": f"`{start}`",
        "Draws": str(len(draws)),
        "Film reviews, before": accuracy("films"),
        "Change": change("films"),
        "As the command showed it": change("shown"),
        "UCE of the risk there": f"{100 * draws['uce before'].mean():.1f} to {100 * draws['uce after'].mean():.1f}",
        "MVSA, before": accuracy("mvsa"),
        "Change on MVSA": change("mvsa"),
        "Slowest": f"{draws['seconds'].max():.0f} s",
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--posts", type=int, default=1_000, help="the most to score in each set (default: %(default)s)")
    parser.add_argument("--draws", type=int, default=3, help="of 200 labels (default: %(default)s)")
    parser.add_argument("--models", nargs="+", default=[DEFAULT, "ulf-huc"], help="to start from")
    options = parser.parse_args()
    films, mvsa = film_reviews(options.data), mvsa_test_part(options.data, options.posts)
    if min(options.posts, options.draws) < 1 or options.posts + options.draws * LABELS_GIVEN > len(films):
        parser.error(f"the posts and the draws' labels must fit into the {len(films):,} labelled film reviews")
    results = {start: measure(start, films, mvsa, options.posts, options.draws) for start in options.models}
    table = pd.DataFrame([summary(start, draws) for start, draws in results.items()])
    print(table.set_index("From").T.to_string())
    fill("improving.md", "gain", table)
    if (own := results.get(DEFAULT)) is None:
        return 0
    met = (own["films"] >= LEAST_GAIN) & (own["mvsa"] >= -MOST_LOSS) & (own["seconds"] < MOST_SECONDS)
    return 0 if met.all() else 1


if __name__ == "__main__":
    sys.exit(main())
