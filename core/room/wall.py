"""The posts that visitors have sent to the big screen."""

import io
import zipfile
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from ..data.exports import file_bytes
from ..errors import DubioError
from ..words import MODALITIES
from .posts import Answered

CAPACITY = 500
PER_VISITOR = 5
HELD = 300  # visitors whose last answer is at hand


class NotThere(DubioError):
    """What was asked for is gone, or is somebody else's. The two are not told apart."""


@dataclass
class _Latest:
    answered: Answered
    was_removed: bool = False


class Wall:
    """For use on one thread. A post reaches it only by its id, so its dot is always the model's own answer.

    Attributes:
        is_open: Whether it takes more posts.
    """

    def __init__(self) -> None:
        self.is_open = True
        self._latest: OrderedDict[str, _Latest] = OrderedDict()
        self._posts: dict[str, Answered] = {}
        self._senders: dict[str, str] = {}

    def hold(self, visitor: str, answered: Answered) -> None:
        """Keep a visitor's last answer, for them alone, so that they can send it."""
        self._latest[visitor] = _Latest(answered)
        self._latest.move_to_end(visitor)
        if len(self._latest) > HELD:
            self._latest.popitem(last=False)

    def held_for(self, visitor: str) -> Answered | None:
        return self._latest[visitor].answered if visitor in self._latest else None

    def was_removed(self, visitor: str) -> bool:
        """Whether the presenter has removed this visitor's last post."""
        return visitor in self._latest and self._latest[visitor].was_removed

    def send(self, visitor: str, post_id: str) -> None:
        """Sending a post twice is sending it once."""
        answered = self.held_for(visitor)
        if answered is None or answered.id != post_id:
            raise NotThere("That post is no longer at hand. Ask the model again, and then send it.")
        if post_id in self._posts:
            return
        if self.was_removed(visitor):
            raise DubioError("The presenter has taken this post off the wall.")
        if not self.is_open:
            raise DubioError("The wall takes no posts at the moment.")
        if len(self.sent_by(visitor)) >= PER_VISITOR:
            raise DubioError(f"You have {PER_VISITOR} posts on the wall. Take one back to make room.")
        if len(self._posts) >= CAPACITY:
            raise DubioError("The wall is full.")
        self._posts[post_id], self._senders[post_id] = answered, visitor

    def take_back(self, visitor: str, post_id: str) -> None:
        if self._senders.get(post_id) != visitor:
            raise NotThere("You have no such post on the wall.")
        del self._posts[post_id], self._senders[post_id]

    def sent_by(self, visitor: str) -> list[Answered]:
        return [self._posts[post_id] for post_id, sender in self._senders.items() if sender == visitor]

    def posts(self) -> list[Answered]:
        """In the order in which they came."""
        return list(self._posts.values())

    def post(self, post_id: str) -> Answered:
        if post_id not in self._posts:
            raise NotThere("That post is no longer on the wall.")
        return self._posts[post_id]

    def remove(self, post_id: str) -> None:
        """As the presenter. The post cannot be sent again."""
        if answered := self._posts.pop(post_id, None):
            latest = self._latest.get(self._senders.pop(post_id))
            if latest and latest.answered is answered:
                latest.was_removed = True

    def clear(self) -> None:
        for post_id in list(self._posts):
            self.remove(post_id)


def wall_zip(posts: Sequence[Answered]) -> bytes:
    """A table and its pictures, which dubio reads as any other. Nothing in it tells who sent what.

    The table is a workbook, where a text stays both exact and harmless. A CSV could keep it only one or the other.
    """
    rows = []
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for number, post in enumerate(posts, 1):
            image = f"pictures/{number}.jpg" if post.photo else None
            if image and post.photo:
                archive.writestr(image, post.photo)
            time = post.time.isoformat(timespec="seconds")
            rows.append({"id": str(number), "text": post.text, "image": image, "time": time, **_answer_columns(post)})
        archive.writestr("wall.xlsx", file_bytes(pd.DataFrame(rows), ".xlsx"))
    return buffer.getvalue()


def _answer_columns(post: Answered) -> dict[str, object]:
    """The labels are a model's, and their names say so, or a reader would take them for people's."""
    prediction = post.prediction
    opinions = dict(zip(MODALITIES, (prediction.text, prediction.image), strict=True))
    return {
        "predicted_label": prediction.label,
        **{f"predicted_{name}_label": opinion and opinion.label for name, opinion in opinions.items()},
        "risk": prediction.risk,
    }
