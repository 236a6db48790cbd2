"""What the Compare page compares: the shipped results, a study's, or a user's models."""

from pathlib import Path

import streamlit as st

from ....data.files import user_path
from ....errors import DubioError
from ....reproduction import paper_tables
from ....reproduction.results import FILE, Results
from ....workspace import shipped
from ...data import Data, choose_data
from ...session import is_visitor, remembered
from ...shell import plain
from ...url import in_url
from .comparison import Comparison
from .own_models import compare_own_models

SHIPPED_RESULTS, OWN_RUNS, STUDY = "Shipped results", "My models", "A reproduce folder"


def choose_origin() -> Comparison | Data | None:
    """A study's results, or the data to compare a user's models on. Call it inside a horizontal container."""
    origins = [SHIPPED_RESULTS, OWN_RUNS] if is_visitor() else [SHIPPED_RESULTS, OWN_RUNS, STUDY]
    origin = st.selectbox("Results", origins, width=160, label_visibility="collapsed", **in_url("results"))
    if origin == OWN_RUNS:
        return choose_data()
    results = shipped.reproduction() if origin == SHIPPED_RESULTS else _study()
    if results is None:
        return None
    titles = {paper_tables.title(*setup): setup for setup in paper_tables.setups_of(results)}
    chosen = st.selectbox("Set", list(titles), width=365, label_visibility="collapsed", **in_url("set"))
    return Comparison(results, titles[chosen], anonymous=origin == SHIPPED_RESULTS)


def _study() -> Results | None:
    hint = "The --out folder of dubio reproduce"
    folder = st.text_input("Folder", placeholder=hint, width=300, label_visibility="collapsed", **in_url("folder"))
    if not folder.strip():
        return None
    path: Path = user_path(folder.strip().strip('"')) / FILE
    if not path.is_file():
        raise DubioError(f"There is no {path}. `dubio reproduce` writes it when it ends.")
    return remembered(("results", str(path), path.stat().st_mtime_ns), lambda: Results.load(path))


def comparison_of(origin: Comparison | Data) -> Comparison | None:
    """Says what is compared, or why nothing can be."""
    if isinstance(origin, Data):
        return compare_own_models(origin)
    if not origin.methods:
        st.info("No post was answered by all of these methods, so none is left to compare them on.")
        return None
    source = "**Shipped with dubio**, from `dubio reproduce`. " if origin.anonymous else ""
    st.caption(source + plain(origin.about()))
    return origin
