"""Columns of embeddings. They are most of their file and of no use on a card or in a filter, so they are not read."""

import re
from collections.abc import Iterable
from typing import Any

from ..columns import Layout, plain, role_named

FEWEST_NUMBERS = 64  # a shorter list may be the user's own figures, such as the likes of each hour
SAMPLE_ROWS = 50

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan", re.IGNORECASE)


def _length(cell: Any) -> int:
    """How many numbers a cell lists, as a list or as a text. It is 0 if the cell holds anything else."""
    if isinstance(cell, str):
        cell = re.findall(r"[^\s,;\[\](){}]+", cell) if len(cell) > FEWEST_NUMBERS else []
    is_numbers = isinstance(cell, list) and all(_NUMBER.fullmatch(str(item)) for item in cell)
    return len(cell) if is_numbers else 0


def holds_embeddings(name: str, position: int, sample: Iterable[Any], layout: Layout) -> bool:
    """Whether a column has no role, and the filled cells of `sample` are several equally long lists of numbers."""
    if role_named(name) or plain(name) in layout.named() or str(position + 1) in layout.columns.values():
        return False
    lengths = (_length(cell) for cell in sample if cell)
    first = next(lengths, 0)
    return first >= FEWEST_NUMBERS and set(lengths) == {first}
