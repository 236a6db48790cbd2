import pandas as pd
import pytest

from core import DubioError, Layout, read_posts
from tests.data.made_up import MOODS, TEXTS, column, pictures, said, shown

NAMES = ["1.jpg", "2.jpg", "3.jpg"]
SHOUTED = [text.upper() for text in TEXTS]


def table(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


@pytest.mark.parametrize(
    "columns",
    [
        {"image_filename": NAMES, "text_ocr": TEXTS},
        {"image_name": NAMES, "text_ocr": SHOUTED, "text_corrected": TEXTS},
        {"File Name": ["1.txt", "2.txt", "3.txt"], "Caption": TEXTS, "Bild": NAMES},
        {"Datei": NAMES, "Beitrag": TEXTS, "Datum": ["2024-01-02 10:00"] * 3},
        {"reviewText": TEXTS, "user_description": SHOUTED, "profile_image": ["me.jpg"] * 3, "photos": NAMES},
        {"tweet": ["11", "12", "13"], "content": TEXTS, "photo": [True, False, True], "img_path": NAMES},
        {"text": TEXTS, "images": [str([name, "x.jpg"]) for name in NAMES]},
        {"text": TEXTS, "image": [f"{name}; x.jpg" for name in NAMES]},
        {"text": [f"{TEXTS[0][:20]}… https://t.co/a", *TEXTS[1:]], "full_text": [TEXTS[0], "", "NA"], "pic": NAMES},
        {"text": TEXTS, "full_text": ["An article that the post links to"] * 3, "pic": NAMES},
    ],
    ids=lambda columns: ",".join(columns),
)
def test_columns_are_chosen_by_name_and_content(read, columns):
    dataset = read(table(**columns), among=pictures(*NAMES))
    assert (column(dataset, "text"), shown(dataset)) == (TEXTS, NAMES)


def test_one_line_says_which_column_got_which_role(tmp_path, dubio):
    (path := tmp_path / "a.csv").write_text(table(Tweet=TEXTS, airline_sentiment=MOODS, date=["May"] * 3))
    assert dubio("polarity", path).err == (
        "Reading text from 'Tweet', label from 'airline_sentiment'. Your own columns: 'date'.\n"
    )


def test_text_and_image_columns_of_label_words_are_labels(read):
    dataset = read(table(ID=[1, 2, 3], text=MOODS, image=["neutral"] * 3))
    assert (column(dataset, "text_label"), column(dataset, "image_label")) == (MOODS, ["neutral"] * 3)
    assert column(read(table(text=MOODS, image=MOODS, Bild=NAMES)), "text_label") == MOODS
    assert column(read(table(text=MOODS, caption=TEXTS)), "label") == MOODS
    assert column(read(table(text=MOODS)), "text") == MOODS
    votes = read("ID,text,image,text,image,text,image\n1,pos,neu,pos,neu,neg,neg\n")
    assert len(votes.annotators) == 3 and column(votes, "label") == ["positive"]


@pytest.mark.parametrize(
    ("others", "option"),
    [
        ({"id": [1, 2, 3]}, "--column label=text"),
        ({"image": NAMES}, "--column label=text"),
        ({"remark": TEXTS}, "--column label=text"),
        ({"image": NAMES, "image_label": MOODS}, "--column text_label=text"),
        ({"label": MOODS[::-1], "remark": TEXTS}, ""),
    ],
)
def test_texts_that_are_label_words_stay_texts(read, others, option):
    dataset = read(table(text=MOODS, **others), among=pictures(*NAMES))
    assert column(dataset, "text") == MOODS and column(dataset, "text_label") == [None] * 3
    assert option in said(dataset) and bool(option) == bool(dataset.notes)


def test_a_label_map_does_not_turn_texts_into_labels(read):
    dataset = read(table(text=["good", "bad"], mark=["bad", "good"]), labels={"good": "pos", "bad": "neg"})
    assert (column(dataset, "text"), column(dataset, "label")) == (["good", "bad"], ["negative", "positive"])


def test_a_text_column_of_label_words_gives_labels_if_the_texts_are_elsewhere(read):
    content = table(id=[1, 2, 3], text=MOODS)
    assert column(read(content, columns={"label": "text"}), "label") == MOODS
    assert "'caption' holds texts" in said(read(table(text=MOODS, caption=TEXTS)))
    dataset = read(content, among={f"data/{id}.txt": text for id, text in enumerate(TEXTS, 1)})
    assert (column(dataset, "text"), column(dataset, "label")) == (TEXTS, MOODS)
    assert "--column text=text" in said(dataset)


@pytest.mark.parametrize("gap", ["NA", "N/A", "null", "nan", "None", "[]", "#N/A", "-"])
def test_a_gap_is_no_picture(read, gap):
    assert shown(read(table(text=TEXTS, image=[gap, "2.jpg", gap]), among=pictures("2.jpg"))) == [None, "2.jpg", None]


@pytest.mark.parametrize(
    ("columns", "note"),
    [
        ({"text": TEXTS, "image": NAMES}, "No picture was found, such as 1.jpg"),
        ({"text": TEXTS, "image": ["https://example.org/a.jpg"] * 3}, "links"),
        ({"text": TEXTS, "image_url": ["https://example.org/a.jpg"] * 3}, "3 picture(s) are links"),
        ({"text": TEXTS, "images": ['["x.jpg", "y.jpg"]', "", ""]}, "1 post(s) have several pictures"),
        ({"image": ["x.jpg"] * 3, "text_a": TEXTS, "text_b": SHOUTED}, "No text is used"),
        ({"image": ["x.jpg"] * 3, "title": ["Oh", "Ah", "😭"]}, "--column text=title"),
        ({"text": TEXTS, "image_id": [7, 8, 9]}, "No pictures were found for 'image_id'"),
        ({"text": TEXTS, "overall_sentiment": ["very_positive"] * 3}, "--labels very_positive=positive"),
    ],
)
def test_what_is_left_unused_is_said(read, columns, note):
    assert note in said(read(table(**columns), among=pictures("x.jpg")))


@pytest.mark.parametrize("role", ["id", "text", "image", "label"])
def test_any_role_can_be_switched_off(read, role):
    records = [{"id": "a", "text": TEXTS[0], "image": {"odd": [1]}, "Bild": "1.jpg", "label": "pos", "tag": "neg"}]
    dataset = read(records, "a.json", pictures("1.jpg", "data/a.txt", "data/a.jpg"), columns={role: "none"})
    expected = {"id": "a", "text": TEXTS[0], "image": "1.jpg", "label": "positive"}
    expected[role] = {"id": "1", "label": None}.get(role, "")
    assert {name: column(dataset, name)[0] for name in expected} == expected


def test_columns_can_be_joined(read):
    dataset = read(table(head=["Oh", "Ah"], story=["no", ""]), columns={"text": "head+story"})
    assert column(dataset, "text") == ["Oh\nno", "Ah"]


def test_labels_that_are_not_read_are_no_obstacle(tmp_path):
    (path := tmp_path / "a.csv").write_text(table(text=TEXTS, sentiment=list("abc"), polarity=list("def")))
    assert len(read_posts(path, Layout({"label": "gone"}), labels=False)) == 3
    with pytest.raises(DubioError, match=r"Both 'sentiment' and 'polarity'.*--column label=sentiment"):
        read_posts(path)


@pytest.mark.parametrize(
    ("ids", "is_rounded"),
    [
        (["5.70306E+17", "5.70306E+17", "5.7e+17"], True),
        (["570306133677760000", "570301130888122000", "570301083672813000"], True),
        (["570306133677760513", "570301130888122000", "570301083672813571"], False),
        (["1000", "2000", "1e5"], False),
        (["99999", "1e+05", "100001"], False),
    ],
)
def test_rounded_ids_give_way_to_row_numbers(read, ids, is_rounded):
    dataset = read(table(id=ids, text=TEXTS))
    assert column(dataset, "id") == (["1", "2", "3"] if is_rounded else ids)
    assert ("rounded by a spreadsheet" in said(dataset)) == is_rounded


def test_the_roles_of_mvsa_can_be_switched_off_too(read):
    files = pictures("data/1.jpg", "data/1.txt")
    dataset = read("ID\ttext,image\n1\tpos,neg\n", "a.txt", files, columns={"image": "none", "image_label": "none"})
    assert (shown(dataset), column(dataset, "text"), column(dataset, "label")) == ([None], ["data/1.txt"], ["positive"])
