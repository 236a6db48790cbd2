"""`dubio --share`, here on loopback."""

import io
import tempfile
import time
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

from core import Predictor, read_posts
from core.encoders.cache import FeatureCache
from core.workspace import shipped
from core.workspace.scratch import PREFIX
from scripts.browser import PRESENTERS_PATH, SECRET, settle
from tests.browser.steps import PHONE, download, post_from, press, scanned, view, write

ARGUMENTS = ("--share", "127.0.0.1")


def test_ten_sessions_at_once_each_get_their_own_answer(visit):
    texts = [f"{text} Seat {seat}." for seat, text in enumerate(shipped.examples().frame["text"][:10])]
    pages = [visit(f"?text={text}", wait=False) for text in texts]
    predictor = Predictor.load()
    for page, text in zip(pages, texts, strict=True):
        answer = predictor.predict(text)
        settle(page)
        expect(page.get_by_role("heading", name=answer.headline, exact=True)).to_be_visible()
        assert (
            abs(int(page.get_by_text("% risk").inner_text().partition("%")[0].split()[-1]) - 100 * answer.risk) <= 1.5
        )


def test_visitors_see_nothing_of_each_other_and_leave_nothing_on_the_disk(visit, tmp_path, server_home):
    (tmp_path / "secret.csv").write_text("text\nmy secret\n")
    first = visit("Cases?cases=One+post")
    write(first, "Note", "private note")
    press(first, "Batch", "link")
    first.locator("input[type=file]").first.set_input_files(tmp_path / "secret.csv")
    settle(first)
    press(first, "Predict")
    expect(first.get_by_text("my secret")).to_be_visible()
    expect(first.get_by_text("path on this computer")).to_have_count(0)
    second = visit("Cases?cases=Notes&data=secret.csv")
    expect(second.get_by_text("which is not here")).to_be_visible()
    second = visit("Cases?cases=Notes")
    expect(second.get_by_text("No notes yet")).to_be_visible()
    press(second, "Batch", "link")
    expect(second.get_by_text("posts answered")).to_be_visible()
    assert "secret" not in second.inner_text("body")

    copies = list(Path(tempfile.gettempdir()).glob(f"{PREFIX}*/*/uploads/*/secret.csv"))
    assert copies
    first.goto("about:blank")
    deadline = time.monotonic() + 90
    while any(copy.exists() for copy in copies):
        assert time.monotonic() < deadline
        time.sleep(0.5)
    assert FeatureCache(server_home / "cache").usage()[0] == 0 and not list(server_home.glob("runs/*/*"))


def status_of(page, method, path):
    """Of a request that the page's own script could make."""
    return page.evaluate(
        "([method, path]) => fetch(path, {method, headers: {'X-Dubio': '1'}}).then(response => response.status)",
        [method, path],
    )


