"""The URL is the view.

A widget that one page has to itself takes `in_url`. Streamlit drops such a parameter when it has its default and when
the page changes, so whatever several pages share, or has a default that can change, takes `named_in_url` instead.
assets/history.js makes each click one history entry, and carries SHARED from page to page.

The browser sends its URL and every widget's value with each click and each tick of a progress bar. One of those may
leave before the server's last change has arrived, and must not undo it: see `_current` and `showing_without_echo`.
"""

import json
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ..storage.paths import ASSETS

Value = str | list[str] | None

OF_DATA = ("where", "by", "group", "weight", "date", "period", "split")
SHARED = ("data", "model", "models", *OF_DATA)
PAGE = "_page"  # ends the name of a gallery's page number

_SCRIPT = (ASSETS / "history.js").read_text(encoding="utf-8")
HISTORY = f"<script>(\n{_SCRIPT})({json.dumps({'shared': SHARED, 'ofData': OF_DATA})})</script>"
_FIRST_RUN, _UNWRITTEN, _LISTS = "is first run", "unwritten parameters", "lists shown"
_CHANGED = "parameters changed since the last link"


@dataclass
class _Changed:
    """What the server has made of a parameter, and the last values that it has replaced."""

    value: list[str] = field(default_factory=list)
    replaced: deque[list[str]] = field(default_factory=lambda: deque(maxlen=20))


def _has_followed_link() -> bool:
    """Whether this run comes from a link, Back or Forward, rather than from a widget."""
    context = get_script_run_ctx()
    return context is not None and context.is_history_navigation


def is_from_link() -> bool:
    """Whether the URL is what the user asked for. After a click it may still be the one from before the last click."""
    return _has_followed_link() or bool(st.session_state.get(_FIRST_RUN) and not _is_partial_run())


def _is_partial_run() -> bool:
    context = get_script_run_ctx()
    return context is not None and bool(context.fragment_ids_this_run)


def begin() -> None:
    """Call it at the start of every page."""
    st.session_state[_FIRST_RUN] = _FIRST_RUN not in st.session_state
    if _has_followed_link():
        st.session_state.pop(_LISTS, None)
        st.session_state.pop(_CHANGED, None)


def _send(key: str, values: list[str]) -> None:
    if values:
        st.query_params.update({key: values})
    else:
        del st.query_params[key]


def _current(key: str) -> list[str]:
    """Only a link brings back a value that the server has replaced. Otherwise the URL is late, and is put right."""
    given = st.query_params.get_all(key)
    changed: _Changed | None = st.session_state.get(_CHANGED, {}).get(key)
    if changed is None or given == changed.value or given not in changed.replaced or _has_followed_link():
        return given
    _send(key, changed.value)
    return changed.value


def get(key: str) -> str | None:
    return values[-1] if (values := _current(key)) else None


def get_all(key: str) -> list[str]:
    return [value for value in _current(key) if value]


def _listed(value: Value) -> list[str]:
    """An empty list is one empty parameter, which tells it from a missing one."""
    if value is None:
        return []
    return [value] if isinstance(value, str) else value or [""]


def _write(key: str, value: Value) -> None:
    before, after = _current(key), list(_listed(value))
    if before != after:
        changed = st.session_state.setdefault(_CHANGED, {}).setdefault(key, _Changed())
        changed.replaced.append(before)
        changed.value = after
        _send(key, after)


def change(**values: Value) -> None:
    """Go to another view, in which every gallery starts at its first page. None removes a parameter."""
    pages = {key: None for key in st.query_params if key.endswith(PAGE)}
    for key, value in (pages | values).items():
        _write(key, value)


def correct(key: str, value: Value) -> None:
    """Make the URL name what is shown, such as a default. It is the same view, so it gets no history entry."""
    if st.session_state.get(_FIRST_RUN) and not _is_partial_run():
        if st.query_params.get_all(key) != _listed(value):
            st.session_state.setdefault(_UNWRITTEN, {})[key] = _listed(value)
    else:
        _write(key, value)


