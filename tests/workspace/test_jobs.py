import subprocess
import sys
import threading

import pytest

from core import DubioError
from core.progress import PREDICTING
from core.workspace.jobs import OWNER, WORKERS, Jobs, User
from tests.support import ROOT


class Work:
    """Reports progress until it is released."""

    def __init__(self):
        self.starts, self.started, self.released = 0, threading.Event(), threading.Event()

    def __call__(self, progress):
        self.starts += 1
        self.started.set()
        while not self.released.wait(0.005):
            progress(PREDICTING, 1, 2)
        return "done"


@pytest.fixture
def work():
    yield (work := Work())
    work.released.set()


def test_a_job_starts_once_stops_and_goes_on(work):
    jobs = Jobs()
    job = jobs.start("key", work)
    assert work.started.wait(30) and jobs.start("key", work) is job
    job.stop(OWNER)
    assert job.wait(30) and not job.succeeded and jobs.start("key", work) is job
    jobs.go_on("key", OWNER)
    work.released.set()
    again = jobs.start("key", work)
    assert again.wait(30) and (again.result, work.starts) == ("done", 2)


def test_one_users_stop_leaves_the_work_to_the_other(work):
    jobs, first, second = Jobs(), User(), User()
    job = jobs.start("key", work, first)
    assert jobs.start("key", work, second) is job
    job.stop(first)
    assert (jobs.heavy_jobs_of(first), jobs.heavy_jobs_of(second)) == ([], [job])
    assert not job.wait(0.1)
    work.released.set()
    assert job.wait(30) and (job.result, work.starts) == ("done", 1)


def test_work_that_one_user_stopped_starts_anew_for_another(work):
    jobs, first, second = Jobs(), User(), User()
    jobs.start("key", work, first).stop(first)
    job = jobs.start("key", work, second)
    assert job.stopped_by == {first} and jobs.start("key", work, first) is job
    work.released.set()
    assert job.wait(30) and job.result == "done"


def test_work_ends_when_its_last_user_leaves(work):
    left = threading.Event()
    job = Jobs().start("key", work, User(lambda: not left.is_set()))
    assert work.started.wait(30)
    left.set()
    assert job.wait(30) and not job.succeeded


def test_a_short_job_does_not_wait_for_a_long_one(work):
    jobs = Jobs()
    long = jobs.start("long", work)
    assert jobs.start("short", lambda progress: 1).wait(30) and jobs.heavy_jobs_of(OWNER) == [long]


def test_with_every_worker_busy_light_work_runs_and_queued_work_stops_at_once(work):
    jobs = Jobs()
    *_, queued = (jobs.start(number, work) for number in range(WORKERS + 1))
    assert jobs.start("light", lambda progress: 1, heavy=False).wait(30)
    queued.stop(OWNER)
    assert queued.finished


def test_two_jobs_that_report_while_they_hold_one_lock_both_end():
    """As two jobs do that need an encoder which has yet to be converted."""
    jobs, lock, both_started = Jobs(), threading.Lock(), threading.Barrier(2)

    def convert(progress):
        both_started.wait(30)
        with lock:
            for done in range(100):
                progress(PREDICTING, done, 100)

    started = [jobs.start(key, convert) for key in "ab"]
    assert all(job.wait(30) and job.succeeded for job in started)


def test_a_refusal_becomes_the_jobs_error():
    def work(progress):
        raise DubioError("No.")

    job = Jobs().start("key", work)
    assert job.wait(30) and (job.succeeded, job.error) == (False, "No.")


ENDLESS = """
import time
from concurrent.futures import ThreadPoolExecutor
from core.progress import PREDICTING
from core.workspace.jobs import Jobs

def endless(progress):
    while True:
        progress(PREDICTING, 0, 1)

def with_a_pool(progress):
    with ThreadPoolExecutor() as pool:
        while True:
            pool.submit(time.sleep, 0.01).result()

jobs = Jobs()
for work in (endless, with_a_pool):
    jobs.start(work, work).wait(0.1)
"""


def test_running_work_ends_quietly_with_the_app():
    ended = subprocess.run([sys.executable, "-c", ENDLESS], cwd=ROOT, timeout=60, capture_output=True)
    assert (ended.returncode, ended.stderr) == (0, b"")
