import html
import json

import pandas as pd
import pytest

from core import read_posts
from core.data.fingerprints import among, fingerprints
from core.data.mending import mended
from core.data.posts import Post
from core.workspace.notes import Note, Notebook, corrected
from tests.data.made_up import column, said
from tests.support import MVSA, needs_mvsa, write_csv

TYPED = ["Monday again 😭😡", "It’s a café, isn't it 😍", '❤️ "so" good\nreally', "Grüße aus Köln 👍"]


def r_escaped(text):
    return "".join(c if c.isascii() else f"<U+{ord(c):0{8 if ord(c) > 0xFFFF else 4}X}>" for c in text)


def r_bytes(text):
    return "".join(chr(b) if b < 128 else f"<{b:x}>" if b > 0xBF else f"<U+00{b:X}>" for b in text.encode())


GARBLINGS = {
    "latin-1": lambda text: text.encode().decode("latin-1"),
    "windows-1252": lambda text: "".join(bytes([b]).decode("cp1252", "ignore") or chr(b) for b in text.encode()),
    "mac": lambda text: text.encode().decode("mac_roman"),
    "twice": lambda text: text.encode().decode("latin-1").encode().decode("latin-1"),
    "bytes": lambda text: str(text.encode()),
    "bare bytes": lambda text: text.encode().decode("ascii", "backslashreplace"),
    "escapes": lambda text: text.encode("ascii", "backslashreplace").decode(),
    "R": r_escaped,
    "R bytes": r_bytes,
    "HTML": lambda text: f'<p><span class="a">{html.escape(text)}</span></p>'.replace("\n", "<br>"),
}
CLEAN = [
    "I <3 you, and 1 < 2 > 0",
    "use the <b> tag there <sarcasm>great</sarcasm>",
    "<script>alert(1)</script> <img src=x>",
    "Tom &amp; Jerry &lt;3",
    "b'day with the boys'",
    r"C:\users\xavier\xampp and \u00e9 or \xf0",
    "NÃO É VERDADE… naïve café “ﬁne” ½ ＡＢＣ",
    r"¯\_(ツ)_/¯ (╯°□°）╯︵ ┻━┻",
    "Всё хорошо — «её» ёлка, Ελλάδα, 你好 😀",
    "<face> <be> <ad>  spaces \r\n kept ",
]


@pytest.mark.parametrize("way", GARBLINGS)
def test_garbled_texts_come_back_as_typed(way):
    assert mended(pd.Series(map(GARBLINGS[way], TYPED))).tolist() == TYPED


def test_other_forms_of_one_emoji():
    forms = [
        "<ed><a0><bd><ed><b8><ad>",
        r"\ud83d\ude2d",
        "<U+D83D><U+DE2D>",
        '<p><img alt="😭"></p>',
        r"b'\xf0\x9f\x98\xad\xf0'",
    ]
    assert set(mended(pd.Series(forms))) == {"😭"}


def test_clean_texts_stay_as_they_are(tmp_path):
    dataset = read_posts(write_csv(tmp_path / "a.csv", [{"id": "a", "text": text} for text in CLEAN + TYPED]))
    assert column(dataset, "text") == CLEAN + TYPED and "mended" not in said(dataset)


@needs_mvsa
def test_mvsa_needs_no_mending():
    assert set(read_posts(MVSA / "MVSA_Single").frame["typed_text"]) == {""}


def test_a_file_that_is_partly_utf8(read):
    dataset = read("text,image\ncafé 😍,é.jpg\n".encode() + "naïve’s,\n".encode("cp1252"), among={"é.jpg": ""})
    assert (column(dataset, "text"), column(dataset, "image")) == (["café 😍", "naïve’s"], ["é.jpg", ""])


@pytest.fixture
def garbled(tmp_path):
    return write_csv(tmp_path / "a.csv", [{"text": r_escaped(TYPED[0])}, {"text": "clean"}])


@pytest.mark.parametrize(("ending", "name"), [(".csv", "text"), (".jsonl", "input_text")])
def test_exports_keep_the_cell(garbled, model, dubio, tmp_path, ending, name):
    out = tmp_path / f"out{ending}"
    assert "1 text(s)" in dubio("predict", garbled, "--model", model, "--out", out).err
    saved = pd.read_csv(out) if ending == ".csv" else pd.read_json(out, lines=True)
    assert saved[name].tolist() == corrected(read_posts(garbled), {})["text"].tolist() == [r_escaped(TYPED[0]), "clean"]


@pytest.mark.parametrize("known", [TYPED[0], r_escaped(TYPED[0])])
def test_a_model_has_seen_a_post_in_either_form(garbled, known):
    assert among(read_posts(garbled).posts(), fingerprints([Post("1", known)])).tolist() == [True, False]


@pytest.mark.parametrize(
    ("noted", "record", "stays"),
    [
        (r_escaped(TYPED[0]), {"text": r_escaped(TYPED[0])}, True),
        ("We went to the little…", {"text": "We went to the little…", "full_text": "We went to the little " * 9}, True),
        ("Bring a pen.", {"title": "The meeting is in room four", "body": "Bring a pen."}, True),
        ("RT @someone: So good", {"text": "RT @someone: So good", "retweeted_status": {"text": "So good"}}, True),
        ("a pen.", {"text": "Bring a pen."}, False),
    ],
)
def test_a_note_on_a_text_as_it_was_once_read_stays_with_its_post(read, tmp_path, noted, record, stays):
    entry = {
        "key": "1",
        "post": {"text": noted, "image": "", "picture": ""},
        "note": {"comment": "x", "bookmarked": False, "corrections": {}},
    }
    (path := tmp_path / "notes.json").write_text(
        json.dumps({"format": "dubio-notes", "format_version": 1, "notes": [entry]})
    )
    assert Notebook(path, read([record], "a.json")).load()[0] == ({"1": Note(comment="x")} if stays else {})
