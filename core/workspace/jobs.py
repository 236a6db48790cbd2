"""Long work on thread pools, so that it outlives a rerun of the page and never starts twice.

Training is the exception: it needs a process of its own, which `trainings` and `fold_process` start.
"""

import logging
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any

from ..errors import DubioError, refusing_out_of_memory
from ..progress import Progress, Stage, Stopped

KEPT = 64  # finished jobs whose results stay in memory
WORKERS = 4  # in each pool, so that a small table need not wait for a large one to end
QUEUED, STARTING = Stage("Waiting for other work"), Stage("Starting")

# Python waits for a pool's threads before it runs `atexit`. Only this hook, which the pools use too, comes earlier.
_exiting = threading.Event()
threading._register_atexit(_exiting.set)  # type: ignore[attr-defined]


@dataclass(frozen=True, eq=False)
class User:
    """Somebody who waits for jobs. A visitor is present only as long as their tab is open."""

    is_present: Callable[[], bool] = lambda: True


OWNER = User()  # of an app that is not shared, in whichever tab


class Job[T]:
    """Work that several users may wait for. It stops at its next progress report once none of them does.

    Attributes:
        status: The latest progress report.
        error: Why it failed, in words for the user.
        stopped_by: The users who pressed Stop, and have not asked to go on.
    """

    result: T

    def __init__(self, work: Callable[[Progress], T], executor: Executor, user: User, heavy: bool) -> None:
        self.heavy = heavy
        self.status = (QUEUED, 0, 1)
        self.succeeded = False
        self.error: str | None = None
        self.stopped_by: set[User] = set()
        self._users = {user}
        self._abandoned = False
        self._lock = threading.Lock()
        self._future = executor.submit(self._run, work)

    @property
    def finished(self) -> bool:
        return self._future.done()

    def wait(self, seconds: float) -> bool:
        """Wait at most so long for the job to finish, and return whether it has."""
        if not self.finished:
            wait([self._future], seconds)
        return self.finished

    def is_asked_for_by(self, user: User) -> bool:
        return user in self._users or user in self.stopped_by

    def join(self, user: User) -> bool:
        """Add a user who waits for the result. Returns False if the work was given up, and has to start anew."""
        with self._lock:
            if self._abandoned and not self.succeeded:
                return False
            self._users.add(user)
            return True

    def stop(self, user: User) -> None:
        """Stop it for this user. The work goes on while anybody else waits for it."""
        with self._lock:
            self._users.discard(user)
            self.stopped_by.add(user)
        if self._abandon_if_unwanted():
            self._future.cancel()  # which succeeds only while it is queued

    def _abandon_if_unwanted(self) -> bool:
        with self._lock:
            if _exiting.is_set() or not any(user.is_present() for user in self._users):
                self._abandoned = True
            return self._abandoned

    def _report(self, stage: Stage, done: int, total: int) -> None:
        if self._abandon_if_unwanted():
            raise Stopped
        self.status = (stage, done, total)

    def _run(self, work: Callable[[Progress], T]) -> None:
        try:
            self._report(STARTING, 0, 1)
            with refusing_out_of_memory():
                self.result = work(self._report)
            self.succeeded = True
        except Stopped:
            pass
        except DubioError as error:
            self.error = str(error)
        except Exception:
            if _exiting.is_set():  # a pool inside the work refuses new tasks once Python is shutting down
                return
            logging.getLogger("dubio").exception("A background job failed")
            self.error = "Something went wrong. The terminal that runs dubio has the details."


class Jobs:
    """Jobs by key. Light ones have a pool of their own, so that one post never waits for whole tables."""

    def __init__(self, workers: int = WORKERS) -> None:
        self._jobs: dict[Hashable, Job[Any]] = {}
        self._lock = threading.Lock()
        self._heavy_pool = ThreadPoolExecutor(workers, "dubio-heavy")
        self._light_pool = ThreadPoolExecutor(workers, "dubio-light")

    def get(self, key: Hashable) -> Job[Any] | None:
        return self._jobs.get(key)

    def heavy_jobs_of(self, user: User) -> list[Job[Any]]:
        """The heavy jobs that this user is waiting for."""
        with self._lock:
            under_way = [job for job in self._jobs.values() if job.heavy and not job.finished]
        return [job for job in under_way if job.is_asked_for_by(user) and user not in job.stopped_by]

    def start[T](self, key: Hashable, work: Callable[[Progress], T], user: User = OWNER, heavy: bool = True) -> Job[T]:
        """The job with this key, started now if need be. One that this user has stopped stays stopped for them."""
        with self._lock:
            earlier = self._jobs.pop(key, None)
            if earlier and (user in earlier.stopped_by or earlier.join(user)):
                job = earlier
            else:
                job = Job(work, self._heavy_pool if heavy else self._light_pool, user, heavy)
                if earlier:
                    job.stopped_by |= earlier.stopped_by
            self._jobs[key] = job  # last, as the most recently used
            finished = [each for each, other in self._jobs.items() if other.finished]
            for oldest in finished[:-KEPT]:
                del self._jobs[oldest]
            return job

    def go_on(self, key: Hashable, user: User) -> None:
        """Undo this user's Stop, so that `start` takes the work up again."""
        if job := self.get(key):
            job.stopped_by.discard(user)

    def forget(self, key: Hashable) -> None:
        """Let a finished job run again."""
        with self._lock:
            if key in self._jobs and self._jobs[key].finished:
                del self._jobs[key]
