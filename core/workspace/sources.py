"""The data sets that the app remembers."""

import hashlib
import re
import uuid
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from itertools import count, islice
from pathlib import Path, PureWindowsPath
from typing import Any

from ..data.columns import LABEL_ROLES, Layout
from ..data.dataset import Dataset
from ..data.files import Tree, check_size, user_path
from ..data.mvsa import LABEL_FILE
from ..data.opening import Opened, on_disk, open_table, open_tree, sheets_of, table_names
from ..data.predictions import Predictions, has_class_columns, posts_in, predictions_in
from ..data.reading import dataset_of, read_posts
from ..data.splits import read_splits
from ..errors import DamagedFile, DubioError
from ..limits import UPLOAD_BYTES
from ..storage.atomic import write_folder
from . import records
from .outside_runs import OutsideRuns, title_of_file
from .scratch import erase

Upload = tuple[str, bytes]  # a file's name and content

SHIPPED_COUNTS = {"MVSA-Single (shipped)": "single", "MVSA-Multiple (shipped)": "multiple"}
EXAMPLE_POSTS = "Example posts"
OWN_DECK = "My deck"
RESERVED = (*SHIPPED_COUNTS, EXAMPLE_POSTS)


def folder_stamp(path: Path) -> tuple[int, ...]:
    """When a file, or a folder and its first entries, were last changed."""
    try:
        watched = [path, *islice(path.iterdir(), 100)] if path.is_dir() else [path]
        return tuple(each.stat().st_mtime_ns for each in watched if each.exists())
    except OSError:  # reading it will give the cause
        return ()


@dataclass(frozen=True)
class Source:
    """Where a data set lies and how to read it. An upload cannot reach outside its own folder.

    Attributes:
        is_predictions: Whether the table is a predictions file, whose rows are the posts.
    """

    path: str
    layout: Layout = field(default_factory=Layout)
    pictures: str | None = None
    splits: str | None = None
    labels: bool = True
    uploaded: bool = False
    is_predictions: bool = False

    @classmethod
    def at(cls, path: Path, layout: Layout, pictures: Path | None = None, splits: Path | None = None) -> Source:
        def full(path: Path) -> str:
            return str(user_path(path).resolve())

        return cls(full(path), layout, full(pictures) if pictures else None, full(splits) if splits else None)

    @classmethod
    def of(cls, saved: dict[str, Any]) -> Source:
        return cls(**{**saved, "layout": Layout(**saved["layout"])})

    def joined(self, earlier: Source) -> Source | None:
        """This source, with what was said earlier about the same posts' labels and splits.

        None if the two read other posts, or contradict each other.
        """
        if self._posts_alone() != earlier._posts_alone():
            return None
        said, now = earlier.layout, self.layout
        layout = replace(now, columns={**now.columns, **said.columns}, labels={**now.labels, **said.labels})
        splits = earlier.splits or self.splits
        agree = now.columns.items() <= layout.columns.items() and now.labels.items() <= layout.labels.items()
        if not agree or self.splits not in (None, splits):
            return None
        return replace(self, layout=layout, splits=splits, labels=self.labels or earlier.labels)

    def _posts_alone(self) -> Source:
        columns = {role: name for role, name in self.layout.columns.items() if role not in LABEL_ROLES}
        return replace(self, layout=replace(self.layout, columns=columns, labels={}), splits=None, labels=True)

    def read(self, content: bool = True) -> Dataset:
        if self.is_predictions:
            opened = self.open()
            return posts_in(predictions_in(opened.table, self.layout), opened, self.picture_tree())
        return read_posts(
            self.path, self.layout, pictures=self.pictures, labels=self.labels, content=content, confined=self.uploaded
        )

    def stamp(self) -> tuple[int, ...]:
        """Changes when the table is saved again. Quick enough for every redraw."""
        return folder_stamp(on_disk(Path(self.path)))

    def title(self) -> str:
        """A name to offer for it. An uploaded label file has no folder to be named after."""
        path = Path(self.path)
        if self.is_predictions:
            return title_of_file(path.name)
        if path.name.casefold() == LABEL_FILE:
            return "MVSA labels" if self.uploaded and on_disk(path) == path else path.parent.name
        return path.name

    def tables(self) -> list[str]:
        return table_names(Path(self.path), self.uploaded)

    def sheets(self) -> list[str]:
        return sheets_of(Path(self.path), self.uploaded)

    def open(self) -> Opened:
        """The table, whether or not its columns are understood."""
        return open_table(Path(self.path), self.layout, self.uploaded)

    def preview(self, opened: Opened, count: int) -> Dataset:
        """As `read` would give it, but with only the first `count` texts ready."""
        return dataset_of(opened, self.layout, self.picture_tree(), self.labels, count)

    def picture_tree(self) -> Tree | None:
        return open_tree(Path(self.pictures), self.uploaded, self.layout.encoding) if self.pictures else None

    def predictions(self) -> Predictions:
        return predictions_in(self.open().table, self.layout)

    def recognised(self) -> Source:
        """As a predictions file, if that is what the table is, and it has labels."""
        with suppress(DubioError):
            if has_class_columns(table := self.open().table) and predictions_in(table, self.layout).has_labels:
                return replace(self, is_predictions=True)
        return self

    def check(self) -> Dataset:
        """Refuse a source that cannot be read, without reading every text."""
        dataset = self.read(content=False)
        if self.splits:
            read_splits(Path(self.splits), dataset)
        return dataset


