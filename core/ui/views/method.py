"""The views of the How it works page. They run the same functions as the models."""

from collections.abc import Callable

import streamlit as st
import torch

from ...evidence.fusion import Answer, belief_fusion, soft_fusion, ulf
from ...evidence.losses import huc_annealing
from ...evidence.opinions import Opinion
from ...figures.markup import probability_bars
from ...figures.method import CASES, annealing_chart, architecture_chart, huc_chart
from ...inference.explanation import explain
from ...inference.prediction import ModalityOpinion, Prediction
from ...words import LABELS, MODALITIES, RULES, SPOKEN, Fusion
from ..answer import show_opinion
from ..charts import offer_figures, show_chart
from ..url import in_url

TERMS = {
    "Evidence": "how much support a head finds for each label, from 0 upwards.",
    "Opinion": "the Dirichlet distribution that one modality's evidence gives over all mixes of the three labels.",
    "Simplex": "the triangle of those mixes; each corner is certainty in one label.",
    "Belief": "a label's evidence divided by the strength S, which is all the evidence plus 3.",
    "Uncertainty u": "3 / S, the share that no belief claims: it is high when there is little evidence.",
    "Risk": "the chance that the answer is wrong, calibrated on posts that the model did not train on.",
    "Label set": "the labels to keep so that, over many posts like those, 90% of sets hold the true one.",
    "EDL loss": "rewards evidence for the true label, and punishes evidence for the others.",
    "HUC": "hybrid uncertainty calibration lowers u where both heads are right, and raises it elsewhere.",
    "Annealing": "shifts HUC's weight during training, from the wrong answers to the right ones.",
    "ULF": "uncertainty-aware late fusion lets a neutral head give way, and the lower u settle a conflict.",
    "Soft fusion": "weighs every pair of labels by its probability, instead of taking each head's first choice.",
    "Belief fusion": "dubio's own: the same on beliefs, where u sides with the other head and conflict becomes u.",
    "AvU": "the share of answers that are accurate and certain, or inaccurate and uncertain.",
    "UCE": "the mean gap between the doubt that a model states and how often it is wrong.",
}
START = {"text": (0.5, 1.0, 12.0), "image": (3.0, 0.5, 0.0)}
FUSIONS: dict[str, tuple[Callable[[Opinion, Opinion], Answer], Fusion]] = {
    "ULF, as in the paper": (ulf, "ulf"),
    "Soft fusion": (soft_fusion, "soft"),
    "Belief fusion": (belief_fusion, "belief"),
}
EPOCHS = 50


def overview() -> None:
    left, right = st.columns([5, 6], gap="large")
    with left:
        chart = architecture_chart()
        show_chart(chart, "architecture")
        st.caption(
            "Dotted lines act in training only. dubio keeps the encoders frozen, and adds the risk and the label set."
        )
        offer_figures({"Architecture": chart}, "architecture")
    right.markdown("\n".join(f"- **{term}:** {meaning}" for term, meaning in TERMS.items()))


def _apply_case(case: str, modality: str) -> None:
    for label, evidence in zip(LABELS, CASES[case], strict=True):
        st.session_state[f"{modality}_{label}"] = evidence


def _stated(opinion: Opinion) -> ModalityOpinion:
    evidence = dict(zip(LABELS, opinion.evidence[0].tolist(), strict=True))
    return ModalityOpinion(LABELS[opinion.label], evidence, float(opinion.uncertainty), 1 - float(opinion.confidence))


def fusion() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("For a positive post, make the", width="content")
        target = st.radio(
            "Head", MODALITIES, format_func=SPOKEN.__getitem__, horizontal=True, label_visibility="collapsed"
        )
        for case in CASES:
            st.button(case, on_click=_apply_case, args=(case, target))
    columns, opinions = st.columns([1, 1, 1.1], gap="large"), []
    places = [column.container() for column in columns[:2]]
    for column, modality in zip(columns, MODALITIES, strict=False):
        sliders = zip(column.columns(3), LABELS, START[modality], strict=True)
        evidence = [
            own.slider(label, 0.0, 50.0, start, 0.5, "%g", **in_url(f"{modality}_{label}"))
            for own, label, start in sliders
        ]
        opinions.append(Opinion.from_evidence(torch.tensor([evidence], dtype=torch.float64)))
    with columns[2].container(border=True):
        chosen = st.radio("Fusion", list(FUSIONS), horizontal=True, label_visibility="collapsed", **in_url("fusion"))
        fuse, style = FUSIONS[chosen]
        answer = fuse(*opinions)
        assert answer.rule is not None
        shown = Prediction(
            "",
            LABELS[answer.label],
            risk=1 - float(answer.probabilities.max()),
            rule=RULES[answer.rule],
            text=_stated(opinions[0]),
            image=_stated(opinions[1]),
        )
        st.markdown(
            f"### {LABELS[answer.label].capitalize()}\n\n:gray-badge[rule: "
            f"{shown.rule}] :gray-badge[fused u {float(answer.uncertainty):.2f}]"
        )
        st.html(probability_bars(dict(zip(LABELS, answer.probabilities[0].tolist(), strict=True))))
        st.markdown(explain(shown, style))
    charts = {}
    for place, modality in zip(places, MODALITIES, strict=True):
        with place:
            if chart := show_opinion(shown, modality, "sliders"):
                charts[chart.title] = chart
    with columns[2]:
        st.caption(
            "The sliders set the evidence for each label. The four buttons are the cases of the paper's Figure 3."
        )
        offer_figures(charts, "sliders")


def huc() -> None:
    epoch = st.slider(f"Epoch, of {EPOCHS}", 0, EPOCHS, 40, width=420, **in_url("epoch"))
    zeta = huc_annealing(epoch, EPOCHS)
    charts = {"HUC loss": huc_chart(zeta), "Annealing": annealing_chart(epoch, EPOCHS)}
    left, right = st.columns(2, gap="large")
    with left:
        st.markdown(f"**The penalty at \u03b6 = {zeta:.2f}**")
        show_chart(charts["HUC loss"], "huc")
        st.markdown(
            r"Where both heads are right, $-\zeta\,p\,\ln(1-u)$ punishes doubt. Where either is wrong, "
            r"$-(1-\zeta)(1-p)\ln u$ punishes certainty, in both heads. Here $p$ is the head's highest probability."
        )
    with right:
        st.markdown("**The annealing**")
        show_chart(charts["Annealing"], "annealing")
        st.markdown(
            r"$\zeta = 0.01^{\,1-q/Q}$ at epoch $q$ of $Q$. Early on most answers are wrong, so HUC mostly raises u; "
            "late in training it mostly lowers u."
        )
    offer_figures(charts, "huc")
