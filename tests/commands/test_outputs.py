"""Every command checks, locks and protects what it writes, before it starts on the work."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest

from core import Predictor
from core.storage.outputs import claimed

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs symbolic links and POSIX pipes")
COMMANDS = ("predict", "train", "calibrate", "reproduce")


@pytest.fixture
def no_work(monkeypatch):
    monkeypatch.setattr("core.library.reading.read_posts", lambda *_, **__: pytest.fail("The work began."))


@pytest.mark.parametrize("name", ["nosuch/../posts.csv", "../posts/./posts.csv", "soft.csv", "hard.csv", "picture.csv"])
def test_an_input_is_not_replaced_under_any_name(dubio, table, monkeypatch, name):
    monkeypatch.chdir(table.parent)
    Path("soft.csv").symlink_to("posts.csv")
    Path("hard.csv").hardlink_to("posts.csv")
    Path("picture.csv").symlink_to("3.png")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = dubio("predict", "posts.csv", "--out", name)
    assert result.status == 2 and "is an input file" in result.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("name", ["file/out.csv", "loop.csv", "pipe.csv", "full.csv", "x" * 250 + ".csv"], ids=len)
def test_a_place_that_cannot_be_written_is_refused_first(dubio, tmp_path, no_work, command, name):
    (tmp_path / "file").touch()
    (tmp_path / "loop.csv").symlink_to("loop.csv")
    os.mkfifo(tmp_path / "pipe.csv")
    (tmp_path / "full.csv" / "own").mkdir(parents=True)
    before = set(tmp_path.rglob("*"))
    result = dubio(command, "posts.csv", "--out", tmp_path / name)
    assert result.status == 2 and name in result.err and set(tmp_path.rglob("*")) == before


def test_evaluate_checks_where_its_run_goes(dubio, home, no_work):
    (home / "runs").touch()
    assert "Cannot write" in dubio("evaluate", "posts.csv").err


@pytest.mark.parametrize("command", ["predict", "train", "calibrate"])
def test_a_second_command_with_the_same_output_is_refused(dubio, tmp_path, no_work, command):
    (tmp_path / "link.csv").symlink_to("out.csv")
    with claimed(tmp_path / "out.csv"):
        for _ in range(2):  # the refused one must leave the lock as it is
            assert "Another dubio command is writing" in dubio(command, "posts.csv", "--out", tmp_path / "link.csv").err


def test_a_refused_command_leaves_no_folders(dubio, tmp_path):
    assert dubio("predict", tmp_path / "none.csv", "--out", tmp_path / "a" / "b" / "c.csv").status == 2
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", [".", "../link", "../dangling"])
def test_a_model_is_saved_in_the_working_directory_and_through_a_link(dubio, tiny, table, tmp_path, monkeypatch, name):
    (tmp_path / "empty").mkdir()
    (tmp_path / "link").symlink_to("empty")
    (tmp_path / "dangling").symlink_to("new")
    monkeypatch.chdir(tmp_path / "empty")
    assert dubio("train", table, "--out", name, "--method", "bert", "--set", "epochs=1").status == 0
    assert Predictor.load(name).predict("lovely").label
    assert (tmp_path / "link").is_symlink() and (tmp_path / "dangling").is_symlink()


def test_a_tilde_is_the_home_folder(dubio, model, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path / "posts")
    assert dubio("predict", "~/posts/posts.csv", "--model=~/model", "--out=~/a.csv").status == 0
    assert (tmp_path / "a.csv").exists() and not Path("~").exists()


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_the_output_is_saved_when_nobody_reads_the_pipe(dubio, model, table, tmp_path, monkeypatch, stream):
    (table.parent / "0.png").unlink()
    reader, writer = os.pipe()
    os.close(reader)
    with suppress(BrokenPipeError), open(writer, "w", buffering=1) as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, stream, pipe)
        status = dubio("predict", table, "--model", model, "--out", tmp_path / "h.csv", "--json").status
    assert status == 1 and len(pd.read_csv(tmp_path / "h.csv")) == 84
