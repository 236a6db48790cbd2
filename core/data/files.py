"""The folder or zip that a data set's files lie in. A zip is read in place and never unpacked."""

import os
import unicodedata
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath, PureWindowsPath

from ..errors import DubioError
from ..limits import ZIP_BYTES, size
from .texts import decode


def user_path(path: str | os.PathLike[str]) -> Path:
    """With ~ expanded. A name like Excel's ~$posts.xlsx stays as it is."""
    return Path(os.path.expanduser(path))


def read_file(path: Path, limit: int, name: str | None = None) -> bytes:
    """The bytes of a regular file of at most `limit` bytes. `name` stands for it in messages."""
    name = name or str(path)
    try:
        if not path.is_file():
            raise DubioError(f"{name} is not a file." if path.exists() else f"{name} does not exist.")
        check_size(name, path.stat().st_size, limit)
        return path.read_bytes()
    except OSError as error:
        raise DubioError(f"Cannot read {name}: {error.strerror}.") from error


def check_size(name: str, count: int, limit: int) -> None:
    if count > limit:
        raise DubioError(f"{name} holds {size(count)}, and the limit is {size(limit)}.")


def _folded(name: str) -> str:
    """A name as Windows and macOS compare it."""
    return unicodedata.normalize("NFC", name).casefold()


def _parts(name: str) -> tuple[str, ...]:
    return PurePosixPath(name.replace("\\", "/")).parts


def _folded_parts(name: str) -> tuple[str, ...]:
    return _parts(_folded(name))


def _is_absolute(name: str) -> bool:
    return bool(PureWindowsPath(name).anchor)


def _is_litter(name: str) -> bool:
    return name == "__MACOSX" or (name.startswith((".", "~$")) and name != "..")


class Files(ABC):
    """Files addressed as a table names them: with either slash, in any letter case."""

    _shared: tuple[tuple[str, ...], ...] = ()

    def expect(self, names: Sequence[str]) -> None:
        """Say which names will be asked for. Files that were moved may lack the folders that all of those share."""
        folders = {"".join(name.replace("\\", "/").rpartition("/")[:2]) for name in names if name}
        by_kind = [[_folded_parts(f) for f in folders if _is_absolute(f) == kind] for kind in (True, False)]
        self._shared = tuple(tuple(os.path.commonprefix(parts)) for parts in by_kind if parts)  # noqa: RUF071

    def _spare(self, name: str) -> int:
        """How many of its leading folders `name` may lose. Any more, and cats/1.jpg could stand in for dogs/1.jpg."""
        parts = _folded_parts(name)
        return max((len(root) for root in self._shared if parts[: len(root)] == root), default=0)

    @abstractmethod
    def read(self, name: str, limit: int) -> bytes:
        """The bytes of one file of at most `limit` bytes."""

    @abstractmethod
    def stamp(self, name: str) -> str:
        """Something that changes when the file does, or "" if there is no such file."""

    @abstractmethod
    def names(self) -> list[str]:
        """The files near the top, without the litter that archivers leave."""

    @abstractmethod
    def has_folder(self, name: str) -> bool:
        """Whether a folder of that name lies at the top."""

    @abstractmethod
    def beside(self, name: str) -> "Files":
        """The files as seen from the folder that holds `name`."""


class Folder(Files):
    """Files on disk. When `confined`, as for an upload, nothing outside `root` can be reached."""

    SEARCH_DEPTH = 3

    def __init__(self, root: Path, confined: bool = False) -> None:
        self.root = root.resolve()
        self.confined = confined
        self._listings: dict[Path, dict[str, str]] = {}

    def locate(self, name: str) -> Path | None:
        """The file that `name` means. A full path from another machine is matched by its tail."""
        parts = _parts(name)
        for start in range(1 + self._spare(name) * _is_absolute(name)):
            path = self._walk(parts[start:])
            if path and (not self.confined or path.resolve().is_relative_to(self.root)):
                return path
        return None

    def _walk(self, parts: tuple[str, ...]) -> Path | None:
        if os.path.isfile(exact := self.root.joinpath(*parts)):
            return exact
        path = self.root
        for part in parts:
            path /= part if os.path.exists(path / part) else self._listing(path).get(_folded(part), part)
        return path if os.path.isfile(path) else None

    def _listing(self, folder: Path) -> dict[str, str]:
        if folder not in self._listings:
            readable = os.path.isdir(folder) and os.access(folder, os.R_OK)
            self._listings[folder] = {_folded(name): name for name in os.listdir(folder)} if readable else {}
        return self._listings[folder]

    def read(self, name: str, limit: int) -> bytes:
        path = self.locate(name)
        if path is None:
            raise DubioError(f"{name} does not exist{' in the upload' if self.confined else ''}.")
        return read_file(path, limit, name)

    def stamp(self, name: str) -> str:
        exact = f"{self.root}/{name}"  # most names are, and a million Path objects take a minute
        plain = not self.confined and not name.startswith("/") and os.path.isfile(exact)
        path = exact if plain else self.locate(name)
        return f"{(status := os.stat(path)).st_size}:{status.st_mtime_ns}" if path else ""

    def names(self) -> list[str]:
        found = []
        for folder, subfolders, files in os.walk(self.root):
            above = Path(folder).relative_to(self.root).parts
            subfolders[:] = [name for name in subfolders if len(above) < self.SEARCH_DEPTH and not _is_litter(name)]
            found += ["/".join((*above, name)) for name in files if not _is_litter(name)]
        return sorted(found)

    def has_folder(self, name: str) -> bool:
        return name in self._listing(self.root)

    def beside(self, name: str) -> "Folder":
        return Folder((self.root / name).parent, self.confined)


