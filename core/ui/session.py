"""What one browser session has to itself, and what all of them share."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ..inference.catalog import SHIPPED, model_digest, model_title
from ..limits import MB, UPLOAD_BYTES, VISITOR_UPLOAD_BYTES
from ..room.access import is_presenter
from ..storage.paths import data_home
from ..workspace.jobs import OWNER, Jobs, User
from ..workspace.launch import Launch
from ..workspace.outside_runs import CLASH_SUFFIX
from ..workspace.scratch import scratch_space
from ..workspace.sources import outside_titles
from ..workspace.trainings import Training
from . import url
from .shell import plain

if TYPE_CHECKING:
    from ..inference.predictor import Predictor


def is_visitor() -> bool:
    """Visitors cannot open server paths or train, and keep nothing beyond their session.

    In a shared app that is everybody but the presenter. The cookies are kept, as a run can outlast its connection.
    """
    launch = Launch.current()
    if not launch.shared:
        return False
    return not is_presenter(st.session_state.setdefault("cookies", dict(st.context.cookies)), launch)


def upload_megabytes(limit: int = UPLOAD_BYTES) -> int:
    """What a file uploader may offer to take from this user, if the owner's `limit` is so many bytes."""
    return (min(limit, VISITOR_UPLOAD_BYTES) if is_visitor() else limit) // MB


def _presence() -> Callable[[], bool]:
    """Tells any thread whether this session's tab is connected."""
    context = get_script_run_ctx()
    if context is None:
        return lambda: True
    return partial(runtime.get_instance().is_active_session, context.session_id)


def current_user() -> User:
    """Whose jobs a page starts and stops. Each visitor is a user of their own."""
    if not is_visitor():
        return OWNER
    if "user" not in st.session_state:
        st.session_state["user"] = User(_presence())
    return cast(User, st.session_state["user"])


def scratch() -> Path:
    """A folder that is deleted soon after this session's tab is closed."""
    space = scratch_space()
    folder: Path = st.session_state.setdefault("scratch", space.new_folder())
    space.hold(folder, _presence())
    return folder


def workspace() -> Path:
    """The folder for this user's uploads, notes and runs."""
    return scratch() if is_visitor() else data_home()


@st.cache_resource(show_spinner=False)
def jobs() -> Jobs:
    return Jobs()


@st.cache_resource(max_entries=96, show_spinner=False)
def _remembered(key: str, _compute: Callable[[], Any]) -> Any:
    return _compute()


def remembered[T](key: object, compute: Callable[[], T]) -> T:
    """`compute()`, once for all sessions. `key` must name everything that it depends on."""
    return cast(T, _remembered(repr(key), compute))


def forget(key: object) -> None:
    _remembered.clear(repr(key), None)


def predictor(model: str) -> Predictor:
    from ..inference.predictor import Predictor  # torch takes seconds to import, and most views never need it

    return remembered(("predictor", model_digest(model)), lambda: Predictor.load(model))


def models() -> dict[str, str]:
    """The models on offer by title, starting with the one that the app was launched with."""
    trained = [] if is_visitor() else [str(each.model) for each in reversed(Training.all().values()) if each.finished]
    offered: dict[str, str] = {}
    for model in (Launch.current().model, *SHIPPED, *trained):
        offered.setdefault(model_title(model), model)
    return offered


def chosen_model(offered: dict[str, str] | None = None) -> str:
    """The model that the URL names, also on a view that has no selector for it."""
    offered = offered or models()
    title = url.one_of("model", list(offered), None) or next(iter(offered))
    if url.get("model") is None:
        url.correct("model", title)
    return offered[title]


def _say_if_gone(titles: list[str], offered: list[str]) -> None:
    """An outside model is not gone when a page or some data has no use for it."""
    unknown = [title for title in titles if title not in offered]
    outside = outside_titles(workspace()) if unknown else set()
    if gone := [plain(title[:80]) for title in unknown if title.removesuffix(CLASH_SUFFIX) not in outside]:
        st.warning(f"This link names a model that is not here: {', '.join(gone[:5])}.", width=2_000)


def choose_model(
    label: str = "Model",
    key: str = "model",
    default: str | None = None,
    offered: dict[str, str] | None = None,
    **options: Any,
) -> str:
    offered = offered or models()
    titles, asked = list(offered), url.get(key)
    title = url.one_of(key, titles, default if default in titles else titles[0])
    _say_if_gone([asked] if asked else [], titles)
    with url.named_without_echo(key, title) as named:
        return offered[st.selectbox(label, titles, **named, **options)]


def choose_models(titles: list[str], default: list[str], **options: Any) -> list[str]:
    """Several of `titles`. Those that another page offers and this one does not are left out."""
    asked = list(dict.fromkeys(url.get_all("models")))
    known = [title for title in asked if title in titles]
    _say_if_gone([title for title in asked if not title.endswith(" folds")], [*titles, *models()])
    chosen = known if known or url.get("models") == "" else default
    with url.named_without_echo("models", chosen) as named:
        return st.multiselect("Models", titles, **named, **options)
