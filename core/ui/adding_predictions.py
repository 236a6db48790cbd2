"""Adding a predictions file: whose posts it answers, under which noise, and a preview of its scores."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import streamlit as st

from ..data.columns import Layout, role_named
from ..data.damaged import marked_noise
from ..data.noise import NOISE_KINDS, STRONGEST, Noise
from ..data.opening import Opened
from ..data.predictions import Predictions, posts_in, predictions_in
from ..data.predictions.columns import is_export, role_position
from ..data.predictions.labels import unnamed_labels
from ..data.tables import Table
from ..errors import DubioError
from ..evaluation.metrics import percent
from ..evaluation.outside import OutsideRun, is_about
from ..evaluation.runs import Run
from ..words import LABELS, SPOKEN
from ..workspace.outside_runs import OutsideRuns, retitled, title_of_file
from ..workspace.sources import EXAMPLE_POSTS, Source, Sources
from . import url
from .data import Data, open_data, outside_models, own_sources
from .preview import ask_columns, for_pages, show_rows
from .session import remembered, workspace
from .shell import plain

ALONE = "None: the file stands alone"
PREDICTIONS, POSTS = "A model's predictions", "Posts"
SHOWN_CLASSES = 8


def is_wanted(table: Table, key: str) -> bool:
    """Whether a table with columns for classes is to be read as predictions. The user can say otherwise."""
    has_content = any(role_named(name) in ("text", "image") for name in table.header)
    try:
        has_labels = role_position(table.header, "label", Layout()) is not None
    except DubioError:  # several columns hold them
        has_labels = True
    is_posts = has_content and not has_labels and (is_export(table.header) or not _has_known_ids(table, key))
    ways = [PREDICTIONS, POSTS]
    return st.radio("This table holds", ways, int(is_posts), horizontal=True, key=f"{key} holds") == PREDICTIONS


def _has_known_ids(table: Table, key: str) -> bool:
    with suppress(DubioError):
        return _likely_data(predictions_in(table, Layout()), key) is not None
    return False


def _data_names() -> list[str]:
    """The data that is open comes first, and then the newest."""
    return sorted([*reversed(own_sources()[0]), EXAMPLE_POSTS], key=lambda name: name != url.get("data"))


def _likely_data(predictions: Predictions, key: str) -> str | None:
    sources = own_sources()[0]

    def fits(name: str) -> bool:
        with suppress(DubioError):
            return is_about(
                predictions, sources[name].read(content=False) if name in sources else open_data(name).dataset
            )
        return False

    known = (key, predictions.layout, len(predictions), [(name, sources.get(name)) for name in _data_names()])
    return remembered(("likely data", *known), lambda: next(filter(fits, _data_names()), None))


def _ask_meanings(source: Source, table: Table, key: str) -> Source:
    """For classes or labels that may be dubio's under other names, such as 0, 1 and 2."""
    if not (values := unnamed_labels(table, source.layout)):
        return source
    with st.expander("If these stand for negative, neutral and positive"), st.container(horizontal=True):
        chosen = {
            value: st.selectbox(f"What is {plain(value[:30])}?", LABELS, index=None, width=170, key=f"{key} is {value}")
            for value in values
        }
    return replace(source, layout=replace(source.layout, labels={value: own for value, own in chosen.items() if own}))


def _ask_noise(predictions: Predictions, key: str) -> Noise | None:
    marked, kinds = marked_noise(predictions.cells, predictions.name), list(NOISE_KINDS)
    hint = "For predictions on the posts that `dubio noise` wrote. They join the model's noise curves."
    first = kinds.index(marked.kind) if marked else None
    kind = st.selectbox("Noise", kinds, first, placeholder="None", help=hint, width=150, key=f"{key} noise")
    if kind is None:
        return None
    marked = marked or Noise(kind, STRONGEST / 2)
    epsilon = st.number_input(
        "Epsilon", 0.0, float(STRONGEST), marked.epsilon, 1.0, "%g", width=120, key=f"{key} epsilon"
    )
    seed = st.number_input("Seed", 0, 2**32 - 1, marked.seed, width=120, key=f"{key} seed")
    wrap = kind == "gaussian" and st.checkbox("Wrapped", marked.wrap, key=f"{key} wrap")
    return Noise(kind, epsilon, seed, wrap) if epsilon else None


