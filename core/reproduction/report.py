"""A study's folder for people: one HTML report, with each table as CSV and LaTeX and each figure as PDF."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import jinja2
import pandas as pd

from ..analysis.polarity import Polarity
from ..data.exports import file_bytes
from ..figures.chart import Chart
from ..figures.colours import CONSISTENCY_COLOURS
from ..figures.counts import share_bars
from ..figures.method import CASES
from ..figures.printed import cases_to_file, data_uri, to_file
from ..figures.simplex import simplex_chart
from ..storage.atomic import write_file
from . import charts, paper_tables, published
from .results import NOISES, Results
from .sets import PaperSet

REPORT = "report.html"
SHOWN_CASES = 3

_TEMPLATE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>ULF-HUC, reproduced</title>
<style>
body { font: 15px/1.45 system-ui, sans-serif; max-width: 76rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .6rem; text-align: left; border-bottom: 1px solid #ddd; white-space: nowrap }
td:last-child { white-space: normal }
figure { display: inline-block; margin: .5rem 1rem .5rem 0 }
img { max-height: 40rem; max-width: 100% }
</style>
<h1>ULF-HUC, reproduced</h1>
<p>Scores are in percent on all readable test posts, retweets of training posts included, as in the paper. Each is a
mean over seeds, \u00b1 its 95% interval from a bootstrap of posts and seeds. Tests are paired on that bootstrap, and
not corrected for their number.
Encoders are frozen unless marked fine-tuned; the paper fine-tunes its own. Its ResNet is ResNet-50 here.
Published figures (accuracy / weighted F1, or UCE) are the paper's, on its own split of Single and Multiple. UCE of u is
that of each method's fused uncertainty (see <code>dubio methods</code>), and Gaussian noise wraps round.</p>
{% for section, parts in sections.items() %}<h2>{{ section }}</h2>
{% for part in parts %}{% if part.table is not none %}<h3>{{ part.title }}</h3>
{{ part.table.to_html(index=False, border=0) | safe }}
<p><a href="tables/{{ part.stem }}.csv">CSV</a> <a href="tables/{{ part.stem }}.tex">LaTeX</a></p>
{% else %}<figure><img alt="{{ part.title }}" src="{{ part.source }}">
<figcaption>{{ part.note }} <a href="figures/{{ part.stem }}.pdf">PDF</a>
{% if part.numbers is not none %}<a href="figures/{{ part.stem }}.csv">CSV</a>{% endif %}</figcaption></figure>
{% endif %}{% else %}<p>Nothing that this needs has been run.</p>{% endfor %}{% endfor %}
</html>
"""


@dataclass(frozen=True, eq=False)
class _Part:
    """A table in words, or a figure that `draw` gives in any format. `numbers` are saved as CSV."""

    number: str
    title: str
    table: pd.DataFrame | None = None
    draw: Callable[[str], bytes] | None = None
    note: str = ""
    numbers: pd.DataFrame | None = None

    @property
    def stem(self) -> str:
        return re.sub(r"\W+", "-", f"{self.number} {self.title}").strip("-").lower()

    @property
    def source(self) -> str:
        return data_uri(self.draw("svg"), "svg+xml") if self.draw else ""


def _figure(number: str, title: str, chart: Chart) -> _Part:
    return _Part(number, title, draw=partial(to_file, chart), numbers=chart.numbers)


def _tables(
    number: str, results: Results, make: Callable[..., pd.DataFrame], sets: Sequence[str] | None = None
) -> Iterator[_Part]:
    for setup in paper_tables.setups_of(results, sets):
        if len(table := make(results, *setup)):
            yield _Part(number, paper_tables.title(*setup), table, numbers=make(results, *setup, numeric=True))


def _huc_effects(results: Results) -> Iterator[_Part]:
    for setup in paper_tables.setups_of(results):
        if all(results.scores(*setup, name) for name in (paper_tables.REFERENCE, paper_tables.WITHOUT_HUC)):
            table = partial(paper_tables.huc_effect_table, results, *setup)
            yield _Part("huc effect", paper_tables.title(*setup), table(), numbers=table(numeric=True))


def _noise_figures(number: str, results: Results, noise: str) -> Iterator[_Part]:
    for setup in paper_tables.setups_of(results):
        scored = results.noises(*setup).get(noise, ())
        if methods := [name for name in ("ulf-huc", "euc", "avuc", "ulf") if name in scored]:
            chart = charts.noise_chart(results, setup, methods, noise, "uce")
            yield _figure(
                number, paper_tables.title(*setup), chart.about(paper_tables.describe(results, *setup, noise))
            )


