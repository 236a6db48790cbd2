"""Train and score every method. Each seed's answers are saved as they end, so a stopped study goes on."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..data.failures import any_readable_again
from ..data.noise import EPSILONS, Noise
from ..encoders.features import View
from ..encoders.precision import asked_precision, detect_backend
from ..encoders.registry import release_tuned
from ..errors import DubioError
from ..inference.answering import answer_table
from ..inference.saved import Model
from ..methods.base.method import Method
from ..methods.registry import all_methods, get_method
from ..progress import TRAINING, Progress, Stage, without
from ..storage.outputs import claimed
from ..training.checkpoints import Checkpoint
from ..training.examples import Examples, encode_examples
from ..training.recipe import Recipe
from ..training.trainer import train_on
from .results import CLEAN, NOISES, POST_LABELS, about_file, save_answers
from .sets import PaperSet

RATE_FACTORS = (1, 1 / 3, 3, 1 / 10, 10)  # the trials, as multiples of a method's own learning rate
DEEP_SEEDS = 3


def is_deep(method: type[Method]) -> bool:
    """Whether it needs tokens, regions or a further network."""
    return any(view.tokens or view.encoder not in ("text", "image", "wordpieces") for view in method.inputs.values())


@dataclass(frozen=True)
class Study:
    """
    Attributes:
        methods: All of them if empty. Where labels differ, `ulf-huc` and `huc` also run on post labels alone.
        encoders: If None, the paper's, and for the methods that are not deep also the default ones.
        trials: How many learning rates each method may try on the dev posts.
        noise_seeds: How many draws of noise the seeds share. With 0, posts are scored clean only.
        train_posts: Train on a sample of this size, with the same share of the dev posts.
    """

    folder: Path
    methods: tuple[str, ...] = ()
    encoders: str | None = None
    seeds: int = 5
    trials: int = 3
    noise_seeds: int = 5
    train_posts: int | None = None
    preset: str | None = None
    changes: Mapping[str, Any] = field(default_factory=dict)

    def recipes(self, data: PaperSet) -> Iterator[tuple[str, Recipe]]:
        """Each entry's name and recipe, with those that read the same views next to each other."""
        chosen = [get_method(name) for name in self.methods] or list(all_methods().values())
        labels_differ = (data.posts.frame["consistency"] == "inconsistent").any()
        chosen.sort(key=lambda each: (is_deep(each), repr(each.inputs), each.defaults.noisy_copies))
        asked_pair = self.encoders or self.preset
        for pair in [asked_pair] if asked_pair else ["paper", "default"]:
            for method in chosen:
                recipe = Recipe(method.name, pair, 0, self.changes, self.preset)
                optional = pair == "default" and not self.encoders and (is_deep(method) or not recipe.tunable)
                unreadable = not data.suits({view.modality for view in recipe.views.values()})
                if optional or unreadable or (self.preset and not recipe.tunable):
                    continue
                yield method.name, recipe
                if method.name in ("ulf-huc", "huc") and labels_differ and not self.preset:
                    yield method.name + POST_LABELS, replace(recipe, changes={**self.changes, "own_labels": False})

    def run(self, data: PaperSet, progress: Progress) -> dict[str, str]:
        """Do what is not done yet, and return why any post could not be read."""
        runner, recipes = _SetRunner(self, data, progress), list(self.recipes(data))
        stage = Stage(f"Methods on {data.name}")
        for number, (entry, recipe) in enumerate(recipes):
            progress(stage, number, len(recipes))
            runner.run(entry, recipe)
        return runner.failures


