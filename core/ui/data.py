"""The data that a page works on, and the runs on it."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

import pandas as pd
import streamlit as st

from ..analysis.polarity import with_predicted_labels
from ..analysis.selection import Mask, Selection
from ..data.dataset import Dataset
from ..data.failures import any_readable_again
from ..data.relabelling import relabelled
from ..data.splits import read_splits
from ..errors import DamagedFile, DubioError, refusing_out_of_memory
from ..evaluation.evaluate import Evaluation
from ..evaluation.outside import OutsideRun
from ..evaluation.runs import OUTSIDE, Run, RunStore
from ..inference.catalog import model_digest, model_title
from ..progress import Progress
from ..storage.atomic import refusing_failure
from ..storage.paths import data_home
from ..words import LABELS
from ..workspace import shipped
from ..workspace.launch import Launch
from ..workspace.notes import Notebook, family_of, has_notes
from ..workspace.outside_runs import CLASH_SUFFIX, OutsideRuns, retitled
from ..workspace.run_choice import saved_run_path, shipped_run
from ..workspace.sources import EXAMPLE_POSTS, RESERVED, SHIPPED_COUNTS, Source, Sources, folder_stamp
from . import url
from .adding import open_data_dialog
from .preview import for_pages
from .session import forget, is_visitor, jobs, models, remembered, workspace
from .shell import NothingToShow, plain
from .work import result_of


@dataclass(frozen=True, eq=False)
class Data:
    """A data set, and which of its posts a page shows.

    Attributes:
        dataset: Always whole, because runs, notes and audits are stored under it.
        source: None for what ships with dubio.
        in_group: Which posts are in the chosen group, if one is chosen.
        mask: Which posts pass `selection` and are in that group, or None for all.
        scope: Tells this mask from any other of the same data.
        predicted: The run whose labels stand in for people's, if any does.
    """

    name: str
    dataset: Dataset
    source: Source | None = None
    selection: Selection = field(default_factory=Selection)
    in_group: Mask | None = None
    mask: Mask | None = None
    scope: str = ""
    predicted: Run | None = None

    @property
    def stamp(self) -> tuple[object, ...]:
        """Identifies the posts with their own columns, which the digest leaves out."""
        return self.source, self.source and self.source.stamp(), self.dataset.original.digest

    @property
    def identity(self) -> tuple[object, ...]:
        """Identifies `selected`, for the key of whatever is computed from it. It can be hashed."""
        scope = repr((self.stamp, self.scope)) if self.scope else None
        return self.dataset.digest, scope, self.predicted and repr(self.predicted.settings)

    @cached_property
    def selected(self) -> Dataset:
        """The selected posts, with predicted labels if those stand in."""
        dataset = self.dataset
        if (run := self.predicted) is not None:
            key = ("predicted", self.stamp, dataset.digest, run.settings)
            dataset = remembered(key, lambda: with_predicted_labels(self.dataset, run.table))
        return dataset if self.mask is None else dataset.where(self.mask)

    @property
    def is_labelled(self) -> pd.Series[bool]:
        """For each selected post, by key."""
        is_labelled = self.dataset.frame["label"].notna()
        return is_labelled if self.mask is None else is_labelled[self.mask]

    def among(self, keys: pd.Index) -> pd.Index:
        """Those of `keys` that are selected, in their order."""
        return keys if self.mask is None else keys[self.mask[self.dataset.frame.index.get_indexer(keys)]]

    def within(self, run: Run) -> Run:
        """The selected posts' rows of a run."""
        if self.mask is None:
            return run
        return Run(run.table.loc[self.among(run.table.index)], run.settings | {"selection": self.identity[1]})

    @property
    def is_counts(self) -> bool:
        """Shipped MVSA figures: there are counts and scores, but no posts."""
        return self.name in SHIPPED_COUNTS

    @property
    def store(self) -> RunStore:
        return RunStore((workspace() if self.source and self.source.uploaded else data_home()) / "runs")

    @property
    def place(self) -> str:
        """What outside runs are kept under."""
        return self.source.path if self.source else self.name

    @property
    def notes_name(self) -> str:
        return self.dataset.name if self.source else self.name

    @property
    def notebook(self) -> Notebook:
        folder, name, dataset = workspace(), self.notes_name, self.dataset.original
        place = self.source.path if self.source else ""
        key = ("notebook", folder, name, place, dataset.digest, *sorted(folder.glob("notes/*.json")))
        return remembered(key, lambda: Notebook.of(folder, name, dataset, place, partial(_namesakes, name)))

    def splits_stamp(self) -> tuple[object, ...]:
        """Identifies the split files as they are now."""
        folder = self.source and self.source.splits
        return (folder, *folder_stamp(Path(folder))) if folder else ()

    def parts(self) -> pd.Series[str] | None:
        """Each post's part, if the source has split files."""
        if self.source is None or (folder := self.source.splits) is None:
            return None
        key = ("parts", self.dataset.original.digest, self.splits_stamp())
        return remembered(key, lambda: read_splits(Path(folder), self.dataset))


