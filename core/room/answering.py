"""One model for all phones, which take turns."""

import itertools
import logging
import queue
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, InvalidStateError
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from ..data.posts import Post
from ..errors import DubioError
from ..progress import READING_PICTURES, Stage, Stopped
from .posts import Answered
from .rates import TooMany

if TYPE_CHECKING:
    from ..inference.predictor import Predictor

PLACES = 120  # posts that may wait or be on their way, which bounds the memory that they take
GIVES_WAY = 5.0  # seconds


@dataclass(frozen=True, order=True)
class _Turn:
    due: float
    number: int
    post: Post = field(compare=False)
    result: Future[Answered] = field(compare=False)
    has_given_way: bool = field(default=False, compare=False)


class AnswerQueue:
    """First come, first served, with one place per visitor, so nobody gets a second turn before another's first.

    One post keeps every core busy, so a single thread answers them. Reading the words in a picture takes several
    times as long as the rest. Such a post therefore gives way, once, to those that came at most GIVES_WAY after it.
    """

    def __init__(self, predictor: Predictor) -> None:
        self.is_ready = False
        self._predictor = predictor
        self._turns: queue.PriorityQueue[_Turn] = queue.PriorityQueue()
        self._numbers = itertools.count()
        self._visitors: set[str] = set()
        threading.Thread(target=self._keep_answering, name="dubio-room", daemon=True).start()

    @contextmanager
    def place_for(self, visitor: str) -> Iterator[None]:
        """Hold a place from before the upload until the answer. For use on one thread."""
        if visitor in self._visitors:
            raise TooMany("Your last post is still being answered.", 2)
        if len(self._visitors) >= PLACES:
            raise TooMany("Many posts are waiting.", 10)
        self._visitors.add(visitor)
        try:
            yield
        finally:
            self._visitors.remove(visitor)

    def submit(self, post: Post) -> Future[Answered]:
        turn = _Turn(time.monotonic(), next(self._numbers), post, Future())
        self._turns.put(turn)
        return turn.result

    def _keep_answering(self) -> None:
        with suppress(DubioError):
            self._get_ready()
        while True:
            turn = self._turns.get()
            with suppress(InvalidStateError):  # nobody waits for it any more
                self._take(turn)

    def _get_ready(self) -> None:
        """The cause of a failure can name the server's folders, so it goes to the terminal alone."""
        try:
            self._predictor.warm_up()
        except Exception as error:
            logging.getLogger("dubio").error("The model for the phones did not load: %s", error)
            raise DubioError("The model did not load. The presenter's terminal says why.") from error
        self.is_ready = True

    def _take(self, turn: _Turn) -> None:
        def give_way(stage: Stage, done: int, total: int) -> None:
            if stage is READING_PICTURES and not turn.has_given_way and not self._turns.empty():
                raise Stopped

        try:
            if not self.is_ready:
                self._get_ready()
            answered = Answered.of(turn.post, self._predictor.predict_post(turn.post, give_way))
        except Stopped:  # its features so far are cached, so nothing is done twice
            self._turns.put(replace(turn, due=turn.due + GIVES_WAY, has_given_way=True))
        except DubioError as error:
            turn.result.set_exception(error)
        except Exception:
            logging.getLogger("dubio").exception("A phone's post failed")
            turn.result.set_exception(DubioError("Something went wrong. The presenter's terminal has the details."))
        else:
            turn.result.set_result(answered)
