"""Damaged posts as a folder, so that an outside model meets the noise that dubio's own do."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from ..errors import DubioError
from ..progress import Progress, Stage, silent
from ..storage.atomic import write_folder
from .cells import is_picture_name
from .columns import LABEL_ROLES
from .dataset import Dataset
from .exports import file_bytes
from .noise import NOISE_KINDS, Noise, labels_under
from .pictures import picture_bytes
from .posts import Picture

# Not CSV, where a text that starts with @ would need an apostrophe to keep a spreadsheet from running it.
TABLE = "posts.jsonl"
DAMAGING = Stage("Writing the damaged posts")


def write_damaged(dataset: Dataset, noise: Noise, folder: Path, progress: Progress = silent) -> dict[str, str]:
    """Create `folder` with a table and its pictures. Returns, by key, why some posts could not be read."""
    failures: dict[str, str] = {}

    def files() -> Iterator[tuple[str, bytes]]:
        rows = {}
        for number, (key, clean) in enumerate(zip(dataset.frame.index, dataset.posts(), strict=True)):
            progress(DAMAGING, number, len(dataset))
            post, name = noise(clean), ""
            try:
                post.check()
                picture = _picture_file(post.image) if post.image else None
            except DubioError as error:
                failures[key] = str(error)
                continue
            if picture:
                ending, data = picture
                name = f"pictures/{number + 1:06}{ending}"
                yield name, data
            rows[key] = {"id": key, "text": post.text, "image": name}
        if not rows:
            raise DubioError(f"No post of {dataset.name} can be read. {next(iter(failures.values()))}")
        table = pd.DataFrame.from_dict(rows, orient="index").join(_labels(dataset, noise))
        yield TABLE, file_bytes(table.assign(**_marks(noise)), ".jsonl")

    write_folder(folder, files())
    return failures


def _picture_file(picture: Picture) -> tuple[str, bytes]:
    """A damaged picture as PNG, and any other as the very file that it was, each with its ending."""
    opened = picture.open()
    if picture.edit:
        return ".png", picture_bytes(opened)
    ending = PurePosixPath(picture.name).suffix.lower() if is_picture_name(picture.name) else ".jpg"
    return ending, picture.read()


def _labels(dataset: Dataset, noise: Noise) -> pd.DataFrame:
    """Those that an evaluation scores against, or the label columns as typed if dubio does not know their classes."""
    if not dataset.has_labels:
        names = [name for name, column in dataset.own.columns.items() if column.is_label]
        return dataset.own.table()[names].set_axis(dataset.frame.index) if names else dataset.frame[[]]
    labels = labels_under(noise, dataset)
    # Read back, a lone modality's label would become that of a post that has none here.
    keeps = labels["label"].notna() | labels["consistency"].notna()
    columns = {role: labels[role].where(keeps) for role in reversed(LABEL_ROLES)}
    return pd.DataFrame({role: column for role, column in columns.items() if column.notna().any()})


def _marks(noise: Noise) -> dict[str, Any]:
    marks: dict[str, Any] = {"noise": noise.kind, "epsilon": noise.epsilon, "noise_seed": noise.seed}
    return marks | ({"noise_wrap": True} if noise.wrap else {})


def marked_noise(cells: Callable[[str], Sequence[str] | None], name: str) -> Noise | None:
    """The noise that a table's columns name, if they were carried over from `write_damaged`.

    Args:
        cells: Gives the column of a name, or None.
    """
    found = {
        column: {cell.strip().casefold() for cell in cells(column) or ()} - {""}
        for column in ("noise", "epsilon", "noise_seed", "noise_wrap")
    }
    if not found["noise"] & NOISE_KINDS.keys() or not found["epsilon"]:
        return None
    if any(len(values) > 1 for values in found.values()):
        raise DubioError(f"{name} has rows under different noise. Give each kind, strength and seed a file of its own.")
    kind, epsilon, seed, wrap = (next(iter(values), "0").replace(",", ".") for values in found.values())
    try:
        return Noise(kind, float(epsilon), int(float(seed)), wrap in ("true", "1"))
    except (ValueError, OverflowError) as error:
        raise DubioError(f"The columns epsilon and noise_seed of {name} must hold numbers.") from error
