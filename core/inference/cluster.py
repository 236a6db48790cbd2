"""The same predictor on Ray Data. Workers need this dubio, and the model and pictures at the same paths."""

import importlib.util
import io
import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd

from ..data.dataset import posts_of
from ..data.files import Files
from ..encoders.precision import detect_backend
from ..errors import DubioError
from .pieces import Answered, Asked, Pieces

QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_DATA_DISABLE_PROGRESS_BARS": "1"}


def require_ray(address: str) -> None:
    if address == "auto":  # as Ray reads it
        address = os.environ.get("RAY_ADDRESS") or address
    if "://" in address:
        raise DubioError(
            f"--ray cannot use {address}: an address such as ray:// goes through Ray Client, which Ray Data does not "
            "support. Run dubio on a node of the cluster or through `ray job submit`, with --ray HOST:PORT or, "
            "if RAY_ADDRESS names no such address, --ray auto."
        )
    if address.strip() in ("", "local"):  # Ray would start a cluster that listens on every interface
        raise DubioError("--ray needs a running cluster: its address, or auto. Start one with `ray start --head`.")
    if importlib.util.find_spec("ray") is None:
        raise DubioError('--ray needs Ray. In dubio\'s folder, run: pip install ".[ray]"')
    host, _, port = address.rpartition(":")
    if port.isdecimal():  # Ray would go on trying for minutes
        try:
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
        except (OSError, OverflowError) as error:
            raise DubioError(f"Cannot reach Ray at {address}: {error}.") from error


class _Worker:
    """One row in is one piece of posts, and one row out its answers, so a retry can neither split nor double any."""

    def __init__(self, model: str, files: Files | None) -> None:
        self.model, self.files = model, files
        self.predictor: Any = None

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        from .predictor import Predictor

        try:
            self.predictor = self.predictor or Predictor.load(self.model)
            table = self.predictor.table(posts_of(pd.read_parquet(io.BytesIO(row["table"])), self.files))
        except DubioError as error:
            return {"number": row["number"], "table": b"", "refusal": str(error)}
        return {"number": row["number"], "table": table.to_parquet(), "refusal": ""}


@contextmanager
def connected(address: str) -> Iterator[None]:
    """The functions below work inside this."""
    os.environ.update(QUIET)
    import ray

    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise DubioError(f"Cannot reach Ray at {address}: {str(error).splitlines()[0]}") from error
    try:
        logging.getLogger("ray.data").disabled = True
        yield
    except ray.exceptions.RayError as error:
        raise DubioError(f"Ray gave up: {str(error).strip().splitlines()[-1]} A rerun goes on from here.") from error
    finally:
        ray.shutdown()


def _places() -> tuple[dict[str, Any], int]:
    """What one worker takes, and how many fit: one per GPU if the cluster has any, and otherwise one per CPU."""
    import ray

    resources = ray.cluster_resources()
    if resources.get("GPU"):
        return {"num_gpus": 1}, int(resources["GPU"])
    return {"num_cpus": 1}, int(resources.get("CPU", 1))


def backend_on_ray() -> str:
    """A worker's backend, which need not be that of the machine that runs the command."""
    import ray

    task = ray.remote(max_calls=1, **_places()[0])(detect_backend)  # its process then ends, and frees torch's memory
    return str(ray.get(task.remote()))


def answer_on_ray(model: str, pieces: Pieces, asked: Asked) -> Answered:
    import ray

    needs, places = _places()
    workers = max(1, min(len(asked), places))
    items = [{"number": number, "table": pieces.content(number, rows).to_parquet()} for number, rows in asked.items()]
    answered = ray.data.from_items(items, override_num_blocks=len(items)).map(
        _Worker,
        fn_constructor_args=(model, pieces.dataset.files),
        compute=ray.data.ActorPoolStrategy(min_size=1, max_size=workers, initial_size=workers),
        **needs,
    )
    for row in answered.iter_rows():
        if row["refusal"]:
            raise DubioError(f"On a Ray worker: {row['refusal']}")
        yield int(row["number"]), pd.read_parquet(io.BytesIO(row["table"]))
