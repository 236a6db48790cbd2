"""An outside model's answer to one post, from its run."""

import pandas as pd
import streamlit as st

from ..evaluation.runs import Run, class_columns
from ..figures.chart import Chart
from ..figures.classes import answer_chart
from ..figures.markup import probability_bars
from ..inference.prediction import NOT_SURE, Prediction
from ..words import LABELS, SPOKEN
from .charts import show_chart
from .shell import plain


def risk_in_words(run: Run, key: str) -> str:
    return Prediction(key, risk=float(run.table["risk"][key])).risk_in_words


def likeliest(run: Run, key: str, most: int) -> dict[str, float]:
    """The probabilities of all classes in their order if they are few, and otherwise of the likeliest."""
    shares = pd.Series(run.table.loc[[key], run.probability_columns].to_numpy()[0], run.classes)
    return {str(name): share for name, share in (shares if len(shares) <= most else shares.nlargest(most)).items()}


def _chart(run: Run, key: str, modality: str, title: str, height: int) -> Chart:
    table, of_evidence = run.table, class_columns("evidence", run.classes, modality)
    probabilities = table[class_columns("p", run.classes, modality)]
    evidence = table.loc[[key]].reindex(columns=of_evidence).dropna().to_numpy()
    own = probabilities.loc[[key]].to_numpy()[0]
    return answer_chart(
        title, run.classes, own, evidence[0] if len(evidence) else None, probabilities.to_numpy(), height
    )


def show_outside_answer(run: Run, key: str, place: str, height: int = 220) -> dict[str, Chart]:
    """A figure for each modality that has an answer, and one for the post. Returns them by name."""
    row = run.table.loc[key].to_dict()
    if pd.isna(row["label"]):
        st.info(f"{plain(run.title)} has no prediction for this post.")
        return {}
    parts = {SPOKEN[modality]: modality for modality in run.modalities if pd.notna(row[f"{modality}_label"])}
    charts = {name: _chart(run, key, modality, f"Answer from the {name}", height) for name, modality in parts.items()}
    for column, (name, modality) in zip(st.columns(2, gap="xsmall") if parts else (), parts.items(), strict=False):
        with column:
            st.markdown(f"**{name.capitalize()}:** {plain(row[f'{modality}_label'])}", text_alignment="center")
            show_chart(charts[name], f"{place} {modality}")
    answer, is_unsure = plain(row["label"]), row["risk"] >= NOT_SURE
    headline = f"Not sure, leaning {answer}" if is_unsure else answer.capitalize() if answer in LABELS else answer
    st.markdown(
        f"### {headline}\n\n"
        f":{'violet' if is_unsure else 'gray'}-background[**{risk_in_words(run, key)} risk** of being wrong]"
    )
    charts["post"] = _chart(run, key, "", "Answer for the post", height + 40)
    if len(run.classes) <= len(LABELS):
        st.html(probability_bars(likeliest(run, key, len(LABELS))))
    if len(run.classes) > 2 or charts["post"].square:  # two bars are on show already
        show_chart(charts["post"], f"{place} post")
    is_point = len(run.classes) == len(LABELS) and class_columns("evidence", run.classes)[0] not in run.table
    dots = " The ring is this post, and the dots are others." if is_point else ""
    st.caption(f"Uncertainty: {row['uncertainty']:.2g}, from {plain(run.settings['file'])}.{dots}")
    return charts
