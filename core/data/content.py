"""The text and the picture of each row: from its cells or from the files that they lead to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ..errors import DubioError
from ..limits import MB, TEXT_CHARACTERS
from .attachments import (
    TEXT_ENDINGS,
    Found,
    Surroundings,
    by_id,
    by_path,
    expected_names,
    several_pictures,
    unused_pictures,
)
from .cells import LINK, PICTURE_ENDINGS, SHEET_ERRORS, Kind, cell_kind, column_kind, pictures_in
from .columns import Layout
from .decoding import WESTERN, decode
from .files import Embedded, Files, spread
from .mending import mended, suspects_among
from .roles import Column, Roles
from .tables import Table
from .tables.grid import column_name
from .text_arrays import TextArray

LONGEST_MENDED = 10 * TEXT_CHARACTERS  # a longer text would fail its post all the same
# Nearly every cell of pictures is one of these, and need not be taken apart.
_PLAIN_PICTURE = rf"(?i)^(?:(?:https?://)?[\pL\pN_/.][\pL\pN_/\\. -]*(?:{'|'.join(PICTURE_ENDINGS)}))?$"


@dataclass
class Content:
    """What a table's rows hold, apart from their ids and labels.

    Attributes:
        frame: `text`, `typed_text`, `image` and `error`, as in a data set.
        origins: Where the texts and the pictures came from, by role.
    """

    frame: pd.DataFrame
    files: Files
    text_files: Sequence[str] = ()
    origins: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def _first_pictures(column: Column) -> tuple[TextArray, list[str]]:
    """Each cell's first picture, and what to tell the user."""
    is_listed, firsts, several, others = ~column.cells.contains(_PLAIN_PICTURE), [], 0, 0
    for cell in column.cells.take(np.flatnonzero(is_listed)):
        listed = pictures_in(cell)
        pictures = [name for name in listed if cell_kind(name.rpartition("/")[2]) is not Kind.OTHER_FILE]
        several += len(pictures) > 1
        others += column.is_guess and len(listed) > len(pictures) == 0
        firsts.append(next(iter(pictures if column.is_guess else pictures or listed), ""))
    names = column.cells.replaced(is_listed, firsts)
    notes = [several_pictures(several)] if several else []
    return names, notes + ([f"{others:,} post(s) have a video or another file, which is not used."] if others else [])


