"""From posts to features: encode once, and find them in the cache after that."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..data.fingerprints import text_print
from ..data.posts import Picture, Post
from ..data.texts import whole
from ..errors import DubioError
from ..limits import TEXT_CHARACTERS
from ..progress import ENCODING_PICTURES, ENCODING_TEXTS, Progress, silent, without
from ..words import Modality
from .cache import FeatureCache
from .ocr import PictureText
from .picture_text import may_hold_words, read_pictures
from .registry import Encoder, Feature, TextEncoder, get_encoder

# Per batch. On a CPU larger ones gain nothing, and a stopped job would lose more.
PICTURES = {"cpu": 4, "mps": 16, "cuda": 128}
TOKENS = {"cpu": 640, "mps": 1_500, "cuda": 12_000}

Item = str | Picture


@dataclass(frozen=True)
class View:
    """One input of a method.

    Attributes:
        encoder: An encoder's name, or "text" or "image" for that half of the pair chosen at training.
        tokens: One vector per token or picture region, instead of one per post.
        words_in: The name of a picture view. The text encoder then reads the words in that picture, and the feature
            ends in two more values: the share of the picture that they cover, and their number of characters.
    """

    encoder: str
    tokens: bool = False
    words_in: str | None = None

    @property
    def width(self) -> int:
        encoder = get_encoder(self.encoder)
        if self.words_in:
            return encoder.width + 2
        return encoder.token_width if self.tokens else encoder.width

    @property
    def modality(self) -> Modality:
        return "image" if self.words_in else get_encoder(self.encoder).modality

    @property
    def dtype(self) -> str:
        """Tokens are bulky, and are kept in half precision."""
        return "<f2" if self.tokens else "<f4"

    def key(self, content: bytes) -> bytes:
        prefix = f"{get_encoder(self.encoder).identity}/{self.tokens and self.dtype}/"
        return hashlib.sha256(prefix.encode() + content).digest()


@dataclass(frozen=True)
class Encoded:
    """One entry per post in each list. A feature is None where the post lacks that modality or has an error."""

    features: dict[str, list[Feature | None]]
    errors: list[str | None]
    truncated: list[bool]
    picture_texts: list[str | None]

    def error(self, row: int) -> str | None:
        """Why that post cannot be answered."""
        read = any(features[row] is not None for features in self.features.values())
        return self.errors[row] or (None if read else "This method reads no part of the post.")


def encoders_of(views: Mapping[str, View]) -> list[Encoder]:
    """Each encoder once, however many of the views use it."""
    return [get_encoder(name) for name in dict.fromkeys(view.encoder for view in views.values())]


def was_learned(texts: Sequence[str], views: Mapping[str, View]) -> NDArray[np.bool_]:
    """Whether an encoder of `views` has learned each text together with its labels."""
    encoders = encoders_of(views)
    learned = [each.learned() for each in encoders if isinstance(each, TextEncoder) and len(each.learned())]
    if not learned:
        return np.zeros(len(texts), dtype=bool)
    return np.isin(np.array([text_print(text) for text in texts], dtype=np.uint64), np.concatenate(learned))


def item_of(post: Post, encoder: Encoder) -> Item | None:
    """What `encoder` reads of `post`."""
    if isinstance(encoder, TextEncoder):
        return encoder.prepare(whole(post.text)) if post.has_text else None
    return post.image


def opened(item: Item) -> str | Image.Image:
    return item if isinstance(item, str) else item.open()


def encode_posts(
    posts: Sequence[Post], views: Mapping[str, View], cache: FeatureCache, progress: Progress = silent
) -> Encoded:
    """A post that cannot be read gets an error, and never stops the others."""
    encoded = Encoded({}, [None] * len(posts), [False] * len(posts), [None] * len(posts))
    direct = {name: view for name, view in views.items() if not view.words_in}
    for name, view in sorted(direct.items(), key=lambda pair: not pair[1].tokens):  # tokens cache the pooled ones too
        encoder = get_encoder(view.encoder)
        contents, items = _contents(posts, encoder, encoded)
        keys = {view.key(content): content for content in items}
        cached = cache.get(list(keys)) if encoder.cached else {}
        found = {keys[key]: np.frombuffer(bytearray(cached.pop(key)), view.dtype) for key in list(cached)}
        missing = {content: item for content, item in items.items() if content not in found}
        failures = _encode_missing(missing, view, cache, found, progress)
        shape = (-1, view.width) if view.tokens else (view.width,)
        encoded.features[name] = [found[content].reshape(shape) if content in found else None for content in contents]
        encoded.errors[:] = [error or failures.get(own) for error, own in zip(encoded.errors, contents, strict=True)]
    for name, view in views.items():
        if view.words_in:
            rows = may_hold_words(get_encoder(views[view.words_in].encoder), encoded.features[view.words_in])
            encoded.features[name] = _encode_words(posts, rows, view, cache, encoded, progress)
    return encoded


def _encode_words(
    posts: Sequence[Post], rows: Sequence[int], view: View, cache: FeatureCache, encoded: Encoded, progress: Progress
) -> list[Feature | None]:
    """Each post's feature of the words in its picture. Only the pictures at `rows` are read."""
    pictures = {row: picture for row in rows if (picture := posts[row].image)}
    words: dict[int, PictureText] = {}
    for row, found in zip(pictures, read_pictures(list(pictures.values()), cache, progress), strict=True):
        if isinstance(found, str):
            encoded.errors[row] = found
        elif found.text:
            words[row] = found
    features: list[Feature | None] = [None] * len(posts)
    if words:
        as_posts = [Post(text=found.text[:TEXT_CHARACTERS]) for found in words.values()]
        read = encode_posts(as_posts, {"text": View(view.encoder)}, cache, without(progress, ENCODING_TEXTS))
        for (row, found), feature in zip(words.items(), read.features["text"], strict=True):
            features[row] = np.append(np.asarray(feature), [found.coverage, len(found.text)]).astype(view.dtype)
            encoded.picture_texts[row] = found.text
    return features


