"""What every page starts with, and how it shows a message."""

import functools
import re
from collections.abc import Callable
from typing import Any, ParamSpec

import streamlit as st

from ..errors import DubioError, refusing_out_of_memory
from ..figures.colours import GREY, LABEL_COLOURS
from ..storage.paths import ASSETS, ROOT
from . import url
from .url import in_url

P = ParamSpec("P")

PAGES = {
    "Predict": "app.py",
    "Polarity": "pages/1_Polarity.py",
    "Calibration": "pages/2_Calibration.py",
    "Noise": "pages/3_Noise.py",
    "Cases": "pages/4_Cases.py",
    "How it works": "pages/5_How_it_works.py",
    "Batch": "pages/6_Batch.py",
    "Compare": "pages/7_Compare.py",
    "Train": "pages/8_Train.py",
    "Room": "pages/9_Room.py",
}

_STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding: 0.7rem clamp(1rem, 2.5vw, 3rem) 3rem; max-width: 1600px }
[data-testid="stHeader"] { background: none; pointer-events: none }
[data-testid="stHeader"] * { pointer-events: none }
[data-testid="stHeader"] button { pointer-events: auto }
[data-testid="stText"], [data-testid="stText"] *, textarea { unicode-bidi: plaintext; overflow-wrap: anywhere }
[data-testid="stHeaderActionElements"] { display: none }
.st-key-navigation { border-bottom: 1px solid #8C8C9444; padding: 0 2.5rem 0.5rem 0 }
.st-key-navigation h3 { padding: 0 0.8rem 0 0 }
.st-key-navigation [data-testid="stMarkdownContainer"] { margin-bottom: 0 }
[class*="st-key-preview"] img { max-height: 200px; width: auto !important; max-width: 100%; object-fit: contain }
[class*="st-key-preview"] img { outline: 1px solid #8884 }
[class*="st-key-card"] img { height: 150px; object-fit: contain }
[class*="st-key-card"] [data-testid="stCaptionContainer"] { opacity: 0.9 }
[class*="st-key-cells"] [data-testid="stText"] * { font-size: 0.8rem; line-height: 1.35; opacity: 0.85 }
.st-key-selection .stButton button { min-height: 2rem; padding: 0 0.7rem; border-radius: 1rem; border-color: #8E6FDB }
.st-key-slices > * { flex: 1 1 5rem; min-width: 0 }
.st-key-screenful, :has(> .st-key-screenful) { height: clamp(340px, 100vh - 175px, 85vw) !important }
:has(> .st-key-screenful) { flex: none !important }
.stElementContainer:has(.stHtml > script:last-child) { display: none }
</style>"""
_ANSWER_STYLE = (ASSETS / "answer.css").read_text(encoding="utf-8") + "".join(
    f'[class*="-leans-{lean}"] {{ --lean: {colour} }}' for lean, colour in (LABEL_COLOURS | {"none": GREY}).items()
)
_OF_ANSWERS = f"<style>{_ANSWER_STYLE}</style><script>{(ASSETS / 'charts.js').read_text(encoding='utf-8')}</script>"


class NothingToShow(Exception):
    """Ends a section that has already said why it is empty."""


def page(name: str) -> Any:
    return st.Page(ROOT / PAGES[name], title=name, default=name == "Predict")


def start_page(name: str) -> None:
    """Each page calls this itself: on a cold deep link, app.py has never run."""
    st.set_page_config(f"{name} \u00b7 dubio", str(ASSETS / "icon.png"), layout="wide")
    url.begin()
    st.html(_STYLE + _OF_ANSWERS + url.HISTORY, unsafe_allow_javascript=True)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="navigation"):
        st.subheader("dubio", width="content", anchor=False)
        for other in PAGES:
            st.page_link(page(other), label=f"**{other}**" if other == name else other)


def choose_view(views: list[str], key: str) -> str:
    """Unlike tabs, only the chosen view is computed."""
    options = {"label_visibility": "collapsed", "on_change": url.change, **in_url(key)}
    chosen = st.segmented_control("View", views, default=views[0], required=True, wrap=True, **options)
    return str(chosen or views[0])


def plain(text: str) -> str:
    """Markdown that shows `text` as it is. Anything but an ordinary word becomes code, which cannot be a link."""

    def code(word: str) -> str:
        fence = "`" * (max(map(len, re.findall("`+", word)), default=0) + 1)
        return f"{fence} {word} {fence}"

    ordinary = re.compile(r"""[("']*(&|\d[\d.,]*%?|#?[^\W_]+(['-][^\W_]+)*)[)"']*[.,:;?!]?""")
    words = re.findall(r"`[^`\n]+`[.,]?(?!\S)|\S+", text)
    quoted = re.compile(r"`[^`]+`[.,]?")
    return " ".join(word if ordinary.fullmatch(word) or quoted.fullmatch(word) else code(word) for word in words)


def section[**P](draw: Callable[P, None]) -> Callable[P, None]:
    """Make `draw` a part of the page that reruns alone, and that shows a refusal as one message."""

    @functools.wraps(draw)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> None:
        try:
            with refusing_out_of_memory():
                draw(*args, **kwargs)
        except NothingToShow:
            pass
        except DubioError as error:
            st.error(plain(str(error)))
        url.finish()

    return st.fragment(guarded)
