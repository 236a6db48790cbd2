"""From posts to features: encode once, and find them in the cache after that."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from PIL import Image

from ..data.posts import Picture, Post
from ..data.texts import whole
from ..errors import DubioError
from ..progress import Progress, silent
from .cache import FeatureCache
from .encoders import Encoder, Feature, TextEncoder, get_encoder

# Per batch. On a CPU larger ones gain nothing, and a stopped job would lose more.
PICTURES = {"cpu": 8, "mps": 16, "cuda": 128}
CHARACTERS = {"cpu": 2_500, "mps": 5_000, "cuda": 40_000}

Item = str | Picture


@dataclass(frozen=True)
class View:
    """One input of a method.

    Attributes:
        encoder: An encoder's name, or "text" or "image" for that half of the pair chosen at training.
        tokens: One vector per token or picture region, instead of one per post.
    """

    encoder: str
    tokens: bool = False

    @property
    def width(self) -> int:
        encoder = get_encoder(self.encoder)
        return encoder.token_width if self.tokens else encoder.width


@dataclass(frozen=True)
class Encoded:
    """One entry per post in each list. A feature is None where the post lacks that modality or has an error."""

    features: dict[str, list[Feature | None]]
    errors: list[str | None]
    truncated: list[bool]


def encode_posts(
    posts: Sequence[Post], views: Mapping[str, View], cache: FeatureCache, progress: Progress = silent
) -> Encoded:
    """A post that cannot be read gets an error, and never stops the others."""
    encoded = Encoded({}, [None] * len(posts), [False] * len(posts))
    for name, view in views.items():
        encoder = get_encoder(view.encoder)
        keys, items = _keyed(posts, encoder, view, encoded)
        found = cache.get(list(items))
        missing = {key: item for key, item in items.items() if key not in found}
        failures = _encode_missing(missing, encoder, view, cache, found, progress)
        shape = (-1, view.width) if view.tokens else (view.width,)
        encoded.features[name] = [
            np.frombuffer(found[key], "<f4").reshape(shape) if key in found else None for key in keys
        ]
        encoded.errors[:] = [error or failures.get(key) for error, key in zip(encoded.errors, keys, strict=True)]
    return encoded


def _keyed(
    posts: Sequence[Post], encoder: Encoder, view: View, encoded: Encoded
) -> tuple[list[bytes], dict[bytes, Item]]:
    """Each post's cache key (empty if it has nothing to encode), and the distinct items by key."""
    keys, items = [b""] * len(posts), dict[bytes, Item]()
    prefix = f"{encoder.identity}/{view.tokens}/".encode()
    for i, post in enumerate(posts):
        try:
            post.check()
            item: Item
            if isinstance(encoder, TextEncoder) and post.has_text:
                item = encoder.prepare(whole(post.text))
                content = item.encode()
                encoded.truncated[i] |= encoder.cuts(item)
            elif encoder.modality == "image" and post.image:
                item, content = post.image, post.image.digest()
            else:
                continue
        except DubioError as error:
            encoded.errors[i] = str(error)
            continue
        keys[i] = hashlib.sha256(prefix + content).digest()
        items[keys[i]] = item
    return keys, items


def _batches(items: Mapping[bytes, Item], device: str) -> Iterator[list[bytes]]:
    """Texts go by length, so that little of a batch is padding."""

    def share(key: bytes) -> float:
        item = items[key]
        return (len(item) + 10) / CHARACTERS[device] if isinstance(item, str) else 1 / PICTURES[device]

    batch: list[bytes] = []
    for key in sorted(items, key=share):
        if batch and (len(batch) + 1) * share(key) > 1:
            yield batch
            batch = []
        batch.append(key)
    if batch:
        yield batch


def _opened(item: Item) -> str | Image.Image | DubioError:
    try:
        return item if isinstance(item, str) else item.open()
    except DubioError as error:
        return error


def _encode_missing(
    items: Mapping[bytes, Item],
    encoder: Encoder,
    view: View,
    cache: FeatureCache,
    found: dict[bytes, bytes],
    progress: Progress,
) -> dict[bytes, str]:
    """Add the features of `items` to `found` and to the cache, and return why any could not be read."""
    failures: dict[bytes, str] = {}
    batches = list(_batches(items, encoder.hardware.device))
    stage, done = "Encoding texts" if encoder.modality == "text" else "Encoding pictures", 0
    with ThreadPoolExecutor(2 if encoder.hardware.device == "cpu" else 8) as pool:
        upcoming = pool.map(_opened, [items[key] for key in batches[0]] if batches else [])
        for number, batch in enumerate(batches, 1):
            opened = dict(zip(batch, upcoming, strict=True))
            if number < len(batches):  # decode the next batch while this one is encoded
                upcoming = pool.map(_opened, [items[key] for key in batches[number]])
            failures |= {key: str(item) for key, item in opened.items() if isinstance(item, DubioError)}
            if ready := {key: item for key, item in opened.items() if key not in failures}:
                encoder.checkpoint.folder(progress)
                progress(stage, done, len(items))
                features = encoder.encode(list(ready.values()), view.tokens)
                fresh = {key: feature.astype("<f4").tobytes() for key, feature in zip(ready, features, strict=True)}
                cache.put(fresh)
                found |= fresh
            done += len(batch)
    if items:
        progress(stage, done, len(items))
    return failures
