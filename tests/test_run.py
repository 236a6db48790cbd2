"""run.py, on a stub project whose build needs no package index."""

import os
import shutil
import subprocess
import sys

import pytest

import run
from tests.support import ROOT

PYPROJECT = """[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
"""
BACKEND = r"""import os, sys, zipfile
def build_wheel(folder, *_, **__):
    with open("builds.log", "a") as log:
        log.write("x")
    if os.path.exists("broken"):
        sys.exit("no wheel")
    with zipfile.ZipFile(os.path.join(folder, "stub-1-py3-none-any.whl"), "w") as wheel:
        wheel.writestr("stub.py", "import os, sys\ndef main(): print(os.getcwd(), sys.argv[1:]); return 7")
        wheel.writestr("stub-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: stub\nVersion: 1\n")
        wheel.writestr("stub-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("stub-1.dist-info/entry_points.txt", "[console_scripts]\ndubio = stub:main\n")
        wheel.writestr("stub-1.dist-info/RECORD", "")
    return "stub-1-py3-none-any.whl"
build_editable = build_wheel
"""


@pytest.fixture
def clone(tmp_path, monkeypatch):
    (folder := tmp_path / "my talks" / "dubio é").mkdir(parents=True)
    for name, text in {"pyproject.toml": PYPROJECT, "backend.py": BACKEND, "requirements.txt": ""}.items():
        (folder / name).write_text(text)
    for name in ("run.py", ".python-version"):
        shutil.copy(ROOT / name, folder)
    monkeypatch.setattr(run, "ROOT", folder)
    monkeypatch.setattr(run, "VENV", folder / ".venv")
    return folder


def test_a_clone_installs_once_and_runs_in_the_users_folder(clone, tmp_path):
    def start():
        command = [sys.executable, clone / "run.py", "predict", "--text", "a b"]
        environment = os.environ | {"PIP_NO_INDEX": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    (clone / ".venv").mkdir()  # as an interrupted start leaves it
    (clone / "broken").touch()
    failed = start()
    assert failed.returncode == 1 and "installation failed" in failed.stderr and not failed.stdout
    (clone / "broken").unlink()
    first, builds = start(), (clone / "builds.log").read_text()
    assert (first.returncode, first.stdout) == (7, f"{tmp_path} ['predict', '--text', 'a b']\n")
    second = start()
    assert (second.stdout, second.stderr, (clone / "builds.log").read_text()) == (first.stdout, "", builds)


@pytest.fixture
def calls(clone, monkeypatch):
    """The commands that run.py starts, in an environment that seems to work."""
    (clone / ".venv").mkdir()
    started = []
    monkeypatch.setattr(run, "output_of", lambda command: run.PYTHON)
    monkeypatch.setattr(run.subprocess, "call", lambda command, **_: started.append(command) or int("mypy" in command))
    return started


def test_pip_runs_again_only_for_other_requirements(clone, calls):
    for for_development in (False, False, True, True, False):
        run.install(for_development)
    (clone / "pyproject.toml").touch()
    run.install(False)
    assert [command[-1] for command in calls] == [".", ".[dev]"]
    (clone / "requirements.txt").write_text("numpy")
    run.install(False)
    run.install(True)
    assert [command[-1] for command in calls[2:]] == [".", ".[dev]"]


def test_a_failed_check_fails_the_tests(calls):
    assert run.main(["test"]) == 1 and calls[-1][-1] == "mypy"


@pytest.mark.parametrize(
    ("windows", "own", "other", "chosen"),
    [
        (False, (3, 9), "python3.14", ["python3.14"]),
        (True, (3, 15), "-3.14", ["py", "-3.14"]),
        (False, (3, 15), None, [sys.executable]),
        (False, (3, 13), None, None),
    ],
)
def test_a_python_without_wheels_gives_way_to_one_that_has_them(calls, monkeypatch, windows, own, other, chosen):
    with monkeypatch.context() as patch:
        patch.setattr(run, "WINDOWS", windows)
        patch.setattr(run, "output_of", lambda command: "3.14" if other in command else "")
        patch.setattr(run.sys, "version_info", own)
        try:
            run.create_environment()
        except SystemExit as refusal:
            assert chosen is None and "needs Python 3.14" in str(refusal)
        assert run.program("python").endswith("python.exe") == windows
    assert [command[:-4] for command in calls] == ([chosen] if chosen else [])


def test_the_readme_and_the_package_name_the_same_python():
    assert f"needs Python {run.PYTHON} " in (ROOT / "README.md").read_text("utf-8")
    assert f'requires-python = ">={run.PYTHON}"' in (ROOT / "pyproject.toml").read_text("utf-8")
