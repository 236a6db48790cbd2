"""What phones and the presenter's screen are sent. assets/room draws it.

Keys that end in "Markup" hold HTML that dubio made, with nothing in it that a user wrote. All else is shown as text.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import segno

from ..figures.colours import GREY, LABEL_COLOURS
from ..figures.markup import probability_bars
from ..figures.room import DOT, votes_chart, wall_chart, wall_dots
from ..figures.simplex import Floats, simplex_chart
from ..figures.svg import in_pixels, to_svg
from ..inference.explanation import story_of
from ..inference.prediction import Prediction
from ..words import LABELS, Fusion
from .posts import Answered
from .vote import Vote

Json = dict[str, Any]

TRIANGLE_HEIGHT = 250  # its labels keep their size, so a lower one is easier to read on a phone
SHOWN_CHARACTERS = 1_000
SHOWN_PICTURE_CHARACTERS = 240


def shortened(text: str, length: int = SHOWN_CHARACTERS) -> str:
    return text if len(text) <= length else text[:length] + "\u2026"


def qr_code(link: str) -> str:
    """As SVG. It is black on white in any theme, since some cameras read no other."""
    return segno.make_qr(link, error="m").svg_inline(omitsize=True, border=3, light="white")


def post_view(post: Answered) -> Json:
    return {"id": post.id, "text": shortened(post.text), "hasPhoto": post.photo is not None}


def verdict_view(prediction: Prediction, fusion: Fusion) -> Json:
    assert prediction.probabilities is not None
    story = story_of(prediction, fusion)
    opinions = []
    for caption, opinion in ((story.text, prediction.text), (story.image, prediction.image)):
        if opinion:
            title = f"Opinion of the {caption.name.lower()}"
            chart = simplex_chart(list(opinion.evidence.values()), title, TRIANGLE_HEIGHT)
            opinions.append({"caption": str(caption), "triangleMarkup": to_svg(chart)})
    notes = [story.caveat] if story.caveat else []
    if words := prediction.picture_text:
        notes.append(f"Words in the picture: \u201c{shortened(words, SHOWN_PICTURE_CHARACTERS)}\u201d")
    if prediction.truncated:
        notes.append("The text is too long for the encoder, which read only its start.")
    return {
        "headline": story.headline,
        "colour": LABEL_COLOURS[story.lean] if story.lean else GREY,
        "doubt": story.risk,
        "sentence": story.sentence,
        "barsMarkup": probability_bars(prediction.probabilities),
        "opinions": opinions,
        "notes": notes,
    }


def wall_backdrop() -> Json:
    chart = wall_chart()
    left, right = in_pixels(chart, [0, DOT], [0, 0])[:, 0]
    return {"triangleMarkup": to_svg(chart), "radius": (right - left) / 2}


@lru_cache(maxsize=1)  # the screen asks every second, and mostly nothing has changed
def _dots_view(posts: tuple[Answered, ...]) -> list[Json]:
    chart = wall_chart()

    def pixel(point: Floats | None) -> list[float] | None:
        return None if point is None else in_pixels(chart, point[:1], point[1:])[0].tolist()

    return [
        {"id": post.id, "at": pixel(dot.answer), "text": pixel(dot.text), "image": pixel(dot.image), "fill": dot.colour}
        for post, dot in zip(posts, wall_dots([post.prediction for post in posts]), strict=True)
    ]


def dots_view(posts: Sequence[Answered]) -> list[Json]:
    """Places and colours alone. A post's words and photo stay on the server until the presenter opens it."""
    return _dots_view(tuple(posts))


def tally_view(counts: Sequence[int]) -> Json:
    """The room's verdict, in the shape of the model's. Its doubt is the share that the likeliest label leaves out."""
    total, most = sum(counts), max(counts)
    leaders = [label for label, count in zip(LABELS, counts, strict=True) if count == most]
    if not total:
        headline, doubt = "No votes yet", ""
    elif len(leaders) > 1:
        headline, doubt = "Split", f"No label has more than {most / total:.0%}"
    else:
        headline, doubt = leaders[0].capitalize(), f"{1 - most / total:.0%} voted otherwise"
    tally = ", ".join(f"{count:,} {label}" for label, count in zip(LABELS, counts, strict=True))
    return {
        "headline": headline,
        "colour": LABEL_COLOURS[leaders[0]] if len(leaders) == 1 else GREY,
        "doubt": doubt,
        "sentence": "Each dot is a vote, and counts as one unit of evidence for the shading.",
        "barsMarkup": probability_bars(
            {label: count / max(1, total) for label, count in zip(LABELS, counts, strict=True)}
        ),
        "opinions": [{"caption": tally, "triangleMarkup": to_svg(votes_chart(counts, TRIANGLE_HEIGHT))}],
        "notes": [],
    }


def vote_view(vote: Vote, hides_results: bool) -> Json:
    """For the presenter's screen alone."""
    counts = vote.counts()
    return {
        "post": post_view(vote.post),
        "isOpen": vote.is_open,
        "isHidden": hides_results and vote.is_open,
        "votes": sum(counts),
        "room": tally_view(counts),
        "model": verdict_view(vote.post.prediction, vote.fusion),
    }
