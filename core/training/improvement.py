"""Improving a trained model with a user's labels: `dubio train --from`.

Labels are scarce, so the model learns from all of them. Its scores and its new calibration come from
cross-validation, in which each post is answered by a copy that learned neither it nor its duplicates.
"""

from collections.abc import Collection, Sequence
from dataclasses import asdict, fields, is_dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..data.dataset import Dataset
from ..data.fingerprints import fingerprints
from ..data.labelling import codes_of
from ..data.splits import FEWEST_POSTS, duplicate_groups, group_split
from ..errors import DubioError
from ..evaluation.gain import FEWEST_TO_CALIBRATE, PICKED, REPRESENTATIVE, Gain, Improvement
from ..evidence.fusion import Answer
from ..evidence.known_labels import KnownLabels
from ..inference.answering import answer_table, fit_calibrations
from ..inference.calibration import Calibration
from ..inference.catalog import ModelName
from ..inference.prediction import NOT_SURE
from ..inference.predictor import Predictor
from ..inference.saved import Model
from ..methods.base.batch import Batch
from ..methods.base.method import Method, Step
from ..progress import Progress, Stage, silent
from ..words import MODALITIES, NONE, SPOKEN
from .adaptation import adapted
from .examples import encode_examples
from .opposite import counting_opposite

FOLDS = 5
FEWEST_SURE = 0.15  # a set with a smaller share of sure answers is taken for a pick of doubtful posts

IMPROVING = Stage("Learning and checking")


class _OutOfFold(Method):
    """Answers each post with the method that did not learn it, which `fold_of` names for the post's `index`."""

    def __init__(self, methods: Sequence[Method], fold_of: Tensor, known_labels: KnownLabels) -> None:
        super().__init__(methods[0].views, methods[0].settings)
        self.methods, self.fold_of = list(methods), fold_of
        self.known_labels = known_labels

    def forward(self, batch: Batch) -> Answer:
        answers = [method.answer(batch) for method in self.methods]
        answer: Answer = _from_own_fold(answers, self.fold_of[batch.index])
        return answer

    def loss(self, batch: Batch, step: Step) -> Tensor:
        raise TypeError("The folds' methods are trained one by one.")


def _from_own_fold(values: Sequence[Any], fold: Tensor) -> Any:
    """Each post's row of the value of its fold. The values are tensors, dataclasses of them, or None."""
    first = values[0]
    if is_dataclass(first) and not isinstance(first, type):
        names = [each.name for each in fields(first)]
        return replace(first, **{name: _from_own_fold([getattr(own, name) for own in values], fold) for name in names})
    return None if first is None else torch.stack(list(values))[fold, torch.arange(len(fold))]


def teaching(dataset: Dataset) -> Dataset:
    """The posts with any label. An opposite post has no label of its own, but its text and its picture do."""
    dataset.require_content()
    labelled = dataset.where(dataset.frame[["label", "text_label", "image_label"]].notna().any(axis=1))
    if len(labelled) < FEWEST_POSTS:
        raise DubioError(
            f"{dataset.name} has {len(labelled)} labelled post(s), and improving a model needs {FEWEST_POSTS}. "
            "Label more under Review on the Cases page, or give the table a label column."
        )
    return labelled


def _with_given_labels(batch: Batch, frame: pd.DataFrame) -> Batch:
    """A post's label says little about each of two modalities, so only a lone modality takes it."""
    labels = {"post": batch.labels["post"]}
    for modality in MODALITIES:
        own = torch.tensor(codes_of(frame[f"{modality}_label"]), dtype=torch.long)
        own = torch.where(batch.modalities.all(1) | (labels["post"] == NONE), own, labels["post"])
        labels[modality] = torch.where(batch.present[modality], own, NONE)
    is_lone = ~batch.modalities.all(1)
    labels["post"] = torch.where(is_lone, torch.maximum(labels["text"], labels["image"]), labels["post"])
    return replace(batch, labels=labels, index=torch.arange(len(batch)))


def _require_known_modalities(model: Model, batch: Batch) -> None:
    for modality in MODALITIES:
        if batch.present[modality].any() and not model.trained[modality]:
            raise DubioError(
                f"This model was trained without {SPOKEN[modality]}s, and these posts have some. "
                "Start from another model, or train a new one."
            )


