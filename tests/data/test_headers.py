import shlex

import pytest

from core import DubioError
from tests.data.made_up import MOODS, TEXTS, column, pictures, said, shown, workbook

QUOTED = [f'"{text}"' for text in TEXTS]


def lines(*columns, separator=","):
    return "".join(separator.join(cells) + "\n" for cells in zip(*columns, strict=True))


@pytest.mark.parametrize(
    "texts",
    [
        TEXTS,
        ["Awful", "photo", "great"],
        ['"Best soup" says my aunt, and she is right', '"All of it quoted"', 'a 5" nail'],
        ["Well, that went badly", "Yes, I loved it", "No, never again"],
        ["Nice shot, photo", "It cost 1,000 pounds", "Who knew; not me | really"],
        ["Good morning", "Good night", "message", "Good day"],
        ["One post, alone"],
        ["photo", "What a day"],
        ["What a day", "text", "Never again"],
    ],
)
def test_a_text_file_has_one_post_a_line(read, texts):
    assert column(read("\r\n".join(texts) + "\r\n\r\n", "a.txt"), "text") == texts


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("one.csv", lines(QUOTED)),
        ("unquoted.csv", lines(TEXTS)),
        ("titled.csv", "# Exported in May\n" + lines("123", QUOTED)),
        ("labels.csv", lines(QUOTED, MOODS)),
        ("labels.txt", lines(TEXTS, "102", separator="\t")),
        ("semicolon.txt", lines(TEXTS, MOODS, separator=";")),
        ("140.csv", lines("402", "789", ["Mon Apr 06 22:19:45 PDT 2009"] * 3, ["NO_QUERY"] * 3, "abc", QUOTED)),
        ("types.csv", lines("123", ["photo", "text", "post"], QUOTED)),
        ("book.xlsx", workbook(list(zip(TEXTS, MOODS, strict=True)))),
        ("values.json", list(zip(TEXTS, MOODS, strict=True))),
    ],
    ids=lambda value: str(value)[:14],
)
def test_without_a_header_the_first_row_is_a_post(read, name, content):
    dataset = read(content, name)
    assert column(dataset, "text") == TEXTS and "no header" in said(dataset)


def test_columns_are_named_by_position(read):
    mapping = {"4": "pos", "0": "neg", "2": "neu"}
    dataset = read(lines("402", "789", QUOTED), columns={"label": 1, "id": "2", "text": "3"}, labels=mapping)
    assert [column(dataset, name) for name in ("id", "text", "label")] == [list("789"), TEXTS, MOODS]
    assert column(read("id,a,a\n1,x,y\n", columns={"text": "3"}), "text") == ["y"]
    assert column(read("bob,hi\nann,bye\n", columns={"text": "2"}), "text") == ["hi", "bye"]


@pytest.mark.parametrize("first", ["Awful", "Beitrag"])
def test_a_first_row_that_may_be_either_is_asked_about_and_both_answers_work(read, first):
    content = lines([first, *QUOTED])
    with pytest.raises(DubioError, match=f"--header-row 0.*--column text={first}"):
        read(content)
    assert column(read(content, header_row=0), "text") == [first, *TEXTS]
    assert column(read(content, columns={"text": first}), "text") == TEXTS


def test_a_post_that_was_named_as_a_column_is_not_lost_in_silence(read):
    assert "--header-row 0" in said(read(lines(TEXTS), "a.txt", columns={"text": TEXTS[0]}))


@pytest.mark.parametrize("word", ["photo", "text", "tweet", "post"])
@pytest.mark.parametrize("row", range(3))
def test_a_post_whose_type_is_a_known_word_is_not_the_header(read, word, row):
    types = [word if number == row else "link" for number in range(3)]
    assert column(read("Beitrag,Art\n" + lines(QUOTED, types)), "text") == TEXTS


def test_the_header_row_can_be_given(read):
    content = "text,image\nis the title,\n\nA,B\nhello,1.jpg\n"
    assert column(read(content, header_row=4, columns={"text": "A", "image": "none"}), "text") == ["hello"]
    with pytest.raises(DubioError, match=r"Row 3 .* is empty"):
        read(content, header_row=3)


@pytest.mark.parametrize("header", ["index\t#1 ImageID\t#2 String", "label\timage\ttext", "n\timage\ttext"])
def test_a_header_that_is_one_cell_short(read, header):
    names = ["a.jpg", "b.jpg", "c.jpg"]
    dataset = read(f"{header}\n" + lines("123", MOODS, names, TEXTS, separator="\t"), "a.tsv", pictures(*names))
    assert (column(dataset, "text"), shown(dataset), column(dataset, "label")) == (TEXTS, names, MOODS)
    assert "one cell short" in said(dataset)


def test_a_comma_in_every_text_is_not_a_short_header(read):
    with pytest.raises(DubioError, match=r"Row 2 .* quotes"):
        read("id,text\n1,yes, really\n2,no, never\n")


def test_the_advice_for_numbers_without_a_header_works_as_typed(tmp_path, dubio):
    (path := tmp_path / "a.csv").write_text(lines(["1", "-1", "0"], QUOTED))
    advice = next(line for line in dubio("polarity", path).err.splitlines() if "No labels are used" in line)
    options = shlex.split(advice.partition(" as in ")[2].removesuffix("."))
    assert options == ["--column", "label=1", "--labels", "-1=negative,0=neutral,1=positive"]
    assert dubio("polarity", path, *options, "--json").json["labels"] == dict.fromkeys(MOODS, 1)


@pytest.mark.parametrize("top", ["text,0,1\n", "By,me,x\nOn,Monday,y\ntext,id,other\n"])
def test_a_known_header_among_numbers_or_under_wide_titles(read, top):
    assert column(read(f"{top}so good,5,6\nvery sad,7,8\n"), "text") == ["so good", "very sad"]
