import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch

from core import DubioError
from core.encoders.hardware import Hardware, best_hardware
from core.encoders.registry import Outputs
from tests.support import ROOT, TinyText

NO_KERNEL = "CUDA error: no kernel image is available for execution on the device"


@pytest.fixture
def card(monkeypatch):
    """A CUDA card, whose kernels fail with `card.failure` if that is set."""
    card = SimpleNamespace(failure=None)

    def ones(size, device):
        if card.failure:
            raise torch.AcceleratorError(f"{card.failure}\nFor debugging consider passing CUDA_LAUNCH_BLOCKING=1")
        return torch.zeros(size)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: (8, 0))
    monkeypatch.setattr(torch, "ones", ones)
    for variable in ("DUBIO_DEVICE", "DUBIO_PRECISION", "LOCAL_RANK"):
        monkeypatch.delenv(variable, raising=False)
    return card


def test_a_working_card_is_used(card):
    assert best_hardware.__wrapped__() == Hardware("cuda", torch.float16)


def test_a_card_without_kernels_falls_back_to_the_cpu_unless_it_was_asked_for(card, caplog, monkeypatch):
    card.failure = NO_KERNEL
    chosen = best_hardware.__wrapped__()
    assert (chosen.device, chosen.int8) == ("cpu", True) and f"({NO_KERNEL}), so the CPU is used" in caplog.text
    monkeypatch.setenv("DUBIO_DEVICE", "cuda")
    with pytest.raises(DubioError, match="no kernel image"):
        best_hardware.__wrapped__()


def test_no_two_threads_are_on_mps_at_once(monkeypatch):
    """Neither to move a network there, nor to run it, nor to copy its outputs back."""
    device, steps = threading.Lock(), []

    def on_device(step, result):
        assert device.acquire(blocking=False), "two threads are on the device"
        time.sleep(0.002)
        steps.append(step)
        device.release()
        return result

    class Network(torch.nn.Module):
        def to(self, device):
            return on_device("move", self)

    class OnMps(TinyText):
        def _load(self, files):
            return Network()

        def run(self, network, items):
            output = SimpleNamespace(cpu=lambda: on_device("copy", torch.zeros(1)))
            return on_device("run", Outputs([output], [output]))

    monkeypatch.setattr(Hardware, "precision", lambda self: nullcontext())
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: OnMps(Hardware("mps")).encode(["a"]), range(16)))
    assert sorted(steps) == ["copy"] * 16 + ["move"] * 16 + ["run"] * 16


@pytest.mark.parametrize("device", ["cuda", "mps"])
def test_a_forked_worker_is_refused_its_parents_gpu(device):
    inherited = replace(Hardware(device), _process=os.getpid() + 1)
    with pytest.raises(DubioError, match="spawn"):
        TinyText(inherited).encode(["a"])


FORKING = """
import os, signal, sys, tempfile, torch
from pathlib import Path
from core import Predictor, read_posts
from core.encoders import registry
from core.encoders.cache import FeatureCache

torch.set_num_threads(4)
posts, predictor = read_posts("assets/examples/posts.csv").posts()[:3], Predictor.load()

def risks():
    predictor.cache = FeatureCache(Path(tempfile.mkdtemp(dir=os.environ["DUBIO_HOME"])))
    return predictor.table(posts)["risk"].to_numpy(dtype=float)

expected = risks()
if os.fork() == 0:
    signal.alarm(90)
    difference = abs(risks() - expected).max()
    registry._shared.clear()  # frees the encoders, as the end of a process may
    sys.exit(0 if difference < 1e-4 else 3)
sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its workers")
def test_a_worker_forked_after_a_table_answers_as_its_parent_and_ends():
    on_cpu = os.environ | {"DUBIO_DEVICE": "cpu"}
    assert subprocess.run([sys.executable, "-c", FORKING], cwd=ROOT, env=on_cpu, timeout=600).returncode == 0
