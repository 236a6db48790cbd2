import subprocess
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from filelock import FileLock

from core import DubioError, Layout
from core.evaluation.runs import Run, RunStore
from core.progress import Stopped, silent
from core.workspace import fold_process, processes, trainings
from core.workspace.fold_process import train_folds
from core.workspace.jobs import Jobs
from core.workspace.sources import Source
from core.workspace.trainings import Training
from tests.support import make_posts

RECIPE = {"method": "ulf", "seed": 0, "changes": {"epochs": 2}}


@pytest.fixture
def source(tmp_path):
    return Source.at(make_posts(tmp_path / "posts", 28), Layout())


@pytest.fixture
def started(monkeypatch):
    """The folders whose process would have been started."""
    folders = []
    monkeypatch.setattr(trainings, "start_module", lambda module, folder, **options: folders.append(folder))
    return folders


def test_one_order_given_many_times_at_once_starts_one_training(source, started):
    with ThreadPoolExecutor(4) as pool:
        begun = set(pool.map(lambda name: Training.begin(name, source, RECIPE), ["a", "a", "b", "c"]))
    assert len(begun) == len(started) == len(Training.all()) == 1
    Training.begin("other-seed", source, RECIPE | {"seed": 1})
    assert len(started) == 2


def test_a_stopped_training_resumes_once_and_keeps_its_name(source, started):
    training = Training.begin("a", source, RECIPE)
    training._report()
    with pytest.raises(DubioError, match="is taken"):
        Training.begin("A", source, RECIPE)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(Training.start, [training] * 4))
    assert len(started) == 2


def test_deleting_takes_only_that_training_and_never_a_running_one(tiny, source, started):
    first, second = (Training.begin(name, source, RECIPE | {"seed": seed}) for seed, name in enumerate("ab"))
    first.work()
    assert first.finished and len(first.curve) == 2
    with FileLock(first.folder / "lock"), pytest.raises(DubioError, match="a is running"):
        first.delete()
    for late_click in (first.delete, first.delete, first.start, first.stop):
        late_click()
    assert Training.all() == {"b": second} and not first.folder.exists()


def test_on_windows_the_process_gets_a_console_and_a_group_of_its_own(monkeypatch):
    flags = {"CREATE_NEW_PROCESS_GROUP": 0x200, "CREATE_NO_WINDOW": 0x8000000}
    windows = SimpleNamespace(Popen=lambda command, **options: options, DEVNULL=subprocess.DEVNULL, **flags)
    monkeypatch.setattr(processes, "subprocess", windows)
    monkeypatch.setattr(processes, "sys", SimpleNamespace(platform="win32"))
    assert processes.start_module("any")["creationflags"] == 0x8000200
    monkeypatch.setattr(processes, "sys", SimpleNamespace(platform="linux"))
    options = processes.start_module("any")
    assert options["start_new_session"] and "creationflags" not in options


def test_two_fold_jobs_at_once_both_save_their_run(tiny, source, home):
    jobs, store = Jobs(), RunStore(home / "runs")
    both = [
        jobs.start(method, lambda progress, method=method: train_folds(source, method, 2, store, progress))
        for method in ("ulf", "tmc")
    ]
    assert [job.wait(300) and job.error for job in both] == [None, None]
    runs = [Run.load(path) for path in store.paths(source.read(), "folds")]
    assert sorted((run.title, len(run.scored)) for run in runs) == [("tmc, 2 folds", 28), ("ulf, 2 folds", 28)]


def fake_process(monkeypatch, script):
    """Run `script` in place of the fold process, and return a list that will hold its Popen."""
    children = []

    def start(module, order, **options):
        children.append(subprocess.Popen([processes.RUN_MODULE[0], "-c", script], **options))
        return children[-1]

    monkeypatch.setattr(fold_process, "start_module", start)
    return children


def test_stopping_folds_ends_their_process(source, home, monkeypatch):
    script = """import time; print('{"stage": "", "done": 1, "total": 2}', flush=True); time.sleep(600)"""
    children = fake_process(monkeypatch, script)

    def stop(stage, done, total):
        if done:
            raise Stopped

    with pytest.raises(Stopped):
        train_folds(source, "ulf", 2, RunStore(home), stop)
    assert children[0].returncode not in (None, 0)


@pytest.mark.parametrize(
    ("script", "cause"), [("""print('{"error": "Too few."}')""", "Too few"), ("exit(9)", "ended before it was done")]
)
def test_folds_that_fail_say_so(source, home, monkeypatch, script, cause):
    fake_process(monkeypatch, script)
    with pytest.raises(DubioError, match=cause):
        train_folds(source, "ulf", 2, RunStore(home), silent)
