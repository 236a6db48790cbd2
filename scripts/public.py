"""The public sets of labelled texts, each split once into the parts that train, calibrate and test."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from core.data.labelling import vote_counts
from core.data.reading import read_posts
from core.data.splits import PARTS, group_split
from core.words import LABELS

from .split_groups import split_groups

SHARES = [f"share_{label}" for label in LABELS]
LANGUAGES = ("arabic", "french", "german", "hindi", "italian", "portuguese", "spanish")
LEFT_OUT_SET = "films"

# The percentages of each set that go to train, dev and test.
SPLITS: dict[str, tuple[float, float, float]] = {
    "english": (93, 3, 4),
    "reddit": (94, 2.5, 3.5),
    "rated tweets": (80, 10, 10),
    "products": (80, 10, 10),
    "sarcasm": (72, 10, 18),
    **dict.fromkeys(LANGUAGES, (90, 4, 6)),
}


def _read(data: Path, name: str) -> pd.DataFrame:
    return pd.read_csv(data / "public" / f"{name}.csv", keep_default_na=False)


def _with_one_rater(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(**{share: (table["label"] == label) * 1.0 for share, label in zip(SHARES, LABELS, strict=True)})


def _rated_sentences(data: Path) -> pd.DataFrame:
    table = _read(data, "rated-sentences")
    votes = table[[f"votes_{label}" for label in LABELS]].to_numpy()
    table[SHARES] = votes / votes.sum(1, keepdims=True)
    return table.assign(set=table["source"].replace("tweets", "rated tweets"))


def _mvsa_multiple(data: Path) -> pd.DataFrame:
    files = sorted((data / "splits" / "multiple").glob("*.json"))
    texts = pd.Series({post["id"]: post["text"] for path in files for post in json.loads(path.read_bytes())})
    labels = read_posts(data / "MVSA_Multiple", content=False)
    table = pd.DataFrame({"text": texts.to_numpy(), "set": "mvsa-multiple", "label": ""})
    table[SHARES] = vote_counts(labels.votes[labels.frame.index.get_indexer(texts.index), :, 0]) / 3
    return table


@cache
def all_texts(data: Path) -> pd.DataFrame:
    """Every text, with its `set`, `label`, SHARES of votes, `group` of duplicates and whether it is `in_single`.

    The sarcasm set has `sarcastic` and `meant` instead of labels.
    """
    languages = _read(data, "tweets-languages")
    tables = [
        _with_one_rater(_read(data, "tweets-english").assign(set="english")),
        _with_one_rater(languages.assign(set=languages["language"])),
        _with_one_rater(_read(data, "reddit").assign(set="reddit")),
        _rated_sentences(data),
        _read(data, "sarcasm").assign(set="sarcasm", label=""),
        _mvsa_multiple(data),
    ]
    table = pd.concat(tables, ignore_index=True)[["text", "set", "label", *SHARES, "sarcastic", "meant"]]
    single = read_posts(data / "MVSA_Single").frame["text"].tolist()
    groups = split_groups([*single, *table["text"]])
    return table.assign(group=groups[len(single) :], in_single=np.isin(groups[len(single) :], groups[: len(single)]))


@cache
def texts(data: Path) -> pd.DataFrame:
    """One text of each group of duplicates that has none in MVSA-Single, with its `part`."""
    table = all_texts(data)
    table = table[~table["in_single"]].drop_duplicates("group")
    part = pd.Series(np.where(table["set"] == LEFT_OUT_SET, "test", "train"), table.index)
    for name, shares in SPLITS.items():
        own = table[table["set"] == name]
        part[own.index] = np.array(PARTS)[group_split(own["group"].to_numpy(), shares, seed=0)]
    return table.assign(part=part)
