"""From annotators' votes to labels: the vote, then the label rule."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..words import CONSISTENCIES, LABEL_RULE, LABELS, NEUTRAL, NONE

Codes = NDArray[np.int8]

VOTING_RULES = {
    "majority": "More than half of the votes cast, as in the paper",
    "unanimous": "Every vote cast",
    "median": "The middle vote, so that a three-way split is neutral",
    "first": "The first annotator alone",
}
DROP_REASONS = ("no_label", "no_majority", "opposite")

_LABEL_INDEX, _CONSISTENCY_INDEX, _REASON_INDEX = pd.Index(LABELS), pd.Index(CONSISTENCIES), pd.Index(DROP_REASONS)


def vote_counts(votes: Codes) -> NDArray[np.int64]:
    """From votes (..., annotators) to counts (..., labels). Gaps are not counted."""
    return np.stack([(votes == code).sum(-1) for code in range(len(LABELS))], axis=-1)


def vote(votes: Codes, rule: str = "majority") -> Codes:
    """The winner of each vote, from (..., annotators) to (...). NONE where there is none."""
    if rule == "first" or votes.shape[-1] == 1:
        return votes[..., 0]
    counts = vote_counts(votes)
    cast = counts.sum(-1)
    winner = np.where(2 * counts.max(-1) > cast, counts.argmax(-1), NONE)
    if rule == "unanimous":
        winner = np.where(counts.max(-1) == cast, winner, NONE)
    elif rule == "median":
        winner = np.where((winner == NONE) & (cast > 0), NEUTRAL, winner)
    return winner.astype(np.int8)


def as_labels(codes: NDArray[np.integer]) -> pd.Categorical[str]:
    return pd.Categorical.from_codes(codes, _LABEL_INDEX)


def codes_of(column: pd.Series) -> Codes:
    """The codes of a categorical column, with NONE where it is empty."""
    # NumPy would ask the series for attributes, and pandas would look for them in its index, hashing every key.
    return np.asarray(column.cat.codes.to_numpy())


def label_posts(votes: Codes, rule: str = "majority", lone: Codes | None = None) -> pd.DataFrame:
    """The columns `text_label`, `image_label`, `label`, `consistency` and `dropped`.

    A label given for the whole post stands. Otherwise equal labels stand, a neutral one gives way,
    and positive against negative drops the post.

    Args:
        votes: Shape (posts, annotators, 3), for the text, the image and the whole post.
        lone: For a post with one modality, 0 if that is its text and 1 if its image; otherwise NONE.
    """
    by_target = votes.transpose(2, 0, 1)
    winners = vote(by_target, rule)
    text, image, given = winners
    both = (text != NONE) & (image != NONE)
    label = np.where(given != NONE, given, np.where(both, np.array(LABEL_RULE)[text, image], NONE))
    if lone is not None:
        one_voted = (by_target[:2] != NONE).any(-1).sum(0) == 1
        label = np.where((label == NONE) & (lone != NONE) & one_voted, np.where(lone == 0, text, image), label)
    undecided = ((winners == NONE) & (by_target != NONE).any(-1)).any(0) & (rule != "first")
    reason = np.select([label != NONE, both, undecided], [NONE, 2, 1], 0)
    return pd.DataFrame(
        {
            "text_label": as_labels(text),
            "image_label": as_labels(image),
            "label": as_labels(label),
            "consistency": pd.Categorical.from_codes(np.where(both, abs(text - image), NONE), _CONSISTENCY_INDEX),
            "dropped": pd.Categorical.from_codes(reason, _REASON_INDEX),
        }
    )
