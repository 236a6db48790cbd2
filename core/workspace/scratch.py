"""Temporary folders for browser sessions, which outlast neither their session nor the server."""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from filelock import FileLock

PREFIX = "dubio-scratch-"
LOCK = "lock"
GRACE = 15.0  # seconds; a browser that only lost its connection is back sooner
SWEEP_EVERY = 1.0  # seconds

# Its input closes when the server ends, even by a kill, which no handler in the server would see.
_JANITOR = "import shutil, sys, time; sys.stdin.read(); time.sleep(0.2); shutil.rmtree(sys.argv[1], ignore_errors=True)"
_WINDOWS_DETACHED = getattr(subprocess, "DETACHED_PROCESS", 0) | getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)


@dataclass
class _Session:
    is_present: Callable[[], bool]
    last_seen: float = field(default_factory=time.monotonic)


class ScratchSpace:
    """One server's folders, under a root that only its user can read."""

    def __init__(self) -> None:
        remove_leftovers()
        self.root = Path(tempfile.mkdtemp(prefix=PREFIX)).resolve()
        self._in_use = FileLock(self.root / LOCK, thread_local=False)
        self._in_use.acquire()
        self._janitor = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _JANITOR, str(self.root)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # or a closed terminal would end it too
            creationflags=_WINDOWS_DETACHED,
        )
        self._sessions: dict[Path, _Session] = {}
        self._lock = threading.Lock()
        threading.Thread(target=self._keep_sweeping, name="dubio-scratch", daemon=True).start()

    def new_folder(self) -> Path:
        """A name that `hold` makes a folder of."""
        return self.root / uuid.uuid4().hex

    def hold(self, folder: Path, is_present: Callable[[], bool]) -> None:
        """Keep `folder` for as long as its session is present. One that comes back too late finds it empty."""
        with self._lock:
            self._sessions[folder] = _Session(is_present)
            folder.mkdir(parents=True, exist_ok=True)

    def sweep(self) -> None:
        """Delete every folder that no session holds, and so also one that a job's last write has brought back."""
        with self._lock:
            now = time.monotonic()
            for folder, session in list(self._sessions.items()):
                if session.is_present():
                    session.last_seen = now
                elif now - session.last_seen >= GRACE:
                    del self._sessions[folder]
            for folder in self.root.glob("*/"):
                if folder not in self._sessions:
                    erase(folder)

    def _keep_sweeping(self) -> None:
        while True:
            time.sleep(SWEEP_EVERY)
            with suppress(OSError):
                self.sweep()


_making = threading.Lock()
_made = cache(ScratchSpace)


def scratch_space() -> ScratchSpace:
    """This process's, made on first use. `cache` alone would make two for sessions that arrive together."""
    with _making:
        return _made()


def erase(folder: Path) -> None:
    """Files are emptied first: a zip that is still open would keep its content, and on Windows its name too."""
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                os.truncate(Path(parent, name), 0)
    shutil.rmtree(folder, ignore_errors=True)


def remove_leftovers() -> None:
    """Delete the folders of servers that ended together with their janitor, as in a power cut."""
    for root in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
        with suppress(OSError):  # it is another user's, or its server runs and holds the lock
            if (root / LOCK).exists():
                with FileLock(root / LOCK, timeout=0):
                    pass
                shutil.rmtree(root)
