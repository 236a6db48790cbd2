"""What every view of Compare gets, and how it shows a figure, a table and the caveats."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd
import streamlit as st

from ....figures.chart import Chart
from ....reproduction import paper_tables
from ....reproduction.charts import MARK
from ....reproduction.results import Results
from ...charts import offer_figures
from ...data import Data
from ...gallery import offer_table
from ...shell import plain


@dataclass(frozen=True, eq=False)
class Comparison:
    """
    Attributes:
        setup: The set and the pair of encoders that are shown.
        anonymous: Whether these are the shipped results, which name no post.
        data: The posts behind the results, if they are a user's models'.
        own: The titles of those models.
        describe: Says what their figures rest on, given the number of posts.
    """

    results: Results
    setup: tuple[str, str]
    anonymous: bool = False
    data: Data | None = None
    own: Sequence[str] = ()
    describe: Callable[[int], str] | None = None

    @property
    def methods(self) -> list[str]:
        has_posts = len(self.results.keys(*self.setup)) > 0
        return paper_tables.methods_of(self.results, *self.setup) if has_posts else []

    def about(self, noise: str = "") -> str:
        """What the figures rest on, in plain text."""
        if self.describe is None:
            return paper_tables.describe(self.results, *self.setup, noise)
        return self.describe(len(self.results.keys(*self.setup, noise)))

    def show_table(self, make: Callable[..., pd.DataFrame], name: str, label: str = "Save numbers") -> None:
        """One of `paper_tables`, without its empty columns. Caveats are too long for a cell, and stand apart."""
        table = make(self.results, *self.setup).drop(columns="Caveat", errors="ignore")
        st.dataframe(table.loc[:, (table != "").any()], hide_index=True, height="content")
        offer_table(lambda: make(self.results, *self.setup, numeric=True), name, label)

    def offer(self, charts: Sequence[Chart], key: str, noise: str = "") -> None:
        offer_figures({chart.title: chart for chart in charts}, key, self.about(noise))

    def show_caveats(self, methods: Sequence[str], is_marked: bool = False) -> None:
        if caveats := paper_tables.caveats(self.results, *self.setup, methods):
            lines = [f"- :small[**{plain(', '.join(names))}**: {plain(text)}]" for text, names in caveats.items()]
            st.markdown("\n".join([f"**Caveats{MARK if is_marked else ''}**", *lines]))
