"""Long work in background threads, so that it outlives a rerun of the page and never starts twice."""

import logging
import threading
import time
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from ..errors import DubioError
from ..progress import Progress, Stage

T = TypeVar("T")

KEPT = 64  # finished jobs whose results stay in memory
TURN = 3.0  # seconds that a job runs before it lets a waiting one in


class Stopped(BaseException):
    """Raised inside a job by its progress report. Not an Exception, so that nothing on the way swallows it."""


class Lane:
    """A queue whose first `width` jobs may run."""

    def __init__(self, width: int) -> None:
        self.width = width
        self._queue: list[object] = []
        self._changed = threading.Condition()

    def leave(self, job: object) -> None:
        with self._changed:
            self._queue = [other for other in self._queue if other is not job]
            self._changed.notify_all()

    def take_turn(self, job: object, given_up: threading.Event) -> None:
        """Go to the back of the queue, and wait to be at its front."""
        with self._changed:
            self.leave(job)
            self._queue.append(job)
            while job not in self._queue[: self.width] and not given_up.is_set():
                self._changed.wait(0.2)


class Job(Generic[T]):
    """Once `finished` is set, the job has a `result` or an `error`, or was `stopped`."""

    result: T

    def __init__(self, work: Callable[[Progress], T], lane: Lane) -> None:
        self.status = (Stage("Waiting for other work"), 0, 1)
        self.error: str | None = None
        self.stopped = False
        self.finished = threading.Event()
        self.lane = lane
        self._stopping = threading.Event()
        self._turn_ends = 0.0
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    @property
    def succeeded(self) -> bool:
        return self.finished.is_set() and not self.stopped and self.error is None

    def stop(self) -> None:
        self._stopping.set()

    def _report(self, stage: Stage, done: int, total: int) -> None:
        if time.monotonic() >= self._turn_ends:
            self.lane.take_turn(self, self._stopping)
            self._turn_ends = time.monotonic() + TURN
        if self._stopping.is_set():
            raise Stopped
        self.status = (stage, done, total)

    def _run(self, work: Callable[[Progress], T]) -> None:
        try:
            self._report(Stage("Starting"), 0, 1)
            self.result = work(self._report)
        except Stopped:
            self.stopped = True
        except DubioError as error:
            self.error = str(error)
        except Exception:
            logging.getLogger("dubio").exception("A background job failed")
            self.error = "Something went wrong. The terminal that runs dubio has the details."
        finally:
            self.lane.leave(self)
            self.finished.set()


class Jobs:
    """Jobs by key. Heavy ones take turns, so that a small table never waits for a large one to end."""

    def __init__(self) -> None:
        self._jobs: dict[Hashable, Job[Any]] = {}
        self._lock = threading.Lock()
        self._lanes = {True: Lane(1), False: Lane(3)}

    def heavy(self) -> list[Job[Any]]:
        """The heavy jobs that are under way."""
        with self._lock:
            return [job for job in self._jobs.values() if job.lane is self._lanes[True] and not job.finished.is_set()]

    def get(self, key: Hashable) -> Job[Any] | None:
        return self._jobs.get(key)

    def start(self, key: Hashable, work: Callable[[Progress], T], heavy: bool = True) -> Job[T]:
        """The job with this key, started now if there is none."""
        with self._lock:
            job = self._jobs.pop(key) if key in self._jobs else Job(work, self._lanes[heavy])
            self._jobs[key] = job  # last, as the most recently used
            for old in [old for old, each in self._jobs.items() if each.finished.is_set()][:-KEPT]:
                del self._jobs[old]
            return job

    def forget(self, key: Hashable) -> None:
        """Let a finished job run again."""
        with self._lock:
            if key in self._jobs and self._jobs[key].finished.is_set():
                del self._jobs[key]
