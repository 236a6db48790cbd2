"""The review queues of the Cases page."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from ...analysis.cases import likely_label_errors
from ...analysis.queues import Queue, conflicting_posts, doubtful_posts
from ...data.audits import DEFAULT_SIZE
from ...evaluation.runs import OUTSIDE, Run
from ...words import LABELS
from ...workspace.audits import AuditBook
from ..audit import audit_state
from ..data import Data, outside_run, runs_on, saved_runs
from ..improving import offer_improving
from ..review_cards import show_review_cards
from ..session import remembered
from ..shell import choose_view
from ..url import in_url

ABOUT = {
    "Audit": "Posts drawn at random. Their labels correct the shares, so the model's answer is hidden.",
    "Doubtful": "The posts that the model is not sure of, the riskiest first.",
    "Conflicts": "Posts whose text and picture the model reads as opposites, the clearest first.",
    "Label errors": "Posts whose label in the file a model that never saw them firmly contradicts.",
    "Selection": "The posts that Filter selects, in the order of the file.",
}
WHEN_EMPTY = {
    "Doubtful": "The model is sure of every post that it has not seen.",
    "Conflicts": "The model reads no post's text and picture as opposites. That takes posts with both.",
    "Label errors": "No label in the file is firmly contradicted, among the posts that the model has not seen.",
    "Selection": "None of these posts can be read.",
}
ORDERS: dict[str, Callable[[Run], pd.Index]] = {
    "Doubtful": lambda run: doubtful_posts(run.table),
    "Conflicts": lambda run: conflicting_posts(run.table),
    "Label errors": lambda run: likely_label_errors(run).index,
    "Selection": lambda run: run.table.index[run.table["error"].isna()],
}


def _audit(data: Data, by_modality: bool) -> None:
    """Needs no model, so labelling can start at once."""
    dataset, notebook = data.dataset.original, data.notebook
    book, state = AuditBook.of(notebook), audit_state(data)
    if data.mask is not None:
        st.caption("The filter does not apply here: an audit is drawn from all posts.")
    if state is None:
        size = min(DEFAULT_SIZE, len(dataset))
        st.button(f"Draw an audit of {size:,} posts", type="primary", on_click=book.draw, args=(size,))
        return
    keys = state.drawn.difference(state.skipped, sort=False).append(state.skipped)
    show_review_cards(Queue(dataset, keys, by_modality), notebook, None, ("Audit", book.size), book.skip)


def _by_answers(data: Data, model: str, name: str, by_modality: bool) -> None:
    """The queue rests on the file's labels, so that it holds still while the user gives theirs."""
    as_read = Data(data.name, data.dataset.original, data.source)
    if name == "Label errors" and not as_read.dataset.has_labels:
        st.info("The file has no labels to check.")
        return
    folds = saved_runs(as_read, "folds") if name == "Label errors" else []
    if not (runs := folds or runs_on(as_read, [model], answer_seen=name in ("Conflicts", "Selection"))):
        return
    identity = (name, runs[0].settings.get("model"), runs[0].title, data.scope)
    everywhere = remembered(("queue", name, repr(runs[0].settings)), lambda: ORDERS[name](runs[0]))
    if (keys := data.among(everywhere)).empty:
        st.info(WHEN_EMPTY[name] if everywhere.empty else "The filter leaves no post of this queue.")
    else:
        show_review_cards(Queue(as_read.dataset, keys, by_modality), data.notebook, runs[0], identity)


def show(data: Data, model: str) -> None:
    if model.startswith(OUTSIDE) and not (data.dataset.has_content and outside_run(data, model).classes == LABELS):
        st.info("A review labels posts as negative, neutral or positive. It needs their content, and a model of those.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        name = choose_view(list(ABOUT), "queue")
        by_modality = st.toggle("Label text and picture apart", **in_url("apart"))
        st.caption(ABOUT[name])
    if name == "Audit":
        _audit(data, by_modality)
    else:
        _by_answers(data, model, name, by_modality)
    if not model.startswith(OUTSIDE):
        offer_improving(data, model)
