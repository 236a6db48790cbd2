"""Long work in background threads, so that it outlives a rerun of the page and never starts twice."""

import logging
import threading
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from ..errors import DubioError
from ..progress import Progress

T = TypeVar("T")

KEPT = 64  # finished jobs whose results stay in memory


class Stopped(BaseException):
    """Raised inside a job by its progress report. Not an Exception, so that nothing on the way swallows it."""


class Job(Generic[T]):
    """Once `finished` is set, the job has a `result` or an `error`, or was `stopped`."""

    result: T

    def __init__(self, work: Callable[[Progress], T], lane: threading.Semaphore) -> None:
        self.status = ("Waiting for other work", 0, 1)
        self.error: str | None = None
        self.stopped = False
        self.finished = threading.Event()
        self._stopping = threading.Event()
        threading.Thread(target=self._run, args=(work, lane), daemon=True).start()

    @property
    def succeeded(self) -> bool:
        return self.finished.is_set() and not self.stopped and self.error is None

    def stop(self) -> None:
        self._stopping.set()

    def _report(self, stage: str, done: int, total: int) -> None:
        if self._stopping.is_set():
            raise Stopped
        self.status = (stage, done, total)

    def _run(self, work: Callable[[Progress], T], lane: threading.Semaphore) -> None:
        try:
            while not lane.acquire(timeout=0.2):
                self._report(*self.status)
            try:
                self._report("Starting", 0, 1)
                self.result = work(self._report)
            finally:
                lane.release()
        except Stopped:
            self.stopped = True
        except DubioError as error:
            self.error = str(error)
        except Exception:
            logging.getLogger("dubio").exception("A background job failed")
            self.error = "Something went wrong. The terminal that runs dubio has the details."
        finally:
            self.finished.set()


class Jobs:
    """Jobs by key. Heavy ones run one at a time, so that each finds the features that the one before cached."""

    def __init__(self) -> None:
        self._jobs: dict[Hashable, Job[Any]] = {}
        self._lock = threading.Lock()
        self._lanes = {True: threading.Semaphore(1), False: threading.Semaphore(3)}

    def get(self, key: Hashable) -> Job[Any] | None:
        return self._jobs.get(key)

    def start(self, key: Hashable, work: Callable[[Progress], T], heavy: bool = True) -> Job[T]:
        """The job with this key, started now if there is none."""
        with self._lock:
            job = self._jobs[key] = self._jobs.pop(key, None) or Job(work, self._lanes[heavy])
            for old in [old for old, each in self._jobs.items() if each.finished.is_set()][:-KEPT]:
                del self._jobs[old]
            return job

    def forget(self, key: Hashable) -> None:
        """Let a finished job run again."""
        with self._lock:
            if key in self._jobs and self._jobs[key].finished.is_set():
                del self._jobs[key]
