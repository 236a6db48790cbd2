"""Fill the tables of docs/model-card.md. DATA is a folder with MVSA_Single, splits/single and splits/small."""

import argparse
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from core import Predictor, read_posts
from core.reproduction.sets import PaperSet

from ..doc_tables import fill
from . import ablation, behaviour, scores

DAMAGED_POSTS = {"text": 60, "image": 16}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path)
parser.add_argument("tables", nargs="*", metavar="TABLE", help="as the page's comments name them (default: all)")
options = parser.parse_args()
whole = read_posts(options.data / "MVSA_Single")
single, small = (PaperSet(name, whole, options.data / "splits" / name) for name in ("single", "small"))


def _reading() -> pd.DataFrame:
    predictors = {"With the adapter": Predictor.load(), "Without": scores.trained(single, "plain")}
    shares = {name: behaviour.reading(predictor) for name, predictor in predictors.items()}
    steady = {name: behaviour.steady_under_swaps(predictor) for name, predictor in predictors.items()}
    for name, table in shares.items():
        table.loc["one label under all swaps"] = len(steady[name]), steady[name].mean()
    columns = {name: table["mean"].map("{:.0%}".format) for name, table in shares.items()}
    return pd.DataFrame({"Sentences": shares["Without"]["size"].astype(int), **columns}).reset_index(names="Kind")


def _no_information() -> pd.DataFrame:
    pictures = [post.image for post in single.posts.posts(single.keys("test")[::10]) if post.image]
    found = behaviour.no_information(Predictor.load(), pictures)
    columns = {"Cases": found["size"].astype(int), "Mean u": found["u"].map("{:.2f}".format)}
    columns["Clear answers of the other modality that stand"] = found["kept"].map("{:.0%}".format)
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
    "held-out": lambda: scores.held_out(single, small),
    "folds": lambda: scores.folds(single),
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
