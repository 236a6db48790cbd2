"""Files in a zip, which is read in place and never unpacked."""

import lzma
import os
import struct
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any

from ..errors import DubioError
from ..limits import ZIP_BYTES
from .files import StoredFile, Tree, check_size, folded, is_litter, parts_of

# Windows writes names in the code page of its console, and does not say which. The first serves Western Europe.
CODE_PAGES = (
    "cp850",
    "cp437",
    "cp852",
    "cp857",
    "cp866",
    "cp737",
    "cp862",
    "cp720",
    "cp874",
    "cp932",
    "gbk",
    "cp949",
    "cp950",
)

_COMPRESSIONS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
_OTHER_COMPRESSIONS = {6: "Implode", 9: "Deflate64", 93: "Zstandard", 95: "XZ", 98: "PPMd"}
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # flags
_UNICODE_PATH = 0x7075  # the extra field in which 7-Zip and WinRAR repeat a name


def _readings(member: zipfile.ZipInfo, encoding: str | None) -> list[str]:
    """What a member may be called, the likeliest first. macOS writes UTF-8 without the flag that says so."""
    if member.flag_bits & _UTF8_NAME or member.orig_filename.isascii():
        return [member.filename]
    extra = member.extra
    while len(extra) >= 4:
        kind, length = struct.unpack("<HH", extra[:4])
        if kind == _UNICODE_PATH and length > 5:
            return [extra[9 : 4 + length].decode(errors="replace")]
        extra = extra[4 + length :]
    written, names = member.orig_filename.encode("cp437"), []
    for code_page in filter(None, ("utf-8", encoding, *CODE_PAGES)):
        with suppress(UnicodeDecodeError):
            names.append(written.decode(code_page))
            if code_page == "utf-8":
                break
    # In some code pages, a character's second byte is a backslash in others.
    return sorted(dict.fromkeys(names), key=lambda name: name.count("\\"))


class _Zip:
    """A zip's directory, and a handle for each process. Forked processes that shared one would move its position."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        self.path, self.encoding = path.resolve(), encoding
        self._handles: dict[int, zipfile.ZipFile] = {}
        self.listed = self.handle().infolist()
        check_size(f"Unpacked, {path.name}", sum(member.file_size for member in self.listed), ZIP_BYTES)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Zip, (self.path, self.encoding)

    def handle(self) -> zipfile.ZipFile:
        if os.getpid() not in self._handles:
            try:
                self._handles = {os.getpid(): zipfile.ZipFile(self.path)}
            except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
                raise DubioError(f"{self.path.name} is not a zip that can be read: {error}.") from error
        return self._handles[os.getpid()]

    @cached_property
    def members(self) -> dict[tuple[str, ...], zipfile.ZipInfo]:
        named = {_readings(member, self.encoding)[0]: member for member in self.listed}
        files = {parts_of(name): member for name, member in named.items() if not name.endswith(("/", "\\"))}
        return {parts: member for parts, member in files.items() if parts and not any(map(is_litter, parts))}

    @cached_property
    def by_tail(self) -> dict[tuple[str, ...], list[zipfile.ZipInfo]]:
        """Each member under every tail of its path, and under its whole path after a "/"."""
        index = defaultdict(list)
        for member in self.members.values():
            paths = [("/", *parts_of(folded(name))) for name in _readings(member, self.encoding)]
            for tail in {path[start:] for path in paths for start in range(len(path))}:
                index[tail].append(member)
        return dict(index)


class Archive(Tree):
    """Files in a zip, as seen from its folder `base`."""

    def __init__(self, zipped: _Zip, base: tuple[str, ...] = ()) -> None:
        self._zip = zipped
        self.base = base

    @classmethod
    def open(cls, path: Path, encoding: str | None = None) -> Archive:
        """`encoding` is tried first on names that the zip does not mark as Unicode."""
        return cls(_Zip(path, encoding))

    def _matches(self, name: str) -> list[zipfile.ZipInfo]:
        """The members that `name` may mean. People zip a folder or its contents, so either path may be longer."""
        parts = parts_of(name)
        if exact := self._zip.members.get(self.base + parts):
            return [exact]
        wanted, base = tuple(map(folded, parts)), ("/", *map(folded, self.base))
        keys = [base + wanted, wanted]
        for start in range(1, 1 + self._spare(name)):
            keys.append(base + wanted[start:])
            if len(wanted) - start > 1:
                keys.append(wanted[start:])
        return next((self._zip.by_tail[key] for key in keys if key in self._zip.by_tail), [])

    def stored(self, name: str, limit: int) -> StoredFile:
        matches = self._matches(name)
        if not matches:
            raise DubioError(f"{name} is not in the zip.")
        if len(matches) > 1:
            raise DubioError(f"{name} could be {matches[0].filename} or {matches[1].filename} in the zip.")
        member = matches[0]
        check_size(name, member.file_size, limit)
        if member.flag_bits & _ENCRYPTED:
            raise DubioError(f"{name} needs a password. Unpack the zip, and name the folder.")
        if member.compress_type not in _COMPRESSIONS:
            method = _OTHER_COMPRESSIONS.get(member.compress_type, f"method {member.compress_type}")
            raise DubioError(
                f"{name} is packed with {method}, a compression that dubio does not support. "
                "Unpack the zip, and name the folder."
            )
        return StoredFile(member.file_size, partial(self._opened, member, name), is_packed=True)

    @contextmanager
    def _opened(self, member: zipfile.ZipInfo, name: str) -> Iterator[IO[bytes]]:
        try:
            with self._zip.handle().open(member) as file:
                yield file
        except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, OSError, EOFError, RuntimeError) as error:
            raise DubioError(f"Cannot unpack {name}: it is damaged.") from error

    def stamp(self, name: str) -> str:
        return ",".join(str(member.CRC) for member in self._matches(name))

    def _below(self, folder: tuple[str, ...]) -> list[tuple[str, ...]]:
        start = self.base + folder
        return [parts[len(self.base) :] for parts in self._zip.members if parts[: len(start)] == start]

    def names(self, folder: str = "", depth: int | None = None) -> list[str]:
        top = parts_of(folder)
        return sorted(
            "/".join(parts) for parts in self._below(top) if depth is None or len(parts) <= len(top) + depth + 1
        )

    def folders(self) -> list[str]:
        return sorted({parts[0] for parts in self._below(()) if len(parts) > 1})

    def beside(self, name: str) -> Archive:
        return Archive(self._zip, self.base + parts_of(name)[:-1])
