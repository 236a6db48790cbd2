"""Run benchmarks. Whatever is timed starts with an empty cache of features."""

import argparse
import os
import tempfile
from pathlib import Path

import torch

from core.encoders.registry import get_encoder

from . import (
    agreement,
    browsing,
    features,
    grouping,
    predicting,
    products,
    reviewing,
    room,
    scaling,
    starting,
    tables,
    training,
)

BENCHMARKS = {
    "products": products.run,
    "post": predicting.one_post,
    "cold": predicting.cold_start,
    "pictures": predicting.pictures,
    "texts": predicting.texts,
    "words": predicting.words,
    "agreement": agreement.run,
    "train": training.run,
    "commands": starting.commands,
    "features": features.run,
    "app": starting.app,
    "first": starting.first_start,
    "room": room.run,
    "stream": scaling.run,
    "tables": tables.run,
    "browser": browsing.run,
    "review": reviewing.run,
    "million": browsing.million,
    "groups": grouping.run,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", default=list(BENCHMARKS), metavar="NAME", help=", ".join(BENCHMARKS))
parser.add_argument("--data", type=Path, help="an MVSA folder or a labelled table (default: made-up posts)")
parser.add_argument("--posts", type=int, default=500, help="how many posts to predict (default: %(default)s)")
parser.add_argument("--phones", type=int, default=50, help="how many phones are in the room (default: %(default)s)")
parser.add_argument("--rows", type=int, default=10**6, help="how many rows `tables` reads (default: %(default)s)")
options = parser.parse_args()

if unknown := set(options.names) - set(BENCHMARKS):
    parser.error(f"there is no benchmark {min(unknown)}")

processor = torch.cpu.get_capabilities()["cpu_name"]
runs_on = get_encoder("siglip2").runs_on
print(f"{processor}, {os.cpu_count()} cores, torch {torch.__version__}, encoders on {runs_on}")
for name in options.names:
    with tempfile.TemporaryDirectory() as scratch:
        BENCHMARKS[name](options, Path(scratch))
