"""The simplex and the reliability diagram, for plotly and for matplotlib. Only the one that draws is imported."""

from __future__ import annotations  # so that inspect.signature need not evaluate them

import html
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ..errors import DubioError
from ..evaluation.metrics import BINS, as_array, uce
from ..evaluation.reliability import Reliability, answers_on_same_posts
from ..evaluation.runs import Run
from ..figures.chart import Chart
from ..figures.reliability import DOUBT_MEASURES, reliability_chart
from ..figures.simplex import simplex_chart
from ..inference.prediction import ModalityOpinion
from ..words import LABELS, MODALITIES

if TYPE_CHECKING:
    import plotly.graph_objects as go
    from matplotlib.axes import Axes

    from ..evidence.opinions import Opinion

Measure = Literal["risk", "uncertainty"]
Source = Literal["fused", "text", "image"]
Runs = Run | Sequence[Run] | Mapping[str, Run]

INCHES = 4.8  # the height of a figure that is made here


def simplex_figure(opinion: ModalityOpinion | Opinion | ArrayLike, *, title: str = "") -> go.Figure:
    """One opinion's Dirichlet on a triangle, above its belief and uncertainty, as a plotly figure.

    Args:
        opinion: A prediction's `text` or `image`, or the evidence for negative, neutral and positive.
    """
    return _for_plotly(simplex_chart(_evidence_in(opinion), title))


def plot_simplex(opinion: ModalityOpinion | Opinion | ArrayLike, *, title: str = "", ax: Axes | None = None) -> Axes:
    """As `simplex_figure`, with matplotlib: on `ax`, or in a new figure of pyplot's."""
    return _for_matplotlib(simplex_chart(_evidence_in(opinion), title), ax)


def reliability_figure(
    doubt: Runs | ArrayLike,
    wrong: ArrayLike | None = None,
    *,
    measure: Measure = "risk",
    source: Source = "fused",
    bins: int = BINS,
    equal_mass: bool = False,
    title: str = "",
) -> go.Figure:
    """How often answers are wrong against the doubt that they state, with the UCE, as a plotly figure.

    Args:
        doubt: A run; several, in a list or by name, which are drawn on the posts that they all score; or each
            answer's risk or uncertainty, from 0 to 1.
        wrong: With an array of doubts, whether each answer is wrong.
        measure: Which doubt of a run to draw. It also names the x axis.
        source: Which answers of a run to draw.
        equal_mass: Whether each bin holds as many answers, instead of being as wide.
    """
    return _for_plotly(_reliability(doubt, wrong, measure, source, bins, equal_mass, title))


def plot_reliability(
    doubt: Runs | ArrayLike,
    wrong: ArrayLike | None = None,
    *,
    measure: Measure = "risk",
    source: Source = "fused",
    bins: int = BINS,
    equal_mass: bool = False,
    title: str = "",
    ax: Axes | None = None,
) -> Axes:
    """As `reliability_figure`, with matplotlib: on `ax`, or in a new figure of pyplot's."""
    return _for_matplotlib(_reliability(doubt, wrong, measure, source, bins, equal_mass, title), ax)


def _evidence_in(opinion: Any) -> list[float]:
    if opinion is None:
        raise DubioError("There is no opinion to draw: the post lacks that modality, or the method forms none.")
    evidence = getattr(opinion, "evidence", opinion)
    if isinstance(evidence, Mapping):
        evidence = [evidence.get(label, np.nan) for label in LABELS]
    amounts = np.asarray(evidence.tolist() if hasattr(evidence, "tolist") else evidence, dtype=float)
    if amounts.shape not in ((3,), (1, 3)):
        raise DubioError(f"A simplex shows one post's evidence for three classes, not the shape {amounts.shape}.")
    if not (np.isfinite(amounts) & (amounts >= 0)).all():
        raise DubioError("Evidence is a number from 0 up for each of negative, neutral and positive.")
    return [float(amount) for amount in amounts.ravel()]


def _runs_in(given: Any) -> list[Run] | None:
    """Each with a title of its own, or None if `given` is an array."""
    if isinstance(given, Mapping):
        named = [(str(name), run) for name, run in given.items()]
    else:
        listed = given if isinstance(given, list | tuple) else [given]
        named = [(getattr(run, "title", ""), run) for run in listed]
    if not named or not all(isinstance(run, Run) for _, run in named):
        return None
    runs, uses = [], Counter[str]()
    for name, run in named:
        uses[name] += 1
        runs.append(Run(run.table, run.settings | {"title": name if uses[name] == 1 else f"{name} ({uses[name]})"}))
    return runs


def _reliability(
    doubt: Any, wrong: ArrayLike | None, measure: str, source: str, bins: int, equal_mass: bool, title: str
) -> Chart:
    for name, value, known in (("measure", measure, DOUBT_MEASURES), ("source", source, ("fused", *MODALITIES))):
        if value not in known:
            raise DubioError(f"{name} must be one of {', '.join(known)}, not {value!r}.")
    runs = _runs_in(doubt)
    if (runs is None) == (wrong is None):
        raise DubioError("Give runs alone, or an array of doubts together with whether each answer is wrong.")
    if runs is not None:
        found = answers_on_same_posts(runs, source, measure, runs[0].table.index)
        if lacking := [run.title for run in runs if run.title not in found]:
            raise DubioError(f"{lacking[0]} has no {source} answers that count on the posts that these runs share.")
        pairs = {name: (answers.doubt, answers.wrong) for name, answers in found.items()}
    else:
        assert wrong is not None
        if uce(doubt, wrong, bins) is None:  # it also refuses arrays that do not fit
            raise DubioError("There are no answers to draw.")
        pairs = {"model": (as_array(doubt, "doubt"), as_array(wrong, "wrong"))}
    results = {name: Reliability.of(*pair, bins, equal_mass) for name, pair in pairs.items()}
    return reliability_chart(title, results, measure)


def _for_plotly(chart: Chart) -> go.Figure:
    """A page gives its charts their theme and their title, and this one has no page."""
    import plotly.graph_objects as go

    from ..figures.screen import to_plotly

    figure = go.Figure(to_plotly(chart).to_dict())
    figure.update_layout(template="plotly_white")
    if chart.title:
        title = {"text": html.escape(chart.title, quote=False), "x": 0.5, "y": 1, "yanchor": "top", "pad": {"t": 10}}
        figure.update_layout(title=title, margin_t=figure.layout.margin.t + 36, height=chart.height + 36)
        figure.update_layout(legend={"yref": "paper", "yanchor": "bottom"})  # below the title
    return figure


def _for_matplotlib(chart: Chart, axes: Axes | None) -> Axes:
    from ..figures.printed import draw_on

    if axes is None:
        from matplotlib import pyplot

        axes = pyplot.subplots(figsize=(INCHES * chart.aspect, INCHES), layout="constrained")[1]
    return draw_on(axes, chart)
