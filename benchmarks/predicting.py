"""New posts, one at a time and in bulk."""

from argparse import Namespace
from pathlib import Path

import torch

from core import Post, Predictor, read_posts
from core.models.cache import FeatureCache

from .baselines import PapersStack, PlainEncoders
from .made_up import write_posts
from .timing import compare, in_turns, seconds

SINGLES, TURN = 15, 128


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


def many_posts(options: Namespace, scratch: Path) -> None:
    posts, predictor, plain = sample(options, scratch, options.posts), _predictor(scratch), PlainEncoders()
    plain(posts[:2])
    ours = theirs = 0.0
    for start in range(0, len(posts), TURN):
        ours += seconds(predictor.table, posts[start : start + TURN])
        theirs += seconds(plain, posts[start : start + TURN])
    compare(f"{len(posts)} new posts / plain transformers", ours, theirs)
    compare("the same again / the first pass", seconds(predictor.table, posts), ours)
