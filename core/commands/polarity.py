"""`dubio polarity`."""

import json
from argparse import Namespace
from typing import TYPE_CHECKING, Any

from ..analysis.polarity import Polarity
from ..data.dataset import Dataset
from ..errors import DubioError
from ..evaluation.metrics import percent
from ..words import LABELS, NONE
from .common import print_table, reading_of, say_columns, selected, terminal_progress

if TYPE_CHECKING:
    from ..analysis.shares import Shares


def _groups(dataset: Dataset, options: Namespace) -> Shares | None:
    if not options.by:
        if options.weight or options.period:
            raise DubioError("--weight and --period go with --by.")
        return None
    from ..analysis.group_shares import counted_shares  # SciPy is slow to import
    from ..analysis.groups import group_posts

    weights = dataset.own.weights(options.weight) if options.weight else None
    with terminal_progress() as progress:
        return counted_shares(dataset, group_posts(dataset, options.by, options.period, progress=progress), weights)


def _as_json(groups: Shares) -> dict[Any, dict[str, Any]]:
    """A share that rests on no post is null."""
    found: dict[Any, dict[str, Any]] = {
        group: {"posts": posts, "shares": {}} for group, posts in groups.counts["posts"].items()
    }
    for (group, name), row in zip(groups.table.index, groups.table.itertuples(), strict=True):
        found[group]["shares"][name] = row.predicted if row.posts else None
    return found


def run(options: Namespace) -> int:
    dataset = selected(reading_of(options).labelled(content=bool(options.by or options.where))[0], options)
    if (dataset.votes == NONE).all():
        raise DubioError(
            f"{dataset.name} has no labels. It needs text_label and image_label columns. "
            "For predicted labels, run this on the output of `dubio predict DATA --out FILE.csv`."
        )
    say_columns(dataset)
    polarity, groups = Polarity.of(dataset), _groups(dataset, options)
    if options.json:
        print(json.dumps(polarity.to_dict() | ({} if groups is None else {"groups": _as_json(groups)})))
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
    if groups is not None:
        from ..figures.groups import shares_table

        print_table(shares_table(groups, options.by, list(groups.table.index.unique("share")), is_counted=True))
    return 0
