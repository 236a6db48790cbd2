"""The views of the How it works page. They run the same functions as the models."""

import streamlit as st

from ...evidence.losses import huc_annealing
from ...figures.method import CASES, annealing_chart, architecture_chart, default_architecture_chart, huc_chart
from ...inference.explanation import story_of
from ...inference.given_evidence import predict_from_evidence
from ...words import LABELS, MODALITIES, SPOKEN, Fusion
from ..answer import show_prediction
from ..charts import offer_figures, show_chart
from ..url import in_url

TERMS = {
    "Evidence": "how much support a head finds for each label, from 0 upwards.",
    "Opinion": "the Dirichlet distribution that one modality's evidence gives over all mixes of the three labels.",
    "Simplex": "the triangle of those mixes; each corner is certainty in one label.",
    "Belief": "a label's evidence divided by the strength S, which is all the evidence plus 3.",
    "Doubt, or uncertainty u": "the share that no belief claims, 3 / S. It is high when there is little evidence.",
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
FUSIONS: dict[str, Fusion] = {
    "Belief fusion, as in dubio": "belief",
    "ULF, as in the paper": "ulf",
    "Soft fusion": "soft",
}
RISKS = {
    "belief": "The weights and the risk are the default model's.",
    "ulf": "The risk is that of the model ulf-huc.",
    "soft": "No shipped model fuses like this, so the risk is uncalibrated.",
}
EPOCHS = 50


def overview() -> None:
    charts = {"dubio": default_architecture_chart(), "ULF-HUC": architecture_chart()}
    default, paper = st.columns(2, gap="large")
    with default:
        st.markdown("**The default model,** dubio")
        show_chart(charts["dubio"], "default architecture")
        st.caption(
            "Noise takes evidence away, and a text or picture that has none is left out. "
            "The risk also counts sarcasm, other languages and conflict. There is no HUC loss."
        )
    with paper:
        st.markdown("**The paper's model,** ulf-huc")
        show_chart(charts["ULF-HUC"], "architecture")
        st.caption(
            "Dotted lines act in training only. Here the encoders stay frozen, and the risk and label set are added."
        )
    offer_figures(charts, "architecture")
    terms = [f"- **{term}:** {meaning}" for term, meaning in TERMS.items()]
    half = (len(terms) + 1) // 2
    for column, lines in zip(st.columns(2, gap="large"), (terms[:half], terms[half:]), strict=True):
        column.markdown("\n".join(lines))


def _apply_case(case: str, modality: str) -> None:
    for label, evidence in zip(LABELS, CASES[case], strict=True):
        st.session_state[f"{modality}_{label}"] = evidence


def _choose_evidence(modality: str) -> list[float]:
    sliders = zip(st.columns(len(LABELS)), LABELS, START[modality], strict=True)
    return [
        column.slider(label, 0.0, 50.0, start, 0.5, "%g", **in_url(f"{modality}_{label}"))
        for column, label, start in sliders
    ]


def fusion() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("For a positive post, make the", width="content")
        target = st.radio(
            "Head", MODALITIES, format_func=SPOKEN.__getitem__, horizontal=True, label_visibility="collapsed"
        )
        for case in CASES:
            st.button(case, on_click=_apply_case, args=(case, target))
    answer, (text_sliders, image_sliders, choice) = st.container(), st.columns([1, 1, 0.9], gap="medium")
    with text_sliders:
        text = _choose_evidence("text")
    with image_sliders:
        image = _choose_evidence("image")
    chosen = FUSIONS[choice.radio("Fusion", list(FUSIONS), label_visibility="collapsed", **in_url("fusion"))]
    prediction = predict_from_evidence(text, image, chosen)
    with answer:
        charts, columns = show_prediction(prediction, story_of(prediction, chosen), "sliders", 260)
    with columns[2]:
        st.caption(
            "The sliders set the evidence for each label, and the four buttons are the cases of the paper's Figure 3. "
            + RISKS[chosen]
        )
    with choice:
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
