import csv
import gzip
import io
import json

import pandas as pd
import pytest

from core.errors import DubioError
from tests.data.made_up import workbook

HEADER = ["id", "text", "label"]
ROWS = [
    ["007", 'Café, "très" bon; déjà vu’s €5', "positive"],
    ["1234567890123456789", "NA", "neutral"],
    ["null", "two\nlines\tand a tab", "negative"],
    ["1e5", "1e5", "neutral"],
    ["5", "null", "positive"],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def delimited(rows=(HEADER, *ROWS), separator=",", end="\n"):
    csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=end).writerows(rows)
    return text.getvalue()


def cells(dataset):
    return dataset.frame[HEADER].to_numpy().tolist()


SAME = {
    "clean.csv": delimited(),
    "semicolon.csv": delimited(separator=";"),
    "tab.csv": delimited(separator="\t"),
    "tab.tsv": delimited(separator="\t"),
    "sep.CSV": "sep=;\n" + delimited(separator=";"),
    "bom.csv": delimited().encode("utf-8-sig"),
    "utf16.txt": delimited(separator="\t").encode("utf-16"),
    "utf16be.csv": ("\ufeff" + delimited()).encode("utf-16-be"),
    "windows.csv": delimited(end="\r\n").encode("cp1252"),
    "gaps.csv": delimited([[], HEADER, ["", "", ""], *ROWS[:2], [" "], *ROWS[2:], [], []]),
    "title.csv": delimited([["Posts, as exported; May"], [], HEADER, *ROWS]),
    "joined.csv": delimited([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "case.csv": delimited([[" ID", "Text ", " LABEL "], *([*row[:2], f" {row[2].upper()} "] for row in ROWS)]),
    "names.csv": delimited([["Tweet ID", "tweet", "Sentiment"], *([*row[:2], row[2][:3]] for row in ROWS)]),
    "extra.csv": delimited([["", *HEADER, "caption", ""], *([i, *row, "x", ""] for i, row in enumerate(ROWS))]),
    "book.xlsx": workbook([["Read me"]], [["My posts"], [], HEADER, *ROWS[:4], [5, *ROWS[4][1:]]]),
    "list.json": json.dumps(RECORDS),
    "numbers.json": json.dumps(RECORDS).replace('"1234567890123456789"', "1234567890123456789").replace('"1e5"', "1e5"),
    "wrapped.json": json.dumps({"count": 5, "data": RECORDS}, ensure_ascii=False).encode("utf-16"),
    "columns.json": pd.DataFrame(RECORDS).to_json(),
    "lines.jsonl": "\r\n\r\n".join(json.dumps(record, ensure_ascii=False) for record in RECORDS).encode("utf-8-sig"),
    "lists.json": json.dumps(pd.DataFrame(RECORDS).to_dict("list")),
    **{f"{orient}.json": pd.DataFrame(RECORDS).to_json(orient=orient) for orient in ("split", "index", "table")},
    "keyed.json": pd.DataFrame(RECORDS).set_index("id").to_json(orient="index"),
    "arrays.json": json.dumps([HEADER, *ROWS]),
    "packed.csv.gz": gzip.compress(delimited().encode()),
    "packed.json.GZ": gzip.compress(json.dumps(RECORDS).encode()),
    "table.parquet": pd.DataFrame(RECORDS).to_parquet(),
}


@pytest.mark.parametrize("name", SAME)
def test_the_same_posts_however_they_were_saved(read, name):
    assert cells(read(SAME[name], name)) == ROWS


def test_passed_over_rows_are_reported(read):
    assert "header is row 3" in read(SAME["title.csv"]).notes[0]
    assert "repeats the header" in read(SAME["joined.csv"]).notes[0]


def test_emoji_and_right_to_left_text_survive(read):
    texts = ["😍🔥", "مرحبا بالعالم", "שלום", "Tom &amp; Jerry", "a\u2028b"]
    assert read("text\n" + "\n".join(texts)).frame["text"].tolist() == texts


def test_one_column_needs_no_quotes_and_neither_does_a_tsv(read):
    assert read('text\nyes, and; no\n"Hi" she said\n').frame["text"].tolist() == ["yes, and; no", '"Hi" she said']
    assert read('id\ttext\n1\t"open\n2\tnext\n', "a.tsv").frame["text"].tolist() == ['"open', "next"]


def test_a_quote_at_the_start_of_one_tsv_row_and_the_end_of_another_swallows_nothing(read):
    with pytest.raises(DubioError, match=r"Row 2 .* quote mark"):
        read('id\ttext\n1\t"open\n2\tmiddle\n3\tclosed"\n', "a.tsv")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "text,label\n", "no rows"),
        ("a.csv", "text,label\nhi,happy\n", "Unknown label 'happy' in row 2"),
        ("a.csv", "text,label\nhi,0\nho,2\n", r"numbers \(0, 2\).*--labels"),
        ("a.csv", "id,text\n1,fine\n2,yes, really\n", "Row 3 .* 3 cells"),
        ("a.csv", 'id,text\n1,"open\n2,next\n', "Row 2 .* quote mark"),
        ("a.csv", "Beitrag;Note\nhallo;gut\n", "'Beitrag', 'Note'.*--column"),
        ("a.csv", "Beitrag,Kind\nhallo,x\nwelt,photo\nhi,link\n", "'Beitrag', 'Kind'"),
        ("a.csv", "id,Beitrag,label\n1,hallo,pos\n", None),
        ("a.tsv", 'id\ttext\tx\n1\t"best\ta\n2\t55"\tb\n', "Row 2 .* quote mark"),
        (
            "a.xlsx",
            workbook([["text"], ["a"]]).replace(b"sheet2.xml", b"sheet2.xml" + b"\0", 1),
            "not an Excel workbook",
        ),
        ("a.csv", "tweet,caption\na,b\n", "Both 'tweet' and 'caption'"),
        ("a.xlsx", workbook([["text"], ["a"]], [["text"], ["b"]]), "--sheet"),
        ("a.xlsx", "text\nhi\n", "not an Excel workbook"),
        ("a.xls", "text\nhi\n", "not an Excel workbook"),
        ("a.json", '[{"text": "a"},', "not valid JSON at line 1"),
        ("a.json", '["a", true]', "Record 2"),
        ("a.parquet", "text", "not a Parquet file"),
        ("a.json", '{"text": ["a", "b"], "label": ["pos"]}', "differ in length"),
        ("a.json", "[" * 10**6 + "]" * 10**6, "nested too deeply"),
        ("a.csv.gz", gzip.compress(b"text\nhi")[:-9], "Cannot unpack"),
        ("a.docx", "text", "not a kind of table"),
        ("a.zip", "text", "not a zip"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_refusals_name_the_cause(read, name, content, cause):
    with pytest.raises(DubioError, match=cause or "no texts or pictures.*--column"):
        read(content, name).require_content()


def test_a_layout_settles_what_is_ambiguous(read):
    dataset = read(
        "Beitrag;Note\nhallo;2\nwelt;0.0\n",
        columns={"text": "beitrag", "label": "Note"},
        labels={"0": "pos", "2": "negative"},
    )
    assert cells(dataset) == [["1", "hallo", "negative"], ["2", "welt", "positive"]]
    assert read("text\nпривет\n".encode("cp1251"), encoding="cp1251").frame["text"].tolist() == ["привет"]
    assert read(workbook([["text"], ["a"]], [["text"], ["b"]]), "a.xlsx", sheet="Sheet2").frame["text"].tolist() == [
        "b"
    ]


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("text,type,source\nhello,link,web\nnice,photo,post\n", ["hello", "nice"]),
        ("Export,2024-01-01\nDate,Tweet\n1,hello\n", ["hello"]),
        ("By,me\nOn,Monday\n\nDate,Tweet\n1,hello\n", ["hello"]),
        ("Sentiment\ntweet\nhello\n", ["hello"]),
        ("Photo\nid,text\n1,hello\n", ["hello"]),
        ('text\n"Wow" she said\n"one\ntwo"\n"a ""b"""\n', ['"Wow" she said', "one\ntwo", 'a "b"']),
    ],
)
def test_titles_and_posts_are_not_taken_for_the_header(read, content, texts):
    assert read(content).frame["text"].tolist() == texts


