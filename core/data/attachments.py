"""Finding the files of a table's posts: by the paths in its cells, or by its ids."""

import posixpath
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from urllib.parse import unquote

from .cells import LINK, PICTURE_ENDINGS
from .files import Folder, Tree, folded, is_absolute, parts_of, spread
from .text_arrays import TextArray

TEXT_ENDINGS = (".txt",)
LONG_ID = 10  # characters

# Beside a table, only folders with these names are searched. The first kind holds nothing but the posts' files.
_POST_FOLDERS = re.compile(r"data|tweets?_media", re.IGNORECASE)
_LIKELY_FOLDERS = re.compile(r"(.*[-_ ])?(image|img|photo|picture|pic|media|text|txt)s?([-_ \d].*)?", re.IGNORECASE)


@dataclass
class Area:
    """Some files that are searched together. `title` says where they are."""

    title: str
    files: Tree
    names: Sequence[str]

    @cached_property
    def _by_tail(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for name in self.names:
            parts = folded(name).split("/")
            for start in range(len(parts)):
                tail = "/".join(parts[start:])
                index[tail].append(name)
                index[tail.rpartition(".")[0]].append(name)
        return dict(index)

    @cached_property
    def _by_prefix(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for name in self.names:
            file = folded(posixpath.basename(name))
            for gap in re.finditer(r"(?<=.)[-_]", file):
                index[file[: gap.start()]].append(name)
        return dict(index)

    def find(self, name: str) -> Sequence[str]:
        """The files whose path ends in `name`, or does so but for its ending."""
        found = self._by_tail.get(folded(name), ())
        if len(found) < 2:
            return found
        top = min(map(posixpath.dirname, found), key=len)
        if all(each.startswith(f"{top}/") for each in found) or not top:  # those further down are thumbnails or copies
            return [each for each in found if posixpath.dirname(each) == top]
        return found

    def _find_whole(self, number: str) -> Sequence[str]:
        """pandas writes the id 7 as 7.0 once its column has had a gap."""
        return self.find(number.removesuffix(".0")) if number.endswith(".0") else ()

    def find_by_ids(self, ids: Sequence[str], is_given: bool) -> list[Sequence[str]]:
        """Each id's files: 7.jpg, or failing that 7-a.jpg and 7_1.jpg.

        A short id starts many names by chance, so for one the second kind counts only in a folder that was given.
        """
        found = [self.find(stem) or self._find_whole(stem) for stem in map(_stem, ids)]
        if all(found) or not self._by_prefix:
            return found
        stems = [folded(_stem(id)) for id in ids]
        taken, numbered = set(chain.from_iterable(found)), dict[str, Sequence[str]]()
        for stem in sorted(self._by_prefix.keys() & stems, key=len, reverse=True):  # 7_1_a.jpg is of 7_1, not of 7
            if is_given or len(stem) >= LONG_ID:
                numbered[stem] = [name for name in self._by_prefix[stem] if name not in taken]
                taken.update(numbered[stem])
        return [names or numbered.get(stem, ()) for names, stem in zip(found, stems, strict=True)]


def _stem(id: str) -> str:
    return id.strip().lower().removesuffix(".txt")


@dataclass(frozen=True)
class Surroundings:
    """Where a table's files may be.

    Attributes:
        beside: The table's own folder.
        container: The folder or zip that the user named as the data.
        given: What the user named with --pictures.
    """

    beside: Tree
    container: Tree | None = None
    given: Tree | None = None

    def areas(self, endings: tuple[str, ...], widely: bool) -> Iterator[Area]:
        """From the likeliest place on. Unless `widely`, only places that are known to belong to the table."""

        def area(title: str, files: Tree, names: list[str]) -> Area:
            return Area(title, files, [name for name in names if name.lower().endswith(endings)])

        def folders(pattern: re.Pattern[str]) -> Area:
            chosen = list(filter(pattern.fullmatch, self.beside.folders()))
            return area(", ".join(chosen), self.beside, [name for each in chosen for name in self.beside.names(each)])

        if self.given:
            yield area("the given folder", self.given, self.given.names())
            if endings != TEXT_ENDINGS:
                return
        yield folders(_POST_FOLDERS)
        if widely or self.container:
            yield folders(_LIKELY_FOLDERS)
            yield area("the table's folder", self.beside, self.beside.names(depth=0))
        if self.container:
            yield area("the data", self.container, self.container.names())


@dataclass(frozen=True)
class Found:
    """Each post's file among `files`, or "". `errors` are by row, and `how` says where the files were found."""

    files: Tree
    names: Sequence[str]
    how: str = ""
    notes: list[str] = field(default_factory=list)
    errors: dict[int, str] = field(default_factory=dict)
    ids: Sequence[str] = ()  # if the files were found by them


def _settled(area: Area, matches: list[Sequence[str]], fallbacks: Sequence[str], how: str = "") -> Found:
    """Of several files in one folder, a post takes the first. Namesakes in different folders are not guessed at."""
    errors = {
        row: f"The post's file could be {names[0]} or {names[-1]}. Name the right folder with --pictures."
        for row, names in enumerate(matches)
        if len(names) > 1 and len(set(map(posixpath.dirname, names))) > 1
    }
    several = sum(len(names) > 1 for names in matches) - len(errors)
    chosen = [names[0] if names else fallback for names, fallback in zip(matches, fallbacks, strict=True)]
    return Found(area.files, chosen, how, [several_pictures(several)] if several else [], errors)


def several_pictures(count: int) -> str:
    return f"{count:,} post(s) have several pictures, and only the first of each is used."


def _as_uploaded(name: str) -> list[str]:
    """Label Studio serves local files behind a query, and puts eight characters before an upload's name."""
    if "?d=" in name:
        return ["/" + unquote(name.partition("?d=")[2])]
    upload = re.fullmatch(r".*/upload/\d+/([0-9a-f]{8}-(.+))", name)
    return [upload[1], upload[2]] if upload else [name]


def _tail(name: str, form: int, lost: int) -> str:
    """One of the forms that `_as_uploaded` gives, without its first `lost` folders."""
    return "/".join(parts_of(_as_uploaded(name)[form])[lost:])


def _shared_folders(paths: Sequence[str], form: int) -> int:
    """How many leading folders all paths have in common."""
    names = (_as_uploaded(name)[form].replace("\\", "/") for name in paths if name)
    one_per_folder = {name.rstrip("/").rpartition("/")[0]: name for name in names}
    return len(posixpath.commonprefix([parts_of(name)[:-1] for name in one_per_folder.values()]))


def by_path(names: TextArray, around: Surroundings, endings: tuple[str, ...] = PICTURE_ENDINGS) -> Found | None:
    """The paths as they are if any leads to a file, else the files that all of them seem to mean, else None."""
    paths = names.emptied(names.contains(LINK))
    sample = spread(paths)
    home = around.given or around.beside
    home.expect(paths)
    if any(map(home.stamp, sample)):
        return Found(home, names)
    # An export's paths start at its top, and a table may be one folder down from its pictures.
    nested = [name for name in sample[:50] if len(parts_of(name)) > 1 and not is_absolute(name)]
    for upper in () if around.given else around.beside.above():
        if any(map(upper.stamp, nested)):
            return Found(upper, names)
    for area in around.areas(endings, widely=True):
        for form in (0, -1) if area.names else ():
            may_lose = _shared_folders(paths, form) if around.given or is_absolute(sample[0]) else 0
            for lost in range(may_lose + 1):
                if any(area.find(_tail(name, form, lost)) for name in sample):
                    matches = [area.find(_tail(name, form, lost)) if name else () for name in paths]
                    return _settled(area, matches, names, "" if around.given else f"in {area.title}")
    return None


def _link_names(links: Sequence[str]) -> list[str]:
    """The name that each link's file gets when it is saved, unless other links end alike."""
    names = {link: unquote(re.sub(r"([?#].*|[:@]\w+)$", "", link).rpartition("/")[2]) for link in set(links)}
    uses = Counter(names.values())
    return [names[link] if uses[names[link]] == 1 else "" for link in links]


def by_id(
    keys: Mapping[str, Sequence[str]],
    around: Surroundings,
    endings: tuple[str, ...],
    widely: bool,
    links: Sequence[str] = (),
) -> Found | None:
    """The files that are named after a post's link, or after its cell in one of the columns `keys`."""
    if not keys and not any(links):
        return None
    saved: list[str] = []
    for area in around.areas(endings, widely):
        if not area.names:
            continue
        saved = saved or _link_names(links)
        if any(matches := [area.find(name) for name in saved]):
            return _settled(area, matches, [""] * len(matches), f"in {area.title}")
        for key, ids in keys.items():
            matches = area.find_by_ids(ids, is_given=area.files is around.given)
            for row, (id, name) in enumerate(zip(ids, saved, strict=False)):
                matches[row] = area.find(f"{id}-{name}") or matches[row]  # as X's archive saves a post's pictures
            if any(matches):
                return replace(_settled(area, matches, [""] * len(matches), f"by {key} in {area.title}"), ids=ids)
    return None


def expected_names(found: Found) -> list[str]:
    """With the name that each missing file would have, so that its post fails by that name."""
    first = next(filter(None, found.names))
    folder, ending = posixpath.dirname(first), posixpath.splitext(first)[1]
    return [
        name or posixpath.join(folder, id.strip() + ending) for name, id in zip(found.names, found.ids, strict=True)
    ]


def unused_pictures(keys: Mapping[str, Sequence[str]], around: Surroundings) -> list[str]:
    """A note if pictures near the table are named after its ids. They may be another table's, so they are not used."""
    found = None if around.container else by_id(keys, around, PICTURE_ENDINGS, widely=True)
    if found is None or not isinstance(around.beside, Folder):
        return []
    first = next(filter(None, found.names))
    folder = around.beside.root / (first.partition("/")[0] if "/" in first else "")
    return [
        f"No pictures are used, but files beside the table, such as {first}, are named after its posts. "
        f"To use them, give --pictures {shlex.quote(str(folder))}."
    ]
