"""The data sets that the app remembers."""

import hashlib
import re
import shutil
from dataclasses import asdict, dataclass, field, replace
from itertools import count, islice
from pathlib import Path, PureWindowsPath
from typing import Any

from ..data.columns import ColumnsUnclear, Layout
from ..data.dataset import Dataset
from ..data.files import check_size, user_path
from ..data.reading import open_table, read_posts
from ..data.splits import read_splits
from ..errors import DubioError
from ..limits import UPLOAD_BYTES
from ..storage.atomic import write_folder
from . import records

Upload = tuple[str, bytes]  # a file's name and content

SHIPPED_COUNTS = {"MVSA-Single (shipped)": "single", "MVSA-Multiple (shipped)": "multiple"}
EXAMPLE_POSTS = "Example posts"
RESERVED = (*SHIPPED_COUNTS, EXAMPLE_POSTS)


def folder_stamp(path: Path) -> tuple[int, ...]:
    """When a file, or a folder and its first entries, were last changed."""
    watched = [path, *islice(path.iterdir(), 100)] if path.is_dir() else [path]
    return tuple(each.stat().st_mtime_ns for each in watched if each.exists())


@dataclass(frozen=True)
class Source:
    """Where a data set lies and how to read it. An upload cannot reach outside its own folder."""

    path: str
    layout: Layout = field(default_factory=Layout)
    pictures: str | None = None
    splits: str | None = None
    labels: bool = True
    uploaded: bool = False

    @classmethod
    def at(cls, path: Path, layout: Layout, pictures: Path | None = None, splits: Path | None = None) -> "Source":
        def full(path: Path) -> str:
            return str(user_path(path).resolve())

        return cls(full(path), layout, full(pictures) if pictures else None, full(splits) if splits else None)

    @classmethod
    def of(cls, saved: dict[str, Any]) -> "Source":
        return cls(**{**saved, "layout": Layout(**saved["layout"])})

    def read(self, content: bool = True) -> Dataset:
        return read_posts(
            self.path, self.layout, pictures=self.pictures, labels=self.labels, content=content, confined=self.uploaded
        )

    def stamp(self) -> tuple[int, ...]:
        """Changes when the table is saved again. Quick enough for every redraw."""
        return folder_stamp(Path(self.path))

    def header(self) -> list[str]:
        """The table's column names, whether or not they are understood."""
        try:
            header = open_table(Path(self.path), self.layout, self.uploaded)[0].header
        except ColumnsUnclear as problem:
            header = problem.header
        return list(dict.fromkeys(name.strip() for name in header if name.strip()))

    def check(self) -> Dataset:
        """Refuse a source that cannot be read, without reading every text."""
        dataset = self.read(content=False)
        if self.splits:
            read_splits(Path(self.splits), dataset)
        return dataset


@dataclass(frozen=True)
class Sources:
    """The sources of one user, kept in `folder` with their uploads."""

    folder: Path

    @property
    def _path(self) -> Path:
        return self.folder / "sources.json"

    def load(self) -> tuple[dict[str, Source], str | None]:
        """The sources by name, and the name that was chosen last."""
        record = records.load("sources", self._path)
        return {name: Source.of(saved) for name, saved in record.get("sources", {}).items()}, record.get("chosen")

    def add(self, source: Source) -> str:
        """Remember `source`, choose it, and return its name."""
        title = source.check().name
        with records.changing("sources", self._path) as record:
            known = record.setdefault("sources", {})
            names = (title if number == 1 else f"{title} ({number})" for number in count(1))
            name = next(n for n in names if n not in RESERVED and known.get(n, asdict(source))["path"] == source.path)
            known[name], record["chosen"] = asdict(source), name
        return name

    def choose(self, name: str) -> None:
        with records.changing("sources", self._path) as record:
            record["chosen"] = name

    def forget(self, name: str) -> None:
        """Deletes dubio's copy of an upload. The user's own files, and their notes, stay."""
        with records.changing("sources", self._path) as record:
            saved = record.get("sources", {}).pop(name, None)
        if saved and Path(saved["path"]).parent.parent == self.folder / "uploads":
            shutil.rmtree(Path(saved["path"]).parent, ignore_errors=True)

    def store(self, table: Upload, pictures: Upload | None = None) -> Source:
        """Keep an uploaded table or zip, and perhaps a zip of its pictures, in a folder of their own."""
        name = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", PureWindowsPath(table[0]).name)[-60:].lstrip(".") or "upload"
        if pictures and name.lower().endswith(".zip"):
            raise DubioError("Upload one zip that holds everything, or a table and a zip of its pictures.")
        files = {name: table[1]} | ({"pictures.zip": pictures[1]} if pictures else {})
        digest = hashlib.sha256()
        for own_name, data in files.items():
            check_size(own_name, len(data), UPLOAD_BYTES)
            digest.update(own_name.encode() + hashlib.sha256(data).digest())
        folder = self.folder / "uploads" / digest.hexdigest()[:20]
        if not folder.exists():
            write_folder(folder, files)
        source = Source(str(folder / name), uploaded=True)
        return replace(source, pictures=str(folder / "pictures.zip")) if pictures else source
