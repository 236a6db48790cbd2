import shutil
import zipfile

import pytest

from core.analysis.polarity import Polarity
from core.data.reading import read_posts
from core.data.splits import read_splits
from core.errors import DubioError
from core.workspace import shipped
from tests.support import MVSA, as_bytes, needs_mvsa, texture

LABELS = (
    "ID\ttext,image\ttext,image\ttext,image\r\n"
    "1\tpositive,neutral\tpositive,neutral\tneutral,positive\r\n"
    "2\tpositive,neutral\tnegative,neutral\tneutral,neutral\r\n"
    "3\tpositive,negative\tpositive,negative\tneutral,neutral\r\n"
    "4\tnegative,negative\t\tnegative,negative\r\n"
    "5\tneutral,neutral\tneutral,neutral\tneutral,neutral\r\n"
)
TEXT = "so happy… 你好"


@pytest.fixture
def folder(tmp_path):
    data = tmp_path / "download" / "MVSA" / "data"
    data.mkdir(parents=True)
    (data.parent / "labelResultAll.txt").write_bytes(LABELS.encode())
    for id, encoding in zip("1234", ["utf-8", "gb18030"] * 2, strict=True):
        (data / f"{id}.txt").write_bytes(f"{TEXT} \r\n".encode(encoding))
    picture = as_bytes(texture(0, size=(300, 300)), "JPEG")
    for id, content in {"1": picture, "2": b"", "3": picture[: len(picture) // 2], "5": picture}.items():
        (data / f"{id}.jpg").write_bytes(content)
    litter = tmp_path / "download" / "__MACOSX" / "MVSA"
    litter.mkdir(parents=True)
    (litter / "labelResultAll.txt").write_bytes(b"\0\5\26\7")
    return tmp_path / "download"


@pytest.mark.parametrize("way", ["folder", "nested", "label file", "zip"])
def test_every_way_to_name_the_download(folder, way, model, dubio):
    paths = {"folder": folder / "MVSA", "nested": folder, "label file": folder / "MVSA" / "labelResultAll.txt"}
    path = paths.get(way) or shutil.make_archive(str(folder), "zip", folder)
    assert read_posts(path).frame["text"].tolist() == [TEXT] * 4 + [""]
    polarity = dubio("polarity", path, "--json").json
    assert (polarity["posts"], polarity["kept"], polarity["dropped"]) == (5, 3, {"no_majority": 1, "opposite": 1})
    assert polarity["inconsistent_share"] == pytest.approx(1 / 3)
    result = dubio("predict", path, "--model", model, "--json")
    assert result.status == 1 and "4 post(s) could not be read" in result.err
    assert [line["label"] is None for line in result.lines] == [False, True, True, True, True]
    for line, cause in zip(
        result.lines[1:], ["2.jpg is an empty file", "3.jpg is damaged", "4.jpg", "5.txt"], strict=True
    ):
        assert cause in line["error"]


def test_a_label_file_alone_has_no_content(tmp_path, dubio):
    (path := tmp_path / "labels.txt").write_text(LABELS)
    assert dubio("polarity", path, "--json").json["kept"] == 3
    assert "no texts or pictures" in dubio("predict", path).err


def test_two_data_sets_in_one_zip_are_not_guessed(tmp_path):
    with zipfile.ZipFile(tmp_path / "both.zip", "w") as archive:
        for name in "ab":
            archive.writestr(f"{name}/labelResultAll.txt", LABELS)
    with pytest.raises(DubioError, match="several data sets"):
        read_posts(tmp_path / "both.zip")


@needs_mvsa
def test_the_right_values_of_single(dubio):
    result = dubio("polarity", MVSA / "MVSA_Single", "--json").json
    assert [list(row.values()) for row in result["matrix"].values()] == [
        [724, 213, 280],
        [421, 470, 1030],
        [78, 255, 1398],
    ]
    assert (result["posts"], result["kept"], result["dropped"]) == (4869, 4511, {"no_majority": 0, "opposite": 358})
    assert result["labels"] == {"negative": 1358, "neutral": 470, "positive": 2683}
    assert round(result["inconsistent_share"], 3) == 0.425
    assert Polarity.of(shipped.counts("single")).to_dict() == result


@needs_mvsa
def test_the_right_values_of_multiple(dubio):
    result = dubio("polarity", MVSA / "MVSA_Multiple" / "labelResultAll.txt", "--json").json
    assert (result["posts"], result["kept"], result["dropped"]) == (
        19600,
        17027,
        {"no_majority": 2231, "opposite": 342},
    )
    assert round(result["inconsistent_share"], 3) == 0.26
    assert Polarity.of(shipped.counts("multiple")).to_dict() == result


@needs_mvsa
def test_the_public_splits_and_single_small():
    single = read_posts(MVSA / "MVSA_Single", content=False)
    parts = read_splits(MVSA / "splits" / "single", single)
    assert parts.value_counts().to_dict() == {"train": 3611, "dev": 450, "test": 450, "": 358}
    small = read_splits(MVSA / "splits" / "small", single)
    assert set(small.index[small != ""]) == set(single.consistent().frame.index)
    assert len(single.consistent()) == 2592
