"""From a file's bytes to text."""

from bs4.dammit import UnicodeDammit

from ..errors import DubioError
from .mending import without_mojibake

WESTERN = "windows-1252"


def decode(data: bytes, legacy: str) -> tuple[str, bool]:
    """`data` by its byte-order mark, else as UTF-8, else as `legacy`; and whether it was Unicode."""
    if not data:  # the library logs a warning for it
        return "", True
    # Latin-1 takes the five bytes that Windows-1252 lacks, and mending makes up for the difference.
    decoded = UnicodeDammit(data, user_encodings=["utf-8", legacy, "latin-1"])
    return decoded.unicode_markup or "", (decoded.original_encoding or "").startswith("utf")


def check_encoding(name: str) -> None:
    try:
        b"a".decode(name, errors="replace")
    except (LookupError, ValueError) as error:
        raise DubioError(f"There is no encoding named {name!r}.") from error


def decode_table(data: bytes, name: str, encoding: str | None) -> tuple[str, list[str]]:
    """A table's text, and what to tell the user about its encoding."""
    if encoding:
        return data.decode(encoding, errors="replace").removeprefix("\ufeff"), []
    text, is_unicode = decode(data, WESTERN)
    if is_unicode:
        return text, []
    note = f"{name} is not all Unicode, and the rest was read as {WESTERN}. If letters look wrong, give --encoding."
    # One stray byte is enough to get here, so most lines may be UTF-8 after all.
    return "\n".join(without_mojibake(text.split("\n"))), [note]
