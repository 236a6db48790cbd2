"""Ship the results of `dubio reproduce`, and fill the tables of docs/reproduction.md from them.

DATA is a folder with MVSA_Single and MVSA_Multiple. Each set and pair of encoders in a STUDY replaces the shipped one.
"""

import argparse
from pathlib import Path

import pandas as pd

from core import read_posts
from core.reproduction import paper_tables, published
from core.reproduction.cells import spelled
from core.reproduction.linking import linked_keys
from core.reproduction.results import FILE, GROUP, Results
from core.workspace import shipped

from .doc_tables import fill

SHIPPED = shipped.RESULTS / "reproduction.parquet"
ARCHIVES = {"single": "MVSA_Single", "small": "MVSA_Single", "multiple": "MVSA_Multiple"}
FINE_TUNED = ("small", "paper, fine-tuned")
MARKS = {"holds": "**{}**", "contradicted": "**{} (against)**", "unclear": "{}"}


def _with_linked_keys(answers: pd.DataFrame, data: Path) -> pd.DataFrame:
    """No row can then be traced to its post without MVSA's labels."""
    tables = []
    for name, rows in answers.groupby("set", observed=True):
        keys = linked_keys(read_posts(data / ARCHIVES[str(name)], content=False))
        tables.append(rows.assign(key=keys[rows["key"]].to_numpy()))
    return pd.concat(tables)


def ship(study: Results, data: Path) -> None:
    old, replaced = Results.load(SHIPPED), {(each["set"], each["encoders"]) for each in study.entries}
    kept = old.answers[~pd.MultiIndex.from_frame(old.answers[["set", "encoders"]]).isin(replaced)]
    answers = pd.concat([kept, _with_linked_keys(study.answers, data)]).astype({"key": str})
    answers = answers.sort_values([*GROUP, "noise", "epsilon", "key", "seed"], ignore_index=True)
    entries = [each for each in old.entries if (each["set"], each["encoders"]) not in replaced] + study.entries
    Results(answers.astype(dict.fromkeys([*GROUP, "noise", "key"], "category")), entries).save(SHIPPED)


def _accuracies(results: Results) -> pd.DataFrame:
    columns: dict[str, dict[str, str]] = {}
    for data, pair in paper_tables.setups_of(results):
        methods, paper = paper_tables.methods_of(results, data, pair), published.SCORES[data]
        columns.setdefault(f"{data.capitalize()}, published", {name: f"{own[0]:.1f}" for name, own in paper.items()})
        if "fine-tuned" not in pair:
            own = {name: spelled(results.scores(data, pair, name)["accuracy"]) for name in methods}
            columns[f"{data.capitalize()}, `{pair}`"] = own
    on_small = [name for pair in ("paper", "default") for name in paper_tables.methods_of(results, "small", pair)]
    table = pd.DataFrame(columns).loc[list(dict.fromkeys(on_small))]
    marked = {each["method"] for each in results.entries if each["caveat"] and "fine-tuned" not in each["encoders"]}
    return table.rename(lambda name: f"`{name}` \u2020" if name in marked else f"`{name}`").reset_index(names="Method")


def _claims(results: Results) -> pd.DataFrame:
    columns = {}
    for data, pair in paper_tables.setups_of(results):
        if len(claims := paper_tables.claims_table(results, data, pair)):
            cells = [MARKS[verdict].format(gap) for verdict, gap in claims[["Verdict", "Difference"]].to_numpy()]
            columns[f"{data.capitalize()}, `{pair}`"] = pd.Series(
                cells, pd.MultiIndex.from_frame(claims[["Claim", "Posts"]])
            )
    table = pd.concat(columns, axis=1, sort=False).reset_index()
    return table[table["Posts"].isin(["clean", "gaussian 10"])]


def fill_tables(shown: Results) -> None:
    fill("reproduction.md", "accuracy", _accuracies(shown))
    fill("reproduction.md", "claims", _claims(shown))
    scores = paper_tables.method_table(shown, *FINE_TUNED)
    fill("reproduction.md", "fine-tuned", scores[["Method", "Accuracy", "Weighted F1", "UCE of u", "Published"]])
    fill("reproduction.md", "learning", paper_tables.learning_table(shown, *FINE_TUNED))
    fill("reproduction.md", "huc-effect", paper_tables.huc_effect_table(shown, *FINE_TUNED))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("studies", type=Path, nargs="*", metavar="STUDY", help="a folder that `dubio reproduce` wrote")
    options = parser.parse_args()
    for folder in options.studies:
        ship(Results.load(folder / FILE), options.data)
    fill_tables(Results.load(SHIPPED))
