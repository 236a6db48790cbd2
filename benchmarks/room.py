"""A room full of phones, each of which posts a text and a photo within half a minute and sends it to the wall.

A phone is a thread that makes the requests of the phone's page. The phones share the server's two cores.
"""

import io
import math
import statistics
import threading
import time
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import requests
from PIL import Image, ImageOps

from core import Predictor
from core.data.pictures import READING_SIDE
from core.encoders.cache import FeatureCache
from core.limits import GB
from core.room.web import OWN_PAGE_HEADER
from scripts.browser import PRESENTERS_PATH, chromium, serving, settle

from .predicting import sample
from .timing import peak_memory

CORES = 2
WINDOW = 30  # seconds within which every phone posts
PHONE_POLL, WALL_POLL = 2, 1  # seconds, as in assets/room
MEDIAN_TARGET, MEMORY_TARGET = 2, 2.5  # seconds and GB


@dataclass(frozen=True)
class Phone:
    """`moment` is when it posts, in seconds from the start."""

    text: str
    photo: bytes
    moment: float


@dataclass(frozen=True)
class Outcome:
    answer: dict[str, Any]
    seconds: float


def _phones(options: Namespace, scratch: Path) -> list[Phone]:
    """Each photo has the size in which the page sends a camera's, and a grain of its own."""
    rng, phones = np.random.default_rng(0), []
    for seat, post in enumerate(sample(options, scratch, options.phones)):
        picture = post.image.open(READING_SIDE) if post.image else Image.new("RGB", (4, 3), "grey")
        pixels = np.asarray(ImageOps.cover(picture, (READING_SIDE, READING_SIDE)), dtype=float)
        grainy = Image.fromarray((pixels + rng.normal(0, 4, pixels.shape)).clip(0, 255).astype(np.uint8))
        grainy.save(file := io.BytesIO(), "JPEG", quality=85)
        phones.append(Phone(" ".join([*post.text.split(), f"Seat {seat}."]), file.getvalue(), rng.uniform(0, WINDOW)))
    return phones


@contextmanager
def _on_two_cores() -> Iterator[None]:
    """Processes that start meanwhile keep to them too. macOS cannot be told which cores to use."""
    process = psutil.Process()
    if not hasattr(process, "cpu_affinity"):
        print("  This system cannot keep the app to two cores, so it uses all.")
        yield
        return
    cores = process.cpu_affinity()
    process.cpu_affinity(cores[:CORES])
    try:
        yield
    finally:
        process.cpu_affinity(cores)


def _browser(address: str, *paths: str) -> requests.Session:
    session = requests.Session()
    session.trust_env = False  # no proxy
    session.headers[OWN_PAGE_HEADER] = "1"
    for path in paths:
        session.get(f"{address}/{path}").raise_for_status()
    return session


def _keep_asking(session: requests.Session, url: str, interval: float, ended: threading.Event) -> None:
    while not ended.wait(interval):
        session.get(url).raise_for_status()


def _post(phone: Phone, session: requests.Session, address: str, start: float) -> Outcome:
    """The wait counts from the moment at which the phone was due to post."""
    time.sleep(max(0, start + phone.moment - time.perf_counter()))
    response = session.post(f"{address}/join/answer", {"text": phone.text}, files={"photo": phone.photo})
    outcome = Outcome(response.json(), time.perf_counter() - start - phone.moment)
    if response.ok:
        session.get(f"{address}/join/answer/{outcome.answer['post']['id']}/photo").raise_for_status()
        session.put(f"{address}/join/wall/{outcome.answer['post']['id']}").raise_for_status()
    return outcome


