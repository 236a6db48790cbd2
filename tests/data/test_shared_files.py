"""Each folder of ../shared/files holds posts in the shape of a real file. Here is each one's right value."""

import shlex
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from core.analysis.polarity import Polarity
from core.inference.predictor import Predictor
from tests.support import ROOT

FILES = ROOT.parent / "shared" / "files"
pytestmark = pytest.mark.skipif(not FILES.is_dir(), reason="the sample files are not in ../shared/files")

TEXTS = [
    "What a lovely morning at the lake",
    "The train broke down, and I missed everything",
    "The meeting is in room four",
]
EMOJI = ["Monday again 😭😡", "My results came back 😍🎉", "Just saw the photos 💔😢"]
WHOLE = (
    "We saved for a year and finally went to the little restaurant by the harbour that all of our friends love and "
    "praise so much, and it was the worst, most disgusting meal of my life. Awful. Never again."
)
MOODS = ["positive", "negative", "neutral"]
TWEETS = [f"130000000000000000{number}" for number in "123"]


def each(pattern, parts="123"):
    return [pattern.format(part) for part in parts]


# The folder, the arguments, and what the posts hold. By default: TEXTS, no pictures, and the ids 1, 2 and 3.
POSTS = [
    ("api-v1-cut-text", "stream.jsonl", {"texts": [WHOLE], "ids": TWEETS[:1]}),
    ("api-v1-cut-text", "both.csv", {"texts": [WHOLE], "ids": ["1"]}),
    ("course-guid-tag", "test_without_label.txt", {"pictures": each("data/{}.jpg")}),
    ("course-guid-tag", "train.txt", {"pictures": each("data/{}.jpg")}),
    ("folder-of-pictures", "photos", {"texts": [""] * 3, "ids": each("{}.jpg"), "pictures": each("photos/{}.jpg")}),
    ("folder-of-pictures", "photos.zip", {"texts": [""] * 3, "ids": each("{}.jpg"), "pictures": each("photos/{}.jpg")}),
    ("folder-of-pictures", "photos/1.jpg", {"texts": [""], "ids": ["1.jpg"], "pictures": ["photos/1.jpg"]}),
    *(("garbled-emoji", name, {"texts": EMOJI}) for name in ("clean.csv", "meta.json", "bytes.csv", "r.csv")),
    ("gzip", "posts.jsonl.gz", {}),
    ("headerless-csv", "tweets.csv", {}),
    ("headerless-csv", "tweets.csv --column text=6", {}),
    ("hf-parquet", "train-00000-of-00001.parquet --column image=none", {}),
    ("instagram-export", "posts_1.json", {"texts": EMOJI, "pictures": each("media/posts/{}.jpg")}),
    ("kaggle-mvsa-filename", "LabeledText.xlsx", {"note": "--pictures"}),
    (
        "kaggle-mvsa-filename",
        "LabeledText.xlsx --pictures Images",
        {"pictures": each("Images/{}.jpg", ["Positive/1", "Negative/2", "Neutral/3"])},
    ),
    ("kaggle-zip", "archive.zip/test.csv", {}),
    ("label-studio-json", "project.json --column text=data.text --column image=none", {}),
    ("mastodon-html", "statuses.json", {"texts": ["Loved it #soup", "@a that was rude"], "ids": ["1", "2"]}),
    ("mastodon-html", "outbox.json", {"ids": each("a{}", "012")}),
    ("memotion-text-ignored", "labels.csv", {"pictures": each("images/image_{}.jpg")}),
    ("memotion-text-ignored", "labels.csv --pictures images", {"pictures": each("images/image_{}.jpg")}),
    ("minus-one-labels", "posts.csv", {}),
    ("mvsa-split-text-image", "labels.csv", {"pictures": each("data/{}.jpg")}),
    ("ods", "posts.ods", {}),
    *(("pandas-json", f"{name}.json", {}) for name in ("split", "index", "lists", "strings")),
    *(("picture-list", f"{name}.jsonl", {"pictures": each("{}.jpg")}) for name in ("posts", "many")),
    ("pictures-by-id", "test.json --pictures dataset_image", {"pictures": each("dataset_image/{}.jpg")}),
    (
        "pictures-by-id",
        "test.json --pictures dataset_image --column image=id",
        {"pictures": each("dataset_image/{}.jpg")},
    ),
    ("reddit", "posts.csv", {"texts": [*TEXTS[:2], f"{TEXTS[2]}\nBring a pen."], "ids": each("a{}", "012")}),
    *(("reddit", f"{name}.jsonl", {"ids": each("a{}", "012")}) for name in ("subs", "comments")),
    ("rounded-ids", "Tweets.csv", {"note": "rounded by a spreadsheet"}),
    ("twitter2015-tsv", "test.tsv", {"texts": each("$T$ : {}", TEXTS), "pictures": each("{}.jpg")}),
    ("txt-one-per-line", "posts.txt", {}),
    ("txt-one-per-line", "plain.txt", {"texts": [TEXTS[0], TEXTS[2], "I hate waiting"]}),
    (
        "txt-one-per-line",
        "quoted.txt",
        {"texts": [TEXTS[0], '"Best soup in town" says my aunt, and she is right', TEXTS[1]]},
    ),
    *(
        ("x-archive", name, {"ids": TWEETS, "pictures": each("data/tweets_media/{}-a.jpg", TWEETS)})
        for name in ("data/tweets.js", "stripped.json", ".")
    ),
]
# The folder, the arguments, and the labels.
LABELLED = [
    ("course-guid-tag", "train.txt", MOODS),
    ("folder-of-pictures", "sorted", sorted(MOODS)),
    ("gzip", "posts.jsonl.gz", MOODS),
    ("headerless-csv", "tweets.csv --column label=1 --labels 0=neg,2=neu,4=pos", MOODS),
    ("hf-parquet", "train-00000-of-00001.parquet", MOODS),
    ("kaggle-zip", "archive.zip/test.csv", MOODS),
    ("label-studio-json", "project.json", MOODS),
    ("minus-one-labels", "posts.csv --column label=category --labels -1=negative,0=neutral,1=positive", MOODS),
    ("mvsa-split-text-image", "labels.csv", MOODS),
    ("ods", "posts.ods", MOODS),
    *(("pandas-json", f"{name}.json", MOODS) for name in ("split", "index", "lists")),
    ("twitter2015-tsv", "test.tsv --column label=2 --labels 0=neg,1=neu,2=pos", MOODS),
]


