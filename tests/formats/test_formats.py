"""Files saved in each released format version must open whole in every later release. Never regenerate them."""

import json
import shutil
from pathlib import Path

import numpy as np

from core import Layout, Predictor, read_posts
from core.evaluation.runs import Run
from core.inference.catalog import model_digest
from core.reproduction.results import Results
from core.storage.records import parse_record
from core.training import loop
from core.training.checkpoints import Checkpoint
from core.workspace import shipped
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


def test_a_checkpoint_of_the_earlier_default_method_resumes_as_belief(tiny, tmp_path, dubio, monkeypatch):
    """Its posts were not kept, so others stand in for them."""
    saved, identity = Checkpoint.beside(VERSION_2 / "model"), loop._identity
    posts = saved.trainer_state().identity["posts"]
    monkeypatch.setattr(loop, "_identity", lambda *arguments: identity(*arguments) | {"posts": posts})
    table, out = make_posts(tmp_path, 28), tmp_path / "resumed"
    shutil.copy(saved.path, tmp_path / "resumed.checkpoint")
    assert dubio("train", table, "--out", out, "--resume", "--method", "belief", "--encoders", "english").status == 0
    weights = Predictor.load(out).model.method.text.linear.weight
    assert weights.equal(saved.tensors("now")["method.text.linear.weight"])


def test_version_1_records_name_the_earlier_defaults_as_they_are_now_called():
    def migrated(kind, **content):
        return parse_record(kind, json.dumps({"format": f"dubio-{kind}", "format_version": 1, **content}), Path())

    old, new = {"method": "dubio", "encoders": "default"}, {"method": "belief", "encoders": "english"}
    assert migrated("training", recipe=old) == {"recipe": new}
    assert migrated("run", title="dubio, 5 folds", **old) == {"title": "belief, 5 folds", **new}
    assert migrated("run", title="dubio", model="digest") == {"title": "dubio", "model": "digest"}
    assert migrated("results", method="qmf", encoders="default, fine-tuned")["encoders"] == "english, fine-tuned"


def test_the_default_model_of_version_2_keeps_its_encoder_and_its_answers():
    predictor, saved = Predictor.load(VERSION_2 / "shipped"), Run.load(VERSION_2 / "shipped-examples.parquet").table
    live = predictor.table(read_posts(VERSION_2 / "shipped-examples.csv", pictures=shipped.EXAMPLES).posts())
    assert predictor.model.method.views["text"].encoder == "roberta-adapted"
    assert live["label"].tolist() == saved["label"].tolist()
    np.testing.assert_allclose(live["risk"], saved["risk"], atol=0.05)  # those were in float32
    assert live[["picture_text", "opposite_chance"]].isna().all(axis=None)