def finish() -> None:
    """Call it at the end of every section."""
    for key in list(st.session_state.get(_CHANGED, {})):
        _current(key)  # also those that this view does not read
    _write_first_corrections()


def _write_first_corrections() -> None:
    """By script. Through Streamlit they would outrun history.js, and add entries."""
    if not (values := st.session_state.pop(_UNWRITTEN, None)):
        return
    names, given = urlencode(dict.fromkeys(values, "")), urlencode(values, doseq=True)
    st.html(
        f"""<script>{{
        const url = new URL(location.href);
        new URLSearchParams("{names}").forEach((_, name) => url.searchParams.delete(name));
        new URLSearchParams("{given}").forEach((value, name) => url.searchParams.append(name, value));
        History.prototype.replaceState.call(history, {{}}, "", url);
        }}</script>""",
        unsafe_allow_javascript=True,
    )


def in_url(key: str) -> dict[str, Any]:
    """Widget options that keep its value in the URL. No other page may use `key`, or Back would lose it."""
    return {"key": key, "bind": "query-params"}


def showing(key: str, value: object, on_change: Callable[[Any], None], is_typed: bool = False) -> dict[str, Any]:
    """Widget options that make it show `value`. `on_change` gets what the user chooses instead.

    The browser forgets a value on a change of page, so it is sent on every run, unless that would undo some typing.
    """
    if not is_typed or _has_followed_link() or key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: on_change(st.session_state[key])}


@contextmanager
def showing_without_echo(
    key: str, value: object, on_change: Callable[[Any], None], is_typed: bool = True
) -> Iterator[dict[str, Any]]:
    """As `showing`, for a widget that other widgets change. Draw it inside the block.

    A run that starts before a new value has arrived brings back the old one, as if the user had chosen it. So a
    hidden counter goes with the widget, and tells what had arrived.
    """
    counter = f"edition of {key}"
    replaced: deque[tuple[int, object]] = st.session_state.setdefault(f"replaced {key}", deque([(0, value)], 100))
    if st.session_state.get(key, value) != value:
        replaced.append((replaced[-1][0] + 1, st.session_state[key]))

    def unless_echo(sent: object) -> None:
        arrived = st.session_state.get(counter, 0)
        if not _has_followed_link() and sent not in [old for edition, old in replaced if edition > arrived]:
            on_change(sent)

    yield showing(key, value, unless_echo, is_typed)
    st.session_state[counter] = replaced[-1][0]
    st.number_input("Edition", step=1, key=counter)


def named_in_url(key: str, value: Value, *dependent: str) -> dict[str, Any]:
    """Widget options for a `value` that was read from the parameter `key`, or is its default.

    A change removes the `dependent` parameters.
    """
    correct(key, value)
    return showing(key, value, lambda chosen: change(**{key: chosen}, **dict.fromkeys(dependent)))


def named_without_echo(key: str, value: Value) -> AbstractContextManager[dict[str, Any]]:
    """As `named_in_url`, for a widget that other widgets change. Draw it inside the block."""
    correct(key, value)
    return showing_without_echo(key, value, lambda chosen: change(**{key: chosen}), is_typed=False)


def one_of(key: str, options: list[str], default: str | None) -> str | None:
    """The parameter `key`, if it is among the `options`."""
    return get(key) if get(key) in options else default


def text_in_url(key: str) -> dict[str, Any]:
    """Widget options for a text box that several pages have."""
    return showing(key, get(key) or "", lambda text: change(**{key: text or None}), is_typed=True)


def page_number(key: str, pages: int, posts: object) -> int:
    """The page of the gallery `key`. It is the first again when a choice has changed the `posts`."""
    lists = st.session_state.setdefault(_LISTS, {})
    asked = get(key + PAGE) or ""
    is_valid = asked.isdecimal() and len(asked) < 10 and lists.get(key, posts) == posts
    number = max(1, min(int(asked), pages)) if is_valid else 1
    lists[key] = posts
    correct(key + PAGE, str(number) if number > 1 else None)
    return number


def turn_page(key: str, number: int) -> None:
    _write(key + PAGE, str(number) if number > 1 else None)
