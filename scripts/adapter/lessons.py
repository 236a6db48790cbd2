"""What the adapter learns from: MVSA-Multiple's texts and votes, model-labelled sentences, and noise."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from core.data.duplicates import text_groups
from core.data.labelling import vote_counts
from core.data.noise import STRONGEST, damage_text
from core.data.ood_samples import ood_text
from core.data.reading import read_posts
from core.data.texts import as_prose
from core.words import LABELS, NEGATIVE, NEUTRAL, POSITIVE

from ..card.behaviour import suite

SENTENCES = Path(__file__).parent / "sentences"
NAMES = ("Maria", "James", "Aisha", "Wei", "Olga", "Kwame", "Priya", "Jamal", "Emily", "Mohammed", "Yuki", "Carlos")
VOTES, WRITTEN = range(2)
FLAT = (1 / 3,) * 3
POSTS_PER_LABEL, DAMAGED, VOIDS, ROUNDS = 2_400, 1_300, 700, 2


@dataclass(frozen=True)
class Lesson:
    """`shares` is the target over labels, and `damage` how much of the text is noise."""

    text: str
    shares: tuple[float, ...]
    source: int
    damage: float = 0.0

    @cached_property
    def prose(self) -> str:
        return as_prose(self.text)


def sentences() -> tuple[pd.DataFrame, pd.DataFrame]:
    """The model-labelled sentences to learn from, and the tenth of them that is kept for making choices."""
    table = pd.concat([pd.read_csv(path, sep="\t", quoting=3, na_filter=False) for path in sorted(SENTENCES.iterdir())])
    tested = len(suite())  # the behavioural suite's sentences must stay unseen
    groups = text_groups([text.rstrip(".!") for text in [*suite()["text"], *table["text"]]])
    table = table[~np.isin(groups[tested:], groups[:tested])].drop_duplicates("text")
    kept_back = np.arange(len(table)) % 10 == 0
    return table[~kept_back], table[kept_back]


def voted(data: Path, rng: np.random.Generator) -> list[Lesson]:
    """Every text with a negative vote, and a sample of the others. None has a duplicate in MVSA-Single."""
    files = sorted((data / "splits" / "multiple").glob("*.json"))
    texts = pd.Series({post["id"]: post["text"] for path in files for post in json.loads(path.read_bytes())})
    single = read_posts(data / "MVSA_Single").frame["text"].tolist()
    groups = text_groups([*single, *texts])
    own = groups[len(single) :]
    texts = texts[~np.isin(own, groups[: len(single)]) & ~pd.Series(own).duplicated().to_numpy()]
    labels = read_posts(data / "MVSA_Multiple", content=False)
    shares = vote_counts(labels.votes[labels.frame.index.get_indexer(texts.index), :, 0]) / 3
    kind = np.where(shares[:, NEGATIVE] > 0, NEGATIVE, shares.argmax(1))
    rows = [rng.permutation(np.flatnonzero(kind == code))[:POSTS_PER_LABEL] for code in (NEGATIVE, NEUTRAL, POSITIVE)]
    return [Lesson(texts.iloc[row], tuple(shares[row]), VOTES) for row in np.concatenate(rows)]


def _damaged(lesson: Lesson, rng: np.random.Generator) -> Lesson:
    epsilon, seed, kind = int(rng.integers(2, STRONGEST + 1)), int(rng.integers(2**31)), rng.integers(4)
    text, damage = damage_text(lesson.text, "typos" if kind == 0 else "blanking", epsilon, seed), epsilon / STRONGEST
    if kind == 1:  # each hit word has its letters shuffled
        pairs = zip(text.split(), lesson.text.split(), strict=True)
        text = " ".join("".join(rng.permutation(list(word))) if hit == "_" else word for hit, word in pairs)
    return replace(lesson, text=text, damage=damage * (0.7 if kind == 0 else 1))


def lessons(data: Path, rng: np.random.Generator) -> list[Lesson]:
    """One entry for each time that a text is shown. Negative posts are few, and are shown twice."""
    posts = voted(data, rng)
    written = [
        Lesson(
            text.replace("@user", rng.choice(NAMES)) if rng.random() < 0.3 else text,
            tuple(np.eye(len(LABELS))[LABELS.index(label)] * 0.94 + 0.02),
            WRITTEN,
        )
        for label, text in sentences()[0][["label", "text"]].to_numpy()
    ]
    clean = posts + written
    damaged = [_damaged(clean[row], rng) for row in rng.integers(len(clean), size=DAMAGED)]
    voids = [Lesson(ood_text(number), FLAT, WRITTEN, 1.0) for number in range(VOIDS)]
    return posts + [post for post in posts if post.shares[NEGATIVE]] + written * ROUNDS + damaged + voids