def _sources_in(record: dict[str, Any], path: Path) -> dict[str, Source]:
    try:
        return {name: Source.of(saved) for name, saved in record.get("sources", {}).items()}
    except (KeyError, TypeError, AttributeError, DubioError) as error:
        raise DamagedFile(f"{path} is damaged: it is not a dubio sources file.") from error


def _load_or_set_aside(kind: str, path: Path) -> dict[str, Any]:
    """A damaged list must not keep the user from adding data, and what is left of it may still be of use to them."""
    try:
        record = records.load(kind, path)
        _sources_in(record, path)
    except DamagedFile:
        path.rename(path.with_name(f"{path.stem}-damaged-{uuid.uuid4().hex[:8]}{path.suffix}"))
        return {}
    return record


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
        return _sources_in(record, self._path), record.get("chosen")

    def add(self, source: Source, title: str = "", choose: bool = True) -> str:
        """Remember `source`, choose it, and return its name. A `title` names it, or renames it if it is known.

        Nothing that was said of a table is overwritten: adding it again keeps its label mapping and splits, and a
        reading that contradicts the saved one gets a name of its own.
        """
        with records.changing("sources", self._path, _load_or_set_aside) as record:
            known = _sources_in(record, self._path)
            name, source = self._known_as(source, known) or ("", source)
            if not name:
                source.check()
            elif title:
                del known[name], record["sources"][name]
            if title or not name:
                name = self._free_name(title or source.title(), known)
            record.setdefault("sources", {})[name] = asdict(source)
            if choose:
                record["chosen"] = name
        return name

    @staticmethod
    def _known_as(source: Source, known: dict[str, Source]) -> tuple[str, Source] | None:
        for name in sorted(known, key=lambda name: known[name] != source):
            if joined := source.joined(known[name]):
                with suppress(DubioError):  # the table or its splits have changed, so what was said no longer fits
                    joined.check()
                    return name, joined
        return None

    @staticmethod
    def _free_name(title: str, known: dict[str, Source]) -> str:
        names = (title if number == 1 else f"{title} ({number})" for number in count(1))
        return next(name for name in names if name not in (*RESERVED, OWN_DECK) and name not in known)

    def choose(self, name: str) -> None:
        with records.changing("sources", self._path) as record:
            record["chosen"] = name

    def forget(self, name: str) -> None:
        """Deletes its outside runs and dubio's copy of an upload, unless another name reads the same table.

        The user's own files and notes stay.
        """
        with records.changing("sources", self._path) as record:
            if (saved := record.get("sources", {}).pop(name, None)) is None:
                return
            in_use = {on_disk(Path(other["path"])).parent for other in record["sources"].values()}
            is_still_read = any(other["path"] == saved["path"] for other in record["sources"].values())
        outside = OutsideRuns(self.folder)
        for path in () if is_still_read else outside.at(saved["path"]):
            outside.forget(path)
        upload = on_disk(Path(saved["path"])).parent
        if upload.parent == self.folder / "uploads" and upload not in in_use:
            erase(upload)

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


def outside_titles(folder: Path) -> set[str]:
    """The outside models in a workspace, whichever data they answer."""
    titles = set()
    with suppress(DubioError):
        titles |= {about["title"] for about in OutsideRuns(folder).all().values()}
        titles |= {name for name, source in Sources(folder).load()[0].items() if source.is_predictions}
    return titles
