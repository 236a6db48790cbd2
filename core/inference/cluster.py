"""The same predictor on Ray Data. Workers need this dubio, and the model and pictures at the same paths."""

import importlib.util
import io
import logging
import os
import socket
from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..data.dataset import posts_of
from ..data.files import Files
from ..errors import DubioError
from .pieces import Answered, Pieces

QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_DATA_DISABLE_PROGRESS_BARS": "1"}


def require_ray(address: str) -> None:
    if address.strip() in ("", "local"):  # Ray would start a cluster that listens on every interface
        raise DubioError("--ray needs a running cluster: its address, or auto. Start one with `ray start --head`.")
    if importlib.util.find_spec("ray") is None:
        raise DubioError('--ray needs Ray. In dubio\'s folder, run: pip install ".[ray]"')
    host, _, port = address.rpartition("//")[2].rpartition(":")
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


def answer_on_ray(address: str, model: str, pieces: Pieces, numbers: Sequence[int]) -> Answered:
    """One worker per GPU if the cluster has any, and otherwise one per CPU, up to one per piece."""
    os.environ.update(QUIET)
    import ray

    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise DubioError(f"Cannot reach Ray at {address}: {str(error).splitlines()[0]}") from error
    try:
        logging.getLogger("ray.data").disabled = True
        resources = ray.cluster_resources()
        kind = "GPU" if resources.get("GPU") else "CPU"
        workers = max(1, min(len(numbers), int(resources.get(kind, 1))))
        rows = [{"number": number, "table": pieces.content(number).to_parquet()} for number in numbers]
        answered = ray.data.from_items(rows, override_num_blocks=len(rows)).map(
            _Worker,
            fn_constructor_args=(model, pieces.dataset.files),
            compute=ray.data.ActorPoolStrategy(min_size=1, max_size=workers, initial_size=workers),
            **{f"num_{kind.lower()}s": 1},
        )
        for row in answered.iter_rows():
            if row["refusal"]:
                raise DubioError(f"On a Ray worker: {row['refusal']}")
            yield int(row["number"]), pd.read_parquet(io.BytesIO(row["table"]))
    except ray.exceptions.RayError as error:
        raise DubioError(f"Ray gave up: {str(error).strip().splitlines()[-1]} A rerun goes on from here.") from error
    finally:
        ray.shutdown()
