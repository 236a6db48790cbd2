"""Long work on a page: a progress bar, a way to stop it, and a way to go on."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import streamlit as st

from ..progress import Progress
from ..workspace.jobs import Job
from .session import is_visitor, jobs
from .shell import plain

T = TypeVar("T")

PATIENCE = 0.4  # seconds; work this quick never shows a bar


def result_of(key: Hashable, work: Callable[[Progress], T], what: str, heavy: bool = True) -> T | None:
    """The result of `work`, or None while it runs in the background. The page redraws when it ends.

    Args:
        key: Everything that the result depends on. Work with one key runs once.
        what: The work in a few words, as Markdown.
    """
    fresh = jobs().get(key) is None
    job = jobs().start(key, work, heavy)
    job.finished.wait(PATIENCE * fresh)
    if job.succeeded:
        return job.result
    name = repr(key)
    if not job.finished.is_set():
        _watch(job, what, name)
    else:
        if job.error:
            st.error(plain(job.error))
        else:
            st.info(f"{what}: stopped. What was done is kept.")
        st.button("Try again" if job.error else "Go on", key=f"again {name}", on_click=jobs().forget, args=(key,))
    return None


@st.fragment(run_every=0.7)
def _watch(job: Job[Any], what: str, name: str) -> None:
    if job.finished.is_set():
        st.rerun()
    stage, done, total = job.status
    counted = f" {done:,} of {total:,}" if total > 1 else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(min(1.0, done / max(1, total)), f"{what}. {stage.label}{counted}")
        st.button("Stop", key=f"stop {name}", on_click=job.stop)
        others = [] if is_visitor() else [other for other in jobs().heavy() if other is not job]
        if others and st.button(f"Stop other work ({len(others)})", key=f"others {name}"):
            for other in others:
                other.stop()
