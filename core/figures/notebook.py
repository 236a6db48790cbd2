"""A prediction or a run as HTML for a notebook. It needs no script and no network, and a user's text is escaped."""

from html import escape

from ..evaluation.metrics import decimal, percent
from ..evaluation.reliability import Answers, Reliability
from ..evaluation.runs import Run
from ..inference.explanation import story_of
from ..inference.prediction import Prediction
from .chart import Chart
from .colours import GREY, LABEL_COLOURS
from .markup import probability_bars
from .printed import data_uri, to_file
from .reliability import reliability_chart
from .simplex import simplex_chart

# Its own colours, since the figures are drawn for white paper and a notebook's theme may be dark.
_CARD = (
    "display:inline-flex;flex-wrap:wrap;gap:8px 24px;align-items:center;padding:12px 16px;max-width:100%;"
    f"box-sizing:border-box;background:#FFFFFF;color:#1B1B22;border:1px solid {GREY};border-radius:8px;"
    "font:14px/1.5 system-ui,sans-serif;text-align:left"
)
_SCORES = {
    "accuracy": ("Accuracy", percent),
    "weighted_f1": ("Weighted F1", percent),
    "risk_uce": ("UCE of risk", percent),
    "uce": ("UCE of u", percent),
    "error_auroc": ("Error AUROC", decimal),
    "coverage": ("Label sets that hold the truth", percent),
}


def _card(lines: list[str], pictures: list[str]) -> str:
    words = f'<div style="width:250px;display:grid;gap:6px;overflow-wrap:anywhere">{"".join(lines)}</div>'
    return f'<div style="{_CARD}">{words}{"".join(pictures)}</div>'


def _heading(text: str, colour: str = GREY) -> str:
    style = f"font-size:20px;font-weight:600;border-left:6px solid {colour};padding-left:8px"
    return f'<div dir="auto" style="{style}">{escape(text)}</div>'


def _line(text: str) -> str:
    return f'<div dir="auto">{escape(text)}</div>'


def _picture(chart: Chart, width: int, description: str) -> str:
    uri = data_uri(to_file(chart, "svg"), "svg+xml")
    return f'<img alt="{escape(description)}" width="{width}" style="max-width:100%;margin:0" src="{uri}">'


def prediction_html(prediction: Prediction) -> str:
    """The answer, its risk and its probabilities, beside each modality's simplex."""
    if prediction.probabilities is None:
        return _card([_heading(prediction.headline), _line(f"Post {prediction.id}: {prediction.error}")], [])
    story = story_of(prediction, "combined")  # only its rule and its sentence depend on the fusion, and are left out
    lines = [
        _heading(story.headline, LABEL_COLOURS[story.lean] if story.lean else GREY),
        _line(story.risk),
        probability_bars(prediction.probabilities),
        _line(f"90% label set: {' or '.join(prediction.label_set or ())}"),
    ]
    if prediction.picture_text:
        lines.append(_line(f"Words in the picture: \u201c{prediction.picture_text}\u201d"))
    if prediction.truncated:
        lines.append(_line("The encoder read only the start of the text."))
    if story.caveat:
        lines.append(_line(story.caveat))
    pictures = [
        _picture(simplex_chart(list(opinion.evidence.values()), str(caption)), 220, str(caption))
        for opinion, caption in ((prediction.text, story.text), (prediction.image, story.image))
        if opinion
    ]
    return _card(lines, pictures)


def run_html(run: Run) -> str:
    """The main scores, beside the reliability diagram of the risk."""
    scores, answers = run.scores(), Answers.of(run, "fused", "risk")
    left_out = {"seen_in_training": "seen in training", "failed": "without an answer"}
    counts = [
        f"{scores['posts']:,} posts scored",
        *(f"{scores[key]:,} {why}" for key, why in left_out.items() if scores[key]),
    ]
    cells = "".join(
        f'<span>{name}</span><b style="text-align:right">{spelled(scores[key])}</b>'
        for key, (name, spelled) in _SCORES.items()
        if scores[key] is not None
    )
    lines = [
        _heading(run.title),
        _line(", ".join(counts) + (f", under {run.noise}" if run.noise else "")),
        f'<div style="display:grid;grid-template-columns:1fr auto;gap:2px 12px">{cells}</div>',
    ]
    if not len(answers):
        return _card(lines, [])
    chart = reliability_chart("", {run.title: Reliability.of(answers.doubt, answers.wrong)})
    return _card(lines, [_picture(chart, 460, "The reliability diagram of the risk")])
