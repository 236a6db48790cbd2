"""The counts of the Polarity page."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from ...analysis.markers import find_markers
from ...analysis.polarity import Polarity, why_no_pairs
from ...analysis.post_tables import export_table
from ...data.dataset import Dataset
from ...evaluation.metrics import percent
from ...figures.chart import Chart
from ...figures.colours import CONSISTENCY_COLOURS, LABEL_COLOURS
from ...figures.counts import FLOW_ENDS, PAIR_CELLS, flow_chart, pair_matrix, share_bars
from ...words import LABELS, NONE
from ..charts import offer_figures, show_chart
from ..data import Data, data_names, models_on, open_data, runs_on
from ..gallery import choose_part, figure_and_posts, offer_table, picked, picker, show_gallery
from ..origins import describe_data
from ..session import choose_model
from ..shell import plain
from ..url import in_url
from ..work import result_of


def with_labels(data: Data) -> Data | None:
    """`data`, labelled by a model if it has no text and picture labels of its own. None while the model runs."""
    dataset = data.dataset.original
    if (dataset.votes[:, :, :2] != NONE).any() or not dataset.has_content:
        return data
    with st.container(horizontal=True, vertical_alignment="center"):
        predicted = not dataset.has_labels or st.toggle("Predict text and picture labels", **in_url("predicted"))
        if not predicted:
            st.caption("These posts have no separate text and picture labels.")
            return data
        model = choose_model(offered=models_on(data, only_ours=True), width=150, label_visibility="collapsed")
        but = "" if data.dataset.votes is dataset.votes else ", except those that you gave"
        st.warning(f"These labels are **predicted** by a model and unchecked{but}.")
    runs = runs_on(data, [model], answer_seen=True)
    return replace(data, predicted=runs[0]) if runs else None


def title_of(data: Data) -> str:
    remarks = [remark for remark, holds in (("filtered", data.scope), ("predicted", data.predicted)) if holds]
    return f"{data.name} ({', '.join(remarks)})" if remarks else data.name


def _with_second(data: Data, default: bool) -> list[Data]:
    """`data`, and any other data that the user sets beside it. With `default`, one is chosen from the start."""
    others = sorted((name for name in data_names() if name != data.name), key=lambda name: "Multiple" not in name)
    key, index = ("versus", 0) if default else ("beside", None)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("Compare with", width="content")
        name = st.selectbox(
            "Compare with", others, index, placeholder="Nothing", width=260, label_visibility="collapsed", **in_url(key)
        )
    return [data, open_data(name)] if name else [data]


def _why_no_pairs(data: Data) -> str:
    return why_no_pairs(data.selected, data.predicted is not None)


def _opposite_posts(data: Data) -> pd.Index:
    """If a model has labelled them, the clearest come first."""
    frame = data.selected.frame
    keys = frame.index[frame["consistency"] == "opposite"]
    if data.predicted is None:
        return keys
    return (
        (1 - data.predicted.table.loc[keys, ["text_risk", "image_risk"]])
        .prod(axis=1)
        .sort_values(ascending=False)
        .index
    )


def _show_shares(both: dict[str, Data], results: dict[str, Polarity]) -> dict[str, Chart]:
    consistency = {name: result.consistency for name, result in results.items()}
    causes = {
        name: "All of these posts are opposite." if result.matrix.any() else _why_no_pairs(both[name])
        for name, result in results.items()
        if not any(result.consistency.values())
    }
    labels = {name: result.labels for name, result in results.items()}
    charts = {
        "Consistency": share_bars(
            "Consistency of text and picture labels", consistency, CONSISTENCY_COLOURS, picked("share"), causes
        ),
        "Labels": share_bars(
            "Post labels", labels, LABEL_COLOURS, picked("share"), dict.fromkeys(both, "No post has a post label.")
        ),
    }
    for column, (name, chart) in zip(st.columns(2, gap="large"), charts.items(), strict=True):
        with column:
            st.markdown(f"**{chart.title}**")
            show_chart(chart, name, picker("share"))
    st.caption(
        "A post is inconsistent when exactly one of its two labels is neutral. "
        "The bars are of the posts with a post label: a model gives opposite posts one, and the label rule does not."
    )
    return charts


def overview(data: Data) -> None:
    """The paper's Figure 1 and Table 1, and the opposite posts."""
    top = st.container(horizontal=True, vertical_alignment="center", gap="medium")
    headline = top.container(width="content")
    with top:
        both = {title_of(each): each for each in _with_second(data, default=True)}
    results = {name: Polarity.of(each.selected) for name, each in both.items()}
    opposite, pairs = _opposite_posts(data), results[title_of(data)].matrix.sum()
    if pairs:
        headline.markdown(
            f"**{len(opposite):,} opposite** of {pairs:,} posts with both labels ({percent(len(opposite) / pairs)}): "
            "one of text and picture is positive, and the other negative."
        )
    charts, table = _show_shares(both, results), pd.DataFrame(_table_one(both, results))
    parts = {f"{name}: {part}": (name, part) for name in both for part in (*CONSISTENCY_COLOURS, *LABELS)}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        shows_opposites = len(opposite) > 0 and not data.is_counts
        hint = "The opposite posts. Click a bar for others" if shows_opposites else "Click a bar, or choose here"
        choice = choose_part(list(parts), "share", hint)
        offer_figures(charts, "overview", " ".join(map(describe_data, both.values())))
        offer_table(lambda: table, "polarity", "Save table")
    if choice:
        name, part = parts[choice]
        frame = both[name].selected.frame
        chosen = (frame["label" if part in LABELS else "consistency"] == part) & frame["label"].notna()
        show_gallery(both[name], _opposite_posts(both[name]) if part == "opposite" else frame.index[chosen], "share")
    elif shows_opposites:
        show_gallery(data, opposite, "share")
    st.dataframe(table.assign(inconsistent=table["inconsistent"].map(percent)), hide_index=True)


