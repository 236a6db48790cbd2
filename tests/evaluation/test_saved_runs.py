"""When a saved run may stand in for a new one."""

import subprocess
import sys

import pytest
import torch

from core import read_posts
from core.encoders.hardware import Hardware
from core.evaluation.evaluate import Evaluation
from core.evaluation.runs import Run, RunStore
from tests.support import ROOT


@pytest.fixture
def store(home):
    return RunStore(home / "runs")


def test_each_device_precision_and_conversion_has_a_run_of_its_own(model, table, store, monkeypatch):
    dataset, backends = read_posts(table), []
    setups = [(Hardware("cpu", int8=True), 98), (Hardware("cpu", int8=True), 99), (Hardware("cpu"), 99)]
    setups += [(Hardware("cuda", torch.float16), 99), (Hardware("cuda"), 99)]
    for hardware, version in setups:
        monkeypatch.setattr("core.encoders.hardware.best_hardware", lambda hardware=hardware: hardware)
        monkeypatch.setattr("core.encoders.int8.VERSION", version)
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", str(hardware))
        backends.append(Evaluation(model).saved_or_run(dataset, store).settings["backend"])
    assert backends == ["cpu/float32+int8-v98", "cpu/float32+int8-v99", "cpu/float32", "cuda/float16", "cuda/float32"]
    assert len(store.paths(dataset)) == 5


def test_another_process_finds_the_run_without_torch(model, table, store):
    Evaluation(model, answer_seen=True).saved_or_run(read_posts(table), store)
    program = f"""
import pathlib, sys
from core import read_posts
from core.evaluation.evaluate import Evaluation
from core.evaluation.runs import RunStore
store = RunStore(pathlib.Path({str(store.folder)!r}))
run = Evaluation({str(model)!r}, answer_seen=True).saved_or_run(read_posts({str(table)!r}), store)
print(run.table["label"].count(), "torch" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True) == "84 False\n"


def test_a_run_is_made_again_once_its_pictures_are_back_and_not_before(model, table, store):
    dataset, evaluation = read_posts(table), Evaluation(model, answer_seen=True)
    (table.parent / "1.png").write_text("damaged for good")
    assert dataset.digest  # taken while the pictures are there
    (table.parent / "0.png").rename(table.parent / "away")
    assert list(evaluation.saved_or_run(dataset, store).failures.index) == ["p0", "p1"]
    assert store.usable(dataset, evaluation.settings())
    (table.parent / "away").rename(table.parent / "0.png")
    assert list(evaluation.saved_or_run(dataset, store).failures.index) == ["p1"]
    assert store.usable(dataset, evaluation.settings())


def test_a_run_that_counted_fewer_posts_as_seen_is_made_again(model, table, store):
    dataset, evaluation = read_posts(table), Evaluation(model)
    run = evaluation.run(dataset)
    earlier = {name: value for name, value in run.settings.items() if name != "seen_rule"}
    store.save(dataset, Run(run.table.assign(seen=False), earlier))
    assert evaluation.saved_or_run(dataset, store).table["seen"].equals(run.table["seen"])
