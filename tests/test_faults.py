import errno
import json
import os
import subprocess
import sys

import pytest

from core import DubioError, Layout, Predictor, read_posts
from core.evaluation.evaluate import Evaluation
from core.evaluation.runs import Run
from core.storage.records import FORMAT_VERSIONS
from core.workspace.notes import Notebook
from core.workspace.sources import Source, Sources
from tests.support import ROOT, TinyPicture, make_posts


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_twenty_kills_lose_nothing(tmp_path):
    table = make_posts(tmp_path / "posts", 21)
    result = subprocess.run(
        [sys.executable, "-m", "tests.killer", table, tmp_path], cwd=ROOT, capture_output=True, text=True
    )
    assert result.stdout.endswith("survived 20 kills\n"), result.stderr[-2000:]


def test_a_full_disk_leaves_the_earlier_data_whole(dubio, model, table, tmp_path, home, monkeypatch):
    (out := tmp_path / "out.csv").write_text("earlier")
    notebook = Notebook.of(home, "posts", read_posts(table))
    notebook.put("p0", "comment", "earlier")
    before = set(tmp_path.iterdir())

    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    training = ("train", table, "--set", "epochs=1", "--out", tmp_path / "new")
    for arguments in (("predict", table, "--model", model, "--out", out), training):
        result = dubio(*arguments)
        assert result.status == 2 and "No space left" in result.err
    with pytest.raises(DubioError, match="No space left"):
        notebook.put("p0", "comment", "later")
    assert out.read_text() == notebook.load()[0]["p0"].comment == "earlier"
    assert set(tmp_path.iterdir()) == before


def test_a_rerun_goes_on_from_what_was_done(dubio, model, table, monkeypatch):
    Predictor.load(model).cache.clear()
    calls, run = [], TinyPicture.run

    def interrupted_once(self, network, items):
        calls.append(len(items))
        if len(calls) == 11:
            raise KeyboardInterrupt
        return run(self, network, items)

    monkeypatch.setattr(TinyPicture, "run", interrupted_once)
    monkeypatch.setattr("core.encoders.features.PICTURES", dict.fromkeys(["cpu", "cuda", "mps"], 4))
    assert dubio("predict", table, "--model", model).status == 130
    assert len(dubio("predict", table, "--model", model, "--json").lines) == 84
    assert sum(calls) == 84 + 4


@pytest.mark.parametrize("kind", ["run", "notes", "sources"])
def test_a_newer_file_is_refused_by_name_and_left_alone(kind, model, table, home, monkeypatch):
    dataset = read_posts(table)
    notebook, sources = Notebook.of(home, "posts", dataset), Sources(home)
    path, save, load = {
        "run": (
            home / "a.parquet",
            lambda: Evaluation(model).run(dataset).save(home / "a.parquet"),
            lambda: Run.load(home / "a.parquet"),
        ),
        "notes": (notebook.path, *[lambda: notebook.put("p0", "bookmarked", True)] * 2),
        "sources": (home / "sources.json", *[lambda: sources.add(Source.at(table, Layout()))] * 2),
    }[kind]
    with monkeypatch.context() as later_release:
        later_release.setitem(FORMAT_VERSIONS, kind, FORMAT_VERSIONS[kind] + 1)
        save()
    saved = path.read_bytes()
    with pytest.raises(DubioError, match=f"{path.name} was saved by a newer dubio"):
        load()
    assert path.read_bytes() == saved


def test_a_model_folder_holds_no_pickle_and_no_module_path(model):
    assert {path.name for path in model.iterdir()} == {"model.json", "weights.safetensors"}
    assert "core." not in json.dumps(json.loads((model / "model.json").read_text()))
