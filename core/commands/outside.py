"""`dubio evaluate --predictions`."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace

from ..data.columns import LABEL_ROLES, Layout
from ..data.damaged import marked_noise
from ..data.dataset import Dataset
from ..data.files import user_path
from ..data.noise import Noise
from ..data.opening import open_table
from ..data.predictions import Predictions, posts_in, predictions_in
from ..data.predictions.columns import position_named
from ..errors import DubioError
from ..evaluation.outside import OutsideRun
from ..evaluation.runs import Run
from ..storage.paths import data_home
from ..workspace.outside_runs import OutsideRuns, retitled, title_of_file
from ..workspace.sources import Source, Sources
from .common import layout_of, say
from .scoring import noise_of, posts_to_score, read_with_any_labels


def score(options: Namespace, show: Callable[[Run], None]) -> Run:
    """Score the file, `show` the run on the selected posts, and keep the whole one for the app."""
    if options.data is None and options.splits:
        raise DubioError("--splits goes with DATA. Name the data that the split files are of.")
    asked = noise_of(options)
    if options.data is None:
        source = replace(Source.at(options.predictions, layout_of(options), options.pictures), is_predictions=True)
        opened = source.open()
        predictions = predictions_in(opened.table, source.layout)
        dataset = posts_in(predictions, opened, source.picture_tree())
    else:
        predictions = _read_beside_data(options)
        dataset = read_with_any_labels(options, expects_ours=predictions.is_sentiment)
    noise = _noise(asked, predictions)
    outside = OutsideRun.of(predictions, dataset, options.name or title_of_file(predictions.name), noise)
    chosen = posts_to_score(dataset, options, outside.run.table)
    run = Run(outside.run.table.loc[chosen.frame.index], outside.run.settings)
    if not len(run.scored) and not run.table["seen"].any():
        raise DubioError(f"{predictions.name} answers none of the labelled posts among the {len(chosen):,} chosen.")
    for note in outside.notes:
        say(note)
    show(run)
    _report_left_out(outside.run, run)
    if options.data is not None:
        _keep_with_data(outside.run, dataset, options)
    elif run.noise:
        say("The run is not kept. For the noise curves, give the clean posts or their predictions as DATA.")
    else:
        name = Sources(data_home()).add(source, outside.run.title, choose=False)
        say(f"The app offers these predictions as the data {name}.")
    return run


def _read_beside_data(options: Namespace) -> Predictions:
    """The options for reading are about DATA. Its names for columns and labels hold for the file where they fit."""
    table = open_table(user_path(options.predictions), Layout(), confined=False).table
    columns = {
        role: name
        for role, name in options.column
        if role in ("id", *LABEL_ROLES) and position_named(table.header, [name]) is not None
    }
    return predictions_in(table, Layout(columns, dict(options.labels)))


def _noise(asked: Noise | None, predictions: Predictions) -> Noise | None:
    marked = marked_noise(predictions.cells, predictions.name)
    if asked and marked and asked != marked:
        raise DubioError(f"The columns of {predictions.name} say that its noise is {marked}, not {asked}.")
    return asked or marked


def _report_left_out(whole: Run, run: Run) -> None:
    if beyond := whole.table["label"].count() - run.table["label"].count():
        say(f"{beyond:,} prediction(s) are for posts that were not chosen, and are left out.")
    table = run.table
    if lacking := (table["true_label"].notna() & table["label"].isna() & table["error"].isna() & ~table["seen"]).sum():
        say(f"{lacking:,} labelled post(s) have no prediction, and are left out.")
    if unlabelled := (table["label"].notna() & table["true_label"].isna()).sum():
        say(f"{unlabelled:,} prediction(s) have no label to be scored against, and are left out.")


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
