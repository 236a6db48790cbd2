"""The decks on offer: the user's own, the examples, and any of their data."""

import pandas as pd

from ..data.dataset import Dataset
from ..errors import DubioError
from ..workspace import shipped
from ..workspace.drafts import Deck
from ..workspace.post_lists import History, OwnDeck
from ..workspace.sources import EXAMPLE_POSTS, OWN_DECK
from .data import open_data, own_sources
from .session import workspace


def own_deck() -> OwnDeck:
    """A visitor's lies in their scratch folder, as does their history."""
    return OwnDeck(workspace())


def history() -> History:
    return History(workspace())


def deck_names() -> list[str]:
    return list(dict.fromkeys([OWN_DECK, EXAMPLE_POSTS, *own_sources()[0]]))


def _of_data(name: str, dataset: Dataset) -> Deck:
    return Deck(name, dataset.frame.index, lambda key: dataset.posts([key])[0])


def open_deck(name: str) -> Deck:
    if name == OWN_DECK:
        saved = own_deck()
        entries = {entry.id: entry for entry in saved.entries()}
        return Deck(name, pd.Index(list(entries), dtype=str), lambda key: saved.post(entries[key]))
    if name == EXAMPLE_POSTS:
        return _of_data(name, shipped.examples())
    if name not in deck_names():
        raise DubioError(f"This link is to the deck {name[:80]}, which is not here. Add it again, or choose another.")
    dataset = open_data(name).dataset
    if not dataset.has_content:
        raise DubioError(f"{name} has no texts or pictures, so it cannot be a deck. Choose another.")
    return _of_data(name, dataset)
