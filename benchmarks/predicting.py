"""New posts: one at a time, from a cold start, and in bulk."""

import sys
from argparse import Namespace
from pathlib import Path

import torch

from core import Post, Predictor, read_posts
from core.encoders.cache import FeatureCache
from core.workspace import shipped
from scripts.browser import DUBIO

from .baselines import PapersStack, PlainEncoders
from .made_up import write_posts
from .timing import command, compare, in_turns, seconds

SINGLES, TURN = 15, 128
PLAIN_SCRIPT = """import sys
from benchmarks.baselines import PlainEncoders
from core.data.posts import Picture, Post
PlainEncoders()([Post("1", sys.argv[1], Picture.of(sys.argv[2]))])"""


def sample(options: Namespace, scratch: Path, count: int) -> list[Post]:
    posts = read_posts(options.data or write_posts(scratch, count, count)).posts()
    return posts[:: max(1, len(posts) // count)][:count]


def _predictor(scratch: Path) -> Predictor:
    predictor = Predictor(Predictor.load().model, FeatureCache(scratch))
    predictor.warm_up()
    return predictor


def one_post(options: Namespace, scratch: Path) -> None:
    posts, predictor, paper = (
        sample(options, scratch, SINGLES),
        _predictor(scratch),
        torch.inference_mode()(PapersStack()),
    )
    paper(posts[:1])
    times = in_turns(len(posts), lambda turn: predictor.predict_post(posts[turn]), lambda turn: paper([posts[turn]]))
    compare("one new post / the paper's stack", *times)


def cold_start(options: Namespace, scratch: Path) -> None:
    _predictor(scratch)  # the one-off conversion is not timed
    text, picture = "What a lovely morning!", shipped.EXAMPLES / "cat.jpg"
    times = in_turns(
        3,
        lambda turn: command([*DUBIO, "predict", "--text", text, "--image", picture], scratch / str(turn)),
        lambda _: command([sys.executable, "-c", PLAIN_SCRIPT, text, picture], scratch),
    )
    compare("`dubio predict`, one post / a plain script", *times)


def many_posts(options: Namespace, scratch: Path) -> None:
    posts, predictor, plain = sample(options, scratch, options.posts), _predictor(scratch), PlainEncoders()
    plain(posts[:2])
    ours = theirs = 0.0
    for start in range(0, len(posts), TURN):
        ours += seconds(predictor.table, posts[start : start + TURN])
        theirs += seconds(plain, posts[start : start + TURN])
    compare(f"{len(posts)} new posts / plain transformers", ours, theirs)
    compare("the same again / the first pass", seconds(predictor.table, posts), ours)
