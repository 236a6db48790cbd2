"""`dubio reproduce`."""

import os
from argparse import Namespace
from pathlib import Path

from ..errors import DubioError
from ..storage.atomic import real_path
from ..storage.outputs import claimed, require_new_folder, require_writable_folder
from .common import read_data, report_failures, say, say_columns, terminal_progress
from .outputs import outlasting_pipes


def _check_output(folder: Path) -> None:
    """Several commands may share the folder, so the study locks each method's part, not the whole."""
    if os.path.isdir(real_path(folder) / "answers"):
        require_writable_folder(folder)
    elif os.path.isdir(real_path(folder)):
        require_new_folder(folder)
    else:
        with claimed(folder, wait=True):  # shows that it can be made
            require_new_folder(folder)


@outlasting_pipes()
def run(options: Namespace) -> int:
    _check_output(options.out)

    from ..reproduction.report import write_report
    from ..reproduction.results import FILE, Results
    from ..reproduction.sets import find_sets
    from ..reproduction.study import Study

    out = real_path(options.out)
    sets = find_sets(options.data, options.splits, lambda path: read_data(Namespace(**vars(options) | {"data": path})))
    names = [each.name for each in sets]
    if unknown := [name for name in options.sets if name not in names]:
        raise DubioError(f"{options.data} holds no set {unknown[0]!r}, only {', '.join(names)}.")
    counts = {name: getattr(options, name) for name in ("seeds", "trials", "noise_seeds", "train_posts")}
    study = Study(out, options.methods, options.encoders, preset=options.preset, changes=dict(options.set), **counts)
    failures: dict[str, str] = {}
    for data in [each for each in sets if each.name in (options.sets or names)]:
        if data.name == "own":
            say_columns(data.whole)
        if not (data.suits({"text"}) and data.suits({"image"})):
            say(f"{data.whole.name} lacks texts or pictures, so the methods that depend on them are left out.")
        if data.modalities:
            with terminal_progress() as progress:
                failures |= {f"{data.name} {key}": error for key, error in study.run(data, progress).items()}
    results = Results.gather(out)
    results.save(out / FILE)
    print(f"The report is {write_report(results, sets, out)}")
    return report_failures(failures)
