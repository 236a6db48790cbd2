"""Kills a process that saves everything dubio stores, at random moments, and checks the files after each kill.

Run by test_faults.py in a process of its own, which imports once and then forks.
"""

import os
import random
import signal
import sys
import time
from itertools import count
from pathlib import Path

import pandas as pd
import torch

from core import Layout, Predictor, read_posts
from core.cli import main
from core.encoders.cache import FeatureCache
from core.evaluation.runs import Run
from core.storage.paths import data_home
from core.workspace.notes import Notebook
from core.workspace.sources import Source, Sources
from tests.support import use_tiny_encoders

KILLS = 20

torch.set_num_threads(1)  # thread pools do not survive a fork
use_tiny_encoders()
table, folder = map(Path, sys.argv[1:])
dataset, out, model = read_posts(table), folder / "out.csv", folder / "model"
notebook, sources = Notebook.of(data_home(), "posts", dataset), Sources(data_home())
assert main(["train", str(table), "--set", "epochs=1", "--out", str(model)]) == 0
trained = Predictor.load(model).model


def save_everything(name, acknowledge):
    notebook.put("p0", "comment", name)
    FeatureCache().put({name.encode(): name.encode() * 500})
    trained.save(folder / "models" / name)
    sources.add(Source.at(table, Layout()))
    main(["predict", str(table), "--model", str(model), "--out", str(out)])
    main(["evaluate", str(table), "--model", str(model)])
    acknowledge(name)


save_everything("0", print)  # the first round also imports
started = time.monotonic()
save_everything("0000", print)
one_round, expected, rng = time.monotonic() - started, out.read_bytes(), random.Random(0)

for kill in range(1, KILLS + 1):
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        for number in count():
            save_everything(f"{kill:02}{number:02}", lambda name, writer=writer: os.write(writer, f"{name} ".encode()))
    os.close(writer)
    time.sleep(rng.uniform(0, 1.5 * one_round))
    os.kill(child, signal.SIGKILL)
    assert os.waitpid(child, 0)[1] == signal.SIGKILL
    for name in ["0000", *os.read(reader, 10_000).decode().split()]:
        assert notebook.load()[0]["p0"].comment >= name
        assert FeatureCache().get([name.encode()]) == {name.encode(): name.encode() * 500}
        assert (folder / "models" / name).is_dir()
    assert all(Predictor.load(path) for path in (folder / "models").glob("[0-9]*"))
    assert out.read_bytes() == expected and len(pd.read_csv(out)) == len(dataset)
    assert [len(Run.load(path).table) for path in data_home().rglob("*.parquet")] == [len(dataset)]
    assert list(sources.load()[0]) == ["posts.csv"]
print(f"survived {KILLS} kills")
