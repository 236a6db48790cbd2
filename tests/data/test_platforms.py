"""Each export, with the fields and the folders that the real one has."""

import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from core import DubioError, read_posts
from tests.data.made_up import MOODS, TEXTS, column, json_lines, pictures, said, shown, write_files, zipped

A, B, C = TEXTS
LINK = "https://example.org/media"
USER = {"id": 5, "description": "I write about many things here", "profile_image_url": f"{LINK}/me.jpg"}


def listing(*children):
    return {"kind": "Listing", "data": {"after": None, "children": list(children)}}


def sky(number, text, **more):
    return {"uri": f"at://me/{number}", "cid": "c", "author": USER, "record": {"text": text}, "labels": [], **more}


V1 = [
    {"id": 1, "id_str": "1", "text": "What a…", "extended_tweet": {"full_text": A}, "user": USER},
    {"id": 2, "id_str": "2", "text": "RT @a: The…", "retweeted_status": {"extended_tweet": {"full_text": B}}},
    {"id": 3, "id_str": "3", "text": C, "quoted_status": {"text": A}, "entities": {"hashtags": [{"text": "x"}]}},
]
V2_PAGES = [
    {
        "data": [
            {"id": "1", "text": "What a…", "note_tweet": {"text": A}},
            {"id": "2", "text": "RT @a: The…", "referenced_tweets": [{"type": "retweeted", "id": "9"}]},
        ],
        "includes": {"tweets": [{"id": "9", "text": B}], "users": [USER]},
        "meta": {"next_token": "x"},
    },
    {"data": [{"id": "3", "text": C}], "meta": {"result_count": 1}},
    {"meta": {"result_count": 0}},
]
EXPORTS = {
    "X 1.1 stream": json_lines([*V1, {"delete": {"status": {"id": 4}}}]),
    "X 1.1 search": {"statuses": V1, "search_metadata": {}},
    "X 1.1 pages": [V1[:2], V1[2:]],
    "X 2 pages in lines": json_lines(V2_PAGES),
    "X 2 pages in a list": V2_PAGES,
    "X 2 stream": json_lines({"data": {"id": "1", "text": text}, "matching_rules": [{"id": "1"}]} for text in TEXTS),
    "X likes": [{"like": {"tweetId": "1", "fullText": text}} for text in TEXTS],
    "Instagram API": {"data": [{"id": "1", "caption": text, "media_url": LINK} for text in TEXTS], "paging": {}},
    "Messenger": {"participants": [{"name": "A"}], "messages": [{"content": text} for text in TEXTS], "title": "A"},
    "Mastodon API": [
        {"id": "1", "content": f"<p>{A}</p>", "reblog": None, "account": {"note": "<p>About me and more</p>"}},
        {"id": "2", "content": "", "reblog": {"content": f"<p>{B}</p>"}, "media_attachments": []},
        {"id": "3", "content": f"<p>{C}</p>", "media_attachments": [{"url": f"{LINK}/a.png"}]},
    ],
    "Bluesky feed": {"feed": [{"post": sky(1, text), "reply": {"parent": sky(2, "no")}} for text in TEXTS]},
    "Bluesky search": {"posts": [sky(1, text, embed={"images": [{"fullsize": LINK}]}) for text in TEXTS]},
    "Bluesky records": {"records": [{"uri": "at://1", "cid": "c", "value": {"text": text}} for text in TEXTS]},
    "Bluesky Jetstream": json_lines({"kind": "commit", "commit": {"record": {"text": text}}} for text in TEXTS),
    "Reddit listing": listing(*({"kind": "t3", "data": {"title": text, "selftext": "[removed]"}} for text in TEXTS)),
    "Reddit thread": [
        listing({"kind": "t3", "data": {"id": "a", "title": A, "selftext": ""}}),
        listing(
            {"kind": "t1", "data": {"body": B, "replies": listing({"kind": "t1", "data": {"body": C, "replies": ""}})}},
            {"kind": "more", "data": {"children": ["x"]}},
        ),
    ],
    "unknown wrapping": {"result": {"hits": [{"_source": {"text": text, "lang": "en"}} for text in TEXTS]}},
    "texts beside a count": {"count": 3, "texts": TEXTS},
    "a result beside its meta": {"meta": {"count": 3}, "result": {"tweets": [{"text": text} for text in TEXTS]}},
    "columns, one of them nested": {"text": TEXTS, "user": [USER] * 3},
    "a list of texts": TEXTS,
    "a pandas series": dict(enumerate(TEXTS)),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_the_whole_text_of_each_post_is_read_and_none_fails(read, name):
    dataset = read(EXPORTS[name], "a.json")
    assert column(dataset, "text") == TEXTS and shown(dataset) == [None] * 3


@pytest.mark.parametrize("path", ["a.b.1.c", "a.b[1].c", "rows[].a.b[1].c", "rows.a.b.1.c"])
def test_a_dotted_path_reaches_any_field(read, path):
    document = {"other": [{"x": 1}], "rows": [{"a": {"b": [{"c": "no"}, {"c": text}]}} for text in TEXTS]}
    if not path.startswith("rows"):
        del document["other"]
    assert column(read(document, "a.json", columns={"text": path}), "text") == TEXTS


def test_two_lists_of_posts_are_not_guessed(read):
    document = {"train": [{"text": A}], "test": [{"text": B}]}
    with pytest.raises(DubioError, match=r"--column text=train\.text"):
        read(document, "a.json")
    assert column(read(document, "a.json", columns={"text": "test.text"}), "text") == [B]


def test_a_posts_comments_are_not_taken_for_the_posts(read):
    assert column(read({"text": A, "data": [{"text": B}], "comments": [{"text": C}]}, "a.json"), "text") == [A]


POSTS = [{"text": text} for text in TEXTS]
BOUGHT = [{"sku": "x1"}, {"sku": "x2"}]


@pytest.mark.parametrize(
    "content",
    [
        {"status": 200, "message": "Success", "data": POSTS},
        {"message": "Found 3 posts for you", "result": {"tweets": POSTS}},
        json_lines([{"message": "OK", "data": POSTS[:2]}, {"message": "OK", "data": POSTS[2:]}]),
        {"id": "job", "about": "What we found today", "items": [{"Beitrag": text} for text in TEXTS]},
        {"columns": ["id", "text"], "data": POSTS},
        [{"message": text, "id": text[:9], "comments": {"data": [{"message": "Hi"}]}} for text in TEXTS],
        [{"review": A, "items": BOUGHT}, {"review": B, "items": []}, {"review": C}],
        [{"text": text, "kind": kind} for text, kind in zip(TEXTS, ["less", "more", "same"], strict=True)],
        {
            "name": "Our channel",
            "messages": [
                {"id": 1, "text": [A[:7], {"type": "bold", "text": A[7:13]}, A[13:]], "text_entities": []},
                {"id": 2, "text": B, "text_entities": []},
                {"id": 3, "text": [{"type": "italic", "text": C}, ""], "text_entities": []},
            ],
        },
    ],
    ids=range(9),
)
def test_posts_are_told_from_what_is_around_them_and_inside_them(read, content):
    assert column(read(content, "a.json"), "text") == TEXTS


def test_a_post_without_a_text_does_not_give_way_to_its_list(read):
    dataset = read([{"id": 1, "text": A, "items": BOUGHT}, {"id": 2, "text": None, "items": BOUGHT}], "a.json")
    assert column(dataset, "id") == ["1", "2"]


@pytest.fixture(params=["folder", "zip", "file"])
def export(request, tmp_path):
    """Reads an export by its folder, by its zip, or by the first of its files."""

    def export(files):
        if request.param == "zip":
            return read_posts(write_files(tmp_path, {"export.zip": zipped(files)}) / "export.zip")
        return read_posts(write_files(tmp_path, files) / (next(iter(files)) if request.param == "file" else ""))

    return export


def test_an_archive_of_x(export):
    def script(name, *records):
        return f"window.YTD.{name} = {json.dumps(records, indent=1)}"

    def tweet(id, text, *media):
        entities = {"media": [{"media_url_https": f"{LINK}/{name}"} for name in media]}
        return {"tweet": {"id": id, "id_str": id, "full_text": text, "extended_entities": entities}}

    long = " ".join([C] * 20)
    dataset = export(
        {
            "data/tweets.js": script("tweets.part0", tweet("11", A, "z.jpg", "a.jpg"), tweet("12", B)),
            "data/tweets-part1.js": script("tweets.part1", tweet("13", f"{long[:270]}… https://t.co/a", "b.png")),
            "data/note-tweet.js": script("note_tweet.part0", {"noteTweet": {"core": {"text": long}}}),
            "data/like.js": script("like.part0", {"like": {"fullText": "not mine"}}),
            "assets/js/i18n.json": {},
        }
        | pictures("data/tweets_media/11-a.jpg", "data/tweets_media/11-z.jpg", "data/tweets_media/13-b.png")
        | pictures("data/profile_media/12-me.jpg")
    )
    assert (column(dataset, "id"), column(dataset, "text")) == (["11", "12", "13"], [A, B, long])
    assert shown(dataset) == ["data/tweets_media/11-z.jpg", None, "data/tweets_media/13-b.png"]
    assert "1 post(s) have several pictures" in said(dataset)


def test_an_export_of_instagram(export):
    def media(name, title=""):
        return {"uri": f"media/posts/202401/{name}", "title": title.encode().decode("latin-1")}

    posts = [
        {"media": [media("1.jpg", "Monday 😭")]},
        {"media": [media("2.mp4"), media("3.jpg"), media("4.jpg")], "title": B},
        {"media": [media("5.mp4", C)]},
    ]
    files = {"your_instagram_activity/media/posts_1.json": posts, "ads_information/ads.json": []}
    dataset = export(files | pictures(*(f"media/posts/202401/{number}.jpg" for number in "134")))
    assert column(dataset, "text") == ["Monday 😭", B, C]
    assert shown(dataset) == ["media/posts/202401/1.jpg", "media/posts/202401/3.jpg", None]
    assert "several pictures" in said(dataset) and "1 post(s) have a video" in said(dataset)


@pytest.mark.parametrize("prefix", ["", "/", "/server/"])
def test_an_archive_of_mastodon(export, prefix):
    name = "media_attachments/files/1/original/a.png"
    items = [
        {"id": "1", "type": "Create", "object": {"content": f"<p>{A}</p><p>{B}</p>", "attachment": []}},
        {"id": "2", "type": "Announce", "object": "https://example.org/1"},
        {"id": "3", "type": "Create", "object": {"content": f"<p>{C}</p>", "attachment": [{"url": prefix + name}]}},
    ]
    dataset = export({"outbox.json": {"id": "outbox.json", "orderedItems": items}, "actor.json": {}} | pictures(name))
    assert (column(dataset, "text"), shown(dataset)) == ([f"{A}\n{B}", C], [None, name])
    assert "1 record(s) are boosts" in said(dataset)


def test_saved_pictures_stand_in_for_their_links(read):
    tweets = [{"id": id, "text": A, "attachments": {"media_keys": [id]}} for id in "12"]
    page = {"data": tweets, "includes": {"media": [{"media_key": id, "url": f"{LINK}/pic{id}.jpg"} for id in "12"]}}
    dataset = read(page, "a.json", pictures("saved/pic2.jpg"), "saved")
    assert shown(dataset) == [None, "saved/pic2.jpg"] and "1 picture(s) are links" in said(dataset)


def test_reddits_title_and_body_are_one_text(read):
    content = f"title,body,url\n{A},,{LINK}/a.jpg\n{C},More.,https://example.org/r/x\n"
    assert column(read(content), "text") == [A, f"{C}\nMore."]


def test_label_studio_with_several_annotators(read):
    def annotation(who, text, image, **more):
        choices = {"text_sentiment": text, "image_sentiment": image}
        result = [{"from_name": name, "value": {"choices": [choice]}} for name, choice in choices.items()]
        return {"completed_by": who, "result": result, **more}

    annotations = [
        [annotation(1, "Positive", "Neutral"), annotation(2, "Positive", "Neutral"), annotation(3, "neg", "neg")],
        [annotation(1, "Negative", "Negative"), annotation(2, "Positive", "Positive", was_cancelled=True)],
        [],
    ]
    tasks = [
        {"id": id, "data": {"text": text, "image": f"/data/upload/1/0a1b2c3{id}-{id}.jpg"}, "annotations": each}
        for id, (text, each) in enumerate(zip(TEXTS, annotations, strict=True))
    ]
    names = ["mine/0.jpg", "mine/1.jpg", "mine/2.jpg"]
    dataset = read(tasks, "a.json", pictures(*names), "mine")
    assert (column(dataset, "text"), shown(dataset)) == (TEXTS, names)
    assert column(dataset, "label") == ["positive", "negative", None] and dataset.annotators == ("1", "2", "3")


def shard(rows):
    features = {"label": {"_type": "ClassLabel", "names": MOODS}, "image": {"_type": "Image"}}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    pq.write_table(pa.Table.from_pylist(rows).replace_schema_metadata(metadata), buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize("path", [None, "same.jpg"])
def test_hugging_face_shards_with_their_pictures_and_label_names(tmp_path, read, path):
    rows = [{"text": A, "image": {"bytes": b"%d" % i, "path": path}, "label": i} for i in (0, 1, 2, -1)]
    files = {f"data/train-0000{i}-of-00002.parquet": shard(rows[2 * i : 2 * i + 2]) for i in range(2)}
    dataset = read_posts(write_files(tmp_path / "set", files | {"README.md": ""}))
    assert (shown(dataset), column(dataset, "label")) == (["0", "1", "2", "-1"], [*MOODS, None])
    assert column(read(shard(rows[:2]), "a.parquet", labels={"0": "neu"}), "label") == ["neutral", "negative"]
    other = read(shard([{**rows[0], "image": {"bytes": b"new", "path": path}}]), "a.parquet")
    assert other.digest != read(shard(rows[:1]), "a.parquet").digest


@pytest.mark.parametrize(
    "document",
    [
        {"data": {"id": "1", "text": A}},
        {"data": {"id": "1", "text": A}, "includes": {"users": [USER]}},
        {"media": [{"uri": "1.jpg", "title": ""}, {"uri": "2.jpg", "title": ""}], "title": A},
        {"id": 1, "data": {"text": A}, "annotations": [{"completed_by": 1, "result": []}]},
        {"post": sky(1, A)},
    ],
)
def test_a_file_of_one_post(read, document):
    assert column(read(document, "a.json"), "text") == [A]


def test_a_path_that_leads_nowhere_is_refused(read):
    with pytest.raises(DubioError, match=r"no column named 'quoted\.text'"):
        read([{"text": A}], "a.json", columns={"text": "quoted.text"})


def test_the_shards_of_one_split_are_named_together(tmp_path):
    names = [
        "data/test-00000-of-00002.parquet",
        "data/test-00001-of-00002.parquet",
        "data/train-00000-of-00001.parquet",
    ]
    files = {name: shard([{"text": text, "meme": b"\x89PNG\xff"}]) for name, text in zip(names, TEXTS, strict=True)}
    write_files(tmp_path, {"set.zip": zipped(files)})
    for path in (write_files(tmp_path / "set", files), tmp_path / "set.zip"):
        with pytest.raises(DubioError, match=r"as in '.*data/test-\*\.parquet'"):
            read_posts(path)
        dataset = read_posts(path / "data/test-*.parquet")
        assert column(dataset, "text") == [A, B] and dataset.posts()[1].image.read() == b"\x89PNG\xff"
        assert "1 more part(s)" in said(read_posts(path / names[0]))
