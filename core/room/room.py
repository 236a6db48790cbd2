"""All that a shared app knows of its audience."""

from dataclasses import dataclass, field

from .vote import Vote
from .wall import Wall


@dataclass
class Room:
    """
    Attributes:
        vote: The one that runs, or the last one while its result is shown.
        hides_results: Whether the presenter's screens wait for a vote to close. It holds from one vote to the next.
    """

    wall: Wall = field(default_factory=Wall)
    vote: Vote | None = None
    hides_results: bool = False


ROOM = Room()  # of this process, where the phones' routes and the presenter's page meet
