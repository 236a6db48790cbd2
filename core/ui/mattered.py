"""The words and the regions of a post that mattered to its answer.

Finding them costs many passes of the encoders, and must never hold up a verdict. So one thread does it for all
users, and work on a post that has left the screen is dropped before its next pass.
"""

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from ..analysis.occlusion import (
    MOST_PIECES,
    MOST_WORDS,
    Attribution,
    RegionAttribution,
    WordAttribution,
    region_support,
    word_support,
    words_of,
)
from ..data.pictures import picture_bytes
from ..data.posts import Picture, Post
from ..errors import DubioError
from ..figures.attribution import highlighted_words, spotlit_picture
from ..inference.catalog import model_digest
from ..progress import Progress
from ..words import SPOKEN
from ..workspace.jobs import Job, Jobs, User
from .session import current_user
from .shell import plain
from .work import show_progress

if TYPE_CHECKING:
    from ..inference.predictor import Predictor

PATIENCE = 0.03  # seconds for which the page waits for new work
PICTURE_SIDE = 400
PICTURE_HEIGHT = 340  # on the page, at most


@st.cache_resource(show_spinner=False)
def _jobs() -> Jobs:
    """Apart from the app's other jobs, whose results a talk's many posts would push out."""
    return Jobs(workers=1)


def _wanted() -> dict[Hashable, User]:
    """The keys of the work that this session waits for, each with a user who is present only as long as it does."""
    wanted: dict[Hashable, User] = st.session_state.setdefault("wanted attributions", {})
    return wanted


def _keys(model: str, post: Post) -> dict[str, Hashable]:
    """By modality, so that a new text keeps the picture's work."""
    keys: dict[str, Hashable] = {}
    if post.has_text:
        keys["text"] = model_digest(model), post.text
    if post.image:
        with suppress(DubioError):  # the verdict says why the picture cannot be read
            keys["image"] = model_digest(model), post.image.digest()
    return keys


def drop_work_on_other_posts(model: str, post: Post) -> None:
    """Call it before answering `post`, so that the answer has the processor to itself."""
    _keep_only(_keys(model, post))


def _keep_only(keys: dict[str, Hashable]) -> None:
    for key in _wanted().keys() - keys.values():
        del _wanted()[key]


def _started(key: Hashable, work: Callable[[Progress], Any]) -> Job[Any]:
    wanted, viewer = _wanted(), current_user()
    user = wanted.setdefault(key, User(lambda: key in wanted and viewer.is_present()))
    job = _jobs().start(key, work, user, heavy=False)
    job.wait(PATIENCE)
    return job


def show_what_mattered(predictor: Predictor, model: str, post: Post) -> None:
    """Two columns, which fill as the work ends in the background.

    Call it last, after the verdict is drawn, and `drop_work_on_other_posts` before the verdict is computed.
    """
    _keep_only(keys := _keys(model, post))
    jobs = {}
    if "text" in keys:
        jobs["text"] = _started(keys["text"], partial(word_support, predictor, post.text))
    if post.image and "image" in keys:
        jobs["image"] = _started(keys["image"], partial(region_support, predictor, post.image))
    if all(job.succeeded or job.error for job in jobs.values()):
        _show_columns(post, jobs)
    else:
        _watch(post, jobs)


@st.fragment(run_every=0.5)
def _watch(post: Post, jobs: dict[str, Job[Any]]) -> None:
    if all(job.finished for job in jobs.values()):
        st.rerun()
    _show_columns(post, jobs)


def _show_columns(post: Post, jobs: dict[str, Job[Any]]) -> None:
    for column, (modality, name) in zip(st.columns(2, gap="large"), SPOKEN.items(), strict=True):
        with column:
            if (job := jobs.get(modality)) is None:
                st.caption(f"This post has no {name}.")
            elif job.error:
                st.caption(plain(job.error))
            elif not job.succeeded:
                stage, done, total = job.status
                show_progress(f"Finding what mattered in the {name}. {stage.label}", done, total)
            elif job.result is None:
                st.caption(f"The {name} favours no label, so no part of it stands out.")
            elif isinstance(job.result, WordAttribution):
                _show_words(job.result)
            elif post.image:
                _show_regions(job.result, post.image)


def _largest_loss(found: Attribution, piece: str) -> str:
    points = round(100 * found.support.max())
    if points < 2:
        return f"No one {piece} decides it."
    return f"Hiding one {piece} costs {found.label} up to {points} points."


def _show_words(found: WordAttribution) -> None:
    st.markdown(f"**Words that made the text {found.label}**")
    st.html(highlighted_words(found))
    tried = len(words_of("".join(found.pieces)))
    piece = "word" if tried <= MOST_PIECES else "group of words"
    loss = _largest_loss(found, f"{piece} among the first {MOST_WORDS}" if found.rest else piece)
    rest = " The later words count for the answer, but were not tried." if found.rest else ""
    st.caption(f"Coloured words spoke for {found.label}, and dotted ones against. {loss}{rest}")


def _show_regions(found: RegionAttribution, picture: Picture) -> None:
    st.markdown(f"**Regions that made the picture {found.label}**")
    lit = spotlit_picture(picture.open(PICTURE_SIDE), found)
    width = max(1, round(PICTURE_HEIGHT * lit.width / lit.height))
    st.image(picture_bytes(lit, "JPEG"), width=width, alt="The picture, lit where the evidence lies")
    remarks = [f"Clear regions spoke for {found.label}.", _largest_loss(found, "region")]
    if found.reading_support is not None and (points := round(100 * found.reading_support)):
        remarks.append(f"The words read in it {'add' if points > 0 else 'take away'} {abs(points)} more.")
    st.caption(" ".join(remarks))