def _contents(
    posts: Sequence[Post], encoder: Encoder, encoded: Encoded
) -> tuple[list[bytes | None], dict[bytes, Item]]:
    """What identifies each post's item, if it has one, and the distinct items by that."""
    contents: list[bytes | None] = [None] * len(posts)
    items: dict[bytes, Item] = {}
    for i, post in enumerate(posts):
        try:
            post.check()
            if (item := item_of(post, encoder)) is None:
                continue
            contents[i] = content = item.encode() if isinstance(item, str) else item.digest()
        except DubioError as error:
            encoded.errors[i] = str(error)
            continue
        items[content] = item
        encoded.truncated[i] |= isinstance(encoder, TextEncoder) and encoder.cuts(str(item))
    return contents, items


def _batches(items: Mapping[bytes, Item], encoder: Encoder) -> Iterator[list[bytes]]:
    """Texts go by their number of tokens, so that little of a batch is padding."""
    device = encoder.hardware.device
    if isinstance(encoder, TextEncoder):
        sizes, room = encoder.lengths(list(map(str, items.values()))), TOKENS[device]
    else:
        sizes, room = [1] * len(items), PICTURES[device]
    batch: list[bytes] = []
    for size, key in sorted(zip(sizes, items, strict=True), key=lambda pair: pair[0]):
        if batch and (len(batch) + 1) * size > room:
            yield batch
            batch = []
        batch.append(key)
    yield batch


def _opened_or_error(item: Item) -> str | Image.Image | DubioError:
    try:
        return opened(item)
    except DubioError as error:
        return error


def _encode_missing(
    items: Mapping[bytes, Item], view: View, cache: FeatureCache, found: dict[bytes, Feature], progress: Progress
) -> dict[bytes | None, str]:
    """Add the features of `items` to `found` and to the cache, and return why any could not be read."""
    failures: dict[bytes | None, str] = {}
    encoder = get_encoder(view.encoder)
    if not items:
        return failures
    encoder.pretrained.fetch_tokenizer(progress)
    batches = list(_batches(items, encoder))
    stage = ENCODING_TEXTS if encoder.modality == "text" else ENCODING_PICTURES
    done = 0
    with ThreadPoolExecutor(2 if encoder.hardware.device == "cpu" else 8) as pool:
        upcoming = pool.map(_opened_or_error, [items[key] for key in batches[0]])
        for number, batch in enumerate(batches, 1):
            read = dict(zip(batch, upcoming, strict=True))
            if number < len(batches):  # decode the next batch while this one is encoded
                upcoming = pool.map(_opened_or_error, [items[key] for key in batches[number]])
            failures |= {key: str(item) for key, item in read.items() if isinstance(item, DubioError)}
            if ready := {key: item for key, item in read.items() if key not in failures}:
                encoder.network(progress)
                progress(stage, done, len(items))
                outputs = encoder.outputs(list(ready.values()), view.tokens)
                for each in dict.fromkeys([replace(view, tokens=False), view]):
                    fresh = dict(
                        zip(ready, (own.astype(each.dtype) for own in outputs.arrays(each.tokens)), strict=True)
                    )
                    if encoder.cached:
                        cache.put({each.key(content): feature.tobytes() for content, feature in fresh.items()})
                found |= fresh
            done += len(batch)
    progress(stage, done, len(items))
    return failures
