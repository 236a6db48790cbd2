import io
from dataclasses import replace

import matplotlib
import numpy as np
import pytest
from PIL import Image, ImageColor

from core.data.posts import Post
from core.figures import slide
from core.figures.canvas import Canvas, Frame, Paragraph
from core.figures.colours import LABEL_COLOURS
from core.figures.wrapping import ELLIPSIS
from core.inference.explanation import story_of
from core.inference.prediction import ModalityOpinion, Prediction

GREEN = (0, 200, 0)
CONFLICT = Prediction(
    "1",
    "negative",
    {"negative": 0.5, "neutral": 0.2, "positive": 0.3},
    risk=0.55,
    rule="conflict",
    text=ModalityOpinion.of([9, 1, 0]),
    image=ModalityOpinion.of([0, 1, 7]),
    truncated=True,
)


def drawn(post, prediction=CONFLICT):
    png = slide.slide_png(post, prediction, story_of(prediction, "ulf"), "a model " * 20)
    return np.asarray(Image.open(io.BytesIO(png), formats=["PNG"]))


def where(pixels, colour):
    """The rows and the columns of the pixels that have this colour."""
    return np.nonzero((pixels == (ImageColor.getrgb(colour) if isinstance(colour, str) else colour)).all(2))


def test_each_part_stands_above_its_own_triangle_whatever_the_users_settings():
    with matplotlib.rc_context({"savefig.bbox": "tight", "savefig.dpi": 50, "image.origin": "lower"}):
        pixels = drawn(Post(text="It cost $5 and $6 \\frac{", image=Image.new("RGB", (40, 30), GREEN)))
    assert pixels.shape == (1080, 1920, 3)
    middle, triangles = 640, pixels[500:, :1280]
    assert where(pixels, GREEN)[1].min() > middle
    assert where(triangles, LABEL_COLOURS["negative"])[1].max() < middle
    assert where(triangles, LABEL_COLOURS["positive"])[1].min() > middle


@pytest.mark.parametrize("size", [(3000, 100), (100, 3000), (1, 1), (5000, 1)])
def test_a_picture_keeps_its_shape(size):
    rows, columns = where(drawn(Post(image=Image.new("RGB", size, GREEN)), replace(CONFLICT, text=None)), GREEN)
    scale = (max(np.ptp(rows), np.ptp(columns)) + 1) / max(size)
    assert (np.ptp(columns) + 1, np.ptp(rows) + 1) == pytest.approx((scale * size[0], scale * size[1]), abs=2)
    assert scale * max(size) > 300


@pytest.mark.parametrize("text", ["il" * 1000, "أنا سعيد جدا " * 300, ("Z" + "\u0308" * 40) * 200], ids=len)
def test_a_long_text_stays_in_its_box(text):
    pixels = drawn(Post(text=text), replace(CONFLICT, image=None))
    rows, columns = np.nonzero(pixels[:470, :1280].max(2) < 128)
    box = slide.POST.first(slide.POST_HEIGHT)
    assert box.top < rows.min() < rows.max() < box.bottom
    assert box.left < columns.min() < columns.max() < box.left + box.width


def test_the_longest_verdict_and_the_words_in_the_picture_are_said_in_full(monkeypatch):
    written = []
    monkeypatch.setattr(Canvas, "text", lambda _, paragraph, frame, *__: written.append((paragraph, frame)))
    prediction = replace(CONFLICT, picture_text="Closed today")
    drawn(Post(text="Awful", image=Image.new("RGB", (9, 9))), prediction)
    story, said = story_of(prediction, "ulf"), " ".join(line for each, _ in written for line in each.lines)
    for part in (story.headline, story.risk, story.rule, story.sentence, story.caveat, story.text, "Closed today"):
        assert str(part) in said
    assert all(paragraph.height <= frame.height + 1e-6 for paragraph, frame in written)


def test_a_method_without_opinions_has_no_triangles():
    pixels = drawn(Post(text="Awful"), replace(CONFLICT, text=None, image=None, rule=None))
    assert not len(where(pixels[:, :1280], LABEL_COLOURS["negative"])[0])
    assert where(pixels, slide.CARD)[0].max() > 1000


def test_a_paragraph_takes_the_largest_size_that_fits_and_is_cut_only_in_the_smallest():
    frame, sizes = Frame(0, 0, 400, 100), (60, 30)
    assert Paragraph.fitted("Short", frame, sizes) == Paragraph(["Short"], 60)
    assert Paragraph.fitted("Too long for the larger size", frame, sizes).size == 30
    assert Paragraph.fitted("word " * 99, frame, sizes).lines[-1].endswith(ELLIPSIS)
