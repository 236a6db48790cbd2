"""Training in a process of its own, so that it outlives a reload and the app. Run as a module, this is that process."""

import re
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..data.splits import read_splits
from ..errors import DubioError, refusing_out_of_memory
from ..inference.catalog import CARD, RESEEDED, SHIPPED, read_card
from ..progress import LOADING_TORCH, Stage, Stopped
from ..storage.atomic import write_file, write_folder
from ..storage.paths import data_home
from ..storage.records import dump_record, read_record
from ..training.checkpoints import Checkpoint, Curve
from ..training.remarks import remarks_on_training
from .own_labels import OwnLabels
from .processes import start_module
from .sources import Source

START_SECONDS = 20  # that a new process may take to get its lock
REPORT_SECONDS = 0.3  # between two reports of progress


def _home() -> Path:
    return data_home() / "trainings"


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """Hold the lock under which trainings are looked at, started and deleted, by whichever tab or app."""
    try:
        _home().mkdir(parents=True, exist_ok=True)
        with FileLock(_home() / ".lock"):
            yield
    except OSError as error:
        raise DubioError(f"Cannot change {error.filename or _home()}: {error.strerror}.") from error


@dataclass(frozen=True)
class Training:
    """A folder with an order, a status and a checkpoint, and at last the model."""

    folder: Path

    @classmethod
    def all(cls) -> dict[str, Training]:
        """By name, newest first."""
        orders = sorted(_home().glob("*/order.json"), key=lambda path: -path.stat().st_mtime_ns)
        return {path.parent.name: cls(path.parent) for path in orders}

    @classmethod
    def begin(cls, name: str, source: Source, recipe: dict[str, Any], own: OwnLabels | None = None) -> Training:
        """Start a new training. `recipe` holds the fields of a Recipe, or under `start` a model to improve.

        The user's `own` labels go into the order, so that a training resumes with those that it began with.

        If the same recipe is running on the same data already, as after a double click, that training is returned.
        """
        if not re.fullmatch(r"[^\W_][\w-]{0,39}", name):
            raise DubioError(
                "A name has up to 40 letters, digits, hyphens and underscores, and starts with neither mark."
            )
        order = dump_record("training", {"source": asdict(source), "recipe": recipe, "own": asdict(own or OwnLabels())})
        with _one_at_a_time():
            others = cls.all()
            for other in others.values():
                if other._is_running() and (other.folder / "order.json").read_bytes() == order:
                    return other
            if name.casefold() in {taken.casefold() for taken in (*SHIPPED, RESEEDED, *others)}:
                raise DubioError(f"The name {name} is taken. Choose another.")
            training = cls(_home() / name)
            write_folder(training.folder, {"order.json": order})
            training._start_process()
        return training

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def model(self) -> Path:
        return self.folder / self.name  # a model's title is its folder's name

    @property
    def order(self) -> dict[str, Any]:
        return read_record("training", self.folder / "order.json")

    @property
    def start_model(self) -> str | None:
        """The model that it improves, or None if it trains a new one."""
        start: str | None = self.order["recipe"].get("start")
        return start

    @property
    def status(self) -> dict[str, Any]:
        """`stage`, `done` and `total`, the `time` of that report, and any `error` or `remark`.

        `starting` is true from the start of the process until its first report. A status that is missing or
        damaged reads as empty: it only describes the work, and the next report replaces it.
        """
        empty = {"stage": "", "done": 0, "total": 1, "time": 0, "starting": False}
        try:
            return empty | read_record("training", self.folder / "status.json")
        except DubioError:
            return empty

    @property
    def finished(self) -> bool:
        return (self.model / CARD).exists()

    @property
    def running(self) -> bool:
        with _one_at_a_time():  # or two pages that both try its lock would take each other for the process
            return self._is_running()

    def _is_running(self) -> bool:
        """Its process holds a lock, which the system frees however the process ends."""
        if not self.folder.exists():
            return False
        try:
            with FileLock(self.folder / "lock", timeout=0):
                status = self.status
        except Timeout:
            return True
        return bool(status["starting"] and time.time() < status["time"] + START_SECONDS)

    @property
    def curve(self) -> Curve:
        """The scores of the epochs so far."""
        if self.finished:
            return list(read_card(self.model)["history"]["epochs"])
        state = Checkpoint.beside(self.model).trainer_state()
        return state.curve if state else []

    def start(self) -> None:
        """Start its process, which resumes from the checkpoint if there is one."""
        with _one_at_a_time():
            if self.folder.exists() and not self._is_running() and not self.finished:
                self._start_process()

    def _start_process(self) -> None:
        (self.folder / "stop").unlink(missing_ok=True)
        self._report(stage="Starting", starting=True)
        with (self.folder / "log.txt").open("ab") as log:
            start_module(__name__, str(self.folder), stdout=log, stderr=log)

    def stop(self) -> None:
        """Ask its process to stop at its next report. The checkpoint stays."""
        with _one_at_a_time():
            if self._is_running():
                (self.folder / "stop").touch()

    def delete(self) -> None:
        """Delete the training with its checkpoint and its model. To do so twice is harmless."""
        with _one_at_a_time():
            if self._is_running():
                raise DubioError(f"The training {self.name} is running. Stop it first.")
            if self.folder.exists():
                shutil.rmtree(self.folder)

    def work(self) -> None:
        """Train in this process, and record in the status how that ended."""
        with FileLock(self.folder / "lock", timeout=START_SECONDS):
            try:
                self._report(stage=LOADING_TORCH.label)
                with refusing_out_of_memory():
                    self._report(remark=self._train())
            except Stopped:
                self._report()
            except DubioError as error:
                self._report(error=str(error))
            except Exception:
                self._report(error=f"Something went wrong. {self.folder / 'log.txt'} has the details.")
                raise

    def _report(self, **status: Any) -> None:
        write_file(self.folder / "status.json", dump_record("training", status | {"time": time.time()}))

    def _train(self) -> str:
        """Train and save the model, and return the remarks on what was left out."""
        from ..training.improvement import improve
        from ..training.recipe import Recipe
        from ..training.trainer import train

        next_report = 0.0

        def progress(stage: Stage, done: int, total: int) -> None:
            nonlocal next_report
            if time.monotonic() > next_report:
                if (self.folder / "stop").exists():
                    raise Stopped
                self._report(stage=stage.label, done=done, total=total)
                next_report = time.monotonic() + REPORT_SECONDS

        order, checkpoint = self.order, Checkpoint.beside(self.model)
        source, recipe, own = Source.of(order["source"]), order["recipe"], OwnLabels(**order.get("own", {}))
        dataset = own.over(source.read())
        parts = read_splits(Path(source.splits), dataset) if source.splits else None
        remarks: list[str] = []
        if start := self.start_model:
            taught = dataset if parts is None else dataset.where(parts != "test")
            model, failures = improve(start, taught, own.picked, progress=progress)
        else:
            model, failures = train(dataset, Recipe(**recipe), parts, progress, checkpoint)
            remarks += remarks_on_training(model, Recipe(**recipe), dataset, parts)
        model.save(self.model)
        checkpoint.discard()
        if failures:
            remarks.append(f"{len(failures):,} post(s) could not be read; the Batch page names them.")
        return " ".join(remarks)


if __name__ == "__main__":
    Training(Path(sys.argv[1])).work()