def _namesakes(name: str) -> list[Dataset]:
    """The user's data sets of that file name, as far as they can be read."""
    datasets = []
    for title, source in own_sources()[0].items():
        if family_of(name) in (family_of(title), family_of(source.path)):
            with suppress(DubioError):
                datasets.append(_current(source))
    return datasets


def _load_sources() -> tuple[dict[str, Source], str | None]:
    sources, chosen = Sources(workspace()).load()
    if is_visitor() and (name := Launch.current().data):
        shown = {each: source for each, source in Sources(data_home()).load()[0].items() if each == name}
        return shown | sources, chosen or name
    return sources, chosen


def own_sources() -> tuple[dict[str, Source], str | None]:
    """A visitor has their own uploads, and the one data set that the presenter launched the app with.

    There are none if the list cannot be read, which `choose_data` reports.
    """
    try:
        return _load_sources()
    except DubioError:
        return {}, None


def data_names() -> list[str]:
    return [*SHIPPED_COUNTS, EXAMPLE_POSTS, *own_sources()[0]]


def open_data(name: str) -> Data:
    if name in SHIPPED_COUNTS:
        return Data(name, shipped.counts(SHIPPED_COUNTS[name]))
    if name == EXAMPLE_POSTS:
        return _with_own_labels(Data(name, shipped.examples()))
    source = own_sources()[0][name]
    with st.spinner("Reading the data"):
        return _with_own_labels(Data(name, _current(source), source))


def _with_own_labels(data: Data) -> Data:
    """Every page gets its data from here, so a label counts on all of them as soon as it is saved."""
    if not has_notes(workspace(), data.notes_name):
        return data
    try:
        notebook = data.notebook
        # The digest leaves out the columns and remarks that a new reading may change, so the object counts too.
        key = ("own labels", data.source, id(data.dataset), data.dataset.digest, notebook.stamp())
        dataset = remembered(key, lambda: relabelled(data.dataset, notebook.corrections()))
    except DubioError as error:
        notes = (f"Your own labels do not count here. {error}", *data.dataset.notes)
        dataset = replace(data.dataset, notes=notes, as_read=data.dataset)
    return replace(data, dataset=dataset)


def _current(source: Source) -> Dataset:
    """Read again when the table changes, and when a new session or a reload finds that another file has."""

    def read() -> tuple[Dataset, bytes]:
        return (dataset := source.read()), dataset.files_stamp()

    key = ("dataset", source, source.stamp())
    dataset, stamp = remembered(key, read)
    checked = st.session_state.setdefault("checked data", set())
    if repr(key) not in checked and dataset.files_stamp() != stamp:
        forget(key)
        dataset, _ = remembered(key, read)
    checked.add(repr(key))
    return dataset


def _go_to(name: str) -> None:
    """Filters, groups and posts of other data mean nothing in this one."""
    url.change(data=name, post=None, slice=None, **dict.fromkeys(url.OF_DATA))
    if (source := own_sources()[0].get(name)) and source.is_predictions:
        _show_model(name)


def _show_model(title: str) -> None:
    """Go to an outside model's answers."""
    url.change(model=title + CLASH_SUFFIX if title in models() else title, models=None)


def _choose(name: str | None) -> None:
    if name is not None:
        _go_to(name)
        with suppress(DubioError):  # the link holds the choice all the same
            Sources(workspace()).choose(name)


