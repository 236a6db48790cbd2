"""From a path to the table that it is or holds, and the files around that table."""

import os
import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from ..errors import DubioError
from ..limits import TABLE_BYTES
from .archives import Archive
from .cells import is_picture_name
from .columns import Layout
from .files import Folder, Tree, check_size, folded
from .mvsa import LABEL_FILE
from .picture_folders import in_order, picture_table
from .platforms import EXPORT_FILES, LONG_TWEETS
from .tables import ENDINGS, RECORD_READERS, Table, ending_of, read_table
from .tables.workbooks import sheet_names

TABLE_DEPTH = 3  # folders below the one that was named
MOST_TEXT_TABLES = 10  # more loose .txt files than this are posts


@dataclass(frozen=True)
class Opened:
    """A table, and where it lies.

    Attributes:
        files: The files as seen from the table's folder.
        container: The folder or zip that the user named, all of which belongs to the data set.
        paths: The files that the table was read from, unless they lie in a zip.
    """

    title: str
    table: Table
    files: Tree
    container: Tree | None = None
    paths: Sequence[Path] = ()


def on_disk(path: Path) -> Path:
    """`path`, or the zip that it leads into, as archive.zip/test.csv does, or the folder of train-*.parquet."""
    return next((each for each in path.parents if _is_zip(each)), path.parent if _is_pattern(path) else path)


def _is_pattern(path: Path) -> bool:
    return "*" in path.name and ending_of(path.name) in RECORD_READERS and not os.path.exists(path)


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and os.path.isfile(path)


def open_tree(path: Path, confined: bool, encoding: str | None = None) -> Tree:
    """A folder, a zip or a folder in a zip."""
    outer = on_disk(path)
    if not os.path.exists(outer):
        raise DubioError(f"{path} does not exist.")
    if outer.is_dir():
        return Folder(path, confined)
    if not _is_zip(outer):
        raise DubioError(f"{path} is not a folder or a zip.")
    archive = Archive.open(outer, encoding).beside(f"{path.relative_to(outer).as_posix()}/_")
    if path != outer and not archive.names():
        raise DubioError(f"{path.relative_to(outer).as_posix()} is not in {outer.name}.")
    return archive


def _located(path: Path, layout: Layout, confined: bool) -> tuple[Tree, list[list[str]], bool]:
    """The files around `path`, the parts of each table that it may mean, and whether all those files belong to it."""
    outer = on_disk(path)
    if not os.path.exists(outer):
        raise DubioError(f"{path} does not exist.")
    if _is_pattern(path):
        tree = open_tree(outer, confined, layout.encoding)
        pattern = path.relative_to(outer).as_posix()
        names = tree.names(posixpath.dirname(pattern), depth=0)
        if parts := in_order(name for name in names if fnmatchcase(posixpath.basename(name), path.name)):
            return tree, [parts], _is_zip(outer)
        raise DubioError(f"No file matches {path}.")
    if outer != path:
        archive, name = open_tree(outer, confined, layout.encoding), path.relative_to(outer).as_posix()
        if archive.stamp(name):
            return archive, [_with_parts(name, archive)], True
    elif not path.is_dir() and not _is_zip(path):
        folder = Folder(path.parent, confined)
        return folder, [_with_parts(path.name, folder)], False
    tree = open_tree(path, confined, layout.encoding)
    return tree, _tables_in(tree, layout), True


def table_names(path: Path, confined: bool) -> list[str]:
    """The tables that `path` is or holds."""
    return list(map(_name_of, _located(path, Layout(), confined)[1]))


def sheets_of(path: Path, confined: bool) -> list[str]:
    """The sheets of the workbook that `path` is or holds."""
    tree, tables, _ = _located(path, Layout(), confined)
    return sheet_names(tree.read(tables[0][0], TABLE_BYTES), tables[0][0])


def open_table(path: Path, layout: Layout, confined: bool) -> Opened:
    tree, tables, is_container = _located(path, layout, confined)
    title = path.resolve().parent.name if path.name.casefold() == LABEL_FILE else path.resolve().name
    if len(tables) > 1:
        listed = ", ".join(map(_name_of, tables[:5])) + (" and more" if tables[5:] else "")
        example = shlex.quote(str(path / _name_of(tables[0])))
        raise DubioError(f"{title} holds several data sets: {listed}. Name one, as in {example}.")
    if not tables:
        return Opened(title, picture_table(title, tree.names(), layout), tree)
    return replace(_read(title, tree, tables[0], layout), container=tree if is_container else None)


