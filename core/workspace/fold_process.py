"""Out-of-fold training for a page, in a process of its own. Run as a module, this is that process.

The process writes its progress to its standard output, one JSON object per line. It ends with the job that reads them.
"""

import json
import subprocess
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Any, TextIO

from ..errors import DubioError, refusing_out_of_memory
from ..evaluation.runs import RunStore
from ..progress import LOADING_TORCH, Progress, Stage
from .processes import start_module
from .sources import Source


def train_folds(source: Source, method: str, folds: int, store: RunStore, progress: Progress) -> None:
    """Cross-validate `method` on the source's posts, and save the run in `store`."""
    order = {"source": asdict(source), "method": method, "folds": folds, "store": str(store.folder)}
    progress(LOADING_TORCH, 0, 1)
    with start_module(__name__, json.dumps(order), stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        try:
            for message in map(json.loads, process.stdout):
                if "error" in message:
                    raise DubioError(message["error"])
                progress(Stage(message["stage"]), message["done"], message["total"])
        except BaseException:
            process.kill()
            raise
    if process.returncode != 0:
        raise DubioError("The training ended before it was done. The terminal that runs dubio has any details.")


def _work(order: dict[str, Any], pipe: TextIO) -> None:
    from ..training.folds import cross_validate
    from ..training.recipe import Recipe

    def progress(stage: Stage, done: int, total: int) -> None:
        print(json.dumps({"stage": stage.label, "done": done, "total": total}), file=pipe, flush=True)

    try:
        with refusing_out_of_memory():
            dataset = Source.of(order["source"]).read()
            run = cross_validate(dataset, Recipe(order["method"]), order["folds"], progress)
            RunStore(Path(order["store"])).save(dataset, run)
    except DubioError as error:
        print(json.dumps({"error": str(error)}), file=pipe, flush=True)


if __name__ == "__main__":
    messages = sys.stdout
    with redirect_stdout(sys.stderr):  # whatever a library prints must not pass for a message
        _work(json.loads(sys.argv[1]), messages)
