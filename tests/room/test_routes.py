import io
import zipfile

import pytest
from PIL import Image

from core import Post, limits, read_posts
from core.room import wall
from core.room.posts import Answered
from core.room.vote import Vote
from tests.support import as_bytes, texture

PHOTO = as_bytes(texture(0), "JPEG")


def ask(phone, text="lovely", photo=None):
    return phone.post("/join/answer", data={"text": text}, files={"photo": photo} if photo is not None else None)


def send(phone, text="lovely", photo=None):
    post_id = ask(phone, text, photo).json()["post"]["id"]
    assert phone.put(f"/join/wall/{post_id}").status_code == 200
    return post_id


def dots(app):
    return [dot["id"] for dot in app.presenter.get("/presenter/wall").json()["dots"]]


def test_a_phone_gets_the_librarys_answer_and_the_screen_only_a_dot(app):
    phone = app.browser()
    answer = ask(phone, "lovely\r\nday", PHOTO).json()
    expected = app.predictor.predict("lovely\nday", PHOTO)
    assert answer["prediction"] == expected.to_dict() and answer["verdict"]["headline"] == expected.headline
    assert not dots(app) and app.presenter.get(f"/presenter/wall/{answer['post']['id']}").status_code == 404
    for _ in range(2):
        phone.put(f"/join/wall/{answer['post']['id']}")
    [dot] = app.presenter.get("/presenter/wall").json()["dots"]
    assert dot.keys() == {"id", "at", "text", "image", "fill"} and len(dot["text"]) == len(dot["image"]) == 2
    assert app.presenter.get(f"/presenter/wall/{dot['id']}").json()["post"]["text"] == "lovely\nday"


def test_a_visitor_can_neither_see_nor_move_anothers_post_nor_act_as_the_presenter(app):
    post_id = send(app.browser(), "my secret", PHOTO)
    other = app.browser()
    ask(other, "something else", PHOTO)
    assert "secret" not in other.get("/join/state").text + other.get("/join/answer").text
    for method, path in [
        ("GET", "answer/{}/photo"),
        ("PUT", "wall/{}"),
        ("DELETE", "wall/{}"),
        ("GET", "vote/{}/photo"),
    ]:
        assert other.request(method, "/join/" + path.format(post_id)).status_code == 404
    guarded = [route for route in other.app.routes if route.path.startswith("/presenter")]
    assert len(guarded) > 10
    for route in guarded:
        for method in route.methods:
            assert other.request(method, route.path.format(id=post_id), params={"key": "guess"}).status_code == 403
    assert dots(app) == [post_id] and app.room.wall.is_open


def test_only_the_apps_own_pages_and_names_are_answered(app):
    post_id = send(app.browser())
    del app.presenter.headers["X-Dubio"]
    assert app.presenter.delete("/presenter/wall").status_code == 403 and dots(app) == [post_id]
    assert "--public-url" in app.presenter.get("/presenter/wall", headers={"Host": "other.test"}).text
    assert "cookie" in ask(app.browser("/join/phone.css")).json()["error"]


def test_taking_back_removing_pausing_and_the_share_of_one_visitor(app, monkeypatch):
    monkeypatch.setattr(wall, "PER_VISITOR", 2)
    phone = app.browser()
    first, second = send(phone), send(phone)
    third = ask(phone).json()["post"]["id"]
    assert "Take one back" in phone.put(f"/join/wall/{third}").json()["error"]
    phone.delete(f"/join/wall/{first}")
    app.presenter.put("/presenter/pause")
    assert "takes no posts" in phone.put(f"/join/wall/{third}").json()["error"]
    app.presenter.delete("/presenter/pause")
    phone.put(f"/join/wall/{third}")
    assert dots(app) == [second, third]
    app.presenter.delete(f"/presenter/wall/{third}")
    assert "taken this post off" in phone.put(f"/join/wall/{third}").json()["error"] and dots(app) == [second]
    app.presenter.delete("/presenter/wall")
    assert not dots(app) and app.presenter.get("/presenter/wall.zip").status_code == 404


def test_bad_posts_are_refused_with_their_cause(app):
    huge = as_bytes(Image.new("1", (8_000, 8_000)))
    for text, photo, cause in [
        (" ", None, "no text and no picture"),
        ("a" * 1_001, None, "limit is 1,000"),
        ("hello", b"not a picture", "not a photo"),
        ("hello", PHOTO[:-200], "damaged"),
        ("hello", huge, "50 megapixels"),
        ("hello", bytes(limits.PHONE_PHOTO_BYTES + 1), "limit of 5 MB"),
        ("hello", bytes(2 * limits.PHONE_PHOTO_BYTES), "limit of 5 MB"),
    ]:
        assert cause in ask(app.browser(), text, photo).json()["error"]


