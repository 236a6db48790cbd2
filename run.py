"""Start dubio from a clone, on macOS, Windows or Linux. What it needs is installed into .venv first.

    python3 run.py                       open the app (on Windows: py run.py)
    python3 run.py predict --text "Hi!"  any command or option of dubio
    python3 run.py install               only install
    python3 run.py test [ARGUMENTS]      ruff, import-linter, mypy, and pytest with those arguments
    python3 run.py benchmark [NAMES]     the benchmarks
    python3 run.py assets DATA [STEPS]   rebuild what ships

This file uses only the standard library, and runs on Python 3.8, so that an old Python can hand over to a newer one.
"""

from __future__ import annotations

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
WINDOWS = os.name == "nt"

PYTHON = (ROOT / ".python-version").read_text("ascii").strip()  # the newest that every dependency has wheels for
SUPPORTED = (
    f"dubio needs Python {PYTHON}, on macOS 14 or newer with Apple silicon, on Windows with x86-64, "
    "or on Linux with glibc 2.28 or newer."
)
MODULES = {"benchmark": "benchmarks", "assets": "scripts.build_assets"}


def program(name: str) -> str:
    """The path of a program in the virtual environment."""
    return str(VENV / "Scripts" / f"{name}.exe" if WINDOWS else VENV / "bin" / name)


def output_of(command: list[str]) -> str:
    """What a command prints. That is nothing if it fails or does not exist."""
    try:
        return subprocess.check_output(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL).decode().strip()
    except (OSError, subprocess.CalledProcessError):
        return ""


def is_supported(python: list[str]) -> bool:
    return output_of([*python, "-c", "import sys; print('%d.%d' % sys.version_info[:2])"]) == PYTHON


def supported_python() -> list[str] | None:
    """The command for this Python if it is the right one, or else for the right one if that is installed."""
    by_version = ["py", f"-{PYTHON}"] if WINDOWS else [f"python{PYTHON}"]
    return next(filter(is_supported, [[sys.executable], by_version]), None)


def create_environment() -> None:
    """Keep an environment that works. One that was half made, or whose Python has gone, is made again."""
    own = [program("python")]
    has_pip = bool(output_of([*own, "-c", "import pip; print(pip.__name__)"]))
    if has_pip and is_supported(own):
        return
    python = supported_python()
    if python is None:
        if sys.version_info[:2] < tuple(map(int, PYTHON.split("."))):
            sys.exit(f"{SUPPORTED} This is Python {sys.version.split()[0]}. Install one from python.org.")
        if has_pip:
            return
        python = [sys.executable]  # the wheels for a newer Python may have come out since, so pip decides
    if subprocess.call([*python, "-m", "venv", "--clear", str(VENV)]):
        sys.exit(f"Could not make {VENV}. On Debian and Ubuntu, install the package python3-venv first.")


def install(for_development: bool) -> None:
    """pip runs only if the requirements have changed or the clone has moved, so later starts need no network."""
    wanted = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    fingerprint = hashlib.sha256(wanted + os.fsencode(ROOT)).hexdigest().encode()
    stamps = [VENV / "installed", VENV / "installed-dev"] if for_development else [VENV / "installed"]
    is_installed = all(stamp.exists() and stamp.read_bytes() == fingerprint for stamp in stamps)
    if is_installed and output_of([program("python"), "--version"]):
        return
    create_environment()
    print(f"Installing dubio into {VENV}. The first time, this takes some minutes.", file=sys.stderr, flush=True)
    pip = [program("python"), "-m", "pip", "install", "-e", ".[dev]" if for_development else "."]
    if subprocess.call(pip, cwd=ROOT, stdout=sys.stderr):  # standard output is for the command's results
        sys.exit(f"The installation failed, and pip says why above. {SUPPORTED}")
    for stamp in stamps:
        stamp.write_bytes(fingerprint)


def test(arguments: list[str]) -> int:
    """Stop at the first check that fails."""
    python = [program("python"), "-m"]
    checks = [
        [*python, "ruff", "check", "."],
        [*python, "ruff", "format", "--check", "."],
        [program("lint-imports"), "--no-cache"],
        [*python, "mypy"],
        [*python, "scripts.browser"],
        [*python, "pytest", "--numprocesses=2", "--dist=loadgroup", *arguments],
    ]
    # The tests write their files in the default encoding, which on Windows would be a code page.
    # Two processes with a pool of threads each would spend much of their time waiting for each other.
    environment = {**os.environ, "PYTHONUTF8": "1", "OMP_NUM_THREADS": "1"}
    for check in checks:
        print(Path(check[0]).stem, *check[1:], flush=True)
        if status := subprocess.call(check, cwd=ROOT, env=environment):
            return status
    return 0


def hand_over(command: list[str]) -> int:
    """Become `command`, so that a signal to this process reaches it. Windows can only wait for it."""
    if not WINDOWS:
        os.execv(command[0], command)
    with subprocess.Popen(command) as process:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the command too, which ends in its own way
        return process.wait()


def main(arguments: list[str]) -> int:
    task = arguments[0] if arguments else "app"
    install(for_development=task == "test" or task in MODULES)
    if task == "install":
        return 0
    if task == "test":
        return test(arguments[1:])
    if task in MODULES:
        return subprocess.call([program("python"), "-m", MODULES[task], *arguments[1:]], cwd=ROOT)
    return hand_over([program("dubio"), *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
