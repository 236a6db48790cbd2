"""All that a shared app knows of its audience."""

from dataclasses import dataclass, field

from .vote import Vote
from .wall import Wall


@dataclass
class Room:
    """`vote` is the one that runs, or the last one while its result is shown."""

    wall: Wall = field(default_factory=Wall)
    vote: Vote | None = None


ROOM = Room()  # of this process, where the phones' routes and the presenter's page meet
