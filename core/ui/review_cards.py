"""Labelling at one key a post. assets/review/cards.js is the half of it that runs in the browser."""

import base64
import hashlib
from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from ..analysis.queues import Queue
from ..data.posts import Post
from ..data.texts import as_displayed
from ..errors import DubioError
from ..evaluation.runs import Run
from ..figures.colours import LABEL_COLOURS
from ..inference.prediction import Prediction
from ..storage.paths import ASSETS
from ..words import SPOKEN
from ..workspace.notes import Notebook
from .answer import rendition
from .shell import section

AHEAD = 10  # posts that the browser holds, so that the next one never waits for the server
PICTURE_SIDE = 560
SHOWN_CHARACTERS = 5_000

_SOURCES = {kind: (ASSETS / "review" / f"cards.{kind}").read_text(encoding="utf-8") for kind in ("html", "css", "js")}

Skip = Callable[[str, bool], None]  # is told that the post with this key was skipped, or that this was undone


def _name(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


def _answer_lines(run: Run, key: str) -> list[str]:
    prediction = Prediction.from_row(run.table.loc[key].to_dict())
    if prediction.label is None:
        return []
    opinions = {SPOKEN["text"]: prediction.text, SPOKEN["image"]: prediction.image}
    parts = ", ".join(f"{name} {opinion.reading}" for name, opinion in opinions.items() if opinion)
    answer = f"Model: {prediction.headline.lower()}, risk {prediction.risk_in_words}"
    return [f"{answer} ({parts})" if all(opinions.values()) else answer]


def _card(queue: Queue, key: str, post: Post, run: Run | None, given: dict[str, str]) -> dict[str, Any]:
    """Without a `run` the card is blind: it shows neither the model's answer nor any label."""
    about, picture, problem = [f"Id: {key}"], None, post.error
    if run is not None:
        labels = queue.dataset.describe_labels(key)
        about += _answer_lines(run, key) + ([f"Label in the file: {labels}"] if labels else [])
    try:
        if post.image:
            picture = f"data:image/jpeg;base64,{base64.b64encode(rendition(post.image, PICTURE_SIDE)).decode()}"
    except DubioError as error:
        problem = str(error)
    text = as_displayed(post.text[:SHOWN_CHARACTERS]) + ("\u2026" if post.text[SHOWN_CHARACTERS:] else "")
    about += [f"Cannot be read: {problem}"] if problem else []
    return {"key": key, "text": text, "picture": picture, "about": about, "asks": queue.asks(key), "given": given}


def _sent(widget: str) -> dict[str, Any]:
    """What the browser sent last: the `edits` that it does not know to be saved, and the keys that it `skipped`."""
    return dict(st.session_state.get(widget, {}).get("sent") or {"edits": [], "skipped": []})


def _save(widget: str, notebook: Notebook, on_skip: Skip | None) -> None:
    """An edit is sent until the browser hears that it was saved, so each is applied only the first time."""
    saved = st.session_state.setdefault("saved edits", set())
    edits = [edit for edit in _sent(widget)["edits"] if edit["id"] not in saved]
    try:
        if labels := [(edit["key"], edit["labels"]) for edit in edits if "labels" in edit]:
            notebook.put_many(labels)
        for edit in edits:
            if on_skip and "skipped" in edit:
                on_skip(edit["key"], edit["skipped"])
    except DubioError as error:
        st.session_state["review problem"] = f"Your last labels are not saved yet, and dubio keeps trying. {error}"
    else:
        saved.update(edit["id"] for edit in edits)


def _corrections(notebook: Notebook) -> dict[str, dict[str, str]]:
    """While edits cannot be saved, the cards have to stay: they hold them, and send them again."""
    try:
        return notebook.corrections()
    except DubioError:
        if "review problem" not in st.session_state:
            raise
        return {}


@section
def show_review_cards(
    queue: Queue, notebook: Notebook, run: Run | None, name: object, on_skip: Skip | None = None
) -> None:
    """The first post of `queue` that the user has not labelled yet.

    Args:
        run: The answers to show. With None, the posts are labelled blind.
        name: Identifies the queue. When it changes, the browser starts afresh.
    """
    outbox = _name(notebook.path, notebook.dataset.digest)
    widget = f"review-{_name(outbox, name, queue.by_modality)}"
    sent, corrections = _sent(widget), _corrections(notebook)
    labelled = queue.labelled(corrections)
    upcoming = queue.upcoming(labelled | set(sent["skipped"]), AHEAD + 1)
    keys = pd.Index(upcoming[:AHEAD], dtype=str)
    posts = queue.dataset.posts(keys)
    saved = st.session_state.get("saved edits", ())
    content = {
        "cards": [
            _card(queue, key, post, run, corrections.get(key, {})) for key, post in zip(keys, posts, strict=True)
        ],
        "hasMore": len(upcoming) > AHEAD,
        "total": len(queue.keys),
        "labelled": len(labelled),
        "saved": [edit["id"] for edit in sent["edits"] if edit["id"] in saved],
        "problem": st.session_state.pop("review problem", None),
        "outbox": f"dubio labels {outbox}",
        "colours": LABEL_COLOURS,
    }
    cards = st.components.v2.component("review", html=_SOURCES["html"], css=_SOURCES["css"], js=_SOURCES["js"])
    cards(key=widget, data=content, on_sent_change=lambda: _save(widget, notebook, on_skip))
