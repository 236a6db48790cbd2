"""Long work on a page: a progress bar, a way to stop it, and a way to go on."""

from collections.abc import Callable, Hashable
from typing import Any

import streamlit as st

from ..progress import Progress
from ..workspace.jobs import Job
from .session import current_user, jobs
from .shell import plain

PATIENCE = 0.4  # seconds; work this quick never shows a bar


def was_asked_for(key: Hashable) -> bool:
    """Whether this user has started the work with this key, so that its button need not be pressed again."""
    job = jobs().get(key)
    return job is not None and job.is_asked_for_by(current_user())


def result_of[T](key: Hashable, work: Callable[[Progress], T], what: str, heavy: bool = True) -> T | None:
    """The result of `work`, or None while it runs in the background. The page redraws when it ends.

    Args:
        key: Everything that the result depends on. Work with one key runs once.
        what: The work in a few words, as Markdown.
        heavy: Whether it goes through a whole data set.
    """
    user, earlier = current_user(), jobs().get(key)
    job = jobs().start(key, work, user, heavy)
    if job is not earlier:
        job.wait(PATIENCE)
    if job.succeeded:
        return job.result
    if user in job.stopped_by:
        st.info(f"{what}: stopped. What was done is kept.")
        st.button("Go on", key=f"go on {key!r}", on_click=jobs().go_on, args=(key, user))
    elif job.error:
        st.error(plain(job.error))
        st.button("Try again", key=f"again {key!r}", on_click=jobs().forget, args=(key,))
    else:
        _watch(job, what, repr(key))
    return None


def show_progress(label: str, done: int, total: int) -> None:
    if total > 1:
        label += f" {done:,} of {total:,}"
    st.progress(min(1.0, done / max(1, total)), label)


@st.fragment(run_every=0.7)
def _watch(job: Job[Any], what: str, name: str) -> None:
    user = current_user()
    if job.finished or user in job.stopped_by:
        st.rerun()
    stage, done, total = job.status
    with st.container(horizontal=True, vertical_alignment="center"):
        show_progress(f"{what}. {stage.label}", done, total)
        st.button("Stop", key=f"stop {name}", on_click=job.stop, args=(user,))
        others = [other for other in jobs().heavy_jobs_of(user) if other is not job]
        if others and st.button(f"Stop other work ({len(others)})", key=f"others {name}"):
            for other in others:
                other.stop(user)
