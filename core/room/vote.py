"""The room's vote on one post."""

import threading

from ..errors import DubioError
from ..words import LABELS, Fusion
from .posts import Answered

MOST_VOTERS = 10_000


class Vote:
    """Each visitor has one ballot, and may change it until the vote closes. Threads may share a vote.

    Attributes:
        post: The presenter's post with the model's answer, which phones are never sent.
        fusion: That of the model which answered.
    """

    def __init__(self, post: Answered, fusion: Fusion) -> None:
        self.post, self.fusion = post, fusion
        self.is_open = True
        self._ballots: dict[str, str] = {}
        self._lock = threading.Lock()

    def cast(self, visitor: str, label: str) -> None:
        if label not in LABELS:
            raise DubioError(f"A vote is one of {', '.join(LABELS)}.")
        with self._lock:
            if not self.is_open or (visitor not in self._ballots and len(self._ballots) >= MOST_VOTERS):
                raise DubioError("The vote is closed.")
            self._ballots[visitor] = label

    def ballot_of(self, visitor: str) -> str | None:
        return self._ballots.get(visitor)

    def counts(self) -> list[int]:
        """In the order of LABELS."""
        with self._lock:
            ballots = list(self._ballots.values())
        return [ballots.count(label) for label in LABELS]
