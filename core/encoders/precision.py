"""Whether the user asks for float32. Needs no torch, so saved answers can be told apart without it."""

import os

from ..errors import DubioError

VARIABLE = "DUBIO_PRECISION"


def asked_precision() -> str:
    asked = (os.environ.get(VARIABLE) or "fast").lower()
    if asked not in ("fast", "float32"):
        raise DubioError(f"{VARIABLE} is {asked!r}, but it must be fast or float32.")
    return asked


def wants_float32() -> bool:
    return asked_precision() == "float32"


def precision_setting() -> dict[str, str]:
    """For the settings of saved work, which must not stand in for work in the other precision."""
    return {"precision": "float32"} if wants_float32() else {}
