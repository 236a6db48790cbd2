import ast
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile

import pytest

from core import limits
from tests.support import ROOT

SHIPPED_PATHS = ("app.py", "run.py", "core", "pages", "assets", ".streamlit")


def imported_names(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            yield node.module.partition(".")[0]


def test_one_name_per_process_and_streamlit_only_in_ui():
    for path in (ROOT / "core").rglob("*.py"):
        forbidden = {"core", "dubio", "pickle"} | (set() if "ui" in path.parts else {"streamlit"})
        assert not forbidden & set(imported_names(path)), path
    for path in [ROOT / "app.py", *(ROOT / "pages").glob("*.py")]:
        assert "dubio" not in set(imported_names(path)), path


def test_the_server_is_private_by_default():
    config = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text())
    assert config["server"]["address"] == "127.0.0.1" and config["browser"]["gatherUsageStats"] is False
    assert config["server"]["maxUploadSize"] * limits.MB == limits.UPLOAD_BYTES


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True, **options).stdout


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A fresh repository of the files that git would commit."""
    copy = tmp_path_factory.mktemp("checkout")
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    for command in ("init", "add .", "-c user.name=test -c user.email=test@example.org commit -m test"):
        run("git", *command.split(), cwd=copy)
    return copy


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout(checkout, tmp_path, source, monkeypatch):
    requirement = f"git+{checkout.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, checkout)
        requirement = next(tmp_path.glob("*.whl"))
        packed = {
            name.removeprefix("dubio/") for name in zipfile.ZipFile(requirement).namelist() if name.startswith("dubio/")
        }
        assert packed == set(run("git", "ls-files", *SHIPPED_PATHS, cwd=checkout).splitlines())
    site = tmp_path / "site"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--target", site, requirement)
    monkeypatch.setenv("PYTHONPATH", os.fspath(site))
    if source == "git":
        script = (
            "import dubio.core as core; print(core.__file__, core.Predictor.load().predict(text='I love it!').label)"
        )
        assert run(sys.executable, "-c", script, cwd=tmp_path).split() == [
            str(site / "dubio/core/__init__.py"),
            "positive",
        ]
        return

    from scripts.browser import PATIENCE, chromium, serving

    assert run(site / "bin" / "dubio", "predict", "--text", "I love it!", cwd=tmp_path).startswith("Positive")
    with serving(tmp_path, command=[site / "bin" / "dubio"], folder=tmp_path) as address, chromium() as browser:
        (page := browser.new_page()).goto(address)
        page.get_by_text("of being wrong").wait_for(timeout=PATIENCE)
