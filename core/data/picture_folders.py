"""A folder of pictures, of text files or of both, as a table."""

import posixpath
import re
from collections.abc import Iterable, Sequence

from ..errors import DubioError
from .cells import LABEL_WORDS, is_picture_name
from .columns import Layout
from .files import folded
from .tables import Table
from .text_arrays import TextArray


def in_order(names: Iterable[str]) -> list[str]:
    """As a file manager sorts them: 2.jpg before 10.jpg."""
    return sorted(names, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(30), name.casefold()))


def _label_folder(name: str, layout: Layout) -> str | None:
    """The nearest folder above a file that is named after a label."""
    folders = reversed(name.split("/")[:-1])
    return next((folder for folder in folders if folder.casefold() in LABEL_WORDS or layout.maps(folder)), None)


def picture_table(title: str, names: Sequence[str], layout: Layout) -> Table:
    """One post for each picture, with the .txt file of the same name as its text, and its folder as its label."""
    texts = {folded(name)[:-4]: name for name in names if name.lower().endswith(".txt")}
    posts = {
        name: texts.get(posixpath.splitext(folded(name))[0]) or texts.get(folded(name), "")
        for name in filter(is_picture_name, names)
    }
    has_pictures, paired = bool(posts), set(posts.values())
    # Among pictures, a text on its own may be a README. Under a label it is a post.
    for name in set(texts.values()) - paired:
        if _label_folder(name, layout) or not (has_pictures or re.search(r"(?i)readme|licen[cs]e", name)):
            posts[name] = name
    if not posts:
        raise DubioError(f"{title} holds no table, no pictures and no text files.")
    shared = len(posixpath.commonpath([posixpath.dirname(name) for name in posts]))
    rows = [
        (
            name[shared:].lstrip("/"),
            posts[name],
            "" if posts[name] == name else name,
            _label_folder(name, layout) or posixpath.basename(posixpath.dirname(name[shared:])),
        )
        for name in in_order(posts)
    ]
    has_labels = any(_label_folder(name, layout) for name in posts)
    header = ("id", "text", "image", "label" if has_labels else "folder")
    kept = [position for position in range(len(header)) if any(row[position] for row in rows)]
    others = in_order(set(names) - posts.keys() - set(posts.values()))
    notes = [f"{len(others):,} file(s), such as {others[0]}, are neither pictures nor their texts."] if others else []
    return Table(
        title,
        [header[position] for position in kept],
        [TextArray.of(row[position] for row in rows) for position in kept],
        range(1, len(rows) + 1),
        notes,
        is_listing=True,
    )
