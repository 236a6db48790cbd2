"""Scores against the strength of noise: for a data set, and for one post."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.dataset import Dataset
from ..data.noise import EPSILONS, STRONGEST, Noise, with_picture_damage, with_text_damage
from ..data.posts import Post
from ..inference.catalog import ModelName
from ..progress import PREDICTING, Progress, Stage, part_of, silent
from .evaluate import Evaluation
from .runs import Run, RunStore
from .shared_posts import SharedPosts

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

    def scores(
        self, dataset: Dataset, store: RunStore, progress: Progress = silent, outside: Sequence[Run] = ()
    ) -> pd.DataFrame:
        """One row per model, epsilon and seed, on the posts that none of the models has seen.

        Each run is saved as it ends, so a stopped sweep goes on.

        Args:
            outside: Runs that are `on_curve`, to be scored on the same posts.
        """
        runs = self._runs(dataset, store, progress)
        first = list(islice(runs, len(self.models)))  # one for each model, which tells what it has seen
        keys = SharedPosts.of([*first, *outside], dataset.frame["label"].notna()).keys
        ours = _table(
            [
                _row(Run(run.table.loc[keys], run.settings), self.kind, epsilon, seed)
                for (seed, epsilon, _), run in zip(self.plan(), chain(first, runs), strict=True)
            ]
        )
        return pd.concat([outside_scores(outside, self.kind, keys), ours], ignore_index=True) if outside else ours

    def _runs(self, dataset: Dataset, store: RunStore, progress: Progress) -> Iterator[Run]:
        plan = self.plan()
        for number, (seed, epsilon, model) in enumerate(plan):
            start, end = 100 * number // len(plan), 100 * (number + 1) // len(plan)
            progress(SCORING, start, 100)
            report = part_of(progress, SCORING, start, end - start, 100, PREDICTING)
            yield self.evaluation(model, epsilon, seed).saved_or_run(dataset, store, report)


def _row(run: Run, kind: str, epsilon: float, seed: int) -> dict[str, object]:
    scores = run.scores()
    return {"model": run.title, "noise": kind, "epsilon": epsilon, "seed": seed} | {
        name: scores[name] for name in SCORES
    }


def _table(rows: list[dict[str, object]]) -> pd.DataFrame:
    return pd.DataFrame(rows).astype(dict.fromkeys(SCORES[1:], float))


def on_curve(runs: Iterable[Run], kind: str, wrap: bool = False) -> list[Run]:
    """Those of some outside runs that are under this noise, and the clean runs of their models."""
    runs = [run for run in runs if run.noise is None or (run.noise.kind, run.noise.wrap) == (kind, wrap)]
    damaged = {run.title for run in runs if run.noise}
    return [run for run in runs if run.title in damaged]


def answered_by_all(runs: Sequence[Run]) -> NDArray[np.bool_]:
    """For each post of the data of some outside runs, whether every one of them answers it."""
    is_answered: NDArray[np.bool_] = np.all([run.table["label"].notna() for run in runs], axis=0)
    return is_answered


def outside_scores(runs: Iterable[Run], kind: str, keys: pd.Index) -> pd.DataFrame:
    """As `NoiseSweep.scores`, for runs that are `on_curve`, on the posts with these keys."""
    rows = []
    for run in runs:
        epsilon, seed = (run.noise.epsilon, run.noise.seed) if run.noise else (0, 0)
        rows.append(_row(Run(run.table.loc[keys], run.settings), kind, epsilon, seed))
    return _table(rows)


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
