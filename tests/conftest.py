import json
import os
import shutil
from types import SimpleNamespace

import pytest
from hypothesis import settings

from core.cli import main
from tests.support import TINY_MODULE, make_posts, use_tiny_encoders

settings.register_profile("seeded", deadline=None, derandomize=True, max_examples=60, database=None)
settings.load_profile("seeded")
os.environ.pop("DUBIO_LAUNCH", None)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """In parallel, a file's tests share a process and so their fixtures. Only one browser runs at a time."""
    for item in items:
        folder = item.path.parent.name
        item.add_marker(pytest.mark.xdist_group(folder if folder == "browser" else f"{folder}.{item.path.stem}"))


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test touches the user's own data or cache."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("DUBIO_HOME", str(folder))
    return folder


@pytest.fixture
def tiny(monkeypatch):
    """Training uses the tiny encoders, also in a process of its own."""
    monkeypatch.setattr("core.workspace.processes.RUN_MODULE", TINY_MODULE)
    use_tiny_encoders(monkeypatch.setitem)


@pytest.fixture
def dubio(capsys):
    """Runs the command line in this process."""

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        lines = [json.loads(line) for line in out.splitlines()] if "--json" in arguments else []
        return SimpleNamespace(status=status, out=out, err=err, lines=lines, json=lines[0] if lines else None)

    return run


@pytest.fixture
def table(tmp_path):
    return make_posts(tmp_path / "posts")


@pytest.fixture
def model(tiny, table, tmp_path, tmp_path_factory, dubio):
    """A copy of a model that was trained on `table`."""
    if not (original := tmp_path_factory.getbasetemp() / "trained").exists():
        assert dubio("train", table, "--out", original).status == 0
    return shutil.copytree(original, tmp_path / "model")