def _member_name(member: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 names without the flag that says so."""
    is_marked = member.flag_bits & 0x800 or member.filename.isascii()
    return member.filename if is_marked else decode(member.filename.encode("cp437", "replace"), "cp437")[0]


class Archive(Files):
    """Files in a zip, as seen from its folder `base`."""

    def __init__(self, archive: zipfile.ZipFile, base: tuple[str, ...] = ()) -> None:
        self.archive = archive
        self.base = base

    @classmethod
    def open(cls, path: Path) -> "Archive":
        try:
            archive = zipfile.ZipFile(path)
        except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
            raise DubioError(f"{path.name} is not a zip that can be read: {error}.") from error
        check_size(f"Unpacked, {path.name}", sum(member.file_size for member in archive.infolist()), ZIP_BYTES)
        return cls(archive)

    def __reduce__(self) -> tuple[object, ...]:
        """Another process opens the zip for itself."""
        return _reopened, (Path(str(self.archive.filename)).resolve(), self.base), {"_shared": self._shared}

    @cached_property
    def _members(self) -> dict[tuple[str, ...], zipfile.ZipInfo]:
        listed = {_parts(_member_name(member)): member for member in self.archive.infolist() if not member.is_dir()}
        return {parts: member for parts, member in listed.items() if parts and not any(map(_is_litter, parts))}

    @cached_property
    def _by_tail(self) -> dict[tuple[str, ...], list[zipfile.ZipInfo]]:
        """Each member under every tail of its path, and under its whole path after a "/"."""
        index = defaultdict(list)
        for parts, member in self._members.items():
            folded = ("/", *map(_folded, parts))
            for start in range(len(folded)):
                index[folded[start:]].append(member)
        return dict(index)

    def _matches(self, name: str) -> list[zipfile.ZipInfo]:
        """The members that `name` may mean. People zip a folder or its contents, so either path may be longer."""
        parts = _parts(name)
        if exact := self._members.get(self.base + parts):
            return [exact]
        folded = tuple(map(_folded, parts))
        keys = [("/", *map(_folded, self.base), *folded), folded]
        for start in range(1, 1 + self._spare(name)):
            keys += [("/", *map(_folded, self.base), *folded[start:])] + [folded[start:]] * (len(folded) - start > 1)
        return next((self._by_tail[key] for key in keys if key in self._by_tail), [])

    def read(self, name: str, limit: int) -> bytes:
        matches = self._matches(name)
        if not matches:
            raise DubioError(f"{name} is not in the zip.")
        if len(matches) > 1:
            raise DubioError(f"{name} could be {matches[0].filename} or {matches[1].filename} in the zip.")
        check_size(name, matches[0].file_size, limit)
        try:
            with self.archive.open(matches[0]) as member:
                return member.read(limit)  # the declared size may be false
        except (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError) as error:
            raise DubioError(f"Cannot unpack {name}: it is damaged or needs a password.") from error

    def stamp(self, name: str) -> str:
        return ",".join(str(member.CRC) for member in self._matches(name))

    def names(self) -> list[str]:
        return sorted("/".join(parts) for parts in self._members)

    def has_folder(self, name: str) -> bool:
        return any(parts[:-2] == self.base and _folded(parts[-2]) == name for parts in self._members if len(parts) > 1)

    def beside(self, name: str) -> "Archive":
        return Archive(self.archive, self.base + _parts(name)[:-1])


def _reopened(path: Path, base: tuple[str, ...]) -> Archive:
    return Archive(Archive.open(path).archive, base)
