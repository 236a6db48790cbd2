"""The words in posts' pictures: looked for only where a picture's features suggest some, and cached."""

import hashlib
from collections.abc import Sequence

import numpy as np
import torch

from ..data.posts import Picture
from ..errors import DubioError
from ..progress import READING_PICTURES, Progress
from . import ocr
from .base import Encoder, Feature
from .cache import FeatureCache
from .knowledge import probe
from .ocr import PictureText


def may_hold_words(encoder: Encoder, features: Sequence[Feature | None]) -> list[int]:
    """The positions of the pictures that are worth reading, by their features from `encoder`."""
    weights, rows = encoder.knowledge().words, [row for row, feature in enumerate(features) if feature is not None]
    if weights is None or not rows:
        return []
    scores = probe(weights, torch.from_numpy(np.stack([np.asarray(features[row]) for row in rows])))
    return [row for row, score in zip(rows, scores.tolist(), strict=True) if score > 0]


def read_pictures(pictures: Sequence[Picture], cache: FeatureCache, progress: Progress) -> list[PictureText | str]:
    """The words of each picture, or why it could not be opened."""
    keys: dict[int, bytes] = {}
    found: list[PictureText | str] = [PictureText()] * len(pictures)
    for row, picture in enumerate(pictures):
        try:
            keys[row] = hashlib.sha256(ocr.IDENTITY.encode() + picture.digest()).digest()
        except DubioError as error:
            found[row] = str(error)
    cached = cache.get(list(keys.values())) if keys else {}
    for done, (row, key) in enumerate(keys.items()):
        if key not in cached:
            progress(READING_PICTURES, done, len(keys))
            try:
                opened = pictures[row].open_for_reading()
            except DubioError as error:
                found[row] = str(error)
                continue
            cached[key] = ocr.read_words(opened).to_bytes()
            cache.put({key: cached[key]})
        found[row] = PictureText.from_bytes(cached[key])
    return found
