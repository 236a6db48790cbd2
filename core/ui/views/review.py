"""The review queues of the Cases page."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from ...analysis.cases import likely_label_errors
from ...analysis.queues import Queue, conflicting_posts, doubtful_posts
from ...data.audits import DEFAULT_SIZE, audit_order
from ...evaluation.runs import Run
from ...workspace.audits import AuditBook
from ..data import Data, runs_on, saved_runs
from ..deck import show_deck
from ..improving import offer_improving
from ..session import remembered
from ..shell import choose_view
from ..url import in_url

ABOUT = {
    "Audit": "Posts drawn at random. Their labels correct the shares, so the model's answer is hidden.",
    "Doubtful": "The posts that the model is not sure of, the riskiest first.",
    "Conflicts": "Posts whose text and picture the model reads as opposites, the clearest first.",
    "Label errors": "Posts whose label in the file a model that never saw them firmly contradicts.",
}
WHEN_EMPTY = {
    "Doubtful": "The model is sure of every post that it has not seen.",
    "Conflicts": "The model reads no post's text and picture as opposites. That takes posts with both.",
    "Label errors": "No label in the file is firmly contradicted, among the posts that the model has not seen.",
}
ORDERS: dict[str, Callable[[Run], pd.Index]] = {
    "Doubtful": lambda run: doubtful_posts(run.table),
    "Conflicts": lambda run: conflicting_posts(run.table),
    "Label errors": lambda run: likely_label_errors(run).index,
}


def _audit(data: Data, by_modality: bool) -> None:
    """Needs no model, so labelling can start at once."""
    dataset, notebook = data.dataset.original, data.notebook
    book = AuditBook.of(notebook)
    if not book.size:
        size = min(DEFAULT_SIZE, len(dataset))
        st.button(f"Draw an audit of {size:,} posts", type="primary", on_click=book.draw, args=(size,))
        return
    order = remembered(("audit order", dataset.digest), lambda: audit_order(dataset))
    state = book.state(order, notebook.load()[0])
    keys = state.drawn.difference(state.skipped, sort=False).append(state.skipped)
    show_deck(Queue(dataset, keys, by_modality), notebook, None, ("Audit", book.size), book.skip)


def _by_answers(data: Data, model: str, name: str, by_modality: bool) -> None:
    """The queue rests on the file's labels, so that it holds still while the user gives theirs."""
    as_read = Data(data.name, data.dataset.original, data.source)
    if name == "Label errors" and not as_read.dataset.has_labels:
        st.info("The file has no labels to check.")
        return
    folds = saved_runs(as_read, "folds") if name == "Label errors" else []
    if not (runs := folds or runs_on(as_read, [model], answer_seen=name == "Conflicts")):
        return
    identity = (name, runs[0].settings.get("model"), runs[0].title)
    keys = remembered(("queue", name, runs[0].settings), lambda: ORDERS[name](runs[0]))
    if keys.empty:
        st.info(WHEN_EMPTY[name])
    else:
        show_deck(Queue(as_read.dataset, keys, by_modality), data.notebook, runs[0], identity)


def show(data: Data, model: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        name = choose_view(list(ABOUT), "queue")
        by_modality = st.toggle("Label text and picture apart", **in_url("apart"))
        st.caption(ABOUT[name])
    if name == "Audit":
        _audit(data, by_modality)
    else:
        _by_answers(data, model, name, by_modality)
    offer_improving(data, model)
