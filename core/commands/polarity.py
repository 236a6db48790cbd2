"""`dubio polarity`."""

import json
from argparse import Namespace

from ..analysis.polarity import Polarity
from ..errors import DubioError
from ..evaluation.metrics import percent
from ..words import LABELS, NONE
from .common import read_labelled, say_columns, selected


def run(options: Namespace) -> int:
    dataset = selected(read_labelled(options, content=False)[0], options)
    if (dataset.votes == NONE).all():
        raise DubioError(
            f"{dataset.name} has no labels. It needs text_label and image_label columns. "
            "For predicted labels, run this on the output of `dubio predict DATA --out FILE.csv`."
        )
    say_columns(dataset)
    polarity = Polarity.of(dataset)
    if options.json:
        print(json.dumps(polarity.to_dict()))
        return 0
    dropped = ", ".join(f"{count:,} {reason.replace('_', ' ')}" for reason, count in polarity.dropped.items() if count)
    print(f"Posts         {polarity.posts:,}")
    print(f"Dropped       {dropped or 'none'}")
    print(f"Kept          {polarity.kept:,}: " + ", ".join(f"{n:,} {label}" for label, n in polarity.labels.items()))
    print(f"Consistent    {polarity.consistency['consistent']:,}")
    print(f"Inconsistent  {polarity.consistency['inconsistent']:,} ({percent(polarity.inconsistent_share)})")
    print("\ntext \\ image" + "".join(f"{label:>10}" for label in LABELS))
    for label, row in zip(LABELS, polarity.matrix, strict=True):
        print(f"{label:<12}" + "".join(f"{count:>10,}" for count in row))
    return 0
