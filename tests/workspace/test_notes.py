"""Which notes belong to which data set."""

import hashlib
import json

import pytest

from core import DubioError, read_posts
from core.workspace.notes import Note, Notebook
from tests.support import texture

FIRST = [f"post {number} of the first" for number in range(200)]
SECOND = [f"post {number} of the firsts" for number in range(200)]  # alike enough to pass for a mended typo
MINE = Note(comment="mine")


@pytest.fixture
def notebook(tmp_path, home):
    def open_notebook(name, texts, column="text", **options):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_text("\n".join([column, *texts]))
        return Notebook.of(home, path.name, read_posts(path), **options)

    return open_notebook


def test_two_data_sets_of_one_name_have_their_own_notes(notebook):
    notebook("a/posts.csv", FIRST).put("1", "comment", "mine")
    other = notebook("b/posts.csv", [FIRST[0], *SECOND[1:]])
    assert other.load() == ({}, [])
    other.put("1", "comment", "theirs")
    assert notebook("a/posts.csv", FIRST).load() == ({"1": MINE}, [])


def test_other_posts_in_the_same_file_do_not_disturb_the_notes(notebook):
    notebook("posts.csv", FIRST).put("1", "comment", "mine")
    assert notebook("posts.csv", ["something else"]).load() == ({}, [])
    assert notebook("posts.csv", FIRST).load() == ({"1": MINE}, [])


@pytest.mark.parametrize("texts", [FIRST, FIRST[:60], FIRST + SECOND * 2, FIRST[:150] + SECOND[:50]], ids=len)
def test_notes_survive_a_move_with_rows_cut_added_or_changed(notebook, texts):
    notebook("a/posts.csv", FIRST).put("1", "comment", "mine")
    assert notebook("b/Posts.tsv", texts).load() == ({"1": MINE}, [])


def test_pictures_of_the_same_names_do_not_make_the_same_data(notebook, tmp_path):
    for folder, seed in (("a", 0), ("b", 1), ("c", 0)):
        (tmp_path / folder).mkdir()
        texture(seed).save(tmp_path / folder / "1.png")
    notebook("a/posts.csv", ["1.png"], "image").put("1", "comment", "mine")
    assert notebook("b/posts.csv", ["1.png"], "image").load() == ({}, [])
    assert notebook("c/posts.csv", ["1.png"], "image").load() == ({"1": MINE}, [])


def test_a_version_1_file_is_sorted_out_among_its_data_sets_and_loses_nothing(notebook, home):
    def entry(key, text, comment):
        note = {"bookmarked": False, "comment": comment, "corrections": {}}
        return {"key": key, "post": {"text": text, "image": "", "picture": ""}, "note": note}

    entries = [entry("1", FIRST[0], "mine"), entry("2", SECOND[1], "theirs"), entry("3", "gone", "nobody's")]
    (old := home / "notes" / f"{hashlib.sha256(b'posts').hexdigest()[:20]}.json").parent.mkdir()
    old.write_text(saved := json.dumps({"format": "dubio-notes", "format_version": 1, "notes": entries}))
    both = [notebook("a/posts.csv", FIRST).dataset, notebook("b/posts.csv", SECOND).dataset]

    def shown(name, texts):
        notes, waiting = notebook(name, texts, namesakes=lambda: both).load()
        return [note.comment for note in notes.values()], [row["note"] for row in waiting]

    assert shown("a/posts.csv", FIRST) == (["mine"], ["nobody's"]) and old.read_text() == saved
    first = notebook("a/posts.csv", FIRST, namesakes=lambda: both)
    first.put("5", "comment", "new")
    assert shown("a/posts.csv", FIRST) == (["mine", "new"], ["nobody's"])
    first.put("1", "comment", "")
    assert shown("a/posts.csv", FIRST) == (["new"], ["nobody's"])
    assert shown("b/posts.csv", SECOND) == (["theirs"], ["nobody's"])


@pytest.mark.parametrize("damage", [lambda text: text[:50], lambda text: text.replace('"post"', '"x"')])
def test_a_damaged_notebook_is_named_and_left_alone(notebook, damage):
    (own := notebook("posts.csv", FIRST)).put("1", "comment", "mine")
    own.path.write_text(damaged := damage(own.path.read_text()))
    with pytest.raises(DubioError, match=f"{own.path.name} is damaged"):
        notebook("posts.csv", FIRST).put("2", "comment", "more")
    assert own.path.read_text() == damaged