def _labels_alone(dataset: Dataset) -> Dataset:
    """The data set with its label columns only, so that selecting from it copies no texts."""
    return replace(dataset, frame=dataset.frame.select_dtypes("category").reset_index(drop=True))


def _table_one(both: dict[str, Data], results: dict[str, Polarity]) -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    for name, whole in results.items():
        small = Polarity.of(_labels_alone(both[name].selected).consistent()) if not rows else None
        for title, result in ((name, whole), (f"{name}, consistent posts only", small)):
            if result and result.posts:
                counts = {"rows": result.posts, **dict(reversed(result.labels.items())), "kept": result.kept}
                rows.append({"data": title, **counts, "inconsistent": result.inconsistent_share})
    return rows


def matrix(data: Data) -> None:
    both = dict(zip(("", " (second)"), _with_second(data, default=False), strict=False))
    cells = {cell + suffix: (each, cell) for suffix, each in both.items() for cell in PAIR_CELLS}
    columns, charts = figure_and_posts() if len(both) == 1 else st.columns(2), {}
    chosen_data, chosen_cell = cells.get(picked("cell") or "", (None, None))
    for column, (suffix, each) in zip(columns, both.items(), strict=False):
        with column:
            if len(both) > 1:
                st.markdown(f"**{plain(title_of(each))}**")
            polarity = Polarity.of(each.selected)
            if not polarity.matrix.any():
                st.info(f"There is no matrix to draw. {_why_no_pairs(each)}")
                continue
            st.caption(f"{polarity.matrix.sum():,} of {polarity.posts:,} posts have both labels.")
            chart = pair_matrix(polarity, title_of(each), chosen_cell if each is chosen_data else None)
            show_chart(chart, f"matrix{suffix}", picker("cell", suffix))
            charts[chart.title] = chart.about(describe_data(each))
    if not charts:
        return
    with columns[0].container(horizontal=True, vertical_alignment="bottom"):
        choice = choose_part(list(cells), "cell", "Click a cell, or choose here")
        offer_figures(charts, "matrix")
    if choice:
        each, cell = cells[choice]
        row, column_number = divmod(PAIR_CELLS.index(cell), len(LABELS))
        frame, text, image = each.selected.frame, LABELS[row], LABELS[column_number]
        keys = frame.index[(frame["text_label"] == text) & (frame["image_label"] == image)]
        with columns[1] if len(both) == 1 else st.container():
            show_gallery(each, keys, "cell", across=3 if len(both) == 1 else 4)


def flow(data: Data) -> None:
    chart = flow_chart(Polarity.of(data.selected), f"From rows to kept posts: {title_of(data)}", picked("end"))
    frame = data.selected.frame
    left, right = figure_and_posts()
    with left:
        show_chart(chart, "flow", picker("end"))
        choice = choose_part(list(FLOW_ENDS), "end", "Click a count, or choose here")
        with st.container(horizontal=True):
            if not data.is_counts:
                dropped = frame.index[frame["dropped"].notna()]
                offer_table(
                    lambda: export_table(data.dataset, dropped, data.predicted), "dropped", "Save every dropped row"
                )
            offer_figures({"Flow": chart}, "flow", describe_data(data))
    if choice:
        column, value = FLOW_ENDS[choice]
        with right:
            show_gallery(data, frame.index[frame[column] == value], "end", across=3)


def markers(data: Data) -> None:
    dataset = data.selected
    if not dataset.has_content:
        st.info(
            "This view needs the posts' texts, and this data has labels only. Add MVSA with its data folder, "
            "or a table."
        )
        return
    found = result_of(("markers", data.identity), lambda progress: find_markers(dataset), "Counting words")
    if found is None:
        return
    if found.table.empty:
        st.info(
            "No word marks the inconsistent posts. That takes a word used by three posts with text and picture labels."
        )
        return
    st.caption(
        f"Among {len(found.keys):,} consistent and inconsistent posts, ranked by the z-score of the log-odds against "
        "the other posts. Retweets count once. Below 3, z may be chance."
    )
    is_tag, shown = found.table["word"].str.startswith("#"), []
    formats = {
        "inconsistent": st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1),
        "z": st.column_config.NumberColumn(format="%.1f"),
    }
    for column, name, table in zip(
        st.columns(2), ("word", "hashtag"), (found.table[~is_tag], found.table[is_tag]), strict=True
    ):
        top = table.head(50)
        shown += top["word"].tolist()

        def clicked(name: str = name, top: pd.DataFrame = top) -> None:
            for row in st.session_state[f"table {name}"]["selection"]["rows"]:
                picker("word")(top["word"].iloc[row])

        column.dataframe(
            top.rename(columns={"word": name}),
            hide_index=True,
            height=280,
            column_config=formats,
            key=f"table {name}",
            on_select=clicked,
            selection_mode="single-row",
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        word = choose_part(shown, "word", "Tick a row, or choose here")
        offer_table(lambda: found.table, "words", "Save all words")
    if word:
        show_gallery(data, found.posts_with(word), "word")
