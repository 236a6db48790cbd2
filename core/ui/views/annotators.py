"""The Annotators view of the Polarity page."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from ...analysis import agreement
from ...data.dataset import Dataset
from ...data.labelling import vote_counts
from ...evaluation.metrics import decimal
from ...figures.colours import GREY, SERIES
from ...figures.counts import share_bars
from ...words import LABELS, NONE
from ..charts import offer_figures, show_chart
from ..data import Data
from ..gallery import choose_part, offer_table, picked, picker, show_gallery
from ..origins import describe_data
from ..session import remembered

PATTERN_COLOURS = dict(zip(agreement.PATTERNS, (SERIES[1][0], SERIES[0][0], SERIES[2][0], GREY), strict=True))


def _analyse(dataset: Dataset) -> dict[str, Any]:
    targets = agreement.voted_targets(dataset)
    scores = [
        {
            "votes on": name,
            "Fleiss' kappa": agreement.fleiss_kappa(vote_counts(votes)),
            "Krippendorff's alpha": agreement.krippendorff_alpha(vote_counts(votes)),
        }
        for name, votes in targets.items()
    ]
    bias = [agreement.annotator_bias(votes, dataset.annotators).assign(on=name) for name, votes in targets.items()]
    return {
        "patterns": {name: agreement.vote_patterns(votes) for name, votes in targets.items()},
        "agreement": pd.DataFrame(scores),
        "bias": pd.concat(bias)[["on", "annotator", "votes", *LABELS, "lean"]],
        "rules": agreement.under_each_rule(dataset),
    }


def _votes_line(dataset: Dataset, key: str) -> str:
    votes = dataset.votes[dataset.frame.index.get_loc(key)]
    cast = {name: [LABELS[code] for code in votes[:, i] if code != NONE] for i, name in enumerate(agreement.TARGETS)}
    return "  \n".join(f"Votes on the {name}: {', '.join(labels)}" for name, labels in cast.items() if labels)


def show(data: Data) -> None:
    dataset = data.dataset.original  # the user is not one of the file's annotators
    dataset = dataset if data.mask is None else dataset.where(data.mask)
    if len(dataset.annotators) < 2 or (dataset.votes == NONE).all():
        st.info(
            "This data has one label per post, so there is no agreement to measure. "
            "MVSA-Multiple has three annotators: choose it above."
        )
        return
    found = remembered(("annotators", data.identity, hash(dataset.votes.tobytes())), lambda: _analyse(dataset))
    counts = {
        name: {pattern: int(np.sum(codes == i)) for i, pattern in enumerate(agreement.PATTERNS)}
        for name, codes in found["patterns"].items()
    }
    chart = share_bars("Vote patterns", counts, PATTERN_COLOURS, picked("votes"))
    shares = {name: st.column_config.NumberColumn(format="percent") for name in (*LABELS, "inconsistent")}
    left, right = st.columns(2, gap="large")
    with left:
        st.markdown("**Vote patterns and agreement**")
        show_chart(chart, "votes", picker("votes"))
        in_words = found["agreement"].set_index("votes on").map(decimal, digits=3).reset_index()
        st.dataframe(in_words, hide_index=True)
    with right:
        st.markdown("**Each annotator's bias**")
        st.dataframe(
            found["bias"],
            hide_index=True,
            column_config=shares | {"lean": st.column_config.NumberColumn(format="%+.2f")},
            placeholder="undefined",
        )
        st.caption("Lean: how much more positive than the others on the same posts, where one label step is 1.")
    parts = {f"{name}: {pattern}": (name, i) for name in counts for i, pattern in enumerate(agreement.PATTERNS)}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        choice = choose_part(list(parts), "votes", "Click a bar, or choose here")
        offer_figures({"Vote patterns": chart}, "votes", describe_data(data))
        offer_table(lambda: found["agreement"], "agreement", "Save agreement")
        offer_table(lambda: found["bias"], "annotators", "Save biases")
        offer_table(lambda: found["rules"], "voting-rules", "Save voting rules")
    if choice:
        name, pattern = parts[choice]
        show_gallery(
            data,
            dataset.frame.index[found["patterns"][name] == pattern],
            "votes",
            remark=lambda key: _votes_line(dataset, key),
        )
    st.markdown("**Under another voting rule**")
    st.dataframe(
        found["rules"], hide_index=True, column_config={"inconsistent": shares["inconsistent"]}, placeholder="undefined"
    )