class _Gatherer:
    def __init__(self, table: Table, roles: Roles, layout: Layout, around: Surroundings) -> None:
        self.table, self.roles, self.layout, self.around = table, roles, layout, around
        blank = dict.fromkeys(("text", "typed_text", "image", "error"), TextArray.blank(len(table)).series())
        self.content = Content(pd.DataFrame(blank), around.beside)
        self.keys = {column_name(table, position): table.cells[position] for position in roles.keys}
        # A table of labels alone, as MVSA's is, has every text and every picture in a file.
        self.is_labels_alone = not roles.columns.keys() & {"text", "image"}

    def note(self, message: str) -> None:
        self.content.notes.append(message)

    def put(self, part: str, cells: Iterable[str]) -> None:
        self.content.frame[part] = TextArray.of(cells).series()

    def fail(self, errors: dict[int, str]) -> None:
        """`errors` are by row, in the order of the rows."""
        has_failed = np.zeros(len(self.table), dtype=bool)
        has_failed[list(errors)] = True
        self.put("error", TextArray.of(self.content.frame["error"]).replaced(has_failed, errors.values()))

    def take(self, role: str, found: Found) -> TextArray:
        self.content.origins[role] = f"{self.content.origins.get(role, 'files')} {found.how}".strip()
        self.content.notes += found.notes
        self.fail(found.errors)
        return TextArray.of(expected_names(found) if self.is_labels_alone else found.names)

    def pictures(self) -> None:
        column = self.roles.columns.get("image")
        names, notes = _first_pictures(column) if column else (TextArray.blank(0), [])
        if column:
            self.content.origins["image"] = column.name
        if self.table.is_listing:
            names, notes = column.cells if column else names, []
        elif self.table.pictures and any(name in self.table.pictures for name in names):
            self.content.files = Embedded(self.table.pictures, self.content.files)
        elif (names.is_filled() & ~names.contains(LINK)).any():
            names = self._pictures_by_path(names)
        else:
            names = self._pictures_by_id(names)
        if column and column.is_guess and (links := int(names.contains(LINK).sum())):
            names = names.emptied(names.contains(LINK))
            self.note(
                f"{links:,} picture(s) are links, which dubio does not download, so those posts are read without them. "
                "Save them under the post's id or the link's name, and give their folder with --pictures."
            )
        if any(names):
            self.put("image", names)
            self.content.notes += notes
        else:
            self.content.origins.pop("image", None)
            self.content.notes += [note for note in notes if "several" not in note]

    def _pictures_by_path(self, names: TextArray) -> TextArray:
        if found := by_path(names, self.around):
            self.content.files = found.files
            return self.take("image", found)
        self.content.files = self.around.given or self.around.beside
        self._note_all_missing(f"No picture was found, such as {next(filter(None, names))}")
        return names

    def _note_all_missing(self, problem: str) -> None:
        self.note(
            f"{problem}, so the posts that have one get no answer. "
            "Give the pictures' folder with --pictures, or use the texts alone with --column image=none."
        )

    def _note_unused_pictures(self) -> None:
        if notes := unused_pictures(self.keys, self.around):
            self.content.notes += notes
        elif self.roles.has_picture_ids:
            self.note(f"No pictures were found for {next(iter(self.keys))}. Give their folder with --pictures.")

    def _pictures_by_id(self, links: TextArray) -> TextArray:
        found = by_id(self.keys, self.around, PICTURE_ENDINGS, self.is_labels_alone or any(links), links)
        if found is None:
            if any(links) and not self.roles.columns["image"].is_guess:
                self._note_all_missing("The pictures are links, which dubio does not download")
            elif not self.around.given and not self.is_labels_alone:
                self._note_unused_pictures()
            return links
        if found.ids:
            self.content.origins.pop("image", None)
        self.content.files = found.files
        names = self.take("image", found)
        if any(links):
            return TextArray.of(name or link for name, link in zip(names, links, strict=True))
        if without := int((~names.is_filled()).sum()):
            self.note(f"{without:,} of {len(names):,} post(s) have no picture {found.how}, and are read without one.")
        return names

    def texts(self, count: int) -> None:
        """Only the first `count` are read from files and mended."""
        column = self.roles.columns.get("text")
        if column is None:
            if found := by_id(self.keys, self.around, TEXT_ENDINGS, widely=self.is_labels_alone):
                self._read_texts(replace(found, names=self.take("text", found)), "gb18030", count)
        else:
            self.content.origins["text"] = column.name
            self.put("text", column.cells)
            if self.table.is_listing:
                self._read_texts(Found(self.around.beside, column.cells), WESTERN, count)
            elif column_kind(spread(column.cells, 50)) is Kind.TEXT_FILE:
                self._texts_by_path(column, count)
        self._mend(count)

    def _texts_by_path(self, column: Column, count: int) -> None:
        names = column.cells.stripped()
        beside = replace(self.around, given=None)
        if found := by_path(names, beside, TEXT_ENDINGS) or by_path(names, self.around, TEXT_ENDINGS):
            self.content.origins["text"] = f"the files in {column.name}"
            self._read_texts(replace(found, names=self.take("text", found)), WESTERN, count)
        elif column.is_guess:
            self.content.frame["text"] = ""
            del self.content.origins["text"]
            self.note(
                f"No text is used: the files in {column.name}, such as {next(filter(None, names))}, were not found."
            )

    def _read_texts(self, found: Found, legacy: str, count: int) -> None:
        """MVSA and its offspring, whose texts are found by id, are in GB18030."""
        texts, errors, guessed = [""] * len(found.names), {}, []
        for row, name in enumerate(found.names[:count]):
            try:
                text, is_unicode = (
                    decode(found.files.read(name, MB), self.layout.encoding or legacy) if name else ("", True)
                )
            except DubioError as problem:
                errors[row] = str(problem)
                continue
            texts[row] = text.strip()
            if not is_unicode:
                guessed.append(name)
        if guessed and not self.layout.encoding and not self.roles.votes:
            self.note(
                f"{len(guessed):,} text file(s), such as {guessed[0]}, are not Unicode, and were read as {legacy}. "
                "If letters look wrong, give --encoding."
            )
        self.put("text", texts)
        self.fail(errors)
        self.content.text_files = found.names
        if "image" not in self.content.origins:
            self.content.files = found.files

    def _mend(self, count: int) -> None:
        cells = TextArray.of(self.content.frame["text"])
        rows = np.flatnonzero(suspects_among(cells[:count]) | cells[:count].series().isin(SHEET_ERRORS).to_numpy())
        typed = cells.take(rows).series()
        is_error = typed.isin(SHEET_ERRORS)
        is_short = typed.str.len() <= LONGEST_MENDED
        texts = typed.mask(is_short, mended(typed.where(is_short, ""), len(cells[:count]))).mask(is_error, "")
        changed = texts != typed
        if not changed.any():
            return
        is_changed = np.zeros(len(cells), dtype=bool)
        is_changed[rows[changed]] = True
        self.put("typed_text", TextArray.blank(len(cells)).replaced(is_changed, typed[changed]))
        self.put("text", cells.replaced(is_changed, texts[changed]))
        if is_error.any():
            place = self.table.place(int(rows[is_error.argmax()]))
            self.note(
                f"{is_error.sum():,} text(s) are a spreadsheet's error, "
                f"as {typed[is_error].iloc[0]} in {place}, and count as no text."
            )
        if (changed & ~is_error).any():
            self.note(f"{(changed & ~is_error).sum():,} text(s) had HTML, escapes or garbled letters, and were mended.")


def gather_content(table: Table, roles: Roles, layout: Layout, around: Surroundings, count: int) -> Content:
    """The texts of rows after the first `count` are neither read from their files nor mended."""
    gatherer = _Gatherer(table, roles, layout, around)
    if not layout.is_off("image"):
        gatherer.pictures()
    if not layout.is_off("text"):
        gatherer.texts(count)
    content = gatherer.content
    if gatherer.is_labels_alone and len(content.origins) == 1:
        missing, option = ("pictures", "image") if "text" in content.origins else ("texts", "text")
        if not layout.is_off(option):
            content.notes.append(f"No {missing} were found for the ids of {table.name}.")
    if around.given and content.files is not around.given:
        is_wanted = "image" not in content.origins and not layout.is_off("image")
        why = ": no column names its files, and none of them is named after a post's id" if is_wanted else ""
        content.notes.append(f"The folder of pictures (--pictures) is not used{why}.")
    return content
