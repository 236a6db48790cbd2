"""The words and regions that mattered come after the page, and never outlast their post."""

import threading

import numpy as np
import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from core.analysis.occlusion import HIDING_WORDS, WordAttribution
from core.progress import Stopped
from core.ui import mattered


def page():
    import streamlit as st

    from core.data.posts import Post
    from core.ui.mattered import drop_work_on_other_posts, show_what_mattered

    post = Post(text=st.text_input("Text", "slow"))
    drop_work_on_other_posts("dubio", post)
    if post.text != "no verdict yet":
        show_what_mattered(None, "dubio", post)


@pytest.fixture
def slow_work(monkeypatch):
    """The text "slow" takes until it is `released`, and says when it has `begun` and when it is `dropped`."""
    st.cache_resource.clear()
    begun, dropped, released = (threading.Event() for _ in range(3))

    def word_support(_, text, progress):
        begun.set()
        try:
            while text == "slow" and not released.wait(0.01):
                progress(HIDING_WORDS, 1, 2)
        except Stopped:
            dropped.set()
            raise
        return None if text == "qwerty" else WordAttribution("positive", np.array([0.3]), [text])

    monkeypatch.setattr(mattered, "word_support", word_support)
    yield begun, dropped, released
    released.set()


def test_work_is_dropped_with_its_post_and_starts_again_when_the_post_is_back(slow_work, monkeypatch):
    begun, dropped, released = slow_work
    app = AppTest.from_function(page, default_timeout=60).run()
    assert app.get("progress") and begun.wait(60)
    app.text_input[0].set_value("no verdict yet").run()
    assert dropped.wait(60)

    released.set()
    monkeypatch.setattr(mattered, "PATIENCE", 60)
    assert "Words that made the text positive" in app.text_input[0].set_value("slow").run().markdown[0].value
    assert "favours no label" in app.text_input[0].set_value("qwerty").run().caption[0].value


def test_work_goes_on_for_another_tab_with_the_same_post(slow_work, monkeypatch):
    _, dropped, released = slow_work
    first, second = (AppTest.from_function(page, default_timeout=60).run() for _ in range(2))
    first.text_input[0].set_value("no verdict yet").run()
    assert not dropped.wait(0.1)
    released.set()
    monkeypatch.setattr(mattered, "PATIENCE", 60)
    assert "30 points" in second.run().caption[0].value


@pytest.mark.parametrize(
    ("pieces", "rest", "said"),
    [
        (["fine "] * 40, "", "No one word decides it."),
        (["fine day "] * 40, "", "No one group of words decides it."),
        (["a fine day "] * 40, "lovely", "among the first 120 decides it. The later words count"),
    ],
)
def test_the_caption_claims_only_what_was_tried(monkeypatch, pieces, rest, said):
    st.cache_resource.clear()
    monkeypatch.setattr(mattered, "PATIENCE", 60)
    monkeypatch.setattr(mattered, "word_support", lambda *_: WordAttribution("positive", np.zeros(40), pieces, rest))
    assert said in AppTest.from_function(page, default_timeout=60).run().caption[0].value
