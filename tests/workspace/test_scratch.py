import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from core.workspace import scratch
from tests.support import ROOT

SERVER = """
import sys
from core.workspace.scratch import scratch_space
space = scratch_space()
space.hold(folder := space.new_folder(), lambda: True)
(folder / "secret.csv").write_text("secret")
print(folder, flush=True)
sys.stdin.read()
"""


def test_a_folder_goes_after_its_session_and_stays_gone(monkeypatch):
    space, present = scratch.scratch_space(), {"staying", "leaving"}
    folders = {name: space.new_folder() for name in present}
    for name, folder in folders.items():
        space.hold(folder, lambda name=name: name in present)
        (folder / "upload.zip").write_text(name)
    present.remove("leaving")
    space.sweep()
    with (folders["leaving"] / "upload.zip").open() as still_open:  # a lost connection may come back
        monkeypatch.setattr(scratch, "GRACE", 0)
        space.sweep()
        assert still_open.read() == ""
    (folders["leaving"] / "runs").mkdir(parents=True)  # as a job that was just ending would
    space.sweep()
    assert not folders["leaving"].exists() and (folders["staying"] / "upload.zip").read_text() == "staying"


@pytest.mark.skipif(os.name == "nt", reason="needs process groups")
@pytest.mark.parametrize("ending", ["SIGHUP", "SIGKILL"])
def test_nothing_outlasts_a_closed_terminal_or_a_kill(tmp_path, monkeypatch, ending):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (power_cut := tmp_path / f"{scratch.PREFIX}earlier").mkdir()
    (power_cut / scratch.LOCK).touch()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", SERVER], cwd=ROOT, start_new_session=True, **pipes) as server:
        folder = Path(server.stdout.readline().strip())
        scratch.remove_leftovers()
        assert (folder / "secret.csv").exists() and not power_cut.exists()
        os.killpg(server.pid, getattr(signal, ending))
    deadline = time.monotonic() + 60
    while list(tmp_path.iterdir()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
