"""A pandas data frame as a table, so that it is read by the same rules as a file."""

import os
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from ..errors import DubioError
from .columns import Layout
from .files import Folder
from .opening import Opened
from .posts import Picture
from .tables.records import Records

NAME = "the data frame"


def open_frame(frame: pd.DataFrame, layout: Layout) -> Opened:
    """Paths in it start at the working directory. A named index counts as a column."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    names = [str(name) for name in frame.columns]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise DubioError(f"The data frame has several columns named {repeated[0]!r}. Keep one.")
    pictures: dict[str, bytes] = {}
    records = (
        {name: _cell(value, pictures) for name, value in zip(names, row, strict=True)}
        for row in frame.itertuples(index=False, name=None)
    )
    table = Records(records, NAME, layout).table([])
    if not len(table):
        raise DubioError("The data frame has no rows.")
    return Opened(NAME, replace(table, pictures=pictures, unit="row"), Folder(Path()))


def _cell(value: Any, pictures: dict[str, bytes]) -> Any:
    """A value as JSON would hold it. A picture goes to `pictures`, and leaves its name there."""
    if isinstance(value, dict) and "bytes" in value:  # as Hugging Face's `datasets` gives a picture
        value = value["bytes"] or value.get("path")
    if isinstance(value, str | dict):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, bytes | Image.Image | Picture):
        name = f"picture-{len(pictures) + 1}.png"
        pictures[name] = Picture.of(value).read()
        return name
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_cell(item, pictures) for item in value]
    if value is None or (pd.api.types.is_scalar(value) and pd.isna(value)):
        return None
    return value if isinstance(value, int | float) else str(value)
