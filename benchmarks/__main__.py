"""Run benchmarks, each with an empty cache of its own."""

import argparse
import os
import tempfile
from pathlib import Path

import torch

from core.models.hardware import best_hardware

from . import browsing, predicting, training

BENCHMARKS = {"predict": predicting.run, "train": training.run, "browser": browsing.run}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", default=list(BENCHMARKS), metavar="NAME", help=", ".join(BENCHMARKS))
parser.add_argument("--data", type=Path, help="an MVSA folder or a labelled table (default: made-up posts)")
parser.add_argument("--posts", type=int, default=64, help="how many posts to predict (default: %(default)s)")
options = parser.parse_args()

processor = torch.cpu.get_capabilities()["cpu_name"]
print(f"{processor}, {os.cpu_count()} cores, torch {torch.__version__}, encoders on {best_hardware().name}")
for name in options.names:
    with tempfile.TemporaryDirectory() as scratch:
        BENCHMARKS[name](options, Path(scratch))