def _problem_with(name: str | None) -> str | None:
    """Why the user's data, or that of this name, cannot be shown."""
    try:
        sources = _load_sources()[0]
    except DamagedFile as error:
        return f"Your data sets cannot be listed. {error} Add data again: its notes are kept."
    except DubioError as error:
        return f"Your data sets cannot be listed. {error}"
    try:
        if name in sources:
            with refusing_out_of_memory():
                open_data(name)
    except DubioError as error:
        return f"{name} cannot be opened, so this is dubio's own data. {error} Put it back, or add it again."
    return None


def choose_data(offer_adding: bool = True) -> Data:
    """The picker, and the button that adds data. Call it inside a horizontal container.

    The URL names the data. A link without a name gets that of the data chosen last. Data that cannot be read gives
    way to the shipped data, so that the rest of the page works. A link to data that is gone shows no other.
    """
    names, last = data_names(), own_sources()[1]
    for key, go_to in (("added data", _go_to), ("added model", _show_model)):
        if added := st.session_state.get(key):
            go_to(added)
        st.session_state.pop(key, None)  # only now, since the second click of two can end this run at any step
    if st.session_state.pop("forgotten model", None):
        url.change(model=None, models=None, second=None)
    if (forgotten := st.session_state.pop("forgotten data", None)) and forgotten == url.get("data"):
        st.session_state.pop("data", None)
        if not {url.get("model"), *url.get_all("models")} <= {None, *models()}:  # its outside models went with it
            url.change(model=None, models=None)
        _go_to(names[0])
    shown_last = next((name for name in (st.session_state.get("data"), last) if name in names), names[0])
    wanted = url.get("data") or shown_last
    url.correct("data", wanted)
    name = wanted if wanted in names else None
    if problem := _problem_with(wanted):
        name = wanted if wanted in RESERVED else names[0]
    elif name is None:
        problem = f"This link is to the data {wanted[:80]}, which is not here. Add it again, or choose other data."
    if problem:
        st.warning(plain(problem), width=2_000)  # wider than the row, so that the controls wrap below it
    with url.showing_without_echo("data", name, _choose, is_typed=False) as options:
        index = None if name is None else 0
        st.selectbox(
            "Data", names, index, placeholder="Choose data", label_visibility="collapsed", width=235, **options
        )
    if (offer_adding or name is None) and st.button("Add data", icon=":material/add:"):
        open_data_dialog()
    if name is None:
        raise NothingToShow
    return open_data(name)


def with_posts(data: Data) -> Data:
    """`data`, or the example posts if it has nothing to show a model and no outside model's answers."""
    if data.dataset.has_content or outside_models(data):
        return data
    st.caption("This data has no texts or pictures, so these are dubio's **example posts**. Add data to see your own.")
    return open_data(EXAMPLE_POSTS)


def show_origin(data: Data, shipped_figures: str) -> None:
    """Say where the figures come from. `shipped_figures` describes what stands in for MVSA on this page."""
    if data.is_counts:
        st.caption(f"**Shipped with dubio:** {shipped_figures}. Add your copy of MVSA to open the posts behind them.")
    elif data.source is None:
        st.caption("**Example posts**, written and model-labelled for dubio. They are too few to measure anything.")
    if data.dataset.votes is not data.dataset.original.votes:
        st.caption(
            "**Your own labels count here.** Scores on posts that you picked, such as the doubtful ones, "
            "do not hold for the rest: only an audit's do."
        )
    for note in data.dataset.notes[:3]:
        st.caption(for_pages(note))


def load_run(path: Path, dataset: Dataset) -> Run:
    """The run saved at `path`, beside the labels that `dataset` has now."""
    key = ("run", str(path), path.stat().st_mtime_ns, dataset.original.digest)
    run = remembered(key, lambda: Run.load(path).against(dataset.original))
    return run if dataset.as_read is None else remembered((*key, dataset.digest), lambda: run.against(dataset))


