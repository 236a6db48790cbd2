"""`dubio predict --slide`."""

import pytest
from PIL import Image

from core.storage.outputs import claimed


def test_a_slide_is_saved_beside_the_usual_answer(dubio, model, table, tmp_path):
    post = ("predict", "--text", "lovely 开心", "--image", table.parent / "3.png", "--model", model, "--json")
    result = dubio(*post, "--slide", tmp_path / "talk" / "one.PNG", "--out", tmp_path / "talk" / "one.csv")
    assert result.status == 0
    assert result.lines == dubio(*post).lines
    assert {path.name for path in (tmp_path / "talk").iterdir()} == {"one.PNG", "one.csv"}
    with Image.open(tmp_path / "talk" / "one.PNG") as slide:
        assert (slide.format, slide.size) == ("PNG", (1920, 1080))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--text", "a", "--slide", "new.jpg"], "must end in .png"),
        (["posts.csv", "--slide", "new.png"], "one post"),
        (["--slide", "new.png"], "no text and no picture"),
        (["--image", "3.png", "--slide", "./3.png"], "is an input file"),
        (["--text", "a", "--slide", "folder.png"], "is a folder"),
        (["--text", "a", "--slide", "3.png/new.png"], "Cannot write"),
        (["--text", "a", "--slide", "held.png"], "Another dubio command"),
    ],
)
def test_a_slide_that_cannot_be_saved_is_refused_before_the_work(dubio, table, monkeypatch, arguments, cause):
    monkeypatch.chdir(table.parent)
    monkeypatch.setattr("core.inference.predictor.Predictor.load", lambda *_: pytest.fail("The work began."))
    (table.parent / "folder.png").mkdir()
    before = {path: path.stat().st_mtime_ns for path in table.parent.iterdir()}
    with claimed(table.parent / "held.png"):
        result = dubio("predict", *arguments)
    assert result.status == 2
    assert cause in result.err
    assert {path: path.stat().st_mtime_ns for path in table.parent.iterdir()} == before