def _show_scores(outside: OutsideRun) -> None:
    run, scores = outside.run, outside.run.scores()
    more = " and more" if run.classes[SHOWN_CLASSES:] else ""
    classes = ", ".join(plain(name[:30]) for name in run.classes[:SHOWN_CLASSES]) + more
    parts = " and the ".join(SPOKEN[modality] for modality in run.modalities)
    st.markdown(f"**{len(run.classes):,} classes:** {classes}." + (f" With answers from the {parts}." if parts else ""))
    with st.container(horizontal=True):
        st.metric("Posts scored", f"{scores['posts']:,}")
        for name, title in (("accuracy", "Accuracy"), ("risk_uce", "UCE of risk"), ("uce", "UCE of u")):
            st.metric(title, percent(scores[name]))
    notes = [*outside.notes, *([f"{scores['failed']:,} row(s) have no numbers."] if scores["failed"] else [])]
    if notes:
        st.warning("  \n".join(map(for_pages, notes[:5])))


def _ask_title(run: Run, data: Data | None, key: str) -> str | None:
    """A noisy run is some model's, and a clean one names a model."""
    title, known = run.title, list(outside_models(data)) if data else []
    if data:
        own = [data.name] if data.source and data.source.is_predictions else []
        title = OutsideRuns(workspace()).likely_title(run, data.dataset, data.place, own)
    if not run.noise:
        return st.text_input("Name", title, max_chars=80, width=320, key=f"{key} name").strip() or title
    if not known:
        st.info("A noise curve starts from the model's predictions for the clean posts. Add those first.")
        return None
    first = known.index(title) if title in known else None
    return st.selectbox("Model", known, first, placeholder="Whose are they?", width=320, key=f"{key} model")


def _warn_if_replacing(run: Run, data: Data, title: str) -> None:
    kept = OutsideRuns(workspace()).of(data.dataset, data.place).values()
    if any((about["title"], about["noise"]) == (title, run.settings["noise"]) for about in kept):
        st.caption(f"These replace the predictions that {plain(title)} has{' for this noise' if run.noise else ''}.")


def predictions_form(source: Source, opened: Opened, key: str, keep: Callable[[Source], Source]) -> bool:
    """Returns whether the predictions were added.

    Args:
        keep: Moves an upload to the workspace, for a file that becomes a data set of its own.
    """
    with (controls := st.container(horizontal=True, vertical_alignment="bottom")):
        source = ask_columns(source, opened.table, key, ("id", "label"))
    try:
        source = replace(_ask_meanings(source, opened.table, key), is_predictions=True)
        predictions = predictions_in(opened.table, source.layout)
        with controls:
            names, hint = [ALONE, *_data_names()], "The data whose posts have the file's ids."
            first = names.index(_likely_data(predictions, key) or ALONE)
            name = st.selectbox("Its posts", names, first, help=hint, width=240, key=f"{key} posts {first}")
            noise = _ask_noise(predictions, key)
        data = None if name == ALONE else open_data(name)
        dataset = data.dataset if data else posts_in(predictions)
        outside = OutsideRun.of(predictions, dataset, title_of_file(predictions.name), noise)
    except DubioError as error:
        st.error(for_pages(str(error)))
        show_rows(opened.table)
        return False
    _show_scores(outside)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        title = _ask_title(outside.run, data, f"{key} {name}")
        is_pressed = st.button("Add", type="primary", disabled=title is None, key=f"{key} add predictions")
    if title is None:
        return False
    if data:
        _warn_if_replacing(outside.run, data, title)
    if not is_pressed:
        return False
    if data:
        OutsideRuns(workspace()).save(retitled(outside.run, title), data.dataset, data.place)
        Sources(workspace()).choose(name)
    else:
        name = title = Sources(workspace()).add(keep(source), title)
    st.session_state["added data"], st.session_state["added model"] = name, title
    return True
