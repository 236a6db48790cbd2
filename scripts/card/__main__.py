"""Fill the tables of docs/model-card.md. DATA is a folder with MVSA_Single, MVSA_Multiple, splits and public."""

import argparse
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from core import Predictor, read_posts
from core.reproduction.sets import PaperSet

from ..doc_tables import fill
from . import ablation, behaviour, people, pictures, scores

DAMAGED_POSTS = {"text": 60, "image": 16}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path)
parser.add_argument("tables", nargs="*", metavar="TABLE", help="as the page's comments name them (default: all)")
options = parser.parse_args()
whole = read_posts(options.data / "MVSA_Single")
single, small = (PaperSet(name, whole, options.data / "splits" / name) for name in ("single", "small"))


def _reading() -> pd.DataFrame:
    table, steady = behaviour.reading(Predictor.load()), behaviour.steady_under_swaps(Predictor.load())
    table.loc["one label under all swaps"] = len(steady), steady.mean()
    columns = {"Sentences": table["size"].astype(int), "Right": table["mean"].map("{:.0%}".format)}
    return pd.DataFrame(columns).reset_index(names="Kind")


def _no_information() -> pd.DataFrame:
    found = behaviour.no_information(Predictor.load(), single.posts.posts(single.keys("test")[::3]))
    columns = {"Cases": found["size"].astype(int), "Mean u": found["u"].map("{:.2f}".format)}
    columns["Answers that stand"] = found["kept"].map("{:.0%}".format)
    columns["Largest change of risk"] = (100 * found["change"]).map("{:.1f}".format)
    return pd.DataFrame(columns).reset_index(names="Kind")


def _rising() -> pd.DataFrame:
    tables = []
    for modality, count in DAMAGED_POSTS.items():
        posts = single.posts.posts(single.keys("test").to_series().sample(count, random_state=0).index)
        tables.append(behaviour.rising_uncertainty(Predictor.load(), posts, modality))
    found = pd.concat(tables)
    columns = {f"\u03b5 = {level}": found[level].map("{:.2f}".format) for level in behaviour.LEVELS}
    columns["Answer is the other's at 10"] = found["follows"].map("{:.0%}".format)
    return pd.DataFrame(columns).reset_index(names="Noise")


TABLES: dict[str, Callable[[], pd.DataFrame]] = {
    "sizes": lambda: people.sizes(options.data),
    "people": lambda: people.held_out(options.data),
    "left-out-set": lambda: people.left_out_set(options.data),
    "left-out-language": lambda: people.left_out_language(options.data),
    "sarcasm": lambda: people.sarcasm(options.data),
    "photos": lambda: pictures.everyday_photos(options.data, single),
    "captions": lambda: pictures.captions(options.data),
    "held-out": lambda: scores.held_out(single, small),
    "folds": scores.folds,
    "noise": lambda: scores.under_noise(small),
    "ablation": lambda: ablation.table(single, small),
    "alone": lambda: scores.alone(single),
    "conflicts": lambda: scores.conflicts(single),
    "reading": _reading,
    "no-information": _no_information,
    "rising": _rising,
}

for name in options.tables or TABLES:
    fill("model-card.md", name, TABLES[name]())
