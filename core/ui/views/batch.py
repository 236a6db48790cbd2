"""The results of the Batch page."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ...analysis.cases import choose_cases
from ...data.dataset import Dataset, as_typed
from ...data.exports import file_bytes, fits_excel
from ...evaluation.runs import Run
from ...inference.prediction import NOT_SURE, with_content
from ..data import Data, runs_on, show_origin
from ..gallery import show_gallery
from ..shell import plain

DOWNLOADS = {"CSV": ".csv", "Excel": ".xlsx", "JSON Lines": ".jsonl", "Parquet": ".parquet"}


def _file(run: Run, dataset: Dataset, ending: str) -> bytes:
    return file_bytes(dataset.own.after(with_content(run.table, dataset.frame, run.answer_columns)), ending)


def show_results(data: Data, model: str, downloads: DeltaGenerator) -> None:
    if data.source:
        show_origin(data, "")
    if not (runs := runs_on(data, [model], answer_seen=True)):
        return
    run = data.within(runs[0])
    table, dataset = run.table, data.selected
    for name, ending in DOWNLOADS.items():
        file = partial(_file, run, dataset, ending)
        too_big = ending == ".xlsx" and not fits_excel(as_typed(dataset.frame)[["text"]])
        why = "A text or the table is too long for Excel." if too_big else None
        downloads.download_button(
            name,
            file,
            f"predictions{ending}",
            help=why,
            disabled=too_big,
            on_click="ignore",
            icon=":material/download:",
        )
    counts = table["label"].value_counts(sort=False)
    labels = ", ".join(f"{count:,} {plain(str(label))}" for label, count in counts.items())
    truncated = table["truncated"].sum()
    cut = f" {truncated:,} text(s) were too long, and only their start was read." if truncated else ""
    st.markdown(
        f"**{table['label'].count():,} of {len(table):,} posts answered:** {labels}. "
        f"The model is not sure of **{(table['risk'] >= NOT_SURE).sum():,}**; the riskiest come first.{cut}"
    )
    if len(run.failures):
        st.warning(
            f"{len(run.failures):,} post(s) could not be read. They keep their rows in the download, with the cause."
        )
        st.dataframe(
            table.loc[run.failures.index, ["id", "error"]],
            hide_index=True,
            height=min(180, 38 + 35 * len(run.failures)),
        )
    show_gallery(data, choose_cases(run, {}, seen=True), "batch", run)
