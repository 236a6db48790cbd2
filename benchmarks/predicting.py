"""New posts: one at a time, from a cold start, and in bulk."""

import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import mkdtemp
from unittest import mock

from core import Post, Predictor, read_posts
from core.encoders.cache import FeatureCache
from core.encoders.features import View, encode_posts
from core.encoders.picture_text import may_hold_words
from core.encoders.registry import get_encoder
from core.workspace import shipped
from scripts.browser import DUBIO

from .baselines import BATCH, PapersStack, PlainPictures, text_pipeline
from .float32_onnx import OnnxPictures
from .made_up import write_posts
from .timing import command, compare, in_turns, seconds

SINGLES, TURNS = 21, 4
PLAIN_SCRIPT = """import sys
from benchmarks.baselines import PlainPictures, PlainTexts
from core.data.posts import Picture, Post
posts = [Post("1", sys.argv[1], Picture.of(sys.argv[2]))]
PlainTexts()(posts), PlainPictures()(posts)"""


def sample(options: Namespace, scratch: Path, count: int) -> list[Post]:
    posts = read_posts(options.data or write_posts(scratch, count, count)).posts()
    return posts[:: max(1, len(posts) // count)][:count]


@cache
def _loaded() -> Predictor:
    predictor = Predictor.load()
    predictor.warm_up()
    return predictor


def _predictor(scratch: Path) -> Predictor:
    """Warm, with an empty cache of its own."""
    return Predictor(_loaded().model, FeatureCache(Path(mkdtemp(dir=scratch))))


def _without_words(posts: Sequence[Post], scratch: Path) -> list[Post]:
    """The posts in whose pictures dubio does not look for words."""
    features = encode_posts(posts, {"image": View("siglip2")}, _predictor(scratch).cache).features["image"]
    with_words = set(may_hold_words(get_encoder("siglip2"), features))
    return [post for row, post in enumerate(posts) if row not in with_words]


def _totals(posts: Sequence[Post], *works: Callable[[Sequence[Post]], object]) -> list[float]:
    """Each work's time for all the posts. They take turns, so that a drifting machine hits all alike."""
    times = [[seconds(work, posts[turn::TURNS]) for work in works] for turn in range(TURNS)]
    return [sum(own) for own in zip(*times, strict=True)]


def one_post(options: Namespace, scratch: Path) -> None:
    posts = _without_words(sample(options, scratch, 2 * SINGLES), scratch)[:SINGLES]
    predictor, paper = _predictor(scratch), PapersStack()
    paper(posts[:1])
    times = in_turns(len(posts), lambda turn: predictor.predict_post(posts[turn]), lambda turn: paper([posts[turn]]))
    compare("one warm post / BERT and ResNet-152", *times)


def cold_start(options: Namespace, scratch: Path) -> None:
    _loaded()  # the one-off conversion is not timed
    text, picture = "What a lovely morning!", shipped.EXAMPLES / "cat.jpg"
    times = in_turns(
        3,
        lambda turn: command([*DUBIO, "predict", "--text", text, "--image", picture], scratch / str(turn)),
        lambda _: command([sys.executable, "-c", PLAIN_SCRIPT, text, picture], scratch),
    )
    compare("`dubio predict`, one post / a plain script", *times)


def pictures(options: Namespace, scratch: Path) -> None:
    posts = [replace(post, text="") for post in _without_words(sample(options, scratch, options.posts), scratch)]
    plain, onnx = PlainPictures(), OnnxPictures()
    plain(posts[:2])
    onnx(posts[:2])
    ours, in_transformers, in_onnx = _totals(posts, _predictor(scratch).table, plain, onnx)
    compare(f"{len(posts)} pictures / transformers", ours, in_transformers)
    compare("the same / float32 ONNX Runtime", ours, in_onnx)


def texts(options: Namespace, scratch: Path) -> None:
    posts, pipeline = [replace(post, image=None) for post in sample(options, scratch, options.posts)], text_pipeline()
    pipeline("ready")
    ours, by_default, batched = _totals(
        posts,
        _predictor(scratch).table,
        lambda some: pipeline([post.text for post in some]),
        lambda some: pipeline([post.text for post in some], batch_size=BATCH),
    )
    compare(f"{len(posts)} texts / transformers' pipeline", ours, by_default)
    compare(f"the same / the pipeline in batches of {BATCH}", ours, batched)


def words(options: Namespace, scratch: Path) -> None:
    """Whole posts as they come, with and without reading the words in their pictures, and then from the cache."""
    posts, reading, blind = sample(options, scratch, options.posts), _predictor(scratch), _predictor(scratch)

    def without_reading(some: Sequence[Post]) -> None:
        with mock.patch("core.encoders.features.may_hold_words", return_value=[]):
            blind.table(some)

    ours, unread = _totals(posts, reading.table, without_reading)
    compare(f"{len(posts)} posts, words read / not read", ours, unread)
    compare("the same again / the first pass", seconds(reading.table, posts), ours)