def test_doubtful_readings_get_a_note(read):
    assert "Row 2" in read('id,text,label\n1,"best,pos\n2,awful,neg\n3,tv 55",pos\n').notes[0]
    assert "windows-1252" in read(SAME["windows.csv"]).notes[0]
    assert not read('id,text,label\n1,"Hi, all\nbye, now",pos\n').notes


def test_an_excel_text_that_was_stored_as_a_formula(read):
    assert read(workbook([["text"], ["=) best day"]]), "a.xlsx").frame["text"].tolist() == ["=) best day"]


def test_gaps_and_columns_that_are_switched_off(read):
    dataset = read(
        "text,filename,label\na,x.txt,NA\nb,x.txt,unsure\n", columns={"image": "none"}, labels={"unsure": "none"}
    )
    assert dataset.frame[["image", "dropped"]].to_numpy().tolist() == [["", "no_label"]] * 2


def test_half_an_emoji_in_json(read):
    assert read('{"id": "a\\ud83d", "text": "b\\ud83d"}', "a.jsonl").frame[["id", "text"]].to_numpy().tolist() == [
        ["a?", "b?"]
    ]


def test_repeated_ids_keep_their_rows(read):
    dataset = read("id,text\n1,a\n1,b\n1 (2),c\n")
    assert dataset.frame["id"].tolist() == ["1", "1", "1 (2)"]
    assert dataset.frame.index.is_unique and "repeat an id" in dataset.notes[0]


VOTES = "id,text,annotator,text_label,image_label\n"


def test_one_row_per_annotator_is_voted_and_may_have_gaps(read):
    dataset = read(VOTES + "1,a,x,pos,neu\n1,a,y,pos,neu\n1,,z,neg,\n2,b,x,pos,pos\n2,b,z,neg,pos\n3,c,y,neg,neg\n")
    assert dataset.annotators == ("x", "y", "z")
    assert [dataset.describe_labels(key) for key in "123"] == [
        "positive (text positive, picture neutral)",
        "no majority (picture positive)",
        "negative (text negative, picture negative)",
    ]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("1,a,x,pos,pos\n1,a,,pos,pos\n", "annotator is missing in row 3"),
        ("1,a,x,pos,pos\n1,a,x,neg,pos\n", "second time in row 3"),
        ("1,a,x,pos,pos\n1,b,y,pos,pos\n", "different texts"),
    ],
)
def test_unclear_votes_are_named(read, rows, cause):
    with pytest.raises(DubioError, match=cause):
        read(VOTES + rows)


def test_a_lone_modality_gives_the_post_its_label(read):
    dataset = read("text,image,text_label,image_label\na,,pos,\n,b.png,,neg\nc,d.png,pos,\n")
    assert dataset.frame["label"].tolist()[:2] == ["positive", "negative"]
    assert dataset.frame["dropped"].tolist()[2] == "no_label"