def _gains(before: Model, after: Model, batch: Batch, kinds: dict[str, NDArray[np.bool_]]) -> dict[str, Gain]:
    truth = batch.labels["post"].numpy()
    old, new = (codes_of(answer_table(model, batch)["label"]).astype(np.int64) for model in (before, after))
    scored = {kind: rows & (truth != NONE) for kind, rows in kinds.items()}
    return {kind: Gain.of(truth[rows], old[rows], new[rows]) for kind, rows in scored.items() if rows.any()}


def _calibrations(before: Model, out_of_fold: Method, posts: Batch) -> dict[str, Calibration]:
    """For each case that `posts` have enough labels for, unless they are nearly all doubtful ones.

    A table does not say how its labelled posts were chosen, and doubtful ones tell nothing of the sure answers.
    """
    if len(posts) < FEWEST_TO_CALIBRATE or (answer_table(before, posts)["risk"] < NOT_SURE).mean() < FEWEST_SURE:
        return {}
    has_label = {"both": posts.modalities.all(1) & (posts.labels["post"] != NONE)}
    fuses = len({view.modality for view in posts.views.values()}) > 1
    for modality in MODALITIES:
        has_label[modality] = posts.present[modality] & (posts.labels[modality if fuses else "post"] != NONE)
    return {
        case: fit_calibrations(out_of_fold, _without_gaps(posts[rows]))[case]
        for case, rows in has_label.items()
        if rows.sum() >= FEWEST_TO_CALIBRATE
    }


def _without_gaps(batch: Batch) -> Batch:
    """All cases are fitted at once. Those that lack labels get stand-ins, and their fits are not used."""
    return replace(batch, labels={name: labels.clamp(min=0) for name, labels in batch.labels.items()})


def improve(
    start: ModelName | Predictor,
    dataset: Dataset,
    picked: Collection[str] = (),
    seed: int = 0,
    progress: Progress = silent,
) -> tuple[Model, dict[str, str]]:
    """The model `start` after it has learned the labels of `dataset`, and why any post could not be read.

    Args:
        picked: The keys of the posts that have a label because the user chose them. The model learns from these
            too, but they are scored apart, and nothing is calibrated on them.
    """
    labelled, first = teaching(dataset), Predictor.of(start)
    model = first.model
    examples = encode_examples(labelled, model.method.views, 0, pd.Index([]), progress)
    if len(examples) < FEWEST_POSTS:
        raise DubioError(f"Too few labelled posts could be read. {next(iter(examples.failures.values()))}")
    labelled = labelled.where(labelled.frame.index.isin(examples.keys))
    batch = _with_given_labels(examples.batch, labelled.frame)
    _require_known_modalities(model, batch)

    prints = fingerprints(examples.posts, progress)
    folds, fold_of = np.unique(group_split(duplicate_groups(labelled, prints), [1] * FOLDS, seed), return_inverse=True)
    if len(folds) < 2:
        raise DubioError("The labelled posts are all copies of one post. Label some others.")
    methods = []
    for fold in range(len(folds) + 1):  # the last round leaves out no post, and gives the model that is kept
        progress(IMPROVING, fold, len(folds) + 1)
        methods.append(adapted(model.method, batch[torch.from_numpy(fold_of != fold)]))
    out_of_fold = _OutOfFold(methods[:-1], torch.from_numpy(fold_of), methods[-1].known_labels).eval()

    is_new, is_picked = ~model.has_seen(examples.posts, progress), examples.keys.isin(list(picked))
    kinds = {REPRESENTATIVE: is_new & ~is_picked, PICKED: is_new & is_picked}
    gains = _gains(model, replace(model, method=out_of_fold), batch, kinds)
    calibrations = _calibrations(model, out_of_fold, batch[torch.from_numpy(kinds[REPRESENTATIVE])])
    read = [name for name in MODALITIES if name in {view.modality for view in batch.views.values()}]
    unchanged = [str(name) for name in read if not batch.present[name].any()]
    improvement = Improvement(first.title, dataset.name, len(batch), gains, unchanged, list(calibrations))
    improved = replace(
        model,
        method=methods[-1],
        calibrations=model.calibrations | calibrations,
        seen=np.unique(np.concatenate([model.seen, prints]), axis=0),
        trained={name: count + int(batch.present[name].sum()) for name, count in model.trained.items()},
        history=model.history | {"improved": asdict(improvement)},
    )
    return counting_opposite(improved, batch), examples.failures
