"""`dubio cache`."""

from argparse import Namespace

from ..encoders.cache import FeatureCache
from ..limits import size


def run(options: Namespace) -> int:
    cache = FeatureCache()
    entries, used = cache.usage()
    if options.clear:
        cache.clear()
        print(f"Deleted {entries:,} cached features ({size(used)}).")
    else:
        print(f"{entries:,} cached features take {size(used)} of at most {size(cache.size_cap)} in {cache.path.parent}")
    return 0
