"""The data that a page works on, and the runs on it."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from ..data.dataset import Dataset
from ..data.failures import any_readable_again
from ..data.relabelling import relabelled
from ..data.splits import read_splits
from ..errors import DamagedFile, DubioError
from ..evaluation.evaluate import Evaluation
from ..evaluation.runs import Run, RunStore
from ..inference.catalog import model_digest, model_title
from ..progress import Progress
from ..storage.atomic import refusing_failure
from ..storage.paths import data_home
from ..workspace import shipped
from ..workspace.launch import Launch
from ..workspace.notes import Notebook, family_of, has_notes
from ..workspace.run_choice import saved_run_path, shipped_run
from ..workspace.sources import EXAMPLE_POSTS, RESERVED, SHIPPED_COUNTS, Source, Sources, folder_stamp
from .adding import open_data_dialog
from .preview import for_pages
from .session import forget, is_visitor, jobs, remembered, workspace
from .shell import in_url, plain, start_with
from .work import result_of


@dataclass(frozen=True, eq=False)
class Data:
    """`source` is None for what ships with dubio."""

    name: str
    dataset: Dataset
    source: Source | None = None

    @property
    def is_counts(self) -> bool:
        """Shipped MVSA figures: there are counts and scores, but no posts."""
        return self.name in SHIPPED_COUNTS

    @property
    def store(self) -> RunStore:
        return RunStore((workspace() if self.source and self.source.uploaded else data_home()) / "runs")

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

    def parts(self) -> "pd.Series[str] | None":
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


def _remember_choice() -> None:
    with suppress(DubioError):  # the choice holds for this session all the same
        Sources(workspace()).choose(st.session_state["data"])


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
            open_data(name)
    except DubioError as error:
        return f"{name} cannot be opened, so this is dubio's own data. {error} Put it back, or add it again."
    return None


def choose_data(offer_adding: bool = True) -> Data:
    """The picker, and the button that adds data. Call it inside a horizontal container.

    Data that cannot be read gives way to the shipped data, so that the rest of the page works.
    """
    names, last = data_names(), own_sources()[1]
    if added := st.session_state.pop("added data", None):
        st.session_state["data"] = added
    if last in names:
        start_with("data", last)
    wanted = st.session_state.get("data", st.query_params.get("data"))
    if problem := _problem_with(wanted):
        st.warning(plain(problem), width=2_000)  # wider than the row, so that the controls wrap below it
        if wanted in names and wanted not in RESERVED:
            names.remove(wanted)  # a link's value outranks any that is set here
            st.session_state["data"] = names[0]
    options = {"on_change": _remember_choice, "persist_state": "session", **in_url("data")}
    name = st.selectbox("Data", names, width=235, label_visibility="collapsed", **options)
    if offer_adding and st.button("Add data", icon=":material/add:"):
        open_data_dialog()
    return open_data(name)


def with_posts(data: Data) -> Data:
    """`data`, or the example posts if it has nothing to show a model."""
    if data.dataset.has_content:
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
    key = ("run", str(path), path.stat().st_mtime_ns)
    run = remembered(key, lambda: Run.load(path))
    return run if dataset.as_read is None else remembered((*key, dataset.digest), lambda: run.against(dataset))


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
    """Each model's run on `data`, or None while they are being made."""
    runs = []
    for model in models:
        run = None if data.source else shipped_run(data.name, model)
        if run and data.dataset.as_read is not None:
            run = run.against(data.dataset)
        run = run or _saved_run(data, model, answer_seen) or _new_run(data, model, answer_seen)
        if run is None:
            return None
        runs.append(run)
    return runs


def show_left_out(run: Run) -> None:
    """No post goes missing without a word."""
    table = run.table
    counts = {
        "the model has seen": table["seen"].sum(),
        "have no post label": (table["true_label"].isna() & table["label"].notna() & ~table["seen"]).sum(),
        "could not be read (the Batch page names them)": len(run.failures),
    }
    if parts := [f"{count:,} that {reason}" for reason, count in counts.items() if count]:
        st.caption(f"Left out of the scores: {', '.join(parts)}.")
