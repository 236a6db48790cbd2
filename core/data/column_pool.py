"""A table's columns while roles are given out: what each is called and holds, and which are still free."""

import re
from collections.abc import Callable, Iterable

from ..words import NONE
from .cells import GAPS, Kind, column_kind
from .columns import LABEL_ROLES, ColumnsUnclear, Layout, column_option, plain, role_named
from .platforms import OTHER_TEXTS, WRAPPERS
from .tables import Table
from .tables.nested import dotted

SAMPLE_ROWS, SAMPLE_CELLS = 2_000, 100

# In a header, these mark what belongs to someone or something other than the post.
FOREIGN_WORDS = {
    *("user", "author", "account", "profile", "owner", "avatar", "banner", "icon", "emoji", "thumb", "thumbnail"),
    *("quoted", "quote", "reply", "parent", "card", "preview", "place", "alt", "error"),
    *("pred", "predicted", "prediction"),
}


def header_words(header: str) -> set[str]:
    """In lower case and in the singular: `imageURLs` and `image_urls` both hold "image"."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", header)
    return {word.lower() if word.endswith("ss") else word.lower().removesuffix("s") for word in words}


class ColumnPool:
    """Columns go by their positions. `wrapper` is what the headers of the post's own fields start with, if anything."""

    def __init__(self, table: Table, layout: Layout) -> None:
        self.table, self.layout = table, layout
        self.header = [name.strip() for name in table.header]
        self.taken = set(table.unread)
        self._samples: dict[int, list[str]] = {}
        self._kinds: dict[int, Kind] = {}
        self.wrapper = next(filter(self._wraps_post, WRAPPERS), "")

    def sample(self, position: int) -> list[str]:
        if position not in self._samples:
            cells = self.table.column(position, len(self.table) // SAMPLE_ROWS or 1)
            filled = [cell for cell in cells if cell.strip().casefold() not in GAPS]
            self._samples[position] = filled[:: len(filled) // SAMPLE_CELLS or 1]
        return self._samples[position]

    def kind(self, position: int) -> Kind:
        if position not in self._kinds:
            self._kinds[position] = column_kind(self.sample(position))
        return self._kinds[position]

    def _wraps_post(self, wrapper: str) -> bool:
        inside = [name.removeprefix(wrapper) for name in self.header if name.startswith(wrapper)]
        return any(role_named(name) in ("text", "image") or name in (*OTHER_TEXTS, "selftext") for name in inside)

    def words(self, position: int) -> set[str]:
        return header_words(self.header[position])

    def free(self) -> list[int]:
        return [position for position in range(len(self.header)) if position not in self.taken]

    def own(self) -> list[int]:
        """The free columns that may be about the post itself."""
        return [position for position in self.free() if not self.words(position) & FOREIGN_WORDS]

    def at_paths(self, paths: Iterable[str]) -> list[int]:
        """The free columns at known paths, in their order."""
        by_name = {self.header[position].casefold(): position for position in reversed(self.free())}
        return [by_name[self.wrapper + path] for path in paths if self.wrapper + path in by_name]

    def unclear(self, problem: str, role: str, position: int | None) -> ColumnsUnclear:
        example = f"--column {role}=NAME" if position is None else column_option(role, self.header, position)
        return ColumnsUnclear(problem, self.header, f"Name one by its header or its position, as in {example}.")

    def positions_named(self, name: str) -> list[int]:
        """By header, else by position, else by a header that differs in case or lacks its wrapper."""
        path = dotted(name)
        tests: list[Callable[[int, str], bool]] = [
            lambda _, header: header in (name.strip(), path),
            lambda position, _: name.strip() == str(position + 1),
            lambda _, header: plain(header) == plain(name) != "",
            lambda _, header: header == self.wrapper + path,
        ]
        for test in tests:
            if found := [position for position, header in enumerate(self.header) if test(position, header)]:
                return found
        return []

    def holds_labels(self, position: int) -> bool:
        codes = {self.layout.code(cell) for cell in set(self.sample(position))}
        if None in codes or codes <= {NONE}:
            return False
        return all(self.layout.code(cell) is not None for cell in self.table.cells[position].distinct())

    def with_name_of(self, role: str) -> list[int]:
        """The free columns with one of the role's names. Those of the record come before those that it wraps."""
        found = [position for position in self.free() if role_named(self.header[position]) == role]
        if any(not self.header[i].startswith(self.wrapper) for i in found):
            return found
        if role in LABEL_ROLES and "annotator" in self.header:  # Label Studio's labels lie outside its data
            return found
        return [i for i in self.free() if i in found or role_named(self.header[i].removeprefix(self.wrapper)) == role]

    def one_of(self, role: str, positions: list[int]) -> list[int]:
        """At most one: the role's own name wins, then a field that is not nested, and then a column that is filled."""
        names = {position: plain(self.header[position].removeprefix(self.wrapper)) for position in positions}
        exact_ids = [position for position in positions if names[position] == "idstr"]  # JavaScript rounds `id`
        if exact_ids and "id" in names.values() and self.table.header_row is None:
            return exact_ids[:1]
        positions = [position for position in positions if names[position] == plain(role)] or positions
        positions = [position for position in positions if "." not in self.header[position]] or positions
        positions = [position for position in positions if self.kind(position) is not Kind.EMPTY] or positions[:1]
        if len(positions) > 1:
            first, second = (self.header[position] for position in positions[:2])
            raise self.unclear(f"Both {first!r} and {second!r} could be the {role} column.", role, positions[0])
        return positions
