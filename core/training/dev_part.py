"""Sharing out the dev posts: an epoch is chosen for doing well on some, so a risk fitted on those would be too low."""

from dataclasses import dataclass

from ..data.fingerprints import fingerprints
from ..data.splits import FEWEST_POSTS, duplicates_among, group_split
from .checkpoints import Checkpoint
from .examples import Examples
from .loop import posts_digest


@dataclass(frozen=True, eq=False)
class Halves:
    choosing: Examples
    calibrating: Examples


def halves_of(dev: Examples, seed: int) -> Halves | None:
    """With duplicates on one side. None if either half would be too small for its job."""
    groups = duplicates_among([post.text for post in dev.posts], fingerprints(dev.posts))
    chooses = group_split(groups, (1, 1), seed) == 1
    if min(chooses.sum(), (~chooses).sum()) < FEWEST_POSTS:
        return None
    return Halves(dev.take(dev.keys[chooses]), dev.take(dev.keys[~chooses]))


def has_chosen_on_all(checkpoint: Checkpoint | None, train: Examples, dev: Examples) -> bool:
    """Whether the checkpoint's best epoch was chosen on all of `dev`, as up to dubio 0.4. That cannot be undone."""
    saved = checkpoint.trainer_state() if checkpoint else None
    if saved is None or not saved.identity["settings"]["patience"]:
        return False
    return bool(saved.identity["posts"] == posts_digest([train, dev]))
