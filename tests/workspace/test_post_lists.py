"""The user's own deck and their history, and when a new sentence loses an example's picture."""

from unittest.mock import Mock

import pytest

from core import DubioError, Post, read_posts
from core.workspace.drafts import is_new_sentence
from core.workspace.post_lists import History, OwnDeck, content_id
from tests.support import as_bytes, texture

POSTS = [
    Post(text='=1+1, "she said"\nand left', image=as_bytes(texture(0))),
    Post(text="\u0645\u0631\u062d\u0628\u0627 \U0001f60d"),
    Post(image=as_bytes(texture(1), "JPEG")),
    Post(text="@sam -5 degrees again", image=as_bytes(texture(0))),
]


def ids(posts):
    return [content_id(post) for post in posts]


def kept(saved):
    return ids(map(saved.post, saved.entries()))


def pictures(saved):
    return len(list(saved.path.parent.glob("pictures/*")))


def test_a_deck_keeps_its_order_and_is_an_ordinary_table(home, tmp_path):
    deck = OwnDeck(home)
    deck.add([*POSTS, POSTS[0]])
    for number, steps in ((3, -2), (0, -1), (2, 1)):
        deck.move(content_id(POSTS[number]), steps)
    expected = ids(POSTS[number] for number in (0, 3, 1, 2))
    (tmp_path / "deck.zip").write_bytes(deck.as_zip())
    assert kept(OwnDeck(home)) == expected
    assert ids(read_posts(tmp_path / "deck.zip").posts()) == ids(read_posts(deck.path).posts()) == expected


def test_a_picture_goes_with_the_last_post_that_has_it(home):
    (deck := OwnDeck(home)).add(POSTS)
    deck.remove(content_id(POSTS[0]))
    assert pictures(deck) == 2
    deck.remove(content_id(POSTS[3]))
    assert pictures(deck) == 1 and kept(deck) == ids(POSTS[1:3])


@pytest.mark.parametrize(
    ("more", "cause"), [(POSTS[1:], "holds 3 posts"), ([POSTS[1], Post(image=b"text")], "not a picture")]
)
def test_a_refused_addition_changes_nothing(home, monkeypatch, more, cause):
    monkeypatch.setattr(OwnDeck, "most_posts", 3)
    (deck := OwnDeck(home)).add(POSTS[:1])
    with pytest.raises(DubioError, match=cause):
        deck.add(more)
    assert kept(deck) == ids(POSTS[:1]) and pictures(deck) == 1


def test_a_removal_that_cannot_be_saved_keeps_the_picture(home, monkeypatch):
    (deck := OwnDeck(home)).add(POSTS)
    monkeypatch.setattr("core.workspace.records.write_file", Mock(side_effect=OSError(28, "No space left")))
    with pytest.raises(DubioError, match="No space left"):
        deck.remove(content_id(POSTS[2]))
    assert kept(deck) == ids(POSTS)


def test_the_history_has_the_latest_first_and_is_bounded(home, monkeypatch):
    monkeypatch.setattr(History, "most_posts", 3)
    history = History(home)
    for number in (2, 0, 1, 0, 3):
        history.add(POSTS[number], f"answer {number}")
    assert [entry.answer for entry in history.entries()] == ["answer 3", "answer 0", "answer 1"]
    assert pictures(history) == 1
    history.path.write_text("{")
    history.clear()
    assert not history.entries() and not pictures(history)


def test_a_damaged_deck_is_refused_and_left_as_it_is(home):
    (deck := OwnDeck(home)).add(POSTS)
    deck.path.write_text(damaged := deck.path.read_text().replace('"text"', '"txet"'))
    with pytest.raises(DubioError, match="damaged"):
        deck.add(POSTS[:1])
    assert deck.path.read_text() == damaged and pictures(deck) == 2


@pytest.mark.parametrize(
    ("typed", "is_new"),
    [
        ("Worst birthday ever, thank you all so much!", False),
        ("Worst birthday ever", False),
        ("Best birthday ever, thank you all so much! Shame that the cake was stale and that it rained all day.", False),
        ("", False),
        ("The train is late again and I have had so much coffee", True),
        ("thanks", True),
        ("\u4eca\u65e5\u306f\u6700\u60aa\u3060", True),
    ],
)
def test_an_edit_is_told_from_a_new_sentence(typed, is_new):
    assert is_new_sentence(typed, "Best birthday ever, thank you all so much!") == is_new
    assert is_new_sentence(typed, "") == bool(typed)
