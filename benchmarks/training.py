"""From pictures on disk to a model, against the paper's recipe projected from timed steps."""

from argparse import Namespace
from pathlib import Path

import torch

from core import read_posts
from core.encoders.cache import FeatureCache
from core.encoders.features import encode_posts
from core.methods.base.settings import PRESETS
from core.training.recipe import Recipe
from scripts.browser import DUBIO

from .baselines import BATCH, PapersStack
from .made_up import write_posts
from .predicting import sample
from .timing import command, compare, in_turns, seconds

TRAIN_POSTS, DEV_POSTS = 3_611, 450  # MVSA-Single's split
TIMED_POSTS = 32


def _papers_seconds(options: Namespace, scratch: Path) -> float:
    posts, stack = sample(options, scratch, BATCH), PapersStack()
    labels = torch.zeros(len(posts), dtype=torch.long)
    step, look = in_turns(
        2,
        lambda _: torch.autograd.backward(torch.nn.functional.cross_entropy(stack.train()(posts), labels)),
        lambda _: torch.no_grad()(stack.eval())(posts),
    )
    return float(PRESETS["paper"]["epochs"] * (TRAIN_POSTS * step + DEV_POSTS * look) / len(posts))


def run(options: Namespace, scratch: Path) -> None:
    """With --data, `dubio train` runs whole with an empty cache. Otherwise few posts are distinct, and the encoding
    of the others is projected."""
    theirs, recipe = _papers_seconds(options, scratch), Recipe()
    data = options.data.resolve() if options.data else write_posts(scratch, TRAIN_POSTS + 2 * DEV_POSTS, TIMED_POSTS)
    few_copies = [] if options.data else ["--set", "noisy_copies=0.001"]
    ours = seconds(command, [*DUBIO, "train", data, "--out", scratch / "model", *few_copies], scratch)
    if not options.data:
        fresh = read_posts(data).posts()[:TIMED_POSTS]
        encode_posts(fresh[:1], recipe.views, FeatureCache(scratch / "warm"))
        each = seconds(encode_posts, fresh, recipe.views, FeatureCache(scratch / "empty")) / len(fresh)
        ours += each * (TRAIN_POSTS * (1 + recipe.settings.noisy_copies) + DEV_POSTS - TIMED_POSTS)
    title = "first `dubio train`" if options.data else "first `dubio train`, projected"
    compare(f"{title} / the paper's", ours, theirs)