class _SetRunner:
    """Trains and scores on one set's posts, with the features of the latest views kept in memory."""

    def __init__(self, study: Study, data: PaperSet, progress: Progress) -> None:
        self.study, self.data = study, data
        self.failures: dict[str, str] = {}
        self.progress = without(progress, TRAINING)  # a head trains too quickly to need a bar of its own
        self.fine_tuning_progress = progress
        self._kept: tuple[object, Examples] | None = None
        self._tested: dict[Noise | None, Examples] = {}
        share = min(1, (study.train_posts or math.inf) / max(1, len(data.keys("train"))))
        self.train_keys, self.dev_keys = (
            data.keys(part).to_series().sample(frac=share, random_state=0).index for part in ("train", "dev")
        )

    def run(self, entry: str, recipe: Recipe) -> None:
        """Train and score each seed that is not saved yet. The first seed chooses the learning rate for all."""
        about = self._describe(entry, recipe)
        folder = self.study.folder / "answers" / self.data.name / about["encoders"] / entry
        with claimed(folder, wait=True):  # for another command that is on the same entry
            self._run_seeds(recipe, about, folder)

    def _run_seeds(self, recipe: Recipe, about: dict[str, Any], folder: Path) -> None:
        seeds = min(self.study.seeds, DEEP_SEEDS) if is_deep(get_method(recipe.method)) else self.study.seeds
        rate, fair_recipe = None, None
        for seed in range(seeds):
            path = folder / f"{seed}.parquet"
            if saved := self._reusable(path, about):
                rate = saved["learning_rate"]
                continue
            fair_recipe = fair_recipe or recipe.fair_on(self.data.posts)
            checkpoint = Checkpoint.beside(path) if recipe.settings.fine_tune else None
            trials = [fair_recipe.settings.learning_rate * factor for factor in RATE_FACTORS[: about["trials"]]]
            seeded = replace(fair_recipe, seed=seed)
            models = (self._train(seeded, each, checkpoint) for each in ([rate] if rate else trials))
            model = max(models, key=lambda each: each.dev_accuracy)
            rate = model.method.settings.learning_rate
            answers = self._answers(model, seed, about["noise_seeds"])
            found = {"seed": seed, "learning_rate": rate, "caveat": self._caveat(recipe, fair_recipe)}
            if checkpoint:
                found["curve"] = model.history["epochs"]
            save_answers(path, answers, about | found | {"failures": self.failures})
            if checkpoint:
                checkpoint.discard()
                release_tuned(view.encoder for view in model.method.views.values())

    def _describe(self, entry: str, recipe: Recipe) -> dict[str, Any]:
        """Everything but the seed that an entry's answers depend on."""
        fine_tuned = recipe.settings.fine_tune
        return {
            "set": self.data.name,
            "encoders": f"{recipe.pair}, fine-tuned" if fine_tuned else recipe.pair,
            "method": entry,
            "networks": sorted({view.encoder for view in recipe.views.values()}),
            "data": self.data.digest,
            "pictures": self.data.pictures_digest,
            "precision": asked_precision(),
            "backend": detect_backend(),
            "train_posts": len(self.train_keys),
            "settings": asdict(recipe.settings),
            "trials": 1 if fine_tuned else self.study.trials,
            "noise_seeds": 0 if is_deep(get_method(recipe.method)) else self.study.noise_seeds,
        }

    def _reusable(self, path: Path, about: dict[str, Any]) -> dict[str, Any] | None:
        """The record of the answers at `path`, unless they are still to be made. Refuses those of another study."""
        if not path.exists():
            return None
        saved = about | about_file(path)  # older files name no pictures, precision or backend
        if differing := [name.replace("_", " ") for name, value in about.items() if saved[name] != value]:
            raise DubioError(f"{path} was made with other {' and '.join(differing)}. Choose a new folder.")
        return None if any_readable_again(self.data.posts, saved.get("failures", {})) else saved

    def _caveat(self, asked: Recipe, used: Recipe) -> str:
        """How the results differ from those of the published method."""
        notes = [get_method(asked.method).caveat]
        if used.pair != asked.pair:
            notes.append("without the adapter")
        notes += [f"{name} {value}" for name, value in self.study.changes.items()]
        if len(self.train_keys) < (whole := len(self.data.keys("train"))):
            notes.append(f"shortened to {len(self.train_keys):,} of {whole:,} training posts")
        return "; ".join(filter(None, notes))

    def _examples(self, recipe: Recipe) -> Examples:
        needs = recipe.views, recipe.settings.noisy_copies
        if self._kept is None or self._kept[0] != needs:
            self._kept = None  # frees the old features before the new ones are read
            known = self.data.posts.where(self.data.parts.index.isin(self.train_keys.append(self.dev_keys)))
            self._kept = needs, encode_examples(known, *needs, self.train_keys, self.progress)
            self.failures |= self._kept[1].failures
        return self._kept[1]

    def _train(self, recipe: Recipe, rate: float, checkpoint: Checkpoint | None) -> Model:
        tried = replace(recipe, changes={**recipe.changes, "learning_rate": min(1, rate)})
        progress = self.fine_tuning_progress if checkpoint else self.progress
        seen = np.zeros((0, 2), np.uint64)  # these models are never saved, so they need not know their posts
        examples = self._examples(recipe)
        return train_on(
            examples, self.train_keys, self.dev_keys, tried, seen, self.data.name, progress, checkpoint, whole_dev=True
        )

    def _test_posts(self, views: dict[str, View], noise: Noise | None) -> Examples:
        if self._tested and next(iter(self._tested.values())).batch.views != views:
            self._tested.clear()
        if noise not in self._tested:
            test = self.data.posts.where(self.data.parts == "test")
            self._tested[noise] = examples = encode_examples(test, views, 0, pd.Index([]), self.progress, noise)
            self.failures |= examples.failures
            if not len(examples):
                raise DubioError(f"The test part of {self.data.name} has no readable labelled post.")
        return self._tested[noise]

    def _answers(self, model: Model, seed: int, noise_seeds: int) -> pd.DataFrame:
        tables = []
        for kind, epsilon in [CLEAN, *product(NOISES, EPSILONS[1:] if noise_seeds else ())]:
            noise = Noise(kind, epsilon, seed % noise_seeds, wrap=True) if epsilon else None
            test = self._test_posts(model.method.views, noise)
            table = answer_table(model, test.batch).set_axis(test.keys)
            tables.append(table.assign(true_label=self.data.posts.frame["label"], noise=kind, epsilon=epsilon))
        return pd.concat(tables)
