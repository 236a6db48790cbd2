"""How often one visitor may do a thing."""

import math
import time
from collections import OrderedDict
from collections.abc import Callable

from ..errors import DubioError

REMEMBERED = 10_000  # visitors; one who is forgotten starts with a full bucket


class TooMany(DubioError):
    """A request that may be made again after `seconds`."""

    def __init__(self, reason: str, seconds: float) -> None:
        self.seconds = math.ceil(seconds)
        super().__init__(f"{reason} Try again in {'a second' if self.seconds == 1 else f'{self.seconds} seconds'}.")


class RateLimit:
    """A token bucket per visitor, for use on one thread: `burst` at once, and then one every `interval` seconds."""

    def __init__(self, burst: int, interval: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._burst, self._interval, self._clock = burst, interval, clock
        self._full_at: OrderedDict[str, float] = OrderedDict()

    def delay(self, visitor: str) -> float:
        """Take a token and return 0, or return the seconds until there is one."""
        now = self._clock()
        until_full = max(0.0, self._full_at.get(visitor, now) - now)
        if (missing := until_full - (self._burst - 1) * self._interval) > 1e-6:
            return missing
        self._full_at[visitor] = now + until_full + self._interval
        self._full_at.move_to_end(visitor)
        if len(self._full_at) > REMEMBERED:
            self._full_at.popitem(last=False)
        return 0.0

    def check(self, visitor: str) -> None:
        """Take a token, or refuse."""
        if seconds := self.delay(visitor):
            raise TooMany("That was a little fast, and others want a turn too.", seconds)
