"""Training in a process of its own, so that it outlives a reload and the app. Run as a module, this is that process."""

import os
import re
import shutil
import subprocess
import sys
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..data.splits import read_splits
from ..errors import DubioError
from ..inference.catalog import CARD, RESEEDED, SHIPPED, read_card
from ..progress import Stage
from ..storage.atomic import write_file, write_folder
from ..storage.paths import ROOT, data_home
from ..storage.records import dump_record, read_record
from ..training.checkpoints import Checkpoint, Curve
from .jobs import Stopped
from .sources import Source

STARTING = 20  # seconds that a new process may take to get its lock
REPORT_EVERY = 0.3  # seconds


@dataclass(frozen=True)
class Training:
    """A folder with an order, a status and a checkpoint, and at last the model."""

    folder: Path

    @classmethod
    def all(cls) -> dict[str, "Training"]:
        """By name, newest first."""
        orders = sorted((data_home() / "trainings").glob("*/order.json"), key=lambda path: -path.stat().st_mtime_ns)
        return {path.parent.name: cls(path.parent) for path in orders}

    @classmethod
    def ordered(cls, name: str, source: Source, recipe: dict[str, Any]) -> "Training":
        """`recipe` holds the fields of a Recipe."""
        if not re.fullmatch(r"[^\W_][\w-]{0,39}", name):
            raise DubioError(
                "A name has up to 40 letters, digits, hyphens and underscores, and starts with neither mark."
            )
        if name.casefold() in {other.casefold() for other in (*SHIPPED, RESEEDED, *cls.all())}:
            raise DubioError(f"The name {name} is taken. Choose another.")
        training = cls(data_home() / "trainings" / name)
        write_folder(
            training.folder, {"order.json": dump_record("training", {"source": asdict(source), "recipe": recipe})}
        )
        return training

    @property
    def model(self) -> Path:
        return self.folder / self.folder.name  # a model's title is its folder's name

    @property
    def order(self) -> dict[str, Any]:
        return read_record("training", self.folder / "order.json")

    @property
    def status(self) -> dict[str, Any]:
        """`stage`, `done` and `total`, when that was reported, and any `error` or `remark`."""
        path = self.folder / "status.json"
        return {"stage": "", "done": 0, "total": 1, "time": 0} | (
            read_record("training", path) if path.exists() else {}
        )

    def _report(self, **status: Any) -> None:
        write_file(self.folder / "status.json", dump_record("training", status | {"time": time.time()}))

    @property
    def finished(self) -> bool:
        return (self.model / CARD).exists()

    @property
    def running(self) -> bool:
        """The process holds a lock, which the system frees however it ends."""
        try:
            with FileLock(self.folder / "lock", timeout=0):
                return (
                    str((status := self.status)["stage"]) == "Starting"
                    and time.time() < float(status["time"]) + STARTING
                )
        except Timeout:
            return True

    @property
    def curve(self) -> Curve:
        trainer_state = Checkpoint.beside(self.model).trainer_state()
        return (
            list(read_card(self.model)["history"]["epochs"])
            if self.finished
            else trainer_state.curve
            if trainer_state
            else []
        )

    def start(self) -> None:
        """Or go on from the checkpoint."""
        if self.running or self.finished:
            return
        (self.folder / "stop").unlink(missing_ok=True)
        self._report(stage="Starting")
        paths = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
        with (self.folder / "log.txt").open("ab") as log:
            command, environment = (
                [sys.executable, "-P", "-m", __name__, str(self.folder)],
                os.environ | {"PYTHONPATH": paths},
            )
            subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment, start_new_session=True
            )

    def stop(self) -> None:
        (self.folder / "stop").touch()

    def delete(self) -> None:
        if not self.running:
            shutil.rmtree(self.folder)

    def work(self) -> None:
        with FileLock(self.folder / "lock", timeout=STARTING):
            try:
                self._report(stage="Loading PyTorch")
                self._report(remark=self._train())
            except Stopped:
                self._report()
            except DubioError as error:
                self._report(error=str(error))
            except Exception:
                self._report(error=f"Something went wrong. {self.folder / 'log.txt'} has the details.")
                raise

    def _train(self) -> str:
        from ..training.recipe import Recipe
        from ..training.trainer import train

        due = 0.0

        def progress(stage: Stage, done: int, total: int) -> None:
            nonlocal due
            if time.monotonic() > due:
                if (self.folder / "stop").exists():
                    raise Stopped
                self._report(stage=stage.label, done=done, total=total)
                due = time.monotonic() + REPORT_EVERY

        source, checkpoint = Source.of(self.order["source"]), Checkpoint.beside(self.model)
        dataset = source.read()
        parts = read_splits(Path(source.splits), dataset) if source.splits else None
        model, failures = train(dataset, Recipe(**self.order["recipe"]), parts, progress, checkpoint)
        model.save(self.model)
        checkpoint.discard()
        unread = f"{len(failures):,} post(s) could not be read; the Batch page names them. " * bool(failures)
        unlabelled = int((dataset.frame["label"].isna() & (parts is None or parts != "")).sum())
        return unread + f"{unlabelled:,} post(s) have no post label, and were left out." * bool(unlabelled)


if __name__ == "__main__":
    Training(Path(sys.argv[1])).work()