def outside_runs(data: Data) -> list[Run]:
    """The runs of outside models on `data`, clean and noisy, each with a row for every post.

    The data may have no content, and if a run's `classes` are not dubio's labels, no labels either.
    """
    if data.is_counts:
        return []
    dataset, runs = data.dataset, []
    if (source := data.source) and source.is_predictions:
        key = ("own predictions", data.name, data.stamp, dataset.digest)
        runs.append(remembered(key, lambda: OutsideRun.of(source.predictions(), dataset, data.name).run))
    # A visitor also gets what the presenter has added to the presenter's own data.
    is_presenters = source is not None and not Path(source.path).is_relative_to(workspace())
    for folder in dict.fromkeys([data_home(), workspace()] if is_presenters else [workspace()]):
        for path in OutsideRuns(folder).of(dataset, data.place):
            try:
                runs.append(load_run(path, dataset))
            except DamagedFile:
                st.caption(plain(f"The saved predictions {path.name} are damaged. Add their file again."))
    taken = models() if runs else {}
    return [retitled(run, run.title + CLASH_SUFFIX) if run.title in taken else run for run in runs]


def outside_models(data: Data) -> dict[str, str]:
    """By title, the outside models that have a clean run on `data`, under the names that `runs_on` takes."""
    return {run.title: run.settings["model"] for run in outside_runs(data) if run.noise is None}


def outside_run(data: Data, model: str) -> Run:
    """The clean run of one of `outside_models`."""
    for run in outside_runs(data):
        if run.settings["model"] == model and run.noise is None:
            return run
    raise DubioError(f"The predictions of {model.removeprefix(OUTSIDE)} are no longer here. Reload the page.")


def models_on(data: Data, only_ours: bool = False) -> dict[str, str]:
    """As `session.models`, and the outside models. A predictions file's own comes first, and needs no content.

    Args:
        only_ours: Whether to leave out those whose classes are not dubio's three labels.
    """
    runs = [run for run in outside_runs(data) if run.noise is None and (run.classes == LABELS or not only_ours)]
    outside = {run.title: run.settings["model"] for run in runs}
    if outside and not data.dataset.has_content:
        return outside
    return outside | models() if data.source and data.source.is_predictions else models() | outside


def saved_runs(data: Data, kind: str = "*") -> list[Run]:
    """The runs of the kind `folds` or `model` on a user's data, newest first. One that cannot be opened is named."""
    runs = []
    for path in data.store.paths(data.dataset, kind) if data.source else []:
        try:
            runs.append(load_run(path, data.dataset))
        except DubioError as error:
            st.caption(plain(str(error)))
    return runs


def _saved_run(data: Data, model: str, answer_seen: bool) -> Run | None:
    """A damaged run is deleted, to be made again. So is one whose unread pictures a new session finds to be back."""
    if (path := saved_run_path(data.store, data.dataset, model, answer_seen)) is None:
        return None
    checked = st.session_state.setdefault("checked runs", set())
    is_checked = path in checked
    checked.add(path)
    with suppress(DamagedFile):
        run = load_run(path, data.dataset)
        if is_checked or not any_readable_again(data.dataset, run.failures.to_dict()):
            return run
    with refusing_failure(path):
        path.unlink(missing_ok=True)
    return None


def _new_run(data: Data, model: str, answer_seen: bool) -> Run | None:
    dataset, store, evaluation = data.dataset.original, data.store, Evaluation(model, answer_seen=answer_seen)
    dataset.require_content()

    def work(progress: Progress) -> Path:
        return store.path(dataset, evaluation.saved_or_run(dataset, store, progress).settings)

    key = ("run", store, dataset.digest, evaluation, model_digest(model))
    if (job := jobs().get(key)) and job.succeeded and not job.result.exists():  # the run was deleted
        jobs().forget(key)
    path = result_of(key, work, f"Running {plain(model_title(model))} on {plain(data.name)}")
    return load_run(path, data.dataset) if path else None


def runs_on(data: Data, models: list[str], answer_seen: bool = False) -> list[Run] | None:
    """Each model's run on `data`, or None while they are being made. A model may be one of `outside_models`."""
    runs = []
    for model in models:
        if model.startswith(OUTSIDE):
            runs.append(outside_run(data, model))
            continue
        run = None if data.source else shipped_run(data.name, model)
        if run and data.dataset.as_read is not None:
            run = run.against(data.dataset)
        run = run or _saved_run(data, model, answer_seen) or _new_run(data, model, answer_seen)
        if run is None:
            return None
        runs.append(run)
    return runs
