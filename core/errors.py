"""The exceptions that users are meant to see."""

import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager

OUT_OF_MEMORY = "There is not enough memory. Close other programs, or split the data into smaller files."
# How torch, ONNX Runtime, Arrow and the system's loader say it, in errors of other types.
_NO_MEMORY = re.compile(
    r"(?i)out of memory|(can't|cannot|failed to) allocate memory|not enough memory|bad_alloc|bad allocation"
    r"|failed to map segment|cannot map zero-fill pages"
)


class DubioError(Exception):
    """Input was refused. The message names the cause and, where there is one, the remedy."""


class DubioWarning(UserWarning):
    """The work went on, but posts were left out or something was assumed. A command prints the same as a line."""


class DamagedFile(DubioError):
    """One of dubio's own files cannot be understood, unlike one that is out of reach or from a newer release."""


def _is_out_of_memory(error: BaseException | None) -> bool:
    """Its causes count too, since a reader may have taken it for a damaged file."""
    if error is None:
        return False
    if isinstance(error, MemoryError):
        return True
    if isinstance(error, OSError) and error.errno:
        return error.errno == errno.ENOMEM
    may_quote_input = isinstance(error, DubioError | ValueError | LookupError)
    return (not may_quote_input and _NO_MEMORY.search(str(error)) is not None) or _is_out_of_memory(error.__cause__)


@contextmanager
def refusing_out_of_memory() -> Iterator[None]:
    """For the places that show errors to users: any library's lack of memory becomes one message."""
    try:
        yield
    except Exception as error:
        if _is_out_of_memory(error):
            raise DubioError(OUT_OF_MEMORY) from error
        raise
