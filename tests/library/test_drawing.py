import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
import torch
from matplotlib.figure import Figure

from core import (
    DubioError,
    ModalityOpinion,
    Opinion,
    Prediction,
    evaluate,
    plot_reliability,
    plot_simplex,
    reliability_figure,
    simplex_figure,
    uce,
)

HOSTILE = '<script>alert("$x$")</script>'
OPINION = ModalityOpinion.of([1, 2, 12])
ANSWER = Prediction(
    "1",
    "positive",
    {"negative": 0.1, "neutral": 0.2, "positive": 0.7},
    0.12,
    0.2,
    ["positive"],
    "agree",
    OPINION,
    OPINION,
)


def outside_run(posts=200, name="mine"):
    rng = np.random.default_rng(0)
    probabilities = pd.DataFrame(rng.dirichlet(np.ones(4), 200), columns=["p_a", "p_b", "p_c", "p_d"])
    return evaluate(predictions=probabilities.assign(label=rng.choice(list("abcd"), 200))[:posts], name=name)


def legend_of(figure):
    return [trace.name for trace in figure.data if "UCE" in (trace.name or "")]


def parsed(html):
    """Its tags with their attributes, and its text."""
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = (
        lambda tag, attributes: tags.append((tag, dict(attributes))),
        texts.append,
    )
    parser.feed(html)
    assert {tag for tag, _ in tags} <= {"div", "span", "b", "img"} and not re.search(r"https?:|url\(", html)
    return [attributes for tag, attributes in tags if tag == "img"], " ".join(texts)


def test_every_form_of_an_opinion_draws_the_same_simplex():
    evidence = torch.tensor([[1.0, 2, 12]], requires_grad=True)
    forms = [OPINION, OPINION.evidence, evidence[0], Opinion.from_evidence(evidence)]
    assert all(simplex_figure(form) == simplex_figure([1, 2, 12]) for form in forms)
    assert "doubt 17% (u)" in simplex_figure(OPINION).data[-1].text  # 3 / 18


def test_a_diagram_states_the_uce_of_the_metric_for_runs_and_for_arrays():
    run = outside_run()
    risk, wrong = run.scored["risk"], run.scored["label"] != run.scored["true_label"]
    assert legend_of(reliability_figure(run))[0].startswith(f"mine: UCE {run.scores()['risk_uce']:.1%}")
    drawn = reliability_figure(
        torch.tensor(risk.to_numpy(), requires_grad=True), wrong.tolist(), bins=5, equal_mass=True
    )
    assert f"UCE {uce(risk, wrong, 5, equal_mass=True):.1%}" in legend_of(drawn)[0]

    fewer = outside_run(50)
    on_shared_posts = f"UCE {fewer.scores()['uce']:.1%}"
    names = legend_of(reliability_figure([run, fewer], measure="uncertainty"))
    assert [name.partition(",")[0] for name in names] == [f"mine: {on_shared_posts}", f"mine (2): {on_shared_posts}"]


def test_plotting_on_axes_leaves_the_rest_of_the_figure_alone():
    figure = Figure()
    left, middle, right = figure.subplots(1, 3)
    theirs = right.set_title("$x^2$")
    middle.plot([0, 1], [1, 0])
    assert plot_simplex(OPINION, title=HOSTILE, ax=left) is left and left.get_title() == HOSTILE
    plot_reliability({"_mine": outside_run()}, ax=middle)
    assert middle.get_legend().get_texts()[0].get_text().startswith("_mine: UCE")
    assert theirs.get_parse_math() and not left.title.get_parse_math() and not right.lines and len(figure.axes) == 3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: simplex_figure(None), "no opinion to draw"),
        (lambda: simplex_figure([1, 2]), "three classes"),
        (lambda: simplex_figure([1, -2, 3]), "from 0 up"),
        (lambda: reliability_figure([0.1, 0.2]), "together with whether"),
        (lambda: reliability_figure([0.1, 0.2], [1]), "one entry in both"),
        (lambda: reliability_figure([0.1, 7], [1, 0]), "from 0 to 1"),
        (lambda: reliability_figure([], []), "no answers"),
        (lambda: reliability_figure(outside_run(), source="text"), "mine has no text answers"),
        (lambda: reliability_figure(outside_run(), measure="u"), "measure must be one of"),
    ],
)
def test_what_cannot_be_drawn_is_refused(call, message):
    with pytest.raises(DubioError, match=message):
        call()


def test_a_prediction_draws_itself_offline_and_keeps_a_users_text_as_text():
    pictures, text = parsed(replace(ANSWER, picture_text=HOSTILE)._repr_html_())
    assert [picture["alt"] for picture in pictures] == ["Text: positive", "Picture: positive"]
    assert all(picture["src"].startswith("data:image/svg+xml") for picture in pictures)
    assert "12% risk of being wrong" in text and HOSTILE in text
    assert parsed(replace(ANSWER, rule=None, text=None, image=None)._repr_html_())[0] == []
    assert parsed(Prediction(HOSTILE, error=HOSTILE)._repr_html_())[1].count(HOSTILE) == 2


def test_a_run_draws_itself():
    run = outside_run(name=HOSTILE)
    pictures, text = parsed(run._repr_html_())
    assert len(pictures) == 1 and HOSTILE in text and "200 posts scored" in text
    assert f"Accuracy {run.scores()['accuracy']:.1%}" in text and "Label sets" not in text
    assert parsed(replace(run, table=run.table.assign(seen=True))._repr_html_())[0] == []
