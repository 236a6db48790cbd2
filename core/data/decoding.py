"""From a file's bytes to text."""

import codecs
import io
from collections.abc import Iterator
from dataclasses import dataclass, replace

from bs4.dammit import EncodingDetector, UnicodeDammit

from ..errors import DubioError
from .files import StoredFile
from .mending import without_mojibake

WESTERN = "windows-1252"
BLOCK = 2**19  # characters of a table that are decoded and parsed at a time
QUOTED_LINES = 200  # that a block may grow by, so as not to end inside a quoted cell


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


@dataclass(frozen=True)
class TableText:
    """A table's text, which is never in memory as a whole.

    Attributes:
        skipped: The length of the byte-order mark.
        is_guess: Whether the file is not Unicode, and the user has not said what it is.
        is_valid_utf8: Whether all of it has been found to be UTF-8.
    """

    file: StoredFile
    encoding: str
    skipped: int = 0
    is_guess: bool = False
    is_valid_utf8: bool = False

    @classmethod
    def of(cls, file: StoredFile, encoding: str | None) -> TableText:
        """Without an `encoding`, it takes the one that `decode` would."""
        start = file.start(4)
        rest, marked = EncodingDetector.strip_byte_order_mark(start)
        skipped = len(start) - len(rest)
        if encoding:
            if not marked and codecs.lookup(encoding).name in ("utf-16", "utf-32"):  # a stream needs its byte order
                encoding = f"{codecs.lookup(encoding).name}-le"
            is_marked = marked is not None and codecs.lookup(marked) == codecs.lookup(encoding)
            return cls(file, encoding, skipped if is_marked else 0)
        candidates = dict.fromkeys(filter(None, (marked, "utf-8", WESTERN)))
        found = next((each for each in candidates if _is_valid(file, each, skipped)), "latin-1")
        return cls(file, found, skipped, is_guess=not found.startswith("utf"), is_valid_utf8=found == "utf-8")

    def notes(self, name: str) -> list[str]:
        note = f"{name} is not all Unicode, and the rest was read as {WESTERN}. If letters look wrong, give --encoding."
        return [note] if self.is_guess else []

    def blocks(self, quoted: bool = False) -> Iterator[str]:
        """Whole lines, with their ends as they are. If `quoted`, a block tries to hold an even number of quotes."""
        with self.file.open() as stream:
            stream.read(self.skipped)
            text = io.TextIOWrapper(stream, self.encoding, errors="replace", newline="")
            while block := text.read(BLOCK):
                lines = [block, text.readline()]
                quotes = block.count('"') + lines[-1].count('"') if quoted else 0
                while quotes % 2 and len(lines) < QUOTED_LINES:
                    lines.append(text.readline())
                    quotes += lines[-1].count('"')
                block = "".join(lines)
                # One stray byte is enough to make a guess necessary, so most lines may be UTF-8 after all.
                yield "\n".join(without_mojibake(block.split("\n"))) if self.is_guess else block

    def utf8_blocks(self) -> Iterator[bytes]:
        """Quoted `blocks` in UTF-8. If the file is that already, Latin-1 carries its bytes without decoding them."""
        if self.is_valid_utf8:
            return (block.encode("latin-1") for block in replace(self, encoding="latin-1").blocks(quoted=True))
        return (block.encode() for block in self.blocks(quoted=True))

    def start(self, count: int) -> str:
        """The first `count` characters."""
        start = ""
        for block in self.blocks():
            start += block
            if len(start) >= count:
                break
        return start[:count]


def _is_valid(file: StoredFile, encoding: str, skipped: int) -> bool:
    decoder = codecs.getincrementaldecoder(encoding)()
    with file.open() as stream:
        stream.read(skipped)
        try:
            while data := stream.read(2**16):
                decoder.decode(data)
            decoder.decode(b"", final=True)
        except UnicodeDecodeError:
            return False
    return True
