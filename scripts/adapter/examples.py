"""What the adapter learns from: the public sets, MVSA-Multiple's votes, model-labelled sentences, and noise."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from core.data.duplicates import text_groups
from core.data.noise import STRONGEST, damage_text
from core.data.ood_samples import idle_keys, ood_text
from core.words import LABELS, POSITIVE

from .. import public
from ..card.behaviour import suite

SENTENCES = Path(__file__).parent / "sentences"
NAMES = ("Maria", "James", "Aisha", "Wei", "Olga", "Kwame", "Priya", "Jamal", "Emily", "Mohammed", "Yuki", "Carlos")
FLAT, NO_LABEL = (1 / 3,) * 3, (0.0,) * 3
DAMAGED, OUT_OF_DISTRIBUTION = 3_000, 1_500
SMOOTHING, WORD_DROPOUT = 0.06, 0.1

# How often a text of each small set is shown. The others are shown once.
PASSES = {**dict.fromkeys(public.LANGUAGES, 3), "written": 2, "sarcasm": 2, "products": 2, "foreign": 4}

# These sets have far more texts without a negative vote than with one. So many of the first kind are not used.
SURPLUS = {"reddit": 8_000, "mvsa-multiple": 7_000}

# Added to the logits in training only, so that the network does not learn a set's habit as the truth. The English
# tweets and MVSA hold few complaints, and Reddit's "neutral" holds plainly negative comments.
OFFSETS = {"english": (-0.4, 0.0, 0.15), "reddit": (-0.1, 0.05, 0.05), "mvsa-multiple": (-0.3, 0.1, 0.25)}

# How many texts of each set the last round shows again.
REPLAY = {"english": 1_800, "reddit": 700, "rated tweets": 300, "products": 300, "sarcasm": 500, "written": 1_200}
REPLAY |= {name: 650 for name in public.LANGUAGES if name != "hindi"}

# This language is kept from the first stretch of training, to see how one without training data fares.
LATE_LANGUAGE, FIRST_STRETCH = "portuguese", 0.4


@dataclass(frozen=True)
class Example:
    """
    Attributes:
        shares: The target over labels. All zero where there is none.
        damage: How much of the text is noise.
        sarcasm: The target for sarcasm, which counts with `sarcasm_weight`.
    """

    text: str
    source: str
    shares: tuple[float, ...] = NO_LABEL
    damage: float = 0.0
    sarcasm: float = 0.0
    sarcasm_weight: float = 0.0


def sentences() -> tuple[pd.DataFrame, pd.DataFrame]:
    """The model-labelled sentences to learn from, and the tenth of them that is kept for making choices."""
    table = pd.concat([pd.read_csv(path, sep="\t", quoting=3, na_filter=False) for path in sorted(SENTENCES.iterdir())])
    tested = len(suite())  # the behavioural suite's sentences must stay unseen
    groups = text_groups([text.rstrip(".!") for text in [*suite()["text"], *table["text"]]])
    table = table[~np.isin(groups[tested:], groups[:tested])].drop_duplicates("text")
    kept_back = np.arange(len(table)) % 10 == 0
    return table[~kept_back], table[kept_back]


def _labelled(text: str, source: str, shares: np.ndarray) -> Example:
    """A text that people read as positive is also a weak example of sincerity."""
    smoothing = SMOOTHING if shares.max() == 1 and source in PASSES else 0
    smoothed = shares * (1 - smoothing) + smoothing / len(LABELS)
    return Example(text, source, tuple(smoothed), sarcasm_weight=0.1 if shares[POSITIVE] > 0.9 else 0.0)


def training_texts(data: Path) -> pd.DataFrame:
    """The train part of the public sets, less the surplus of texts without a negative vote."""
    table = public.texts(data).query("part == 'train'")
    common = table[table["share_negative"] == 0]
    surplus = [common[common["set"] == name].sample(count, random_state=0) for name, count in SURPLUS.items()]
    return table.drop(pd.concat(surplus).index)


def _public_examples(data: Path) -> list[Example]:
    table = training_texts(data)
    labelled, marked = table[table["set"] != "sarcasm"], table[table["set"] == "sarcasm"]
    examples = list(map(_labelled, labelled["text"], labelled["set"], labelled[public.SHARES].to_numpy(), strict=True))
    for text, sarcastic, meant in marked[["text", "sarcastic", "meant"]].to_numpy():
        examples.append(Example(text, "sarcasm", sarcasm=sarcastic, sarcasm_weight=2.0))
        if meant:
            examples.append(Example(meant, "meant", sarcasm_weight=1.0))
    return examples


def _written(text: str, label: str) -> Example:
    return _labelled(text, "written", np.eye(len(LABELS))[LABELS.index(label)])


def _written_examples(rng: np.random.Generator) -> list[Example]:
    examples = []
    for label, text in sentences()[0][["label", "text"]].to_numpy():
        named = text.replace("@user", rng.choice(NAMES)) if rng.random() < 0.2 else text
        examples.append(_written(named, label))
    return examples


def _damaged(example: Example, rng: np.random.Generator) -> Example:
    """Typos, shuffled letters or blanks. The target moves towards flat as far as the text is destroyed."""
    epsilon, seed = int(rng.integers(2, STRONGEST + 1)), int(rng.integers(2**31))
    kind = rng.choice(["typos", "shuffling", "blanking"], p=[0.3, 0.25, 0.45])
    text = damage_text(example.text, "typos" if kind == "typos" else "blanking", epsilon, seed)
    if kind == "shuffling":
        pairs = zip(text.split(), example.text.split(), strict=True)
        text = " ".join("".join(rng.permutation(list(word))) if hit == "_" else word for hit, word in pairs)
    damage = epsilon / STRONGEST * (0.7 if kind == "typos" else 1)
    shares = np.array(example.shares) * (1 - damage) + np.array(FLAT) * damage
    return Example(text, "damaged", tuple(shares), damage)


def _with_words_dropped(example: Example, rng: np.random.Generator) -> Example:
    """Against learning a repeated text by heart. The model-written ones often turn on one word, and stay whole."""
    words = example.text.split()
    if example.source == "written" or len(words) < 8:
        return example
    return replace(example, text=" ".join(word for word in words if rng.random() >= WORD_DROPOUT))


def polish(data: Path, rng: np.random.Generator) -> list[Example]:
    """A short last round on the shortest texts, which the main one leaves too close to gibberish, amid a replay."""
    slang = pd.read_csv(Path(__file__).with_name("slang.tsv"), sep="\t", quoting=3, na_filter=False)
    written = _written_examples(rng)
    short = [each for each in written if len(each.text.split()) <= 3]
    short += [_written(text, label) for label, text in slang[["label", "text"]].to_numpy()] * 2
    by_source = defaultdict(list)
    for example in _public_examples(data) + written:
        by_source[example.source].append(example)
    replay = [
        by_source[name][row] for name, count in REPLAY.items() for row in rng.permutation(len(by_source[name]))[:count]
    ]
    noise = [Example(make(number), "noise", FLAT, 1.0) for make in (ood_text, idle_keys) for number in range(400)]
    damaged = [_damaged(each, rng) for each in replay[::30] if any(each.shares)]
    examples = short * 3 + replay + noise + damaged
    return [examples[row] for row in rng.permutation(len(examples))]


def curriculum(data: Path, rng: np.random.Generator) -> tuple[list[Example], list[Example]]:
    """Each showing of a text in the main round: the first stretch, and the rest. A text's passes are spread evenly."""
    examples = _public_examples(data) + _written_examples(rng)
    sound = [each for each in examples if any(each.shares) and each.source not in (LATE_LANGUAGE, "hindi")]
    examples += [_damaged(sound[row], rng) for row in rng.integers(len(sound), size=DAMAGED)]
    examples += [Example(ood_text(number), "noise", FLAT, 1.0) for number in range(OUT_OF_DISTRIBUTION)]
    foreign = pd.read_csv(Path(__file__).with_name("foreign.tsv"), sep="\t")["text"]
    examples += [Example(text, "foreign") for text in foreign]  # a strange language is not noise
    timed = []
    for example in examples:
        passes, start = PASSES.get(example.source, 1), FIRST_STRETCH if example.source == LATE_LANGUAGE else 0
        for number in range(passes):
            time = start + (1 - start) * (number + rng.random()) / passes
            timed.append((time, _with_words_dropped(example, rng) if number else example))
    timed.sort(key=lambda pair: pair[0])
    first = sum(time < FIRST_STRETCH for time, _ in timed)
    ordered = [example for _, example in timed]
    return ordered[:first], ordered[first:]
