"""Forgetting a data set or an outside model's predictions, once the user has said so twice."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from ..errors import DubioError
from ..evaluation.runs import noise_in
from ..workspace.outside_runs import OutsideRuns
from ..workspace.sources import Source, Sources
from .session import workspace
from .shell import plain

ASKED = "data to forget"


@dataclass(frozen=True)
class Forgettable:
    """`lost` says what is deleted and what stays."""

    lost: str
    forget: Callable[[], None]


def _ask(choice: tuple[str, str] | None) -> None:
    st.session_state[ASKED] = choice


def _data_sets(known: Mapping[str, Source]) -> dict[str, Forgettable]:
    def forget(name: str) -> None:
        Sources(workspace()).forget(name)
        st.session_state["forgotten data"] = name

    def lost(source: Source) -> str:
        if source.uploaded:
            said = "dubio's copy of the upload is deleted, with what you said of its columns and labels."
        else:
            said = "What you said of its columns and labels is deleted."
        added = " So are the predictions that you added to it." if OutsideRuns(workspace()).at(source.path) else ""
        return f"{said}{added} Your own files and your notes stay."

    return {name: Forgettable(lost(source), partial(forget, name)) for name, source in known.items()}


def _predictions(known: Mapping[str, Source]) -> dict[str, Forgettable]:
    """A model's clean predictions take its noisy ones with them."""
    kept, names = OutsideRuns(workspace()), {source.path: name for name, source in known.items()}
    saved = kept.all()

    def forget(paths: list[Path], about: dict[str, Any]) -> None:
        for path in paths:
            kept.forget(path)
        st.session_state["forgotten model"] = None if about["noise"] else about["title"]

    offered = {}
    for path, about in saved.items():
        model = [each for each, own in saved.items() if all(own[name] == about[name] for name in ("title", "place"))]
        paths = [path] if about["noise"] else model
        under = f", {noise}" if (noise := noise_in(about)) else ""
        also = f", with its {len(paths) - 1} run(s) under noise" if paths[1:] else ""
        name = f"{about['title']} on {names.get(about['place'], about['place'])}{under}"
        lost = f"dubio's copy of these predictions is deleted{also}. Your own files stay."
        offered[name] = Forgettable(lost, partial(forget, paths, about))
    for path in (path for path in kept.files() if path not in saved):
        lost = "It is damaged, or from a newer dubio. Your own files stay."
        offered[f"{path.name}, which cannot be read"] = Forgettable(lost, partial(kept.forget, path))
    return offered


def _offer(label: str, offered: Mapping[str, Forgettable]) -> None:
    """The question comes below the button that raises it, so that a double click cannot answer it."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(label, list(offered), index=None, on_change=_ask, args=(None,))
        st.button("Forget", key=label, disabled=name is None, on_click=_ask, args=((label, name),))
    if name is None or st.session_state.get(ASKED) != (label, name):
        return
    st.warning(f"Forget **{plain(name)}**? {offered[name].lost}")
    with st.container(horizontal=True):
        st.button("Keep it", on_click=_ask, args=(None,))
        if st.button("Yes, forget it", type="primary", key=f"forget {name}"):
            _ask(None)
            try:
                offered[name].forget()
            except DubioError as error:
                st.error(plain(str(error)))
            else:
                st.rerun()


def offer_forgetting() -> None:
    with suppress(DubioError):  # a list that cannot be read, as the page says
        known = Sources(workspace()).load()[0]
        kinds = {"Forget a data set": _data_sets(known), "Forget a model's predictions": _predictions(known)}
        if any(kinds.values()):
            st.divider()
        for label, offered in kinds.items():
            if offered:
                _offer(label, offered)
