"""What a saved figure says of its data, since it leaves the page and its captions behind."""

from ..data.posts import Post
from ..data.texts import as_displayed
from . import url
from .data import Data

QUOTED_CHARACTERS = 140


def describe_data(data: Data) -> str:
    """Whole sentences of plain text: the data, the selection and whose labels count."""
    if data.is_counts:
        return f"Data: {data.dataset.name}, from the figures that ship with dubio."
    filters = data.selection.texts()
    if data.in_group is not None:
        filters.append(f"{url.get('by')}={url.get('group')}")
    sentences = [f"Data: {data.name}, where {' and '.join(filters)}." if filters else f"Data: {data.name}."]
    if data.source is None:
        sentences.append("They were written and model-labelled for dubio, and are too few to measure anything.")
    if data.predicted is not None:
        sentences.append(f"The labels are predicted by {data.predicted.title}, and unchecked.")
    if data.dataset.votes is not data.dataset.original.votes:
        sentences.append("Labels given in dubio take the place of the file's.")
    return " ".join(sentences)


def describe_post(post: Post) -> str:
    """For the figures of one post's answer."""
    text = as_displayed(post.text[:QUOTED_CHARACTERS]) + ("\u2026" if len(post.text) > QUOTED_CHARACTERS else "")
    picture = ", with a picture" if post.image else ""
    return f"Post: \u201c{text}\u201d{picture}." if post.has_text else "Post: a picture without a text."
