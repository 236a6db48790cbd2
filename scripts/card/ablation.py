"""What each part of `dubio` gives, in five folds of the posts that are in neither test file."""

import numpy as np
import pandas as pd

from core import Post, Predictor
from core.data.splits import duplicate_groups, group_split
from core.evaluation import intervals, metrics
from core.evidence.fusion import Answer, ulf
from core.evidence.opinions import Opinion
from core.methods.belief import Belief
from core.methods.dubio import Dubio
from core.progress import silent
from core.reproduction.cells import p_value, spelled
from core.reproduction.sets import PaperSet
from core.training.examples import damaged_copy, encode_examples
from core.training.recipe import Recipe
from core.training.trainer import train_on
from core.words import MODALITIES

from ..adapter.examples import sentences

FOLDS = 5


class NoWords(Dubio):
    name = "dubio-no-words"
    inputs = Belief.inputs


class NoRehearsal(Dubio):
    name = "dubio-no-rehearsal"
    rehearsal_weights = dict.fromkeys(MODALITIES, 0.0)


class AlgorithmOne(Dubio):
    name = "dubio-ulf"

    def fuse(self, text: Opinion, image: Opinion) -> Answer:
        return ulf(text, image)


RECIPES = {
    "`dubio`": Recipe(),
    "without the words in pictures": Recipe(NoWords.name),
    "without rehearsal": Recipe(NoRehearsal.name),
    "without training on noise": Recipe(changes={"noisy_copies": 0}),
    "with Algorithm 1 for fusion": Recipe(AlgorithmOne.name),
    "`ulf-huc`": Recipe("ulf-huc"),
}


def table(single: PaperSet, small: PaperSet) -> pd.DataFrame:
    """No column needs a calibrated risk, so no dev posts are set aside."""
    free = ((single.parts != "test") & ~single.parts.index.isin(small.keys("test"))).to_numpy()
    posts, kept_back = single.posts.where(free), sentences()[1]
    keys, fold_of = posts.frame.index, group_split(duplicate_groups(posts, single.prints[free]), [1] * FOLDS, 0)
    rows: list[dict[str, str]] = []
    whole = None
    for title, recipe in RECIPES.items():
        examples, pieces, everyday = (
            encode_examples(posts, recipe.views, recipe.settings.noisy_copies, keys, silent),
            [],
            [],
        )
        for fold in range(FOLDS):
            rest, own = keys[fold_of != fold], posts.posts(keys[fold_of == fold])
            predictor = Predictor(train_on(examples, rest, rest[:20], recipe, single.prints[:0], "", silent))
            truth = posts.frame["label"][fold_of == fold].to_numpy()
            copies = {row: copy[0] for row, post in enumerate(own) if (copy := damaged_copy(post, 0.2))}
            answers = predictor.table([*own, *copies.values()])
            right = answers["label"] == [*truth, *truth[list(copies)]]
            pieces.append(answers.assign(right=right, copy=answers.index >= len(own)))
            read = predictor.table([Post(text=text) for text in kept_back["text"]])["label"].to_numpy()
            everyday.append(np.mean(read == kept_back["label"].to_numpy()))
        answers = pd.concat(pieces)
        clean, damaged = answers[~answers["copy"]], answers[answers["copy"]]
        accuracy = intervals.mean_of(clean["right"].to_numpy()[None])
        whole = whole or accuracy
        rows.append(
            {"Recipe": title, "Accuracy": f"{100 * accuracy.value:.1f}"}
            | (
                {"Change": spelled(accuracy - whole, "+"), "p": p_value(accuracy - whole)}
                if rows
                else {"Change": "", "p": ""}
            )
            | {"UCE of u": f"{100 * (metrics.uce(clean['uncertainty'], ~clean['right']) or 0):.1f}"}
            | {
                "Damaged copies": f"{100 * damaged['right'].mean():.1f}",
                "Everyday sentences": f"{100 * np.mean(everyday):.1f}",
            }
        )
    return pd.DataFrame(rows)
