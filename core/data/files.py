"""The folder or zip that a data set's files lie in. A zip is read in place and never unpacked."""

import io
import os
import unicodedata
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO

import numpy as np

from ..errors import DubioError
from ..limits import size
from .text_arrays import TextArray


def user_path(path: str | os.PathLike[str]) -> Path:
    """With ~ expanded. A name like Excel's ~$posts.xlsx stays as it is."""
    return Path(os.path.expanduser(path))


@dataclass(frozen=True)
class StoredFile:
    """A file that can be read from its start as often as need be, so that nobody has to hold it in memory.

    Attributes:
        is_packed: Whether it is unpacked as it is read, which makes seeking in it slow.
    """

    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    is_packed: bool = False

    @classmethod
    def of(cls, data: bytes | StoredFile) -> StoredFile:
        return data if isinstance(data, StoredFile) else cls(len(data), partial(io.BytesIO, data))

    def start(self, count: int) -> bytes:
        with self.open() as stream:
            return stream.read(count)

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read(self.size if self.is_packed else -1)  # a declared size may be false


@contextmanager
def _refusing_unreadable(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DubioError(f"Cannot read {name}: {error.strerror}.") from error


def stored_file(path: Path, limit: int, name: str | None = None) -> StoredFile:
    """A regular file of at most `limit` bytes. `name` stands for it in messages."""
    shown = name or str(path)

    @contextmanager
    def opened() -> Iterator[IO[bytes]]:
        with _refusing_unreadable(shown), path.open("rb") as stream:
            yield stream

    with _refusing_unreadable(shown):
        if not path.is_file():
            raise DubioError(f"{shown} is not a file." if path.exists() else f"{shown} does not exist.")
        check_size(shown, count := path.stat().st_size, limit)
    return StoredFile(count, opened)


def read_file(path: Path, limit: int, name: str | None = None) -> bytes:
    return stored_file(path, limit, name).read()


def check_size(name: str, count: int, limit: int) -> None:
    if count > limit:
        raise DubioError(f"{name} holds {size(count)}, and the limit is {size(limit)}.")


def folded(name: str) -> str:
    """A name as Windows and macOS compare it."""
    return unicodedata.normalize("NFC", name).casefold()


def parts_of(name: str) -> tuple[str, ...]:
    return PurePosixPath(name.replace("\\", "/")).parts


def is_absolute(name: str) -> bool:
    may_be = name.startswith(("/", "\\")) or ":" in name  # a path object is slow to make
    return may_be and bool(PureWindowsPath(name).anchor)


def is_litter(name: str) -> bool:
    return name in ("__MACOSX", "@eaDir") or (name.startswith((".", "~$")) and name != "..")


def spread(names: Sequence[str], count: int = 500) -> list[str]:
    """About `count` of the names that are not empty, from all over the list."""
    array = TextArray.of(names)
    filled = np.flatnonzero(array.is_filled())
    return array.take(filled[:: len(filled) // count or 1]).tolist()


class Files(ABC):
    """Files addressed as a table names them: with either slash, in any letter case."""

    _shared: tuple[tuple[str, ...], ...] = ()

    def expect(self, names: Sequence[str]) -> None:
        """Say which names will be asked for. Files that were moved may lack the folders that all of those share."""
        folders = {"".join(name.replace("\\", "/").rpartition("/")[:2]) for name in names if name}
        by_kind = [[parts_of(folded(f)) for f in folders if is_absolute(f) == kind] for kind in (True, False)]
        self._shared = tuple(tuple(os.path.commonprefix(parts)) for parts in by_kind if parts)  # noqa: RUF071

    def _spare(self, name: str) -> int:
        """How many of its leading folders `name` may lose. Any more, and cats/1.jpg could stand in for dogs/1.jpg."""
        parts = parts_of(folded(name))
        return max((len(root) for root in self._shared if parts[: len(root)] == root), default=0)

    @abstractmethod
    def read(self, name: str, limit: int) -> bytes:
        """The bytes of one file of at most `limit` bytes."""

    @abstractmethod
    def stamp(self, name: str) -> str:
        """Something that changes when the file does, or "" if there is no such file."""


class Tree(Files):
    """Files in folders, which can be listed."""

    @abstractmethod
    def stored(self, name: str, limit: int) -> StoredFile:
        """One file of at most `limit` bytes, none of which is read yet."""

    def read(self, name: str, limit: int) -> bytes:
        return self.stored(name, limit).read()

    @abstractmethod
    def names(self, folder: str = "", depth: int | None = None) -> list[str]:
        """The files in `folder` and up to `depth` folders below it, without the litter that archivers leave."""

    @abstractmethod
    def folders(self) -> list[str]:
        """The folders at the top."""

    @abstractmethod
    def beside(self, name: str) -> Tree:
        """The files as seen from the folder that holds `name`."""

    def above(self) -> Sequence[Tree]:
        """The files as seen from the next few folders up, where those may be reached."""
        return []


class Folder(Tree):
    """Files on disk. When `confined`, as for an upload, nothing outside `root` is read or even looked for."""

    def __init__(self, root: Path, confined: bool = False) -> None:
        self.root = root.resolve()
        self.confined = confined
        self._listings: dict[Path, dict[str, str]] = {}

    def expect(self, names: Sequence[str]) -> None:
        super().expect(names)
        if not self.confined and any(is_absolute(name) and self._at_full_path(name) for name in spread(names)):
            self._shared = ()  # the paths are this machine's own, so a file that is not there is missing

    def locate(self, name: str) -> Path | None:
        """The file that `name` means. A full path from another machine is matched by its tail."""
        if not is_absolute(name):
            return self._walk(parts_of(name))
        if not self.confined and (path := self._at_full_path(name)):
            return path
        tails = (parts_of(name)[start:] for start in range(1, 1 + self._spare(name)))
        return next(filter(None, map(self._walk, tails)), None)

    def _at_full_path(self, name: str) -> Path | None:
        """Only the system's own path class knows a drive or a share. Elsewhere, C: may be a folder's name."""
        path = self.root / name.replace("\\", "/")
        return self._walk(path.parts)

    def _walk(self, parts: tuple[str, ...]) -> Path | None:
        # Decided from the name alone: Windows signs in to a host as soon as a path on it is looked up.
        if self.confined and any(part == ".." or is_absolute(part) for part in parts):
            return None
        path = self.root.joinpath(*parts)
        if not os.path.isfile(path):
            path = self.root
            for part in parts:
                path /= part if os.path.exists(path / part) else self._listing(path).get(folded(part), part)
            if not os.path.isfile(path):
                return None
        return path if not self.confined or path.resolve().is_relative_to(self.root) else None

    def _listing(self, folder: Path) -> dict[str, str]:
        if folder not in self._listings:
            readable = os.path.isdir(folder) and os.access(folder, os.R_OK)
            self._listings[folder] = {folded(name): name for name in os.listdir(folder)} if readable else {}
        return self._listings[folder]

    def stored(self, name: str, limit: int) -> StoredFile:
        path = self.locate(name)
        if path is None:
            raise DubioError(f"{name} does not exist{' in the upload' if self.confined else ''}.")
        return stored_file(path, limit, name)

    def stamp(self, name: str) -> str:
        exact = f"{self.root}/{name}"  # most names are, and a million Path objects take a minute
        is_plain = not self.confined and not name.startswith(("/", "\\"))
        if is_plain and os.path.isfile(exact):
            path: str | Path | None = exact
        else:
            path = None if is_plain and self._lacks_start_of(name) else self.locate(name)
        return f"{(status := os.stat(path)).st_size}:{status.st_mtime_ns}" if path else ""

    def _lacks_start_of(self, name: str) -> bool:
        """A quick answer for a table that came without its pictures."""
        top = name.replace("\\", "/").partition("/")[0]
        return not (
            is_absolute(name) or os.path.exists(f"{self.root}/{top}") or folded(top) in self._listing(self.root)
        )

    def names(self, folder: str = "", depth: int | None = None) -> list[str]:
        found, visited = [], set()
        for place, subfolders, files in os.walk(self.root / folder, followlinks=not self.confined):
            real = os.path.realpath(place)
            is_deepest = len(Path(place).relative_to(self.root / folder).parts) == depth
            subfolders[:] = [] if is_deepest or real in visited else sorted(filter(_is_kept, subfolders))
            if real not in visited:  # a link may lead back
                above = "".join(f"{part}/" for part in Path(place).relative_to(self.root).parts)
                found += [above + name for name in filter(_is_kept, files)]
            visited.add(real)
        return sorted(found)

    def folders(self) -> list[str]:
        return sorted(filter(_is_kept, next(os.walk(self.root), ("", [], []))[1]))

    def beside(self, name: str) -> Folder:
        return Folder((self.root / name).parent, self.confined)

    def above(self) -> list[Folder]:
        return [] if self.confined else [Folder(parent) for parent in self.root.parents[:3]]


def _is_kept(name: str) -> bool:
    return not is_litter(name)


class Embedded(Files):
    """The pictures that a table holds itself, in front of the files that it lies among."""

    def __init__(self, pictures: Mapping[str, bytes], others: Files) -> None:
        self.pictures = pictures
        self.others = others

    def read(self, name: str, limit: int) -> bytes:
        if name not in self.pictures:
            return self.others.read(name, limit)
        check_size(name, len(self.pictures[name]), limit)
        return self.pictures[name]

    def stamp(self, name: str) -> str:
        return str(zlib.crc32(self.pictures[name])) if name in self.pictures else self.others.stamp(name)