def _fill_the_room(phones: list[Phone], address: str) -> tuple[list[Outcome], int]:
    """Returns also how many dots the presenter's wall has in the end."""
    presenter, ended = _browser(address, PRESENTERS_PATH), threading.Event()
    while not presenter.get(f"{address}/join/state").json()["isReady"]:
        time.sleep(0.5)
    wall = f"{address}/presenter/wall"

    def visit(phone: Phone) -> Outcome:
        time.sleep(phone.moment / 2)
        session = _browser(address, "join", "join/phone.css", "join/phone.js", "join/icon.png", "join/state")
        polls.append(pool.submit(_keep_asking, session, f"{address}/join/state", PHONE_POLL, ended))
        return _post(phone, session, address, start)

    with ThreadPoolExecutor(2 * len(phones) + 1) as pool:
        start, polls = time.perf_counter(), [pool.submit(_keep_asking, presenter, wall, WALL_POLL, ended)]
        try:
            outcomes = list(pool.map(visit, phones))
        finally:
            ended.set()
    for poll in polls:
        poll.result()
    return outcomes, len(presenter.get(wall).json()["dots"])


def _is_right(phone: Phone, answer: dict[str, Any], predictor: Predictor) -> bool:
    """Whether it is about this phone's post, and says what the library says of that post alone."""
    if "error" in answer:
        return False
    given, expected = answer["prediction"], predictor.predict(phone.text, phone.photo).to_dict()

    def numbers(prediction: dict[str, Any]) -> list[float]:
        opinions = [prediction[modality] for modality in ("text", "image") if prediction[modality]]
        return [prediction["risk"], *(amount for opinion in opinions for amount in opinion["evidence"].values())]

    pairs = zip(numbers(given), numbers(expected), strict=True)
    is_same = given["label"] == expected["label"] and all(
        math.isclose(*pair, rel_tol=1e-3, abs_tol=1e-4) for pair in pairs
    )
    return is_same and answer["post"]["text"] == phone.text


def run(options: Namespace, scratch: Path) -> None:
    phones = _phones(options, scratch)
    predictor = Predictor(Predictor.load().model, FeatureCache(scratch / "expected"))
    predictor.warm_up()  # the one-off conversion of the encoders is not the room's
    with _on_two_cores(), serving(scratch / "home", "--share", "127.0.0.1") as address:
        server = max(psutil.Process().children(), key=lambda child: child.create_time())
        with chromium() as browser, browser.new_page() as page:  # the presenter's own pages take memory too
            for path in (PRESENTERS_PATH, ""):
                page.goto(f"{address}/{path}")
                settle(page)
        before = sum(server.cpu_times()[:2])
        outcomes, dots = _fill_the_room(phones, address)
        processor = sum(server.cpu_times()[:2]) - before
        memory = sum(peak_memory(each) for each in (server, *server.children(recursive=True))) / GB

    right = sum(_is_right(phone, outcome.answer, predictor) for phone, outcome in zip(phones, outcomes, strict=True))
    worded = sum(bool(outcome.answer.get("prediction", {}).get("picture_text")) for outcome in outcomes)
    waits = [outcome.seconds for outcome in outcomes]
    median, kilobytes = statistics.median(waits), statistics.mean(len(phone.photo) for phone in phones) / 1024
    print(f"  {len(phones)} phones within {WINDOW} s, photos of {kilobytes:.0f} KB, {worded} of them with words")
    print(f"  {'own right answers, and dots on the wall':<44}{right:10d} and {dots}")
    print(f"  {'median wait':<44}{median:10.2f} s    target {MEDIAN_TARGET} s")
    print(f"  {'nine in ten within':<44}{np.quantile(waits, 0.9):10.2f} s")
    print(f"  {'longest wait':<44}{max(waits):10.2f} s")
    print(f"  {'processor time of the app, per phone':<44}{processor / len(phones):10.2f} s")
    print(f"  {'peak memory of the app':<44}{memory:10.2f} GB   target {MEMORY_TARGET} GB")
    if not right == dots == len(phones):
        raise SystemExit("Not every phone got its own right answer and its dot.")
    print(f"  The targets are {'met' if median <= MEDIAN_TARGET and memory < MEMORY_TARGET else 'missed'}.")