@pytest.fixture
def predict(model, dubio, monkeypatch):
    """Runs `dubio predict` in a folder, and returns its result with the posts that reached the model."""

    def predict(folder, arguments):
        posts, table = [], Predictor.table
        monkeypatch.setattr(
            Predictor, "table", lambda self, given, *more: posts.extend(given) or table(self, given, *more)
        )
        monkeypatch.chdir(FILES / folder)
        return dubio("predict", *shlex.split(arguments), "--model", model, "--json"), posts

    return predict


@pytest.mark.parametrize(("folder", "arguments", "right"), POSTS, ids=[f"{case[0]}/{case[1]}" for case in POSTS])
def test_the_posts_that_are_answered(predict, folder, arguments, right):
    result, posts = predict(folder, arguments)
    assert result.status == 0 and right.get("note", "") in result.err
    assert [line["id"] for line in result.lines] == right.get("ids", ["1", "2", "3"])
    assert [post.text for post in posts] == right.get("texts", TEXTS)
    assert [post.image.read() for post in posts if post.image] == [
        Path(name).read_bytes() for name in right.get("pictures", [])
    ]


def test_the_pictures_inside_a_parquet_file(predict):
    result, posts = predict("hf-parquet", name := "train-00000-of-00001.parquet")
    assert result.status == 0
    assert [post.image.read() for post in posts] == [cell["bytes"] for cell in pq.read_table(name)["image"].to_pylist()]


@pytest.mark.parametrize(("folder", "arguments", "labels"), LABELLED, ids=[f"{case[0]}/{case[1]}" for case in LABELLED])
def test_the_labels(dubio, monkeypatch, folder, arguments, labels):
    counted, count = [], Polarity.of
    monkeypatch.setattr(Polarity, "of", lambda dataset: counted.append(dataset) or count(dataset))
    monkeypatch.chdir(FILES / folder)
    assert dubio("polarity", *shlex.split(arguments), "--json").json["labels"] == dict.fromkeys(MOODS, 1)
    assert counted[0].frame["label"].tolist() == labels


def test_no_folder_is_left_out():
    assert {case[0] for case in POSTS} == {path.name for path in FILES.iterdir() if path.is_dir()}
