import pickle

import pytest

from core import DubioError, Layout, read_posts
from tests.data.made_up import MOODS, TEXTS, column, pictures, said, shown, write_files, zipped

POSTS = "id,text\n7,a\n8,b\n9,c\n"


@pytest.fixture(params=["folder", "zip", "zip of the folder"])
def held(request, tmp_path):
    """Saves files as a folder or a zip, and returns its path."""

    def held(files, name="data set"):
        if request.param == "folder":
            return write_files(tmp_path / name, files)
        top = f"{name}/" if "folder" in request.param else ""
        write_files(tmp_path, {f"{name}.zip": zipped({top + each: content for each, content in files.items()})})
        return tmp_path / f"{name}.zip"

    return held


def test_a_folder_of_pictures_with_their_texts(held):
    files = pictures("10.PNG", "2.jpg", "a/b/c/d/e/3.webp", "._2.jpg", "clip.mp4")
    dataset = read_posts(held(files | {"2.txt": "café’s\n".encode("cp1252"), "10.txt": "😀", "README.txt": "Hello"}))
    assert column(dataset, "id") == shown(dataset) == ["2.jpg", "10.PNG", "a/b/c/d/e/3.webp"]
    assert column(dataset, "text") == ["café’s", "😀", ""]
    assert "clip.mp4, are neither" in said(dataset)


def test_folders_give_labels(held):
    files = pictures("train/Positive/1.jpg", "train/neg/1.jpg", "test/neutral/cats/1.jpg") | {"train/neg/2.txt": "sad"}
    dataset = read_posts(held(files))
    assert column(dataset, "label") == ["neutral", "negative", "negative", "positive"]
    assert column(dataset, "text") == ["", "", "sad", ""]
    path = held(pictures("happy/1.jpg", "sad/1.jpg"), "moods")
    assert "--labels happy=LABEL,sad=LABEL" in said(read_posts(path))
    assert column(read_posts(path, Layout(labels={"happy": "pos", "sad": "neg"})), "label") == MOODS[:2]


def test_a_single_picture_takes_only_its_own_text(read):
    dataset = read("1.jpg", "1.jpg", {"1.txt": "mine", "2.txt": "other", "2.jpg": ""})
    assert (shown(dataset), column(dataset, "text")) == (["1.jpg"], ["mine"])


@pytest.mark.parametrize(("texts", "images"), [("data/", "data/"), ("texts/", "images/"), ("", "")])
@pytest.mark.parametrize("header", ["guid,tag\n", ""])
def test_a_label_table_finds_texts_and_pictures_by_id(read, texts, images, header):
    names = [f"{images}7.jpg", f"{images}8.PNG", f"{images}9.webp"]
    files = pictures(*names) | {f"{texts}{id}.txt": text for id, text in zip("789", TEXTS, strict=True)}
    dataset = read(f"{header}7,positive\n8,negative\n9,neutral\n", "train.txt", files)
    assert (column(dataset, "text"), shown(dataset), column(dataset, "label")) == (TEXTS, names, MOODS)


def test_pictures_by_id_under_any_ending(held, read):
    dataset = read(POSTS, pictures=held(pictures("7.jpeg", "more/8.png", "99.jpg", "9.mp4")))
    assert shown(dataset) == ["7.jpeg", "more/8.png", None] and "1 of 3 post(s) have no picture" in said(dataset)


def test_a_column_of_text_files_leads_to_texts_and_pictures(held):
    files = pictures("Images/Good/1.jpg", "Images/Bad/2.jpg") | {"texts/1.txt": "yes", "texts/2.txt": "no"}
    dataset = read_posts(held(files | {"a.csv": "File Name,LABEL\n1.txt,pos\n2.txt,neg\n"}))
    assert (column(dataset, "text"), shown(dataset)) == (["yes", "no"], ["Images/Good/1.jpg", "Images/Bad/2.jpg"])


