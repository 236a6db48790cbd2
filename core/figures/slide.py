"""A post and its answer as a slide: its text and picture, each above its triangle, and the verdict beside them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..data.posts import Picture, Post
from ..data.texts import as_displayed
from ..inference.explanation import Caption, Story
from ..inference.prediction import ModalityOpinion, Prediction
from .canvas import Canvas, Frame, Paragraph
from .chart import Chart, Line
from .colours import GREY, LABEL_COLOURS, faded
from .simplex import CORNERS, simplex_chart
from .wrapping import reads_right_to_left

WIDTH, HEIGHT = 1920, 1080

INK, PALE_INK, CARD = "#1B1B22", "#55555F", "#F1F1F5"
LIGHT, PALE_LIGHT = "#FFFFFF", "#C9C9D3"  # on the verdict's dark panel

POST = Frame(48, 48, 1184, 984)
VERDICT = Frame(1280, 0, 640, HEIGHT)
POST_HEIGHT = 396  # above the triangles
GAP = 32
RADIUS = 20
BAR_HEIGHT = 52

TEXT_SIZES = (84, 72, 62, 54, 46, 40, 35, 30)


def slide_png(post: Post, prediction: Prediction, story: Story, model: str) -> bytes:
    """A PNG of WIDTH x HEIGHT pixels.

    Args:
        story: `predictor.story(prediction)`.
        model: The title of the model that answered, for the foot of the slide.
    """
    canvas = Canvas(WIDTH, HEIGHT)
    if prediction.text or prediction.image:
        _post(canvas, post, prediction, POST.first(POST_HEIGHT))
        left, right = _side_by_side(POST.after(POST_HEIGHT + 16))
        _opinion(canvas, prediction.text, story.text, left)
        _opinion(canvas, prediction.image, story.image, right)
    else:
        _post(canvas, post, prediction, POST)
    _verdict(canvas, prediction, story, model)
    return canvas.to_png()


def _side_by_side(frame: Frame) -> tuple[Frame, Frame]:
    half = replace(frame, width=(frame.width - GAP) / 2)
    return half, replace(half, left=half.left + half.width + GAP)


def _post(canvas: Canvas, post: Post, prediction: Prediction, frame: Frame) -> None:
    """A text or a picture that is alone has the whole frame."""
    left, right = _side_by_side(frame) if post.has_text and post.image else (frame, frame)
    if post.has_text:
        text, inside = as_displayed(post.text), left.inset(26)
        canvas.panel(left, CARD, RADIUS)
        canvas.text(Paragraph.fitted(text, inside, TEXT_SIZES), inside, INK, _alignment_of(text))
    if post.image:
        _picture(canvas, post.image, prediction.picture_text, right)


def _alignment_of(text: str) -> str:
    return "right" if reads_right_to_left(text) else "left"


def _picture(canvas: Canvas, picture: Picture, words: str | None, frame: Frame) -> None:
    canvas.panel(frame, CARD, RADIUS)
    inside = frame.inset(16)
    if words:
        read = Paragraph.fitted(f"Words in the picture: \u201c{words}\u201d", inside.first(84), (30, 26))
        canvas.text(read, inside.after(inside.height - read.height), INK, "center")
        inside = inside.first(inside.height - read.height - 8)
    canvas.picture(picture.open(round(inside.height)), inside)


def _opinion(canvas: Canvas, opinion: ModalityOpinion | None, caption: Caption, frame: Frame) -> None:
    """Without an opinion the triangle is empty."""
    heading, below = frame.first(76), frame.after(76)
    title = Paragraph.fitted(str(caption), heading, (48, 42, 36), bold=True)
    canvas.text(title, heading, INK if caption.lean else PALE_INK, "center")
    if opinion:
        canvas.chart(simplex_chart(list(opinion.evidence.values()), str(caption)), below, INK)
    else:
        canvas.chart(_empty_triangle(), below, PALE_INK)


def _empty_triangle() -> Chart:
    outline = Line.through(CORNERS[[0, 1, 2, 0]], faded(GREY, 0.6), dash="dash", width=1.5)
    return replace(simplex_chart([0, 0, 0], ""), layers=[outline])


def _verdict(canvas: Canvas, prediction: Prediction, story: Story, model: str) -> None:
    """From the top: the answer, its risk, the probabilities, and the reason in the room that is left."""
    canvas.panel(VERDICT, INK)
    canvas.panel(replace(VERDICT, width=16), LABEL_COLOURS[story.lean] if story.lean else GREY)
    room = replace(VERDICT, left=VERDICT.left + 12, width=VERDICT.width - 12).inset(44)

    def write(text: str, height: float, sizes: Sequence[int], colour: str, gap: float, bold: bool = False) -> None:
        nonlocal room
        if text:
            paragraph = Paragraph.fitted(text, room.first(height), sizes, bold)
            canvas.text(paragraph, room.first(paragraph.height), colour)
            room = room.after(paragraph.height + gap)

    write(story.headline, 180, (116, 64), LIGHT, 8, bold=True)
    write(story.risk, 130, (44,), LIGHT, 36)
    bars = prediction.probabilities or {}
    _bars(canvas, bars, room)
    room = room.after(len(bars) * BAR_HEIGHT + 34)
    write(story.rule, 60, (42, 36, 32), LIGHT, 8, bold=True)

    cut = "The model read only the start of the text." if prediction.truncated else ""
    notes = [Paragraph.fitted(note, room.first(72), (26,)) for note in (story.caveat, cut) if note]
    notes.append(Paragraph.fitted(f"Model: {model}", room.first(36), (26,)))
    for note in reversed(notes):
        canvas.text(note, room.after(room.height - note.height), PALE_LIGHT)
        room = room.first(room.height - note.height - 10)
    write(story.sentence, room.height, (38, 34, 30, 26, 22), LIGHT, 0)


def _bars(canvas: Canvas, probabilities: Mapping[str, float], frame: Frame) -> None:
    for number, (label, probability) in enumerate(probabilities.items()):
        row = frame.after(number * BAR_HEIGHT).first(BAR_HEIGHT)
        track = replace(row.centred(row.width - 270, 30), left=row.left + 160)
        canvas.text(Paragraph([label], 34), row, LIGHT)
        canvas.panel(track, faded(LIGHT, 0.14), 6)
        canvas.panel(replace(track, width=track.width * probability), LABEL_COLOURS[label], 6)
        canvas.text(Paragraph([f"{probability:.0%}"], 34), row, LIGHT, "right")