def test_a_presenter_and_two_phones_fill_the_wall_and_each_has_only_what_is_theirs(visit, server, tmp_path):
    presenter = visit(PRESENTERS_PATH)
    heard = []
    presenter.on("response", lambda response: heard.append(response))
    link = scanned(presenter)
    assert link == f"{server}/join"
    anna, ben = (visit(link.removeprefix(f"{server}/"), wait=False, **PHONE) for _ in range(2))

    sideways = Image.Exif()
    sideways[0x0112] = 6
    Image.open(shipped.EXAMPLES / "cat.jpg").resize((4_000, 3_000)).save(tmp_path / "photo.jpg", exif=sideways)
    annas_text, bens_text = "I love my <b>cat</b> <img src=//x.test> **so** much!", "The soup was cold and awful."
    annas, bens = post_from(anna, annas_text, tmp_path / "photo.jpg"), post_from(ben, bens_text)
    for phone, headline in ((anna, "Positive"), (ben, "Negative")):
        expect(phone.get_by_role("heading", name=headline)).to_be_in_viewport()
        expect(phone.get_by_text("show its text and photo to everybody")).to_be_in_viewport()
    expect(presenter.locator("#count")).to_have_text("0 posts")

    anna.get_by_role("button", name="Send to the wall").dblclick()
    expect(presenter.locator(".dot")).to_have_count(1)
    ben.reload()
    ben.get_by_role("button", name="Send to the wall").click()
    expect(presenter.locator(".dot")).to_have_count(2)
    expect(presenter.locator(".trail polyline")).to_have_count(1)
    about_the_room = [response for response in heard if "/presenter/" in response.url]
    assert {response.url for response in about_the_room} == {f"{server}/presenter/wall"}
    expect(presenter.get_by_text("soup")).to_have_count(0)
    assert "soup" not in anna.content() and "love my" not in ben.content()

    annas_id = annas["post"]["id"]
    assert [
        status_of(ben, "GET", f"/join/answer/{annas_id}/photo"),
        status_of(ben, "DELETE", f"/join/wall/{annas_id}"),
    ] == [404, 404]
    assert {status_of(ben, method, f"/presenter/wall/{annas_id}") for method in ("GET", "DELETE")} == {403}
    ben.goto(presenter.url)
    settle(ben)
    expect(ben.get_by_text("The wall and its controls are the presenter's")).to_be_visible()
    expect(ben.locator("#screen")).to_have_count(0)
    ben.goto(link)

    press(presenter, "Train", "link")
    expect(presenter.get_by_text("only the presenter can train")).to_have_count(0)
    presenter.go_back()
    presenter.reload()
    presenter.get_by_role("button", name="Open post 1").click()
    expect(presenter.locator("#opened .post p")).to_have_text(annas_text)
    expect(presenter.locator("#opened img")).to_have_js_property("naturalWidth", 1080)
    expect(presenter.locator("#opened h2")).to_have_text(annas["verdict"]["headline"])
    assert SECRET not in presenter.url + presenter.content() + presenter.evaluate("document.cookie")

    (tmp_path / "wall.zip").write_bytes(download(presenter, "Save the wall", "link"))
    saved = read_posts(tmp_path / "wall.zip").posts()
    assert [post.typed_text or post.text for post in saved] == [annas_text, bens_text]
    assert Image.open(io.BytesIO(saved[0].image.read())).size == (1080, 1440)
    predictor = Predictor.load()
    for text, post, answer in zip((annas_text, bens_text), saved, (annas, bens), strict=True):
        assert abs(predictor.predict(text, post.image).risk - answer["prediction"]["risk"]) < 0.01

    presenter.get_by_role("button", name="Remove", exact=True).dblclick()
    expect(anna.get_by_text("The presenter has taken this post off the wall")).to_be_visible()
    expect(presenter.locator("#count")).to_have_text("1 post")
    presenter.get_by_role("button", name="Open post 1").click()
    expect(presenter.get_by_text(bens_text)).to_be_visible()
    ben.get_by_role("button", name="Take back").click()
    expect(presenter.get_by_text(bens_text)).to_have_count(0)
    expect(presenter.locator(".dot")).to_have_count(0)


def test_the_room_votes_on_the_post_from_the_presenters_predict_page(visit, server):
    anna, ben = (visit("join", wait=False, **PHONE) for _ in range(2))
    presenter = visit(PRESENTERS_PATH)
    presenter.goto(f"{server}/?example=Sarcasm")
    settle(presenter)
    press(presenter, "Room", "link")
    view(presenter, "Vote")
    expect(anna.locator("#vote")).to_be_hidden()
    presenter.get_by_text("Hide the results").click()
    presenter.get_by_role("button", name="Start the vote").dblclick()
    for phone, label in ((anna, "Positive"), (anna, "Negative"), (ben, "Neutral")):
        expect(phone.locator("#vote")).to_contain_text("cold coffee again")
        phone.get_by_role("button", name=label).click()
        expect(phone.get_by_role("button", pressed=True)).to_have_text(label)
    assert "risk" not in anna.inner_text("body") and status_of(anna, "GET", "/presenter/vote") == 403

    presenter.reload()
    room, model = (presenter.get_by_role("region", name=name) for name in ("The room", "The model"))
    expect(presenter.get_by_text("Scan the code, and vote")).to_be_visible()
    expect(model).to_be_hidden()
    presenter.get_by_text("Hide the results").click()
    expect(room).to_contain_text("1 negative, 1 neutral, 0 positive")
    expect(room.get_by_role("img", name="The room's votes")).to_be_in_viewport()
    expect(model.get_by_role("img", name="Opinion of the text")).to_be_in_viewport()
    expect(model).to_contain_text("risk")
    presenter.get_by_text("Hide the results").click()
    expect(model).to_be_hidden()
    press(presenter, "Close the vote")
    expect(model).to_be_visible()
    expect(ben.locator("#vote")).to_be_hidden()
    press(presenter, "Vote on another post")
    expect(presenter.get_by_role("button", name="Start the vote")).to_be_visible()


def test_a_phone_keeps_what_was_typed_while_the_model_was_thinking(visit):
    phone, held = visit("join", wait=False, **PHONE), []
    phone.route("**/join/answer", lambda route: held.append(route), times=1)
    box = phone.get_by_label("Your post", exact=True)
    box.fill("The soup was cold.")
    with phone.expect_request("**/join/answer"):
        phone.get_by_role("button", name="Ask the model").click()
    box.fill("But the cake")
    held[0].continue_()
    expect(phone.locator("#own-post")).to_have_text("The soup was cold.")
    expect(box).to_have_value("But the cake")