@pytest.mark.parametrize("cell", ["{}.jpg", "images/{}.jpg", r"set\images\{}.jpg", "/home/me/images/{}.jpg", "{}"])
@pytest.mark.parametrize("inside", ["", "images/"])
def test_given_pictures_are_found_whether_or_not_the_paths_repeat_their_folder(held, read, cell, inside):
    names = [f"{inside}7.jpg", f"{inside}8.jpg"]
    dataset = read(f"image\n{cell.format(7)}\n{cell.format(8)}\n", pictures=held(pictures(*names), "images"))
    assert shown(dataset) == names and not dataset.notes


def test_a_namesake_in_another_folder_never_stands_in(held, read):
    given = held(pictures("cats/1.jpg", "dogs/2.jpg", "dogs/7.jpg", "cats/7.jpg"))
    cat, missing = read("image\nall/cats/1.jpg\nall/cats/2.jpg\n", pictures=given).posts()
    assert cat.image.read() == b"cats/1.jpg"
    with pytest.raises(DubioError):
        missing.image.read()
    assert "could be" in read(POSTS, pictures=given).posts()[0].error


def test_pictures_that_may_be_another_tables_are_offered_but_not_used(read, tmp_path):
    dataset = read(POSTS, among=pictures("images/7.jpg"))
    assert shown(dataset) == [None] * 3 and f"--pictures {tmp_path / 'images'}" in said(dataset)


def test_given_pictures_that_fit_no_post_are_named_before_the_work(tmp_path, model, dubio):
    write_files(tmp_path, {"a.csv": POSTS} | pictures("other/x.jpg"))
    result = dubio("predict", tmp_path / "a.csv", "--pictures", tmp_path / "other", "--model", model)
    assert result.status == 0 and "(--pictures) is not used" in result.err.splitlines()[0]


def test_one_table_of_several_in_a_zip(tmp_path):
    files = {"set/train.csv": "text\na\n", "set/test.csv": "text,image\nb,1.jpg\n"} | pictures("set/images/1.jpg")
    path = write_files(tmp_path, {"all.zip": zipped(files)}) / "all.zip"
    with pytest.raises(DubioError, match=r"as in .*all\.zip/set/test\.csv"):
        read_posts(path)
    dataset = pickle.loads(pickle.dumps(read_posts(path / "set" / "test.csv")))
    assert (column(dataset, "text"), shown(dataset)) == (["b"], ["set/images/1.jpg"])
    with pytest.raises(DubioError, match=r"dev\.csv is not in all\.zip"):
        read_posts(path / "dev.csv")


def test_ids_find_neither_thumbnails_nor_names_that_start_alike_by_chance(read):
    assert shown(read(POSTS, among=pictures("data/7-intro.png"))) == [None] * 3
    files = pictures("data/7.jpg", "data/small/7.jpg", "data/8.jpg")
    assert shown(read(POSTS, among=files)) == ["data/7.jpg", "data/8.jpg", None]


def test_a_list_of_labels_among_pictures(held):
    dataset = read_posts(held(pictures("a.jpg", "b.jpg") | {"labels.txt": "b.jpg\tpositive\na.jpg\tnegative\n"}))
    assert (shown(dataset), column(dataset, "label")) == (["b.jpg", "a.jpg"], MOODS[:2])


def test_each_id_finds_its_numbered_pictures_but_not_those_of_a_longer_id(held, read):
    files = pictures("7.jpg", "8_1.jpg", "8_2.jpg", "a-b_1.jpg", "9_1.jpg")
    dataset = read("id,text\n7,a\n8,b\na-b,c\na,d\n9,e\n9_1,f\n", pictures=held(files))
    assert shown(dataset) == ["7.jpg", "8_1.jpg", "a-b_1.jpg", None, None, "9_1.jpg"]


def test_ids_that_were_saved_as_decimals_find_their_pictures(read):
    dataset = read("id,text\n7.0,a\n8.0,b\n", among=pictures("data/7.jpg", "data/8.jpg", "data/8.0.jpg"))
    assert shown(dataset) == ["data/7.jpg", "data/8.0.jpg"]
