"""`dubio predict --ray` on a local Ray with two workers, on loopback and with usage statistics off."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest

from tests.support import ROOT, make_posts

pytestmark = pytest.mark.skipif(os.name == "nt", reason="finds Ray's workers by their titles, and sets its HOME")

LOCAL = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(),
}
# Ray's workers are new processes. These lines give them the tiny encoders, slowed so that a kill lands mid-piece.
SITE = """import sys
if "default_worker" in " ".join(sys.orig_argv):
    class Hook:
        def find_spec(self, name, *_):
            if name == "core.inference.predictor":
                sys.meta_path.remove(self)
                import time, tests.support as support
                support.use_tiny_encoders()
                run = support.TinyText.run
                support.TinyText.run = lambda *given: time.sleep(0.4) or run(*given)
    sys.meta_path.insert(0, Hook())
"""
CLIENT = "import sys, core.cli, core.inference.pieces; core.inference.pieces.PIECE = 10; sys.exit(core.cli.main())"


@pytest.fixture
def cluster(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(SITE)
    # Without this file, Ray asks the cloud providers' metadata addresses where it runs, even with statistics off.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
    environment = os.environ | LOCAL | {"PYTHONPATH": f"{tmp_path}{os.pathsep}{ROOT}", "HOME": str(tmp_path)}
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as short:  # socket paths are limited in length
        options = f"start --head --block --node-ip-address=127.0.0.1 --port={port} --num-cpus=2 --num-gpus=0"
        options += " --include-dashboard=false --disable-usage-stats --object-store-memory=200000000"
        command = [Path(sys.executable).with_name("ray"), *options.split(), f"--temp-dir={short}"]
        head = psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL)
        try:
            while not (Path(short) / "ray_current_cluster").exists():
                assert head.poll() is None
                time.sleep(0.2)
            yield head, f"127.0.0.1:{port}", environment
        finally:
            for process in [*head.children(recursive=True), head]:
                with suppress(psutil.Error):
                    process.kill()


def busy_workers(head):
    found = []
    for process in head.children(recursive=True):
        with suppress(psutil.Error):
            found += [process] * ("_Worker" in (title := " ".join(process.cmdline())) and "submit" in title)
    return found


def test_a_killed_worker_loses_and_doubles_nothing(cluster, dubio, model, tmp_path):
    head, address, environment = cluster
    folder = make_posts(tmp_path / "many", 200, seed=2).parent
    (folder / "7.png").unlink()
    data, out = shutil.make_archive(tmp_path / "many", "zip", folder), tmp_path / "ray.parquet"
    command = [sys.executable, "-c", CLIENT, "predict", data, "--model", model, "--ray", address, "--out", out]
    with subprocess.Popen(command, cwd=ROOT, env=environment, stderr=subprocess.PIPE, text=True) as client:
        while not (list(tmp_path.glob("ray.parquet.unfinished/*/*.piece")) and len(workers := busy_workers(head)) == 2):
            assert client.poll() is None, client.stderr.read()
            time.sleep(0.05)
        workers[0].kill()
        messages = client.communicate(timeout=300)[1]
    assert client.returncode == 1 and "1 post(s) could not be read" in messages, messages
    assert dubio("predict", data, "--model", model, "--out", tmp_path / "one.parquet").status == 1
    pd.testing.assert_frame_equal(pd.read_parquet(out), pd.read_parquet(tmp_path / "one.parquet"), atol=1e-5)
