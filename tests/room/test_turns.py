import asyncio
import threading

import pytest

from core import DubioError, Post, Prediction
from core.progress import READING_PICTURES
from core.room import answering
from core.room.answering import AnswerQueue
from core.room.gate import Gate
from core.room.rates import RateLimit, TooMany
from core.workspace.launch import Launch


class HeldPredictor:
    """Starts when `released`, and notes the order of its answers."""

    def __init__(self):
        self.released, self.order = threading.Event(), []

    def warm_up(self):
        self.released.wait()

    def predict_post(self, post, progress):
        if post.text == "words":
            progress(READING_PICTURES, 0, 1)
        if post.text == "crash":
            raise RuntimeError("/a/private/path")
        self.order.append(post.text)
        return Prediction(post.text)


@pytest.mark.parametrize(("patience", "order"), [(60, ["a", "b", "words"]), (0, ["a", "words", "b"])])
def test_posts_are_answered_in_turn_and_a_slow_one_gives_way_only_so_long(monkeypatch, patience, order):
    monkeypatch.setattr(answering, "GIVES_WAY", patience)
    answers = AnswerQueue(predictor := HeldPredictor())
    results = {text: answers.submit(Post(text=text)) for text in ("crash", "a", "words", "b")}
    predictor.released.set()
    assert all(results[text].result(30).prediction.id == text for text in order) and predictor.order == order
    with pytest.raises(DubioError, match=r"^Something went wrong[^/]*$"):
        results["crash"].result()


def test_a_visitor_has_one_place_and_the_queue_an_end(monkeypatch):
    monkeypatch.setattr(answering, "PLACES", 2)
    answers = AnswerQueue(HeldPredictor())
    with answers.place_for("a"), answers.place_for("b"):
        for visitor, cause in (("a", "still being answered"), ("c", "Many posts")):
            with pytest.raises(TooMany, match=cause), answers.place_for(visitor):
                pass
    with answers.place_for("a"), answers.place_for("c"):
        pass


def test_a_bucket_gives_its_burst_and_then_one_an_interval():
    now = 0.0
    limit = RateLimit(burst=3, interval=4, clock=lambda: now)
    assert [limit.delay("a") for _ in range(5)] == [0, 0, 0, 4, 4] and limit.delay("b") == 0
    now = 5.0
    assert [limit.delay("a") for _ in range(2)] == [0, 3]
    now = 1_000.0
    assert [limit.delay("a") for _ in range(4)] == [0, 0, 0, 4]


def test_a_flood_of_clicks_is_held_back_and_not_lost(monkeypatch):
    clicks, waits, heard = iter(range(200)), [], []

    async def receive():
        return {"type": "websocket.receive", "number": next(clicks)}

    async def pages(scope, receive, send):
        heard.extend([(await receive())["number"] for _ in range(70)])

    async def sleep(seconds):
        waits.append(seconds)

    monkeypatch.setattr("core.room.gate.asyncio.sleep", sleep)
    monkeypatch.setattr("core.room.gate.RateLimit", lambda **rate: RateLimit(**rate, clock=lambda: sum(waits)))
    asyncio.run(Gate(pages, Launch(shared=True))({"type": "websocket", "headers": []}, receive, None))
    assert heard == list(range(70)) and waits == [0.25] * 10
