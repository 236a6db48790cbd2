"""Whether saved work still stands, when some of its posts failed."""

from collections.abc import Mapping
from typing import Any

from ..errors import DubioError
from .dataset import Dataset


def any_readable_again(dataset: Dataset, failures: Mapping[Any, str]) -> bool:
    """Whether a picture that could not be read can be now. `failures` has each error by the post's key.

    A data set's digest does not show this: it is taken before the work, and a disk may be unplugged during it.
    An error about a picture's file names the file, unlike a model's refusal of a post, which would only recur.
    """
    if not failures:
        return False
    for post, error in zip(dataset.posts(list(failures)), failures.values(), strict=True):
        if post.error or post.image is None or post.image.name not in error:
            continue
        try:
            post.image.open()
        except DubioError:
            continue
        return True
    return False
