"""Files saved in each released format version must open whole in every later release. Never regenerate them."""

import shutil
from pathlib import Path

import numpy as np

from core import Layout, Predictor, read_posts
from core.evaluation.runs import Run
from core.inference.catalog import model_digest
from core.reproduction.results import Results
from core.training.checkpoints import Checkpoint
from core.workspace.notes import Note, Notebook, family_of
from core.workspace.sources import Source, Sources
from tests.support import make_posts

VERSION_1, VERSION_2 = (Path(__file__).parent / number for number in "12")


def test_a_model_still_gives_the_answers_of_its_run(tiny, tmp_path):
    predictor, posts = Predictor.load(VERSION_1 / "model"), read_posts(make_posts(tmp_path, 28)).posts()
    run, live = Run.load(VERSION_1 / "run.parquet"), predictor.table(posts)
    np.testing.assert_allclose(live["risk"], run.table["risk"], atol=0.01)
    assert predictor.model.method.name == "soft-huc" and model_digest(VERSION_1 / "model") == run.settings["model"]
    assert live["label"].tolist() == run.table["label"].tolist()
    assert list(map(predictor.has_seen, posts)) == run.table["seen"].tolist()


def test_notes_and_sources(tmp_path):
    (tmp_path / "a.csv").write_text("text\nhello\n")
    notes = Notebook(VERSION_1 / "notes.json", read_posts(tmp_path / "a.csv")).load()
    assert notes == ({"1": Note(True, "a note", {"label": "neutral"})}, [])
    source = Source("a.csv", Layout({"text": "Beitrag"}, {"0": "negative"}), splits="splits")
    assert Sources(VERSION_1).load() == ({"a.csv": source}, "a.csv")


def test_a_version_2_model_its_checkpoint_and_a_studys_results(tiny, tmp_path):
    live = Predictor.load(VERSION_2 / "model").table(read_posts(make_posts(tmp_path, 28)).posts())
    np.testing.assert_allclose(live["risk"], Run.load(VERSION_2 / "run.parquet").table["risk"], atol=0.01)
    checkpoint = Checkpoint.beside(VERSION_2 / "model")
    assert len(checkpoint.trainer_state().curve) == 20 and "method.log_pair_odds" in checkpoint.tensors("now")
    assert Results.load(VERSION_2 / "results.parquet").scores("own", "own", "model")["accuracy"].value > 0.5


def test_version_2_notes_know_their_data_in_another_place(tmp_path):
    (tmp_path / "notes").mkdir()
    shutil.copy(VERSION_2 / "notes.json", tmp_path / "notes" / f"{family_of('a')}-1.json")
    (tmp_path / "a.csv").write_text("text\nnew\nworld\nhello\n")
    notes = Notebook.of(tmp_path, "a.csv", read_posts(tmp_path / "a.csv")).load()
    assert notes == ({"3": Note(comment="a note")}, [])