def _read(title: str, tree: Tree, names: Sequence[str], layout: Layout) -> Opened:
    """`names` are the parts of one table, or one picture."""
    files, name = tree.beside(names[0]), posixpath.basename(names[0])
    if is_picture_name(name):
        text = f"{posixpath.splitext(name)[0]}.txt"
        return Opened(title, picture_table(name, [name, text] if files.stamp(text) else [name], layout), files)
    parts = [tree.stored(part, TABLE_BYTES) for part in names]
    check_size(title, sum(part.size for part in parts), TABLE_BYTES)
    table = read_table(parts[0], name, layout, parts[1:])
    if len(names) > 1:
        table.notes.append(f"{name} and {len(names) - 1} more file(s) beside it are read as one table.")
    elif re.search(r"\d+-of-\d+|^posts_\d+\.json", name):
        others = [each for each in files.names(depth=0) if each != name and _series(each) == _series(name)]
        if others:
            table.notes.append(
                f"{len(others)} more part(s) beside {name}, such as {others[0]}, are not read. "
                f"For all of them, name {shlex.quote(_series(name))} in its place."
            )
    paths = filter(None, map(tree.locate, names)) if isinstance(tree, Folder) else ()
    return Opened(title, table, files, paths=list(paths))


def _series(name: str) -> str:
    """What the pages or shards of one table have in common."""
    if ending_of(name) not in RECORD_READERS:
        return name
    folder, file = posixpath.split(name)
    return posixpath.join(folder, "tweets.js" if _is_tweets(file) else re.sub(r"\d+(-of-[-0-9a-f]+)?", "*", file))


def _name_of(parts: Sequence[str]) -> str:
    """What to type for all the parts of a table."""
    return parts[0] if len(parts) == 1 or parts[0].endswith(".js") else _series(parts[0])


def _is_tweets(file: str) -> bool:
    return file.endswith(".js") and (file == LONG_TWEETS or EXPORT_FILES.fullmatch(file) is not None)


def _with_parts(name: str, tree: Tree) -> list[str]:
    """A file that is named stands alone, but for X's, which keeps the rest of its posts beside it."""
    folder, file = posixpath.split(name)
    if file not in ("tweets.js", "tweet.js"):
        return [name]
    return _in_series([each for each in tree.names(folder, depth=0) if _series(each) == _series(name)])[0]


def _in_series(names: Sequence[str]) -> list[list[str]]:
    tables: dict[str, list[str]] = {}
    for name in sorted(in_order(names), key=lambda name: (name.endswith(LONG_TWEETS), "-part" in name)):
        tables.setdefault(_series(name), []).append(name)
    return list(tables.values())


def _tables_in(tree: Tree, layout: Layout) -> list[list[str]]:
    """The files of each table that may hold the posts. There is none in a folder of pictures or of texts."""
    names = tree.names(depth=TABLE_DEPTH)
    if exports := [name for name in names if EXPORT_FILES.fullmatch(posixpath.basename(name).casefold())]:
        long_tweets = [name for name in names if posixpath.basename(name) == LONG_TWEETS]
        return _in_series(exports + long_tweets)
    pictures = [folded(name) for name in names if is_picture_name(name)]
    stems = {*pictures, *(posixpath.splitext(name)[0] for name in pictures)}
    files = [name for name in names if ending_of(name) in ENDINGS and ending_of(name) != ".js"]
    # A .txt or .json file that is named after a picture is about that picture.
    loose = [
        name
        for name in files
        if ending_of(name) not in (".txt", ".json") or posixpath.splitext(folded(name))[0] not in stems
    ]
    if tables := [name for name in loose if ending_of(name) != ".txt"]:
        return _in_series(tables)
    crowd = Counter(map(posixpath.dirname, files))
    texts = [name for name in loose if crowd[posixpath.dirname(name)] <= MOST_TEXT_TABLES]
    if len(loose) == 1 and not pictures:
        return [loose]
    return [[name] for name in texts[:100] if _is_table(tree, name, layout)]


def _is_table(tree: Tree, name: str, layout: Layout) -> bool:
    """Whether a .txt file has a header or columns, and so is no post's text and no README."""
    try:
        table = read_table(tree.stored(name, TABLE_BYTES), name, layout)
    except DubioError:
        return False
    return bool(table.header_row) or (len(table.header) > 1 and len(table) > 1)