def _learning_curves(results: Results) -> Iterator[_Part]:
    for setup in paper_tables.setups_of(results):
        title = paper_tables.title(*setup)
        for chart in charts.learning_charts(results, setup):
            yield _figure("curve", f"{chart.title}, {title}", chart.about(f"{title}."))


def _case_studies(results: Results, sets: Sequence[PaperSet]) -> Iterator[_Part]:
    """The first inconsistent posts that HUC mends. The note says how many it spoils."""
    for data in sets:
        for setup in paper_tables.setups_of(results, [data.name]):
            if not all(results.scores(*setup, name) for name in ("ulf-huc", "ulf")):
                continue
            mended, spoiled, _ = paper_tables.differences(results, *setup, "ulf-huc", "ulf").values()
            frame = data.posts.frame.loc[mended].sort_values("consistency", ascending=False, kind="stable")
            without = results.first_seed(*setup, "ulf")["label"]
            keys, cases = frame.index[:SHOWN_CASES], []
            for key, post in zip(keys, data.posts.posts(keys), strict=True):
                answers = f"With HUC: {frame.at[key, 'label']!s}. Without: {without[key]}"
                cases.append((post, f"Label: {data.posts.describe_labels(key)}\n{answers}"))
            note = f"With the first seed, HUC mends {len(mended)} post(s) and spoils {len(spoiled)}."
            title = paper_tables.title(*setup)
            yield _Part("figure 6", title, draw=partial(cases_to_file, title, cases), note=note)


def _sections(results: Results, sets: Sequence[PaperSet]) -> dict[str, list[_Part]]:
    labels = {each.name: Polarity.of(each.whole.consistent() if each.name == "small" else each.whole) for each in sets}
    shares = {published.TITLES[name]: own.consistency for name, own in labels.items() if any(own.consistency.values())}
    bars = share_bars("Consistent and inconsistent posts", shares, CONSISTENCY_COLOURS)
    stated = ", ".join(f"{share}% of {published.TITLES[name]}" for name, share in published.INCONSISTENT.items())
    counts = partial(paper_tables.counts_table, {name: own.labels for name, own in labels.items()})
    sections: dict[str, Iterable[_Part]] = {
        "Claims": _tables("claims", results, paper_tables.claims_table),
        "Table 1: posts by label": [_Part("table 1", "Posts", counts(), numbers=counts(numeric=True))],
        "Table 2: Single and Multiple": _tables(
            "table 2", results, paper_tables.method_table, ["single", "multiple", "own"]
        ),
        "Table 3: Single-Small": _tables("table 3", results, paper_tables.method_table, ["small"]),
        "Table 4: ablation": _tables("table 4", results, paper_tables.ablation_table),
        "Table 5: UCE under noise": _tables("table 5", results, paper_tables.noise_table),
        "Table 5: what HUC does to UCE, here and as published": _huc_effects(results),
        "Figure 1: inconsistent labels": [
            _figure("figure 1", "Labels", bars.about(f"Published as inconsistent: {stated}."))
        ],
        "Figure 3: four kinds of opinion, for a positive post": [
            _Part("figure 3", case, draw=partial(to_file, simplex_chart(evidence, case)))
            for case, evidence in CASES.items()
        ],
        "Figure 4: UCE under Gaussian noise and blanking": _noise_figures("figure 4", results, NOISES[0]),
        "Figure 5: UCE under salt-and-pepper noise and blanking": _noise_figures("figure 5", results, NOISES[1]),
        "Figure 6: cases": _case_studies(results, sets),
    }
    if curves := list(_learning_curves(results)):
        sections["Learning curves of the fine-tuned methods"] = curves
    return {title: list(parts) for title, parts in sections.items()}


def _latex(table: pd.DataFrame) -> bytes:
    text = table.to_latex(index=False, escape=True)
    return text.replace("\u00b1", r"$\pm$").replace("\u03b5", r"$\epsilon$").replace("<", "$<$").encode()


def write_report(results: Results, sets: Sequence[PaperSet], folder: Path) -> Path:
    sections = _sections(results, sets)
    for part in (part for parts in sections.values() for part in parts):
        if part.table is not None:
            write_file(folder / "tables" / f"{part.stem}.tex", _latex(part.table))
        elif part.draw:
            write_file(folder / "figures" / f"{part.stem}.pdf", part.draw("pdf"))
        if part.numbers is not None:
            write_file(folder / ("figures" if part.draw else "tables") / f"{part.stem}.csv", file_bytes(part.numbers))
    page = jinja2.Environment(autoescape=True).from_string(_TEMPLATE).render(sections=sections)
    write_file(folder / REPORT, page.encode())
    return folder / REPORT
