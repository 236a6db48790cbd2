"""The composer, the deck and the history on the Predict page."""

import pandas as pd
import pytest

from core import Post
from core.ui import mattered
from core.workspace import shipped
from core.workspace.launch import Launch
from core.workspace.post_lists import History, OwnDeck, picture_id
from tests.support import as_bytes, texture
from tests.ui.test_pages import add, assert_shows, checked, fresh_app, labelled, own_model, press, prose, visit  # noqa: F401

pytestmark = pytest.mark.usefixtures("own_model")

BIRTHDAY = shipped.examples().frame.at["Birthday", "text"]


def write(app, text):
    return checked(app.text_area[0].set_value(text))


def on_screen(app):
    """The text, the example that is lit, and how many triangles there are."""
    return app.text_area[0].value, app.pills[0].value, len(app.get("plotly_chart"))


def in_menu(app, menu, key=None):
    """A test's popover closes with each run, unless it is opened again."""
    app.session_state[menu] = True
    return checked(app.button(key=key).click() if key else app)


def test_an_edit_keeps_the_picture_and_a_new_sentence_does_not():
    app = visit("Predict", example="Birthday")
    assert on_screen(app) == (BIRTHDAY, "Birthday", 2)
    assert on_screen(write(app, "Worst birthday ever")) == ("Worst birthday ever", None, 2)
    assert "with the picture of the example Birthday" in prose(app)
    assert on_screen(write(app, "The train is late")) == ("The train is late", None, 1)
    assert "is left out" in prose(app)
    assert on_screen(write(press(app, "Put the picture back"), "Quite another")) == ("Quite another", None, 2)
    assert on_screen(checked(app.pills[0].set_value("Birthday"))) == (BIRTHDAY, "Birthday", 2)
    assert on_screen(press(app, "Remove picture")) == (BIRTHDAY, None, 1)


def test_a_text_that_the_browser_sends_back_late_is_not_taken_for_typing():
    app = press(visit("Predict", example="Birthday"), "\u2192")
    shown = on_screen(app)
    app.number_input(key="edition of text").set_value(0)
    assert on_screen(write(app, BIRTHDAY)) == shown
    assert on_screen(write(app, BIRTHDAY))[0] == BIRTHDAY


def test_what_mattered_follows_the_verdict(monkeypatch):
    monkeypatch.setattr(mattered, "PATIENCE", 60)
    assert_shows(visit("Predict", text="lovely happy great"), ["### Positive", "Words that made the text positive"])


def test_a_deck_is_made_reordered_and_played(home):
    app = press(visit("Predict", example="Birthday"), "Add to deck")
    app = press(press(write(app, "lovely happy great"), "Add to deck"), "In my deck")
    first, second = OwnDeck(home).entries()
    assert "2 of 2" in prose(app) and (first.text, second.image) == (BIRTHDAY, "")
    app = in_menu(in_menu(app, "deck menu"), "deck menu", f"up {second.id}")
    assert "1 of 2" in prose(app) and on_screen(press(app, "\u2192")) == (BIRTHDAY, "Birthday", 2)
    app = in_menu(in_menu(app, "deck menu"), "deck menu", f"remove {first.id}")
    assert OwnDeck(home).entries() == [second] and on_screen(app) == (BIRTHDAY, "Birthday", 2)
    assert on_screen(press(visit("Predict"), "\u2192")) == ("lovely happy great", None, 1)


def test_a_post_leaves_the_deck_only_by_way_of_the_history(home):
    (deck := OwnDeck(home)).add([Post(text="lovely", image=as_bytes(texture(5)))])
    (history := History(home)).add(Post(text="awful"))
    history.path.write_text("{")
    [entry] = deck.entries()
    app = in_menu(in_menu(visit("Predict"), "deck menu"), "deck menu", f"remove {entry.id}")
    assert deck.entries() == [entry] and "stays in the deck" in app.toast[0].value
    history.clear()
    (deck.path.parent / entry.image).unlink()
    in_menu(in_menu(app, "deck menu"), "deck menu", f"remove {entry.id}")
    assert not deck.entries() and [kept.text for kept in history.entries()] == ["lovely"]


def test_a_slide_whose_picture_is_gone_does_not_hold_the_deck(home):
    (deck := OwnDeck(home)).add([Post(text="lovely", image=as_bytes(texture(5)))])
    (deck.path.parent / deck.entries()[0].image).unlink()
    app = checked(labelled(visit("Predict", deck="My deck").selectbox, "Deck").set_value("Example posts"))
    assert labelled(app.selectbox, "Deck").value == "Example posts" and on_screen(app)[2] == 2


def test_any_data_is_a_deck_and_can_be_copied(table, home):
    rows = pd.read_csv(table).head(3)
    rows.to_csv(table, index=False)
    name = add(home, table)
    app = press(checked(labelled(visit("Predict").selectbox, "Deck").set_value(name)), "\u2192")
    assert on_screen(app) == (rows["text"][1], None, 2) and "2 of 3" in prose(app)
    assert rows["text"][1] not in [entry.text for entry in History(home).entries()]
    copy = labelled(in_menu(app, "deck menu").button, "Copy to my deck")
    app.session_state["deck menu"] = True
    checked(copy.click())
    assert [entry.text for entry in OwnDeck(home).entries()] == rows["text"].tolist()
    opening = labelled(in_menu(app, "deck menu").button, "Open a table as a deck")
    app.session_state["deck menu"] = True
    assert labelled(checked(opening.click()).text_input, "Or a path on this computer")


def test_the_history_brings_back_a_post_with_its_picture_in_a_new_session(home):
    app = checked(visit("Predict", text="awful sad").file_uploader[0].set_value(("a.png", as_bytes(texture(3)), "x/y")))
    with_picture, without = History(home).entries()
    assert without.answer.startswith("Negative") and with_picture.image
    app = in_menu(in_menu(visit("Predict"), "history menu"), "history menu", f"show history {with_picture.id}")
    assert on_screen(app) == ("awful sad", None, 2)


def test_a_visitor_has_lists_of_their_own(model, home, monkeypatch):
    OwnDeck(home).add([secret := Post(text="the presenter's secret", image=as_bytes(texture(4)))])
    History(home).add(secret)
    before = OwnDeck(home).entries(), History(home).entries()
    monkeypatch.setenv("DUBIO_LAUNCH", Launch(str(model), shared=True).environment()["DUBIO_LAUNCH"])
    first = press(visit("Predict", text="a visitor's secret"), "Add to deck")
    assert "1 of 1" in prose(first) and not labelled(first.toggle, "Show what mattered").value
    second = visit("Predict", deck="My deck", slide=before[0][0].id, picture=picture_id(secret.image))
    assert on_screen(second) == ("", None, 0) and "0 posts" in prose(second) and "not here" in prose(second)
    assert not in_menu(second, "history menu").text
    assert (OwnDeck(home).entries(), History(home).entries()) == before


def test_lists_that_cannot_be_read_leave_the_verdict(home):
    for saved in (OwnDeck(home), History(home)):
        saved.path.parent.mkdir()
        saved.path.write_text("{")
    app = press(visit("Predict"), "Add to deck")
    assert on_screen(app)[2] == 2 and "damaged" in app.toast[0].value
    assert "damaged" in prose(in_menu(app, "history menu"))
    assert "which is not here" in prose(visit("Predict", deck="gone.csv"))
