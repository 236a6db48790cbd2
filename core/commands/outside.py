"""`dubio evaluate --predictions`."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace

from ..data.dataset import Dataset
from ..data.files import user_path
from ..errors import DubioError
from ..evaluation.runs import Run
from ..library.outside import outside_runs, read_alone, read_beside, say_unscored
from ..storage.paths import data_home
from ..workspace.outside_runs import OutsideRuns, retitled
from ..workspace.sources import Source, Sources
from .common import choice_of, layout_of, reading_of, say
from .noise import noise_of


def score(options: Namespace, show: Callable[[Run], None]) -> Run:
    """Score the file, `show` the run on the selected posts, and keep the whole one for the app."""
    if options.data is None and options.splits:
        raise DubioError("--splits goes with DATA. Name the data that the split files are of.")
    asked = noise_of(options)
    if options.data is None:
        predictions, dataset = read_alone(options.predictions, layout_of(options), options.pictures)
    else:
        predictions, dataset = read_beside(options.predictions, reading_of(options))
    whole, run = outside_runs(predictions, dataset, choice_of(options), options.name, asked, say)
    show(run)
    if beyond := whole.table["label"].count() - run.table["label"].count():
        say(f"{beyond:,} prediction(s) are for posts that were not chosen, and are left out.")
    say_unscored(run, say)
    if options.data is not None:
        _keep_with_data(whole, dataset, options)
    elif run.noise:
        say("The run is not kept. For the noise curves, give the clean posts or their predictions as DATA.")
    else:
        source = replace(Source.at(options.predictions, layout_of(options), options.pictures), is_predictions=True)
        name = Sources(data_home()).add(source, whole.title, choose=False)
        say(f"The app offers these predictions as the data {name}.")
    return run


def _keep_with_data(run: Run, dataset: Dataset, options: Namespace) -> None:
    kept, place = OutsideRuns(data_home()), str(user_path(options.data).resolve())
    run = Run(run.table, run.settings | {"path": str(user_path(options.predictions).resolve())})
    own = [name for name, each in Sources(data_home()).load()[0].items() if each.is_predictions and each.path == place]
    if not options.name:
        run = retitled(run, kept.likely_title(run, dataset, place, own))
    kept.save(run, dataset, place)
    under = f" under {run.noise}" if run.noise else ""
    say(f"The app offers this run{under} as the model {run.title}, on the data {dataset.name}.")
    if run.noise and run.title not in (*own, *kept.clean_titles(dataset, place)):
        say("It joins a noise curve once that model has predictions for the clean posts too. --name names the model.")
