"""`dubio reproduce`."""

from argparse import Namespace

from ..errors import DubioError
from ..storage.atomic import require_free
from .common import read_data, report_failures, say, terminal_progress


def run(options: Namespace) -> int:
    if not (options.out / "answers").is_dir():
        require_free(options.out)

    from ..reproduction.report import write_report
    from ..reproduction.results import FILE, Results
    from ..reproduction.sets import find_sets
    from ..reproduction.study import Study

    sets = find_sets(options.data, options.splits, lambda path: read_data(Namespace(**vars(options) | {"data": path})))
    names = [each.name for each in sets]
    if unknown := [name for name in options.sets if name not in names]:
        raise DubioError(f"{options.data} holds no set {unknown[0]!r}, only {', '.join(names)}.")
    counts = {name: getattr(options, name) for name in ("seeds", "trials", "noise_seeds", "train_posts")}
    study = Study(
        options.out, options.methods, options.encoders, preset=options.preset, changes=dict(options.set), **counts
    )
    failures: dict[str, str] = {}
    for data in [each for each in sets if each.name in (options.sets or names)]:
        if not (data.suits({"text"}) and data.suits({"image"})):
            say(f"{data.whole.name} lacks texts or pictures, so the methods that depend on them are left out.")
        if data.modalities:
            with terminal_progress() as progress:
                failures |= {f"{data.name} {key}": error for key, error in study.run(data, progress).items()}
    results = Results.gather(options.out)
    results.save(options.out / FILE)
    print(f"The report is {write_report(results, sets, options.out)}")
    return report_failures(failures)
