"""`dubio download`."""

from argparse import Namespace

from ..encoders.features import encoders_of
from ..inference.catalog import DEFAULT
from ..inference.saved import Model
from .common import terminal_progress


def run(options: Namespace) -> int:
    for encoder in encoders_of(Model.load(options.model or DEFAULT).method.views):
        with terminal_progress() as progress:
            encoder.pretrained.fetch(progress)  # even beside a conversion: fine-tuning and float32 need the weights
            encoder.network(progress)
        print(f"{encoder.pretrained.repo} is in {encoder.pretrained.folder}")
    print("dubio now works offline.")
    return 0
