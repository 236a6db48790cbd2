"""Scores against the strength of noise: for a data set, and for one post."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import pandas as pd

from ..data.dataset import Dataset
from ..data.noise import EPSILONS, STRONGEST, Noise, with_picture_damage, with_text_damage
from ..data.posts import Post
from ..inference.catalog import ModelName
from ..progress import PREDICTING, Progress, Stage, part_of, silent
from .evaluate import Evaluation
from .runs import RunStore

SCORES = ("posts", "accuracy", "uce", "risk_uce", "error_auroc")
SCORING = Stage("Scoring under noise (%)")


@dataclass(frozen=True)
class NoiseSweep:
    """Models under one kind of noise, at several strengths and seeds."""

    models: tuple[ModelName, ...]
    kind: str
    epsilons: tuple[float, ...] = EPSILONS
    seeds: int = 3
    wrap: bool = False

    def evaluation(self, model: ModelName, epsilon: float, seed: int) -> Evaluation:
        return Evaluation(model, Noise(self.kind, float(epsilon), seed, self.wrap))

    def plan(self) -> list[tuple[int, float, ModelName]]:
        return list(product(range(self.seeds), self.epsilons, self.models))

    def is_saved(self, dataset: Dataset, store: RunStore) -> bool:
        runs = (self.evaluation(model, epsilon, seed) for seed, epsilon, model in self.plan())
        return all(store.path(dataset, evaluation.settings()).exists() for evaluation in runs)

    def scores(self, dataset: Dataset, store: RunStore, progress: Progress = silent) -> pd.DataFrame:
        """One row per model, epsilon and seed. Each run is saved as it ends, so a stopped sweep goes on."""
        plan, rows = self.plan(), []
        for number, (seed, epsilon, model) in enumerate(plan):
            start, end = 100 * number // len(plan), 100 * (number + 1) // len(plan)
            progress(SCORING, start, 100)
            report = part_of(progress, SCORING, start, end - start, 100, PREDICTING)
            run = self.evaluation(model, epsilon, seed).saved_or_run(dataset, store, report)
            scores = run.scores()
            about = {"model": run.title, "noise": self.kind, "epsilon": epsilon, "seed": seed}
            rows.append(about | {name: scores[name] for name in SCORES})
        return pd.DataFrame(rows).astype(dict.fromkeys(SCORES[1:], float))


@dataclass(frozen=True)
class PostNoise:
    """The damage to one post."""

    text_kind: str = "blanking"
    text_epsilon: int = 0
    image_kind: str = "gaussian"
    image_epsilon: int = 0

    def __call__(self, post: Post) -> Post:
        damaged = with_text_damage(post, self.text_kind, self.text_epsilon)
        return with_picture_damage(damaged, self.image_kind, self.image_epsilon)

    def sweep(self, post: Post) -> Sequence[Post]:
        """`post` at each epsilon for the text, and then for the picture, with the other one's left as it is."""
        steps = range(STRONGEST + 1)
        over_text = [replace(self, text_epsilon=step)(post) for step in steps]
        over_picture = [replace(self, image_epsilon=step)(post) for step in steps]
        return over_text + over_picture