def test_one_visitors_haste_costs_nobody_else(app, monkeypatch):
    hasty = app.browser()
    refused = next(answer for answer in (ask(hasty) for _ in range(40)) if answer.status_code != 200)
    assert refused.status_code == 429 and 1 <= int(refused.headers["Retry-After"]) <= 4
    assert ask(app.browser()).status_code == 200

    monkeypatch.setattr("core.room.gate.VISITOR_UPLOAD_BYTES", 0)
    assert hasty.put("/upload", content=bytes(100_000)).status_code == 413
    assert hasty.put("/upload", content=iter([b"of no stated length"])).status_code == 411
    assert 429 in [hasty.put("/upload", content=b"small").status_code for _ in range(20)]
    assert {app.presenter.put("/upload", content=bytes(100_000)).status_code for _ in range(20)} == {200}


def test_each_visitor_has_one_vote_on_the_post_that_they_saw(app):
    def start():
        app.room.vote = Vote(Answered.of(Post(text="table"), app.predictor.predict("table")), "belief")
        return f"/join/vote/{app.room.vote.post.id}"

    earlier, path = start(), start()
    phones = [app.browser() for _ in range(4)]
    for phone, label in zip(
        [*phones, phones[0]], ["neutral", "positive", "positive", "negative", "positive"], strict=True
    ):
        state = phone.put(f"{path}/{label}").json()
        assert state["vote"] == {"id": app.room.vote.post.id, "text": "table", "hasPhoto": False, "ballot": label}
    assert [phones[1].put(each).status_code for each in (f"{earlier}/neutral", f"{path}/angry")] == [404, 400]
    app.room.hides_results = True
    assert app.presenter.get("/presenter/vote").json()["isHidden"]
    app.room.vote.is_open = False
    assert not app.presenter.get("/presenter/vote").json()["isHidden"]
    assert phones[1].put(f"{path}/neutral").status_code == 404 and not phones[1].get("/join/state").json()["vote"]
    room = app.presenter.get("/presenter/vote").json()["room"]
    assert (room["headline"], room["doubt"]) == ("Positive", "25% voted otherwise")
    assert room["opinions"][0]["caption"] == "1 negative, 0 neutral, 3 positive"


@pytest.mark.parametrize("texts", [['=HYPERLINK("x")', "@anna lovely, isn't it?\nYes \U0001f600", "", "007"], [""]])
def test_the_saved_wall_is_a_table_of_the_same_posts_without_labels_or_places(app, tmp_path, texts):
    located = Image.Exif()
    located[0x010E] = "taken at home"
    photos = [as_bytes(texture(1), "JPEG", exif=located), None, PHOTO, None][: len(texts)]
    for text, photo in zip(texts, photos, strict=True):
        send(app.browser(), text, photo)
    saved = app.presenter.get("/presenter/wall.zip").content
    assert b"taken at home" in photos[0] and b"taken at home" not in zipfile.ZipFile(io.BytesIO(saved)).read(
        "pictures/1.jpg"
    )
    (tmp_path / "wall.zip").write_bytes(saved)
    data = read_posts(tmp_path / "wall.zip")
    assert [post.text for post in data.posts()] == texts and (data.votes < 0).all()
    assert [post.image and post.image.open().size for post in data.posts()] == [photo and (48, 32) for photo in photos]


def segment(marker, content):
    return bytes([0xFF, marker]) + (len(content) + 2).to_bytes(2) + content


@pytest.mark.parametrize(
    "photo",
    [
        PHOTO[:2] + segment(0xEB, b"JP taken at home") + PHOTO[2:],  # where content credentials go
        PHOTO[:2] + segment(0xFE, b"taken at home") + PHOTO[2:],
        PHOTO + b"taken at home",
    ],
    ids=["unknown segment", "comment", "after the end"],
)
def test_a_photo_is_kept_without_whatever_else_its_file_held(app, photo):
    for sent, is_kept_as_it_is in ((photo, False), (PHOTO, True)):
        kept = app.presenter.get(f"/presenter/wall/{send(app.browser(), photo=sent)}/photo").content
        assert b"taken at home" not in kept and (kept == sent) == is_kept_as_it_is
