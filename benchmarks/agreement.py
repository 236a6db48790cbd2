"""What the fast path costs in answers, against the same model in float32."""

from argparse import Namespace
from pathlib import Path
from unittest import mock

import numpy as np

from core import read_posts
from core.encoders import registry
from core.encoders.hardware import Hardware, best_hardware
from core.evaluation import metrics
from core.evaluation.evaluate import Evaluation
from core.inference.catalog import DEFAULT
from core.inference.saved import Model

from .made_up import write_posts


def run(options: Namespace, scratch: Path) -> None:
    """Nothing is timed, so real posts use the usual cache, which keeps each precision apart."""
    dataset = read_posts(options.data or write_posts(scratch, options.posts, options.posts))
    seen, evaluation = Model.load(DEFAULT).has_seen(dataset.posts()), Evaluation(DEFAULT, answer_seen=True)
    unseen_first = np.lexsort([np.random.default_rng(0).random(len(dataset)), seen])
    chosen = dataset.where(unseen_first.argsort() < options.posts)
    with mock.patch.dict("os.environ", {} if options.data else {"DUBIO_HOME": str(scratch)}):
        fast = evaluation.run(chosen).table
        in_float32 = {name: kind(Hardware(best_hardware().device)) for name, kind in registry.ENCODERS.items()}
        with mock.patch.dict(registry._shared, in_float32):
            exact = evaluation.run(chosen).table
    answered = exact["label"].notna()
    for name, rows in (("posts", answered), ("that the model has not seen", answered & ~exact["seen"])):
        same, moved = (fast["label"] == exact["label"])[rows], (fast["risk"] - exact["risk"])[rows].abs()
        print(f"  {rows.sum():,} {name}: {same.mean():.1%} keep their label; the risk moves by {moved.mean():.1%}")
        for precision, table in (("fast", fast), ("float32", exact)):
            scored = table[rows & table["true_label"].notna()]
            wrong = scored["label"] != scored["true_label"]
            uce = metrics.percent(metrics.uce(scored["risk"], wrong))
            print(f"    {precision:<8} accuracy {1 - wrong.mean():.1%}, UCE of risk {uce}")
