"""What the headers of a predictions file mean."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ...errors import DubioError
from ...words import LABELS
from ..columns import NAMES, Layout, label_key, plain
from ..tables import Table

POST = ""  # in place of a modality, for the outputs on the whole post
KINDS = {"p": "p", "prob": "p", "proba": "p", "probability": "p", "logit": "logit", "logits": "logit"}
KINDS["evidence"] = "evidence"
# Where a file has one of these, its `label` is likely to be the model's answer.
TRUTH_NAMES = ("true_label", "y_true", "gold_label", "gold", "ground_truth", "truth", "input_label")
OTHER_LABEL_NAMES = ("labels", "target", "class", "y")

_CLASS_COLUMN = re.compile(rf"(?is)(?:(text|image)[_ ])?({'|'.join(KINDS)})[_ ](.+)")


def _matches(table: Table) -> dict[int, re.Match[str]]:
    found = {position: _CLASS_COLUMN.fullmatch(name.strip()) for position, name in enumerate(table.header)}
    return {position: match for position, match in found.items() if match}


def _group(match: re.Match[str]) -> tuple[str, str]:
    return (match[1] or POST).lower(), KINDS[match[2].lower()]


def has_class_columns(table: Table) -> bool:
    """Whether two or more headers name classes in the same way, as p_cat and p_dog do."""
    return any(count > 1 for count in Counter(map(_group, _matches(table).values())).values())


def position_named(header: Sequence[str], names: Sequence[str]) -> int | None:
    """The column with the first of `names` that the table has."""
    headers = [plain(name) for name in header]
    for name in names:
        if headers.count(plain(name)) > 1:
            raise DubioError(f"Several columns are named {name!r}. Keep one.")
        if plain(name) in headers:
            return headers.index(plain(name))
    return None


def is_export(header: Sequence[str]) -> bool:
    """Whether dubio wrote the table, whose `label` is then its answer, with a risk, a rule and a label set."""
    return {"risk", "labelset", "rule"} <= set(map(plain, header))


def role_position(header: Sequence[str], role: str, layout: Layout) -> int | None:
    """The column of the `id`, or of a true label: `label`, `text_label` or `image_label`."""
    if layout.is_off(role):
        return None
    if name := layout.columns.get(role):
        position = position_named(header, [name])
        if position is None and name.isdecimal() and 0 < int(name) <= len(header):
            position = int(name) - 1
        if position is None:
            raise DubioError(f"There is no column named {name!r}. The columns are {listed(header)}.")
        return position
    if role == "id":
        return position_named(header, NAMES[role])
    usual = NAMES[role][1:] if is_export(header) else NAMES[role]
    if role == "label":
        return position_named(header, [*TRUTH_NAMES, *usual, *OTHER_LABEL_NAMES])
    return position_named(header, [f"true_{role}", f"input_{role}", *usual])


def listed(names: Sequence[str], most: int = 12) -> str:
    shown = [repr(name.strip()[:40]) for name in names if name.strip()]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if shown[most:] else "")


def class_key(name: str) -> str:
    """What the spellings of a class have in common, in a header or in a cell."""
    return re.sub(r"(?<=\w)[ _-]+(?=\w)", " ", label_key(name))


@dataclass(frozen=True)
class ClassColumns:
    """
    Attributes:
        classes: Their names. If all are dubio's labels, they have its spelling and its order.
        typed: The same classes as the headers spell them.
        file_order: Their codes, in the order of their columns.
        positions: By modality or POST, and then by kind: each class's column.
    """

    classes: tuple[str, ...]
    typed: tuple[str, ...]
    file_order: tuple[int, ...]
    positions: dict[str, dict[str, list[int]]]

    @classmethod
    def of(cls, table: Table, layout: Layout) -> ClassColumns:
        groups = _groups(table)
        first = next((own for (source, _), own in groups.items() if source == POST), next(iter(groups.values())))
        typed = [name for name, _ in first.values()]
        keys = list(first)
        for own in groups.values():
            if own.keys() != first.keys():
                headers = [listed([table.header[position] for _, position in each.values()]) for each in (first, own)]
                raise DubioError(f"The columns {headers[0]} and {headers[1]} of {table.name} name different classes.")
        codes = [layout.code(name) for name in typed]
        labels = [LABELS[code] for code in codes if code is not None and code >= 0]
        is_sentiment = len(set(labels)) == len(typed)
        names = labels if is_sentiment else typed
        order = sorted(range(len(names)), key=lambda i: LABELS.index(names[i]) if is_sentiment else i)
        positions: dict[str, dict[str, list[int]]] = {}
        for (source, kind), own in groups.items():
            positions.setdefault(source, {})[kind] = [own[keys[i]][1] for i in order]
        file_order = tuple(order.index(i) for i in range(len(order)))
        return cls(tuple(names[i] for i in order), tuple(typed[i] for i in order), file_order, positions)


def _groups(table: Table) -> dict[tuple[str, str], dict[str, tuple[str, int]]]:
    """By modality and kind, and then by `class_key`: the class's name as typed, and its column."""
    groups: dict[tuple[str, str], dict[str, tuple[str, int]]] = {}
    for position, match in _matches(table).items():
        own, name = groups.setdefault(_group(match), {}), match[3].strip()
        if class_key(name) in own:
            raise DubioError(f"{table.name} has two columns for {match[0]!r}. Keep one.")
        own[class_key(name)] = name, position
    if not any(len(own) > 1 for own in groups.values()):
        raise DubioError(
            f"{table.name} needs a column for each of two or more classes, named p_NAME, logit_NAME or "
            f"evidence_NAME. Its columns are {listed(table.header)}."
        )
    # A lone column, such as a p_value beside logits, is the user's own, unless it names one of the classes.
    classes = {key for own in groups.values() if len(own) > 1 for key in own}
    return {group: own for group, own in groups.items() if own.keys() & classes}
