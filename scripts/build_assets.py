"""Rebuild assets/: python -m scripts.build_assets DATA [STEP ...]

DATA is a folder with MVSA_Single, MVSA_Multiple, splits and public. The steps pictures, models, results, folds and
noise run by default; adapter, phrases and knowledge on request.
"""

import argparse
import shutil
import tempfile
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from PIL import Image

from core.commands.common import terminal_progress
from core.data.dataset import Dataset
from core.data.noise import NOISE_KINDS
from core.data.pictures import as_seen, picture_bytes
from core.data.reading import read_posts
from core.data.splits import read_splits
from core.encoders.adapted import AdaptedMultilingual
from core.encoders.picture import PHRASE_VECTORS, Siglip
from core.evaluation.evaluate import Evaluation
from core.evaluation.robustness import NoiseSweep
from core.evaluation.runs import Run, RunStore
from core.inference.catalog import RESEEDED, SHIPPED, model_folder
from core.progress import Progress
from core.storage.atomic import write_file
from core.storage.paths import ASSETS
from core.training.folds import cross_validate
from core.training.recipe import Recipe
from core.training.trainer import train
from core.workspace import shipped

from . import drawings
from .adapter.knowledge import text_knowledge
from .adapter.training import WORK, train_adapter
from .calibration_mix import calibrated_on_mix
from .phrases import phrase_vectors, text_vectors
from .picture_probes import mood_knowledge, photos, scenes, word_probes

RECIPES = {name: Recipe(name) for name in SHIPPED} | {RESEEDED: Recipe("ulf", seed=1)}
FOLDS = 10
PHOTOS = {
    "astronaut": "astronaut.png",
    "cat": "chelsea.png",
    "coffee": "coffee.png",
    "rocket": "rocket.jpg",
    "bricks": "brick.png",
}


def _single(data: Path) -> tuple[Dataset, pd.Series[str]]:
    dataset = read_posts(data / "MVSA_Single")
    return dataset, read_splits(data / "splits" / "single", dataset)


def _test_part(data: Path) -> Dataset:
    dataset, parts = _single(data)
    return dataset.where(parts == "test")


def pictures(data: Path, progress: Progress) -> None:
    made = {draw.__name__: draw(np.random.default_rng(0)) for draw in drawings.DRAWINGS}
    made |= {name: Image.open(str(files("skimage.data") / file)) for name, file in PHOTOS.items()}
    for name, picture in made.items():
        write_file(shipped.EXAMPLES / f"{name}.jpg", picture_bytes(as_seen(picture, min(480, *picture.size)), "JPEG"))
    write_file(ASSETS / "icon.png", picture_bytes(drawings.icon()))


def models(data: Path, progress: Progress) -> None:
    dataset, parts = _single(data)
    for name, recipe in RECIPES.items():
        model, failures = train(dataset, recipe, parts, progress)
        if failures:
            raise SystemExit(f"Some posts could not be read: {failures}")
        model = calibrated_on_mix(model, data, dataset.where(parts == "dev"), progress)
        shutil.rmtree(model_folder(name), ignore_errors=True)
        model.save(model_folder(name))


def _anonymous(run: Run, order: np.ndarray) -> Run:
    """Reordered, renumbered and without the words in the pictures, so that no row can be traced to its post."""
    keys = pd.Index([str(number) for number in range(len(order))])
    no_words = pd.Series(index=keys, dtype="str")
    return replace(run, table=run.table.iloc[order].set_axis(keys).assign(id="", picture_text=no_words))


def results(data: Path, progress: Progress) -> None:
    for name in ("single", "multiple"):
        dataset = read_posts(data / f"MVSA_{name.capitalize()}", content=False)
        write_file(shipped.RESULTS / f"counts-{name}.json", shipped.dump_counts(dataset))
    runs = {name: Evaluation(name).run(_test_part(data), progress) for name in SHIPPED}
    order = runs[SHIPPED[0]].table["risk"].to_numpy().argsort(kind="stable")
    for name, run in runs.items():
        _anonymous(run, order).save(shipped.RESULTS / f"held-out-{name}.parquet")
    examples(data, progress)


def examples(data: Path, progress: Progress) -> None:
    """The answers that Predict shows while the model loads. They need nothing of `data`."""
    for name in RECIPES:
        Evaluation(name).run(shipped.examples(), progress).save(shipped.RESULTS / f"examples-{name}.parquet")


def folds(data: Path, progress: Progress) -> None:
    """What Calibration opens on. Each run is saved as it ends, in the order of the first one's risks."""
    dataset, order = _single(data)[0], None
    for name in SHIPPED:
        run = cross_validate(dataset, RECIPES[name], FOLDS, progress)
        order = run.table["risk"].to_numpy().argsort(kind="stable") if order is None else order
        _anonymous(run, order).save(shipped.out_of_fold_path(name))


def noise(data: Path, progress: Progress) -> None:
    test = _test_part(data)
    with tempfile.TemporaryDirectory() as scratch:
        tables = [
            NoiseSweep(SHIPPED, kind, seeds=2).scores(test, RunStore(Path(scratch)), progress) for kind in NOISE_KINDS
        ]
    write_file(shipped.RESULTS / "noise.csv", pd.concat(tables).round(4).to_csv(index=False).encode())


def adapter(data: Path, progress: Progress) -> None:
    write_file(AdaptedMultilingual.adapter, train_adapter(data, WORK, progress))


def knowledge(data: Path, progress: Progress) -> None:
    write_file(AdaptedMultilingual.knowledge_file, text_knowledge(data, progress).to_bytes())
    mood = mood_knowledge(photos(data), text_vectors(scenes()["text"].tolist(), torch.bfloat16))
    write_file(Siglip.knowledge_file, replace(mood, **word_probes(data, progress)).to_bytes())


def phrases(data: Path, progress: Progress) -> None:
    write_file(PHRASE_VECTORS, phrase_vectors())


USUAL = (pictures, models, results, folds, noise)
STEPS = {step.__name__: step for step in (*USUAL, examples, adapter, phrases, knowledge)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("steps", nargs="*", default=[step.__name__ for step in USUAL], metavar="STEP")
    options = parser.parse_args()
    with terminal_progress() as report:
        for step in options.steps:
            STEPS[step](options.data, report)
