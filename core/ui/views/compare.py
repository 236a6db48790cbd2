"""The views of the Compare page."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import streamlit as st

from ...data.files import user_path
from ...errors import DubioError
from ...figures.calibration import spread_chart
from ...figures.chart import Chart
from ...figures.comparison import interval_chart, trade_off_chart
from ...reproduction import paper_tables, published
from ...reproduction.results import FILE, MEASURES, Results
from ...workspace import shipped
from ...workspace.run_choice import comparable_runs
from ..charts import offer_figures, show_chart
from ..data import Data, choose_data, runs_on, saved_runs
from ..filters import choose_posts
from ..gallery import offer_table, show_gallery
from ..session import choose_models, is_visitor, models, remembered
from ..shell import plain
from ..url import in_url

SHIPPED_RESULTS, OWN_RUNS, STUDY = "Shipped results", "My models", "A reproduce folder"
FROZEN = "Encoders are frozen unless marked, and the ResNet is ResNet-50. The published figures are fine-tuned."
READING = "Percent, \u00b1 the 95% interval from a bootstrap of posts and seeds. Tests are paired, and not corrected."


@dataclass(frozen=True, eq=False)
class Comparison:
    """
    Attributes:
        setup: The set and the pair of encoders that are shown.
        data: The posts behind the results, if they are known.
        anonymous: Whether these are the shipped results, which name no post.
    """

    results: Results
    setup: tuple[str, str]
    data: Data | None
    anonymous: bool = False

    @property
    def methods(self) -> list[str]:
        return [
            name
            for name in paper_tables.methods_of(self.results, *self.setup)
            if self.results.scores(*self.setup, name)
        ]


def choose_comparison() -> Comparison | None:
    """Call it inside a horizontal container."""
    origins = [SHIPPED_RESULTS, OWN_RUNS] if is_visitor() else [SHIPPED_RESULTS, OWN_RUNS, STUDY]
    origin = st.selectbox("Results", origins, width=190, label_visibility="collapsed", **in_url("results"))
    if origin == OWN_RUNS:
        return _own_runs(choose_data())
    results = shipped.reproduction() if origin == SHIPPED_RESULTS else _study()
    if results is None:
        return None
    titles = {paper_tables.title(*setup): setup for setup in paper_tables.setups_of(results)}
    chosen = st.selectbox("Set", list(titles), width=380, label_visibility="collapsed", **in_url("set"))
    return Comparison(results, titles[chosen], None, origin == SHIPPED_RESULTS)


def _study() -> Results | None:
    hint = "The --out folder of dubio reproduce"
    folder = st.text_input("Folder", placeholder=hint, width=300, label_visibility="collapsed", **in_url("folder"))
    if not folder.strip():
        return None
    path: Path = user_path(folder.strip().strip('"')) / FILE
    if not path.is_file():
        raise DubioError(f"There is no {path}. `dubio reproduce` writes it when it ends.")
    return remembered(("results", str(path), path.stat().st_mtime_ns), lambda: Results.load(path))


def _own_runs(data: Data) -> Comparison | None:
    """The chosen models on `data`, with every noisy or out-of-fold run that is saved for it."""
    if not (data.dataset.has_content and data.dataset.has_labels):
        st.info("Choose data that has both content and labels.")
        return None
    offered = models()
    titles = choose_models(list(offered), list(offered)[-3:], width=420, label_visibility="collapsed")
    if (runs := runs_on(data, [offered[title] for title in titles])) is None:
        return None
    if (selected := choose_posts(data, st.container(width="content"))) is None:
        return None
    narrowed = [selected.within(run) for run in comparable_runs(runs, saved_runs(data))]
    if not (runs := [run for run in narrowed if len(run.scored)]):
        st.info("Choose a model that has not seen all of these posts.")
        return None
    results = remembered(("compared", *(repr(run.settings) for run in runs)), lambda: Results.of_runs(runs))
    return Comparison(results, ("own", "own"), data)


def show_scope(comparison: Comparison) -> bool:
    """Say what is compared, and return whether there is anything."""
    if not comparison.methods:
        st.info("Every post was seen by one of these models, so none is left to compare them on.")
        return False
    posts = comparison.results.rows(*comparison.setup, comparison.methods[0])["key"].nunique()
    if comparison.data:
        st.caption(f"{posts:,} posts that none of the models has seen. {READING}")
    else:
        origin = "**Shipped with dubio**, from `dubio reproduce`. " if comparison.anonymous else ""
        st.caption(f"{origin}{posts:,} test posts. {READING} {FROZEN}")
    return True


def _show_table(table: pd.DataFrame, name: str) -> None:
    table = table.loc[:, (table != "").any()]
    st.dataframe(table, hide_index=True, height="content")
    offer_table(lambda: table, name)


def _show_chart(chart: Chart, key: str) -> None:
    show_chart(chart, key)
    offer_figures({chart.title: chart}, key)


def _intervals(comparison: Comparison, names: list[str], key: str) -> None:
    scores = {name: comparison.results.scores(*comparison.setup, name)["accuracy"] for name in names}
    paper = {name: own[0] / 100 for name, own in published.SCORES.get(comparison.setup[0], {}).items()}
    _show_chart(interval_chart("Accuracy", scores, paper, "Accuracy"), key)


def methods(comparison: Comparison) -> None:
    _show_table(paper_tables.method_table(comparison.results, *comparison.setup), "methods")
    with st.columns([3, 2])[0]:
        _intervals(comparison, comparison.methods, "methods")


def ablation(comparison: Comparison) -> None:
    table = paper_tables.ablation_table(comparison.results, *comparison.setup)
    if len(table) < 2:
        st.info(f"The ablation needs at least two of {', '.join(paper_tables.ABLATION)}, under those names.")
        return
    _show_table(table, "ablation")
    left, right = st.columns([2, 3], gap="large")
    with left:
        _intervals(comparison, table["Method"].tolist(), "ablation")
    with right:
        if len(claims := paper_tables.claims_table(comparison.results, *comparison.setup)):
            _show_table(claims, "claims")


def trade_off(comparison: Comparison) -> None:
    measure = st.radio(
        "UCE",
        ["uce", "risk_uce"],
        format_func=MEASURES.__getitem__,
        horizontal=True,
        label_visibility="collapsed",
        **in_url("uce"),
    )
    scores = {name: comparison.results.scores(*comparison.setup, name) for name in comparison.methods}
    points = {name: (own[measure].value, own["accuracy"].value) for name, own in scores.items()}
    _show_chart(trade_off_chart("Accuracy against UCE", points, f"{MEASURES[measure]} (lower is better)"), "trade-off")


def noise(comparison: Comparison) -> None:
    kinds = comparison.results.noises(*comparison.setup)
    if not kinds:
        st.info("These results have no noisy runs. The Noise page makes them for your own models.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        kind = st.selectbox("Noise", list(kinds), width=170, **in_url("damage"))
        usual = [name for name in ("dubio", "ulf-huc", "qmf", "late-fusion") if name in kinds[kind]]
        chosen = st.multiselect(
            "Methods", kinds[kind], usual or kinds[kind][:4], max_selections=4, width=560, **in_url("methods")
        )
    for column, measure in zip(st.columns(3), ("accuracy", "uce", "risk_uce"), strict=True):
        scores = paper_tables.noise_scores(comparison.results, *comparison.setup, chosen, kind, measure)
        with column:
            _show_chart(
                spread_chart(f"{MEASURES[measure]}, {kind}", scores, MEASURES[measure], measure != "accuracy"), measure
            )


def differences(comparison: Comparison) -> None:
    if len(names := comparison.methods) < 2:
        st.info("This needs two methods.")
        return
    first_choice = names.index("dubio") if "dubio" in names else len(names) - 1
    with st.container(horizontal=True, vertical_alignment="bottom"):
        first = st.selectbox("This method", names, first_choice, width=230, **in_url("first"))
        others = [name for name in names if name != first]
        second = st.selectbox(
            "Against", others, others.index("ulf-huc") if "ulf-huc" in others else 0, width=230, **in_url("against")
        )
        groups = paper_tables.differences(comparison.results, *comparison.setup, first, second)
        sides = dict(zip(("first", "second", "neither"), groups.items(), strict=True))
        side = st.radio(
            "Where they differ",
            list(sides),
            format_func=lambda own: f"{plain(sides[own][0])} ({len(sides[own][1]):,})",
            horizontal=True,
            **in_url("right"),
        )
    keys = sides[side][1]
    rows = {name: comparison.results.first_seed(*comparison.setup, name).loc[keys] for name in (first, second)}
    if comparison.anonymous:
        st.caption(
            "dubio may not ship MVSA's posts. Run `dubio reproduce` on your copy, and open its folder to see them."
        )
        columns = {
            f"{name}: {title}": own[column]
            for name, own in rows.items()
            for column, title in (("label", "answer"), ("risk", "risk"))
        }
        st.dataframe(pd.DataFrame({"label": rows[first]["true_label"], **columns}).round(2), hide_index=True)
        return
    if (data := comparison.data) is None:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("The posts are in", width="content")
            data = choose_data()
        if data.source is None or not keys.isin(data.dataset.frame.index).all():
            st.info("Choose or add the data that these results were made from.")
            return

    def remark(key: str) -> str:
        return "  \n".join(
            f"{plain(name)}: **{own.at[key, 'label']!s}**, risk {own['risk'].loc[key]:.0%}"
            for name, own in rows.items()
        )

    show_gallery(data, keys, "differences", remark=remark)
