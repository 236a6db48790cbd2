"""The post that is being written, as a link names it: an example or a deck's post, and what was changed in it."""

from collections.abc import Callable
from dataclasses import dataclass
from difflib import SequenceMatcher

import pandas as pd

from ..data.posts import Post
from . import shipped

NO_PICTURE, KEPT_PICTURE = "none", "kept"

COMPARED_CHARACTERS = 500
SHORTEST_MATCH = 4  # characters; shorter runs are shared by any two sentences


@dataclass(frozen=True, eq=False)
class Deck:
    """Posts to step through. `post` gives the one of a key."""

    name: str
    keys: pd.Index
    post: Callable[[str], Post]

    def number_of(self, key: str | None) -> int:
        """From 1, or 0 if the deck has no such post."""
        return int(self.keys.get_indexer(pd.Index([key]))[0]) + 1


@dataclass(frozen=True)
class Draft:
    """The fields are the parameters of the URL.

    Attributes:
        example: The example that the post comes from. It goes before `slide`, which then only keeps the place.
        slide: The key of the post in `deck` that it comes from.
        text: What was typed in place of that post's text.
        picture: The `picture_id` of another picture, NO_PICTURE, or KEPT_PICTURE for that post's picture whatever
            the text. With None, its picture stays only while the text is an edit of its text.
    """

    example: str | None = None
    deck: str | None = None
    slide: str | None = None
    text: str | None = None
    picture: str | None = None

    def drops_picture_of(self, origin: Post) -> bool:
        """Whether the post that the draft comes from loses its picture to a new sentence."""
        if origin.image is None or self.picture is not None or self.text is None:
            return False
        return is_new_sentence(self.text, origin.text)


def is_new_sentence(typed: str, original: str) -> bool:
    """Whether `typed` is no edit of `original`: they share under half of the shorter, or a quarter of the original."""
    new, old = (text.strip().casefold()[:COMPARED_CHARACTERS] for text in (typed, original))
    if not new or new == old:
        return False
    blocks = SequenceMatcher(None, new, old, autojunk=False).get_matching_blocks()
    shared = sum(block.size for block in blocks if block.size >= min(SHORTEST_MATCH, len(old)))
    return not old or shared < max(min(len(new), len(old)) / 2, len(old) / 4)


def example_titles() -> list[str]:
    return list(shipped.examples().frame.index)


def example_post(title: str) -> Post:
    return shipped.examples().posts([title])[0]


def example_title(post: Post) -> str | None:
    """Of the example that has exactly this text and this picture."""
    texts = shipped.examples().frame["text"]
    for example in shipped.examples().posts(texts.index[texts == post.text]):
        if (example.image and example.image.digest()) == (post.image and post.image.digest()):
            return example.id
    return None
