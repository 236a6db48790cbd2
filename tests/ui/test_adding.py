import pytest
from streamlit.testing.v1 import AppTest

from core.workspace.sources import Sources
from tests.data.made_up import MOODS, TEXTS, column, workbook, zipped
from tests.support import as_bytes, texture


def form():
    from core.ui.adding import data_form

    data_form("form", "Add")


class Form:
    def __init__(self, home):
        self.app, self.sources = AppTest.from_function(form, default_timeout=60).run(), Sources(home)

    def upload(self, name, content, box=0):
        self.run(self.app.file_uploader[box].set_value((name, content, "application/octet-stream")))

    def choose(self, label, value):
        widgets = [*self.app.selectbox, *self.app.number_input, *self.app.text_input]
        self.run(next(widget for widget in widgets if widget.label == label).set_value(value))

    def run(self, step):
        assert not step.run().exception

    @property
    def texts(self):
        return [text.value for text in self.app.text]

    def add(self):
        """The name and the posts of what was added."""
        self.run(self.app.button[0].click())
        known, chosen = self.sources.load()
        return chosen, known[chosen].read()


@pytest.fixture
def adding(home):
    return Form(home)


def test_the_preview_shows_posts_as_they_will_be_read(adding):
    adding.upload("a.csv", b"text,image,label\n<p>Loved it</p>,a.png,pos\nlost,b.png,neg\n")
    assert "No picture was found" in adding.app.warning[0].value and "--" not in adding.app.warning[0].value
    adding.upload("p.zip", zipped({"a.png": as_bytes(texture(0))}), box=1)
    captions = " ".join(caption.value for caption in adding.app.caption)
    assert adding.texts == ["Loved it", "lost"] and len(adding.app.image) == 1
    assert "text from `text`" in captions and "positive" in captions and "is not in the zip" in captions


def test_the_sheet_the_header_row_and_a_role_can_be_corrected(adding):
    posts = [["Our", "study"], ["Beitrag", "Antwort"], *zip(TEXTS, reversed(TEXTS), strict=True)]
    adding.upload("a.xlsx", workbook([["Author", "me"], ["Made", "in May"]], posts))
    assert adding.app.button[0].disabled
    adding.choose("Sheet", "Sheet2")
    adding.choose("Header row", 2)
    assert adding.app.button[0].disabled and adding.app.dataframe[0].value["Beitrag"].tolist() == TEXTS
    adding.choose("Text", "Antwort")
    assert adding.texts == column(adding.add()[1], "text") == TEXTS[::-1]


def test_columns_without_a_header_and_their_numbered_labels(adding):
    adding.upload("a.tsv", "".join(f"{code}\t{text}\n" for code, text in zip("402", TEXTS, strict=True)).encode())
    adding.choose("Label", "1")
    for code, label in zip("402", MOODS, strict=True):
        assert adding.app.button[0].disabled and adding.texts == TEXTS
        adding.choose(f"What is {code}?", label)
    assert column(adding.add()[1], "label") == MOODS


def test_two_tables_of_one_zip_are_two_data_sets_and_the_form_starts_afresh(adding, home):
    archive = zipped({"train.csv": "text\na\n", "test.csv": "text\nb\n"})
    for name, text in (("train.csv", "a"), ("test.csv", "b")):
        adding.upload("archive.zip", archive)
        adding.choose("Table", name)
        added, dataset = adding.add()
        assert (added, column(dataset, "text")) == (name, [text])
        assert not adding.app.file_uploader[0].value and not adding.texts
    adding.sources.forget("train.csv")
    assert len(adding.sources.load()[0]["test.csv"].read()) == 1
    adding.sources.forget("test.csv")
    assert not list((home / "uploads").iterdir())


def test_a_label_file_gets_a_name_and_can_be_renamed(adding):
    for typed, name in ((None, "MVSA labels"), ("Mine", "Mine"), (None, "Mine")):
        adding.upload("labelResultAll.txt", b"ID\ttext,image\n1\tpositive,neutral\n")
        if typed:
            adding.choose("Name", typed)
        assert adding.add()[0] == name and list(adding.sources.load()[0]) == [name]


def test_a_zip_of_pictures_alone(adding):
    adding.upload("photos.zip", zipped({"positive/a.png": as_bytes(texture(0))}), box=1)
    assert column(adding.add()[1], "label") == ["positive"]
